"""One commit's board, driven through the public command line."""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from replaying import programs
from replaying.changes import Change
from replaying.clone import BOARD, Clone
from replaying.programs import ReplayError, bytes_of
from replaying.spoilers import Attempt

_AGENT = "scripted"
_TITLE_CHARACTERS = 120
_BODY_CHARACTERS = 2000


class _CommandError(ReplayError):
    """A kanban command gave no answer."""


@dataclass(frozen=True)
class App:
    command: list[str]
    settings: list[tuple[str, str]]


class Verdict(StrEnum):
    LANDED = "landed"
    PERSON = "to a person"
    FAILED = "failed"
    WAITS = "waits"


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    reason: str
    proof: str | None = None
    launches: int = 0
    seconds: float = 0


def _verdict(card: dict[str, Any]) -> Verdict:
    if card["status"] == "done":
        return Verdict.LANDED
    if card["proof"] == "failed":
        return Verdict.FAILED
    return Verdict.PERSON if card["status"] == "review" else Verdict.WAITS


def _reason(card: dict[str, Any], run: dict[str, Any], receipt: dict[str, Any]) -> str:
    reasons = [
        card["proof_text"],
        *receipt.get("doubts", ()),
        *(one["reason"] for one in run["landings"] if one["outcome"] != "landed"),
        card["stop_reason"],
        card["block_reason"] if card["proof"] != "failed" else None,
        run["reason"] if run["ended"] != "finished" else None,
    ]
    said: list[str] = []
    for reason in reasons:
        if reason and not any(reason.rstrip(".") in earlier for earlier in said):
            said.append(reason)
    return "; ".join(said)


class Board:
    def __init__(self, change: Change, base: str, folder: Path, app: App, logs: Path | None) -> None:
        self._change, self._base, self._app, self._logs = change, base, app, logs
        self._script = folder / "script.json"
        (folder / "no-agents").mkdir()
        self._variables = {
            "KANBAN_HOME": str(folder / "home"),
            "KANBAN_AGENT_PATH": str(folder / "no-agents"),
            "KANBAN_KEEP_AWAKE": "0",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        self._not_ready = ""

    def _ask(self, *words: str) -> Any:
        """The command's JSON, which a run that failed prints too."""
        done = programs.run([*self._app.command, "--json", *words], self._change.clone.path, self._variables)
        try:
            return json.loads(done.stdout)
        except ValueError:
            said = done.stderr.decode(errors="replace").strip()
            raise _CommandError(f"kanban {' '.join(words[:2])} failed: {said}") from None

    def _log(self, name: str, text: str) -> None:
        if self._logs:
            self._logs.mkdir(parents=True, exist_ok=True)
            (self._logs / name).write_bytes(bytes_of(text))

    def set_up(self) -> None:
        agent = [sys.executable, "-I", str(Path(__file__).with_name("agent.py")), str(self._script)]
        settings = Path(self._ask("config", "path")["user"])
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(
            f"[loop]\nverify_cards = true\n\n[agents.{_AGENT}]\n"
            f"command = {json.dumps(agent, ensure_ascii=False)}\n",
            encoding="utf-8",
        )
        for key, value in self._app.settings:
            self._ask("config", "set", key, value)
        answer = self._ask("setup", "--trust", "--agent", _AGENT)
        self._log("setup.json", json.dumps(answer, indent=2))
        if not answer["ready"]:
            self._not_ready = " ".join(["Not ready:", *(one["cause"] for one in answer["problems"])])

    def _write_script(self, attempt: Attempt) -> None:
        tree = self._change.tree(attempt.edits)
        summary = "Done." if attempt.meets_all_criteria else "The second criterion is not met yet."
        report = {
            "decision": "completed",
            "completed_steps": ["Made the change"],
            "solution_summary": summary,
            "evidence": ["The tests pass"],
            "criteria_met": [1, 2] if attempt.meets_all_criteria else [1],
        }
        self._script.write_text(json.dumps({"tree": tree, "report": report}), encoding="utf-8")
        self._log(f"{attempt.name}.diff", self._change.clone.raw_git("diff-tree", "-p", self._base, tree))

    def _add_card(self) -> str:
        title = self._change.subject[:_TITLE_CHARACTERS]
        # Quoted, since a pull request's headings would be taken for the card's own.
        body = "\n".join(f"> {line}" for line in (self._change.body or title)[:_BODY_CHARACTERS].splitlines())
        criteria = (f"--check=This is done: {title}", "--check=The cases that it names are handled")
        return str(
            self._ask("task", "add", "--assignee=ai", f"--description={body}", *criteria, "--", title)["id"]
        )

    def try_card(self, attempt: Attempt) -> Result:
        """A fault in the app is one more wrong result, and no reason to lose the others."""
        if self._not_ready:
            return Result(Verdict.WAITS, self._not_ready)
        try:
            return self._run_card(attempt)
        except _CommandError as error:
            return Result(Verdict.WAITS, str(error))
        finally:
            # The next card starts from the same base.
            with programs.uninterrupted():
                if self._change.clone.commit_of("HEAD") != self._base:
                    self._change.clone.git("reset", "-q", "--hard", self._base)

    def _run_card(self, attempt: Attempt) -> Result:
        self._write_script(attempt)
        card_id = self._add_card()
        began = time.monotonic()
        run = self._ask("loop", "run", "--card", card_id)
        seconds = round(time.monotonic() - began, 1)
        card = self._ask("task", "show", card_id)
        receipt = self._ask("checks", "show", card_id) if card["proof"] else {}
        self._log(
            f"{attempt.name}.json", json.dumps({"card": card, "run": run, "receipt": receipt}, indent=2)
        )
        # Or it would take up the room in its column.
        if card["status"] != "done":
            self._ask("task", "cancel", card_id, "--reason", "Replayed")
        return Result(_verdict(card), _reason(card, run, receipt), card["proof"], run["dispatches"], seconds)


@contextmanager
def opened(clone: Clone, change: Change, scratch: Path, app: App, logs: Path | None) -> Iterator[Board]:
    """The clone is on the commit's parent, and has been through `kanban setup` with a home of its own."""
    base = clone.start_at(change.base)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        board = Board(change, base, folder, app, logs)
        board.set_up()
        yield board
    finally:
        with programs.uninterrupted():
            try:
                if logs and (clone.path / BOARD).exists():
                    shutil.copytree(clone.path / BOARD, logs / "board", dirs_exist_ok=True)
            finally:
                clone.remove_board()
                shutil.rmtree(folder, ignore_errors=True)
