"""What both front ends settle before a run: the agent, and whether one card can be run."""

from collections.abc import Mapping

from kanban_desktop.agents.finding import Agent
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.standing import standing, waits_for
from kanban_desktop.model.text import quoted


def chosen_agent(name: str, agents: Mapping[str, Agent]) -> Agent | None:
    """None means that the person has to be asked."""
    if name == "ask":
        return None
    if name not in agents:
        raise UsageError(f"There is no agent {quoted(name)}. The agents are {', '.join(agents)}.")
    return agents[name]


def why_not_runnable(board: Snapshot, card: Summary) -> str:
    now, column = standing(board, card), board.column_of(card)
    if now.state in ("broken", "twin", "lost", "running"):
        return now.detail
    if column.acts_as in ("verify", "done") and not (column.acts_as == "verify" and card.for_ai):
        return f"{quoted(card.title)} is in {column.title}. Move it back to have it worked on again."
    if card.blocked:
        return f"{quoted(card.title)} waits for an answer: {card.blocked}"
    unmet = board.unmet(card)
    return waits_for(unmet) if unmet else ""
