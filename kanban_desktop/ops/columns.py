"""Operations on columns."""

from dataclasses import replace
from typing import TYPE_CHECKING

from kanban_desktop.model.card import new_id
from kanban_desktop.model.columns import ROLES, Column, Columns
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line, quoted
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.ops import cards
from kanban_desktop.ops.declarations import writes

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


def _checked(
    tx: "Transaction", column_id: str, title: str, role: str, wip_limit: int | None, minimum: int | None
) -> Column:
    if not (title := one_line(title)):
        raise UsageError(Message("A column needs a title."))
    if any(other.title.casefold() == title.casefold() and other.id != column_id for other in tx.columns):
        raise UsageError(Message("There is a column {title} already.", title=quoted(title)))
    if role not in ROLES:
        raise UsageError(Message("A column's role is one of {roles}.", roles=", ".join(ROLES)))
    if min(wip_limit or 0, minimum or 0) < 0:
        raise UsageError(Message("A limit cannot be negative."))
    return Column(column_id, title, Role(role), wip_limit, minimum)


def card_ids_in(tx: "Transaction", column: Column) -> list[str]:
    lane = tx.store.index.in_lane(tx.columns.names_of(column))
    return list(dict.fromkeys(card.id for card in lane if not card.broken))


def set_columns(tx: "Transaction", columns: tuple[Column, ...]) -> None:
    """A card that names its column by title or role gets the id, before that name stops fitting."""
    new = Columns(columns)
    for column in tx.columns:
        lost = [
            name for name in tx.columns.names_of(column) if (new.find(name) or Column("", "")).id != column.id
        ]
        for summary in tx.store.index.in_lane(lost) if new.find(column.id) else ():
            if card := tx.maybe(summary.id):
                tx.record(EventType.EDITED, replace(card, column=column.id))
    tx.set_columns(new)


@writes("column.add")
def add(
    tx: "Transaction",
    title: str,
    role: str = Role.CUSTOM,
    wip_limit: int | None = None,
    minimum: int | None = None,
) -> None:
    """Add a column at the right."""
    set_columns(tx, (*tx.columns, _checked(tx, new_id("col"), title, role, wip_limit, minimum)))


@writes("column.edit")
def edit(
    tx: "Transaction", column: str, title: str, role: str, wip_limit: int | None, minimum: int | None
) -> None:
    """Set a column's title, role and limits."""
    named = tx.columns.named(column)
    new = _checked(tx, named.id, title, role, wip_limit, minimum)._replace(on_hold=named.on_hold)
    set_columns(tx, tuple(new if old.id == new.id else old for old in tx.columns))


@writes("column.move")
def move(tx: "Transaction", column: str, place: int) -> None:
    """Put a column at a place, counted from 0."""
    moved = tx.columns.named(column)
    others = [other for other in tx.columns if other != moved]
    others.insert(max(place, 0), moved)
    set_columns(tx, tuple(others))


@writes("column.remove")
def delete(tx: "Transaction", column: str, cards_to: str | None = None) -> None:
    """Delete a column, moving its cards to another."""
    doomed = tx.columns.named(column)
    if len(tx.columns.all) == 1:
        raise BoardError(Message("A board needs at least one column."))
    if ids := card_ids_in(tx, doomed):
        if not cards_to or tx.columns.named(cards_to) == doomed:
            raise UsageError(
                Message("Say which other column the cards of {title} go to.", title=doomed.title)
            )
        cards.move_as_they_are(tx, ids, cards_to, None)
    set_columns(tx, tuple(other for other in tx.columns if other != doomed))
