"""The morning's brief: what a run left for review, what asks a question and what failed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from kanban_desktop.loop.status import RunStatus
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.status_line import standing
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.scan import names_in

SECTIONS = {
    "review": Message("Ready for review"),
    "questions": Message("Asks a question"),
    "failed": Message("Failed"),
    "unfinished": Message("Not finished"),
    "done": Message("Done"),
}
_SECTION_OF_STATE = {
    "review": "review",
    "blocked": "questions",
    "failed": "failed",
    "broken": "failed",
    "unlanded": "failed",
    "done": "done",
    **dict.fromkeys(("allowance", "stopped", "finished", "unchecked", "running"), "unfinished"),
}


class BriefItem(NamedTuple):
    section: str
    card: str
    title: str
    note: str


class Brief(NamedTuple):
    started_at: int
    # Empty if the run is still going, or was killed.
    ended: str
    reason: str
    items: list[BriefItem]
    # Dispatches by stage and model, then the usage that the CLIs printed.
    spending: list[str]
    warnings: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        return (
            f"{self.ended.capitalize()}: {self.reason}"
            if self.ended
            else Message("This run is still going, or was cut off.")
        )


def _items(status: RunStatus, board: Snapshot) -> Iterator[BriefItem]:
    said = {one.working.card: one.reason for one in status.attempts}
    for card_id, last in {one.working.card: one for one in status.history}.items():
        if card := board.card(card_id) or board.files.get(f"{card_id}.md"):
            now = standing(board, card)
            if section := _SECTION_OF_STATE.get(now.state):
                notes = {
                    "review": " · ".join(filter(None, (said.get(card_id), card.proof))),
                    "done": last.reason,
                }
                yield BriefItem(
                    section, card_id, card.title, shortened(notes.get(section, now.detail or now.text), 300)
                )


def report_of(status: RunStatus, board: Snapshot) -> dict[str, Any]:
    items = list(_items(status, board))
    brief = {
        section: [
            {"card": card, "title": title, "note": note}
            for where, card, title, note in items
            if where == section
        ]
        for section in SECTIONS
    }
    return status.as_json() | {"brief": brief}


def _spending(report: dict[str, Any]) -> Iterator[str]:
    stages = ", ".join(f"{count} {stage}" for stage, count in report["by_stage"].items())
    yield counted(report["dispatches"], "dispatch", "dispatches") + f": {stages}" * bool(stages)
    for one in report["by_model"]:
        yield f"{one['dispatches']} on {one['agent']}, {one['model'] or 'its default model'}"
    if base := report.get("base"):
        yield Message("New cards start from {base}, and land there.", base=base)
    # Not added up: after a resume some CLIs count from the conversation's start.
    for one in report["usage"]:
        figures = ", ".join(f"{key} {round(value, 6)}" for key, value in one["printed"].items())
        yield Message(
            "{agent} printed, for {stage}: {figures}", agent=one["agent"], stage=one["stage"], figures=figures
        )


def brief_in(report: dict[str, Any]) -> Brief:
    items = [
        BriefItem(section, str(one["card"]), str(one["title"]), str(one["note"]))
        for section in SECTIONS
        for one in report["brief"][section]
    ]
    spending, warnings = list(_spending(report)), tuple(map(str, report.get("warnings", ())))
    return Brief(
        int(report["started_at"]), str(report["ended"]), str(report["reason"]), items, spending, warnings
    )


def save(folder: BoardFolder, report: dict[str, Any]) -> None:
    # The cards have everything that this has, so a full disk need not end the run for it.
    with suppress(BoardError):
        kept = report | {"waiting": report["waiting"][:100], "attempts": report["attempts"][-200:]}
        disk.replace_text(folder.local / "briefs" / f"{report['started_at']}.json", json.dumps(kept))


def past(folder: BoardFolder, most: int = 100) -> list[dict[str, Any]]:
    """The reports of earlier runs, latest first."""
    found = []
    for name in sorted(names_in(folder.local / "briefs"), reverse=True)[:most]:
        with suppress(FileNotFoundError, BoardError, ValueError, KeyError, TypeError, AttributeError):
            brief_in(report := json.loads(disk.read_text(folder.local / "briefs" / name)))
            found.append(report)
    return found
