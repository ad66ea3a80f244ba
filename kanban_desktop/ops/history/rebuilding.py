"""Replaying the journal, and comparing the result with the card files."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from kanban_desktop import held_files
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, UnreadableError, UnreadableJournalError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import BOARD
from kanban_desktop.model.field_values import encode
from kanban_desktop.model.reducer import differences, replay
from kanban_desktop.ops import lease_rules
from kanban_desktop.ops.declarations import Conducting, Help, conducts, writes
from kanban_desktop.ops.history import snapshots
from kanban_desktop.store import disk, journal
from kanban_desktop.store.journal import History
from kanban_desktop.store.store import Store

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


class JournalMismatch(NamedTuple):
    task_id: str
    # A field of the card, or `file` for whether there is one.
    field: str
    journal: Any
    file: Any


def _drift_of(store: Store, card_id: str, known: Card | None) -> Iterator[JournalMismatch]:
    expected = "present" if known else "deleted"
    try:
        found = store.with_id(card_id)
    except UnreadableJournalError:
        return
    except UnreadableError:
        yield JournalMismatch(card_id, "file", expected, "unreadable")
        return
    if bool(found) != bool(known):
        yield JournalMismatch(card_id, "file", expected, "present" if found else "missing")
    elif found and known:
        for name, (old, new) in differences(known, found.card).items():
            # A merge may join two clones' labels in either order.
            is_reordered = name in ("labels", "depends_on", "attachments") and set(old) == set(new)
            if name != "updated_at" and not is_reordered:
                yield JournalMismatch(card_id, name, encode(old), encode(new))


def drift_in(store: Store, histories: Mapping[str, History]) -> list[JournalMismatch]:
    found: list[JournalMismatch] = []
    for card_id, history in histories.items():
        known = replay(history.events)
        # A journal whose beginning is torn says nothing of the card, and so must not have it deleted.
        if card_id != BOARD and (
            known or any(event.type == EventType.DELETED for event in history.events[-1:])
        ):
            found += _drift_of(store, card_id, known)
    return found


@writes("rebuild.write")
def follow_journal(tx: "Transaction", cards: Sequence[str]) -> None:
    """What the files held goes into the journal too, as the outside edit that it was."""
    lease_rules.refuse_if_launched(tx)
    for card_id in cards:
        known, found = replay(tx.history(card_id)), tx.maybe(card_id)
        if known and found:
            tx.record(EventType.REBUILT, known)
        elif known:
            tx.restore(card_id, {})
        elif found:
            tx.delete(found, {})


@conducts("rebuild.check", "rebuild")
def rebuild(
    at: Conducting,
    write: Annotated[bool, Help("make the files follow the journal; needs --force", ("--write",))] = False,
    force: Annotated[bool, Help("accept that edits made outside the app are undone", ("--force",))] = False,
) -> dict[str, Any]:
    """Replay the journal, and list each field that differs from the card files."""
    if write and not force:
        message = "--write undoes every edit that is not in the journal yet. Add --force if you mean that."
        raise BoardError(message, reason="force_required")
    store, snapshot = at.store, None
    # Or a write in progress would look like drift.
    with store.locked():
        board, histories = store.snapshot(), journal.read_all(store.folder)
        drift = drift_in(store, histories)
        if write and drift:
            snapshot = snapshots.take.function(at)["path"]
            with disk.saving("the change"):
                for one in (one for one in drift if (one.field, one.file) == ("file", "unreadable")):
                    held_files.remove(store.folder.cards / f"{one.task_id}.md", missing_ok=True)
            at.board.call(follow_journal, list(dict.fromkeys(one.task_id for one in drift)))
    return {
        "ok": (not drift or write) and not journal.refusals_in(histories),
        "events": sum(len(history.events) for history in histories.values()),
        "tasks": len(histories.keys() - {BOARD}),
        "drift": [one._asdict() for one in drift],
        "not_in_journal": sum(card.id not in histories for card in board.files.values()),
        "skipped_lines": sum(history.skipped for history in histories.values()),
        "unknown_types": sorted({one for history in histories.values() for one in history.unknown_types}),
        "oversized": journal.refusals_in(histories),
        "written": bool(snapshot),
        "snapshot": snapshot,
    }
