"""What both front ends settle before a run: the agent, and whether one card can be run."""

from collections.abc import Mapping

from kanban_desktop.agents.discovery import Agent
from kanban_desktop.model import stacks
from kanban_desktop.model.agent_names import CHAT, ORCHESTRATOR
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.status_line import (
    awaits_own_review,
    status_line_of,
    waits_for,
    waits_for_tickets,
    why_on_hold,
)
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import (
    CardState,
    Role,
)


def is_choice(name: str, agents: Mapping[str, Agent]) -> bool:
    return name in (*agents, ORCHESTRATOR, CHAT)


def refuse_if_missing(name: str, agents: Mapping[str, Agent]) -> None:
    """Before a card is taken from its person for an agent that cannot run."""
    if name in agents and agents[name].problem:
        raise BoardError(agents[name].problem)


def why_not_runnable(board: Snapshot, card: Summary, *, may_stack: bool = False) -> str:
    now, column = status_line_of(board, card), board.column_of(card)
    if now.state in (CardState.BROKEN, CardState.TWIN, CardState.LOST, CardState.RUNNING, CardState.ASKS):
        return now.detail
    if now.state == CardState.TICKET_LOST:
        return now.detail
    if board.columns.is_at_rest(column) or (column.acts_as == Role.VERIFY and not card.for_ai):
        return Message(
            "{title} is in {column}. Move it back to have it worked on again.",
            title=quoted(card.title),
            column=column.title,
        )
    if reason := why_on_hold(board, card, is_asked_for=True):
        return Message("{title} cannot be run. {reason}", title=quoted(card.title), reason=reason)
    if board.has_open_children(card):
        # To run a parent is to run its children.
        return ""
    if awaits_own_review(board, card):
        return Message("{title} has no open child left. Accept it, or add a child.", title=quoted(card.title))
    if card.blocked:
        return Message(
            "{title} waits for an answer: {blocked}", title=quoted(card.title), blocked=card.blocked
        )
    unmet = stacks.waited_for(board, card, may_stack=may_stack)
    return waits_for(unmet) if unmet else waits_for_tickets(card)
