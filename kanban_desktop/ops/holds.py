"""Operations that keep the loop off a card or a column."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from kanban_desktop.model.card import Card
from kanban_desktop.model.event_types import EventType
from kanban_desktop.ops import columns, lease_rules
from kanban_desktop.ops.declarations import Help, Id, writes

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

ColumnName = Annotated[str, Help("a column's id, title or role")]


def _set_on_card(tx: "Transaction", name: str, *, on_hold: bool) -> Card:
    lease_rules.refuse_if_launched(tx)
    return tx.record(EventType.EDITED, replace(tx.card(name), on_hold=on_hold))


def _set_on_column(tx: "Transaction", name: str, *, on_hold: bool) -> None:
    lease_rules.refuse_if_launched(tx)
    named = tx.columns.named(name)
    columns.set_columns(
        tx, tuple(one._replace(on_hold=on_hold) if one == named else one for one in tx.columns)
    )


@writes("task.hold", "task hold")
def hold(tx: "Transaction", card: Id) -> Card:
    """Keep the loop off a card and its children. A stage that is under way ends as usual."""
    return _set_on_card(tx, card, on_hold=True)


@writes("task.unhold", "task unhold")
def unhold(tx: "Transaction", card: Id) -> Card:
    """Let the loop work on a card again."""
    return _set_on_card(tx, card, on_hold=False)


@writes("task.hold_many")
def hold_many(tx: "Transaction", cards: Sequence[str], on_hold: bool) -> None:
    """Put several cards on hold, or take them off it."""
    for name in cards:
        _set_on_card(tx, name, on_hold=on_hold)


@writes("column.hold", "column hold")
def hold_column(tx: "Transaction", column: ColumnName) -> None:
    """Keep the loop off the cards in a column, for as long as they are there."""
    _set_on_column(tx, column, on_hold=True)


@writes("column.unhold", "column unhold")
def unhold_column(tx: "Transaction", column: ColumnName) -> None:
    """Let the loop work on a column's cards again."""
    _set_on_column(tx, column, on_hold=False)
