"""Operations on what a card waits for."""

from typing import TYPE_CHECKING, Annotated, Any

from kanban_desktop.model.card import Card, spellings
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.ops import cards, queries, task_json
from kanban_desktop.ops.declarations import Help, Id, Reading, reads, writes

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

Needed = Annotated[str, Help("the card that it waits for")]


@writes("task.dep.add", "task dep add")
def add(tx: "Transaction", card: Id, dependency: Needed) -> Card:
    """Make a card wait for another."""
    found = tx.card(card)
    cards.edit.function(tx, found.id, blocked_by=[*found.depends_on, dependency])
    return tx.card(found.id)


@writes("task.dep.remove", "task dep remove")
def remove(tx: "Transaction", card: Id, dependency: Needed) -> Card:
    """Have a card no longer wait for another."""
    found = tx.card(card)
    # It may name a card that has been deleted since.
    named = set(spellings(dependency)) & set(found.depends_on) or {tx.card(dependency).id}
    kept = [name for name in found.depends_on if named.isdisjoint(spellings(name))]
    if len(kept) == len(found.depends_on):
        raise BoardError(
            Message(
                "{title} does not wait for {dependency}.", title=quoted(found.title), dependency=dependency
            ),
            reason="dependency_not_found",
        )
    cards.edit.function(tx, found.id, blocked_by=kept)
    return tx.card(found.id)


@reads("task.dep.list", "task dep list")
def listed(reading: Reading, card: Id) -> dict[str, Any]:
    """List the cards that a card waits for."""
    found = queries.show.function(reading, card, last_events=0)
    return {"task_id": found.card.id, **task_json.dependencies(found)}
