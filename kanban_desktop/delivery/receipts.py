"""What was frozen at a dispatch, and the receipt of the checks that followed. Both are this machine's."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from kanban_desktop.model import criteria, proof
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.text import quoted, some
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import profile as profiles
from kanban_desktop.workspace.profile import Profile

M = TypeVar("M", bound=BaseModel)
_OUTPUT_QUOTED = 3000


class Frozen(BaseModel):
    """The inputs of a card's checks."""

    card: str
    criteria: list[str]
    profile: Profile | None
    # Why the profile could not be read.
    fault: str = ""
    # For a verification: the code that the verifier was given.
    tree: str = ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.card} {self.profile and self.profile.digest()}".encode()).hexdigest()


def freeze(folder: BoardFolder, card: Card, tree: str = "") -> Frozen:
    profile, fault = None, ""
    try:
        profile = profiles.read(folder)
    except UnreadableError as error:
        fault = str(error)
    text = json.dumps([card.id, card.brief, criteria.remarks(card.criteria), card.depends_on])
    digest = hashlib.sha256(text.encode()).hexdigest()
    return Frozen(card=digest, criteria=list(card.brief[2]), profile=profile, fault=fault, tree=tree)


class Ran(BaseModel):
    id: str
    command: str
    started: bool = True
    exit_code: int | None = None
    duration_ms: int = 0
    # Its end, with secrets redacted. The transcript has all of it.
    output: str = ""
    problem: str = ""

    @property
    def passed(self) -> bool:
        return self.exit_code == 0 and not self.problem

    @property
    def verdict(self) -> str:
        how = "Passed" if self.passed else f"Exit code {self.exit_code}"
        return self.problem or f"{how}, {self.duration_ms / 1000:.1f} s"

    def account(self) -> str:
        line = f"- {self.id} (`{self.command}`): {self.verdict}"
        # Indented, so that it reads as code and none of it as a heading or a marker.
        output = "".join(f"\n      | {text}" for text in self.output[-_OUTPUT_QUOTED:].splitlines())
        return line if self.passed or not output else f"{line}\n{output}"


class Evidence(BaseModel):
    criterion: str
    # The ids of the checks that can prove it.
    checks: list[str]
    human: bool = False


class Receipt(BaseModel):
    version: Literal[1] = 1
    card: str
    # The git tree that the checks ran on, and the digest of the frozen inputs.
    tree: str
    inputs: str
    started_at: int
    finished_at: int = 0
    log: str = ""
    checks: list[Ran] = []
    criteria: list[Evidence] = []
    new_tests: list[str] = []
    # The checks again, on the base commit with only the new tests added.
    on_base: list[Ran] = []
    # Files that appeared while the checks ran, and are no part of the work.
    litter: list[str] = []
    doubts: list[str] = []
    # Whether a doubt touches the checks that passed, and is not only about what they leave uncovered.
    weakened: bool = False

    @property
    def failed(self) -> list[Ran]:
        return [one for one in self.checks if not one.passed]

    @property
    def mark(self) -> str:
        return proof.mark(len(self.checks), [one.id for one in self.failed], self.doubts)

    def proves(self, evidence: Evidence) -> bool:
        passed = {one.id for one in self.checks if one.passed}
        return bool(evidence.checks) and not evidence.human and passed >= set(evidence.checks)

    def on_base_account(self) -> str:
        if not self.on_base:
            return ""
        if failed := [one.id for one in self.on_base if not one.passed]:
            return (
                f"The new tests need the card's changes: without those, {quoted(', '.join(failed))} failed."
            )
        return "With only the new tests on the base commit, the checks passed there too."

    def account(self) -> str:
        parts = ["\n".join(one.account() for one in self.checks), self.on_base_account(), *self.doubts]
        if self.litter:
            parts.append(f"Appeared while the checks ran, and left out of the work: {some(self.litter)}.")
        return "\n\n".join(filter(None, parts))

    def for_journal(self) -> dict[str, Any]:
        checks = [
            one.model_dump(include={"id", "command", "exit_code", "duration_ms"}) for one in self.checks
        ]
        return {"tree": self.tree, "inputs": self.inputs, "checks": checks, "log": self.log * bool(checks)}


def _file(folder: BoardFolder, card_id: str, kind: str) -> Path:
    return folder.local / "receipts" / f"{card_id}.{kind}.json"


def save(folder: BoardFolder, card_id: str, kind: str, value: BaseModel | None) -> None:
    """`kind` is frozen, checks or landing."""
    if value:
        disk.replace_text(_file(folder, card_id, kind), value.model_dump_json(by_alias=True))
    else:
        _file(folder, card_id, kind).unlink(missing_ok=True)


def load(folder: BoardFolder, card_id: str, kind: str, model: type[M]) -> M | None:
    with suppress(FileNotFoundError, UnreadableError, ValidationError):
        return model.model_validate_json(disk.read_text(_file(folder, card_id, kind)))
    return None
