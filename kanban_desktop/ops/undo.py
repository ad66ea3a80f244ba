"""Taking a change back. Redo is the same operation, applied to an undo."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from kanban_desktop.model.card import KIND_OF_MARK, Card
from kanban_desktop.model.errors import ConflictError
from kanban_desktop.model.event_text import FIELD_WORDS, who
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.events import BOARD, OUTSIDE, Event
from kanban_desktop.model.field_values import decode
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import differences, replay
from kanban_desktop.model.text import quoted
from kanban_desktop.ops import columns, family, lease_rules, placement
from kanban_desktop.ops.declarations import Change, writes
from kanban_desktop.store import columns_file

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


def steps_of(change: Change) -> list[tuple[str, str]]:
    """The (card, event) ids with which to undo a change."""
    return [
        (event.card, event.id) for event in change.events if event.type not in types_with(Trait.NOT_UNDONE)
    ]


def _changed_since(card: Card, name: str, later: Sequence[Event]) -> ConflictError:
    def touches(event: Event) -> bool:
        return name in event.changes or (name == "activity" and bool(event.appended or event.retracted))

    # Without an event of ours that explains it, the file was edited directly.
    actor = next((event.actor for event in reversed(later) if touches(event)), OUTSIDE)
    return ConflictError(
        Message(
            "{who} has changed the {field_words} of {title} since.",
            who=who(actor),
            field_words=FIELD_WORDS.get(name, name),
            title=quoted(card.title),
        )
    )


def _revert_columns(tx: "Transaction", event: Event, data: dict[str, Any]) -> None:
    old, new = map(columns_file.decode, event.changes["columns"])
    before, after, now = ({column.id: column for column in side} for side in (old, new, tx.columns))
    if list(now) != list(after):
        raise ConflictError(Message("Columns have been added, moved or deleted since."))
    for column in new:
        if before.get(column.id) != column and now[column.id] != column:
            raise ConflictError(
                Message("The column {title} has been changed since.", title=now[column.id].title)
            )
    kept = (now[column.id] if after.get(column.id) == column else column for column in old)
    tx.set_columns(replace(old, all=tuple(kept)), data)


def _check_untouched(card: Card, past: Sequence[Event], later: Sequence[Event]) -> None:
    # A long Activity is archived in the write that brings the card, which is nobody's change.
    past = [
        *past,
        *takewhile(lambda one: one.type in (EventType.PLAN, EventType.ARCHIVED) and not one.appended, later),
    ]
    if names := differences(replay(past) or card, card).keys() - {"updated_at", "position"}:
        raise _changed_since(card, min(names), later)


def _reverted(
    tx: "Transaction", card: Card, event: Event, past: Sequence[Event], later: Sequence[Event]
) -> Card:
    values = {}
    for name, (old, new) in event.changes.items():
        if getattr(card, name) != decode(name, new):
            raise _changed_since(card, name, later)
        values[name] = decode(name, old)
    for mark, kind in KIND_OF_MARK.items():
        # An earlier release's event names no kind.
        if mark in values and kind not in values:
            before = replay(past)
            values[kind] = getattr(before, kind) if before and getattr(before, mark) == values[mark] else None
    if event.appended not in card.activity:
        raise _changed_since(card, "activity", later)
    placement.check_dependencies(tx, card, set(values.get("depends_on", ())) - set(card.depends_on))
    if values.get("column") and not tx.columns.find(values["column"]):
        raise ConflictError(
            Message("The column that {title} came from no longer exists.", title=quoted(card.title))
        )
    family.refuse_cycles(tx, card, reverted := replace(card, **values))
    return reverted


def _revert(tx: "Transaction", card_id: str, event_id: str) -> None:
    history = tx.history(card_id)
    at = next((number for number, event in enumerate(history) if event.id == event_id), None)
    if at is None:
        raise ConflictError(Message("The journal no longer has that change. Was another branch checked out?"))
    event, later = history[at], history[at + 1 :]
    data: dict[str, Any] = {"undoes": event.id}
    if "undoes" in event.data and not event.data.get("redo"):
        data["redo"] = True
    if card_id == BOARD:
        _revert_columns(tx, event, data)
    elif event.type == EventType.DELETED:
        tx.restore(card_id, data)
    elif not (card := tx.maybe(card_id)):
        raise ConflictError(Message("The card has been deleted since, or can no longer be read."))
    elif event.type == EventType.ACCEPTED:
        if not ((lease := tx.lease(card_id)) and lease.is_queued):
            raise ConflictError(
                Message("It has left the landing queue. A landing is reverted from the timeline.")
            )
        tx.set_lease(card_id, None)
        tx.record(EventType.NOT_LANDED, card, data={"text": Message("It was taken out of the queue.")})
    elif event.type in (EventType.CREATED, EventType.RESTORED):
        _check_untouched(card, history[: at + 1], later)
        tx.delete(card, data | lease_rules.end_claim(tx, card))
    else:
        if event.changes.keys() & {"column", "assignee"}:
            data |= lease_rules.override(tx, card)
        appended = event.retracted
        if appended and card.activity and not appended.startswith("\n"):
            appended = f"\n\n{appended}"
        tx.record(
            EventType.UNDONE,
            _reverted(tx, card, event, history[:at], later),
            appended=appended,
            retracted=event.appended,
            data=data,
        )


@writes("change.undo")
def undo(tx: "Transaction", steps: Sequence[tuple[str, str]]) -> None:
    """Take back the events of one change, unless someone has changed the same fields since."""
    before = tx.columns
    lanes = {column: columns.card_ids_in(tx, column) for column in before} if BOARD in dict(steps) else {}
    for card_id, event_id in reversed(steps):
        _revert(tx, card_id, event_id)
    for column, ids in lanes.items():
        # An import's cards are deleted with the columns that it added.
        left = filter(None, map(tx.maybe, ids))
        if not tx.columns.find(column.id) and any(before.find(card.column) == column for card in left):
            raise ConflictError(Message("Cards have been put in {title} since.", title=column.title))
