"""How a conversation with an agent stands, for whoever watches it."""

from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.agents.events import PlanStep


class PermissionAnswer(StrEnum):
    ONCE = "once"
    ALWAYS = "always"
    REFUSE = "refuse"


class PermissionRequest(NamedTuple):
    id: str
    # What the agent wants to do, in full.
    text: str
    # Unless someone answers.
    refused_at: int


class LiveConversation(NamedTuple):
    # A note reaches the agent in mid-turn, and not only at its next.
    is_steerable: bool = False
    payment: str = ""
    plan: tuple[PlanStep, ...] = ()
    # In tokens.
    context_used: int = 0
    context_size: int = 0
    request: PermissionRequest | None = None
    # It was interrupted, and waits for a note until then.
    waits_until: int = 0
