"""What an agent's turns leave on a card: what it asks for, was given, has used, and has answered."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kanban_desktop.model.card import Card
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.lease import AgentLease
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.questions import AnsweredQuestion
from kanban_desktop.model.spending import Spending
from kanban_desktop.ops.declarations import writes
from kanban_desktop.ops.loop_stages import own_lease, record_activity

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


@writes("loop.asks")
def asks(tx: "Transaction", card: str, text: str) -> None:
    """Show on one's lease the permission that the agent waits for, or with no text that it waits no more."""
    if isinstance(lease := own_lease(tx, card), AgentLease):
        tx.set_lease(card, replace(lease, asks=str(text)))


@writes("loop.allowed")
def allowed(tx: "Transaction", card: str, action: str, always: bool) -> Card:
    """Record that a person gave the agent a permission. This record gives none."""
    text = Message("{action} (always, in this project)", action=action) if always else action
    return tx.record(EventType.ALLOWED, tx.card(card), data={"text": text})


@writes("loop.refused")
def refused(tx: "Transaction", card: str, actions: Sequence[str]) -> Card:
    """List what the agent wanted to do in one turn, and was not allowed."""
    heading = Message("{actor} was refused a permission", actor=tx.actor.name)
    listed = joined("\n", ("- " + action for action in actions))
    return record_activity(tx, EventType.REFUSED, tx.card(card), heading, listed, actions=list(actions))


@writes("loop.spent")
def spent(tx: "Transaction", card: str, figures: Spending) -> Card:
    """Record what one turn has used."""
    return tx.record(EventType.SPENT, tx.card(card), data=figures._asdict())


@writes("loop.questioned")
def questioned(tx: "Transaction", card: str, answered: AnsweredQuestion) -> Card:
    """Record a question about the work, with its answer."""
    # Not in Activity, which the next agent is given.
    return tx.record(EventType.QUESTIONED, tx.card(card), data=answered.as_data())
