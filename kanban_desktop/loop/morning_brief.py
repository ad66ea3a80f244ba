"""The morning's brief: what a run left for review, what asks a question and what failed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from kanban_desktop.loop.status import NOTE_LENGTH, CardResult, RunEnding, RunStatus
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.lease import STAGE_NAMES
from kanban_desktop.model.message import Message, joined, templates_of, with_templates
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.spending import Spending
from kanban_desktop.model.status_line import status_line_of, why_ticket_is_lost
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.model.vocabulary import (
    CardState,
)
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.scan import names_in

SECTIONS = {
    "review": Message("Ready for review"),
    "questions": Message("Asks a question"),
    "failed": Message("Failed"),
    "unfinished": Message("Not finished"),
    "pull_requests": Message("Waits for its pull request"),
    "done": Message("Done"),
}
_HEADLINES: dict[str, Message] = {
    RunEnding.FINISHED: Message("Finished: {reason}"),
    RunEnding.CANCELLED: Message("Cancelled: {reason}"),
    RunEnding.PAUSED: Message("Paused: {reason}"),
    RunEnding.BUDGET: Message("Budget: {reason}"),
    RunEnding.FAILED: Message("Failed: {reason}"),
}
_SECTION_OF_STATE: dict[str, str] = {
    CardState.REVIEW: "review",
    CardState.BLOCKED: "questions",
    CardState.FAILED: "failed",
    CardState.BROKEN: "failed",
    CardState.UNLANDED: "failed",
    CardState.PULL_REQUEST: "pull_requests",
    CardState.DONE: "done",
    CardState.ALLOWANCE: "unfinished",
    CardState.STOPPED: "unfinished",
    CardState.TICKET_LOST: "unfinished",
    CardState.FINISHED: "unfinished",
    CardState.UNCHECKED: "unfinished",
    CardState.RUNNING: "unfinished",
    CardState.ASKS: "unfinished",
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
    # Dispatches by stage and model, then what they cost.
    spending: list[str]
    warnings: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        if self.ended in _HEADLINES:
            return _HEADLINES[self.ended].format(reason=self.reason)
        return Message("This run is still going, or was cut off.")


def _review_note(card: Summary, last: CardResult) -> str:
    """The agents' words are cut first, so that they do not push out what the checks showed."""
    lost, words = why_ticket_is_lost(card), [text for text in (last.summary, last.verdict) if text]
    room = max(NOTE_LENGTH - len(f"{lost} · {card.proof} · "), NOTE_LENGTH // 2)
    each = room // (len(words) or 1) - len(" · ")
    if len(joined(" · ", words)) > room:
        words = [shortened(text, each) for text in words]
    return joined(" · ", (lost, *words, card.proof))


def items_of(status: RunStatus, board: Snapshot) -> Iterator[BriefItem]:
    for card_id, last in status.totals.last_of_card.items():
        if card := board.card(card_id) or board.files.get(f"{card_id}.md"):
            now = status_line_of(board, card)
            # Work that waits for a repair or a verifier has the state of any card in the queue.
            if section := _SECTION_OF_STATE.get(now.state, "unfinished" if card.proof else ""):
                notes = {
                    "review": _review_note(card, last),
                    "pull_requests": card.pull_request,
                    "done": last.reason,
                }
                yield BriefItem(
                    section,
                    card_id,
                    card.title,
                    shortened(notes.get(section, now.detail or now.text), NOTE_LENGTH),
                )


def report_of(status: RunStatus, board: Snapshot) -> dict[str, Any]:
    items = list(items_of(status, board))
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
    dispatches = counted(report["dispatches"], "dispatch", "dispatches")
    stages = (
        Message("{count} {stage}", count=count, stage=STAGE_NAMES.get(stage, stage))
        for stage, count in report["by_stage"].items()
    )
    yield joined(": ", [dispatches, joined(", ", stages)])
    for one in report["by_model"]:
        model = one["model"] or Message("its default model")
        yield Message("{count} on {agent}, {model}", count=one["dispatches"], agent=one["agent"], model=model)
    if base := report.get("base"):
        yield Message("New cards start from {base}, and land there.", base=base)
    # Briefs from before costs were added up have none of these keys.
    if (spent := Spending.from_json(report)).is_known:
        yield Message("As the CLIs report it: {spent}", spent=spent.in_words())


def brief_in(report: dict[str, Any]) -> Brief:
    items = [
        BriefItem(section, str(one["card"]), str(one["title"]), str(one["note"]))
        for section in SECTIONS
        # Briefs from before pull requests were followed lack that section.
        for one in report["brief"].get(section, ())
    ]
    spending, warnings = list(_spending(report)), tuple(map(str, report.get("warnings", ())))
    return Brief(
        int(report["started_at"]), str(report["ended"]), str(report["reason"]), items, spending, warnings
    )


def save(folder: BoardFolder, report: dict[str, Any]) -> None:
    # The cards have everything that this has, so a full disk need not end the run for it.
    with suppress(BoardError):
        saved = report | {
            "waiting": report["waiting"][:100],
            "attempts": report["attempts"][-200:],
            "templates": templates_of([report["reason"], report["warnings"], report["brief"]]),
        }
        disk.replace_text(folder.local / "briefs" / f"{report['started_at']}.json", json.dumps(saved))


def past(folder: BoardFolder, most: int = 100) -> list[dict[str, Any]]:
    """The reports of earlier runs, latest first."""
    found = []
    for name in sorted(names_in(folder.local / "briefs"), reverse=True)[:most]:
        with suppress(FileNotFoundError, BoardError, ValueError, KeyError, TypeError, AttributeError):
            saved = json.loads(disk.read_text(folder.local / "briefs" / name))
            templates = saved.pop("templates", ())
            brief_in(report := with_templates(saved, templates))
            found.append(report)
    return found
