"""What a turn yields while it runs, and how it ends. What the agent says goes straight to the transcript."""

from collections import deque
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.agents.output import OutputLine
from kanban_desktop.model.spending import Spending
from kanban_desktop.model.usage import Usage
from kanban_desktop.model.vocabulary import Cause


class StepState(StrEnum):
    PENDING = "pending"
    IN_PROGRESS = "in_progress"
    COMPLETED = "completed"


class PlanStep(NamedTuple):
    text: str
    state: StepState


@dataclass(frozen=True)
class PlanChanged:
    steps: tuple[PlanStep, ...]


@dataclass(frozen=True)
class ContextChanged:
    """In tokens."""

    used: int
    size: int


@dataclass(frozen=True)
class CostRose:
    """By this much since the last such event. A correction may be below zero."""

    dollars: float


@dataclass(frozen=True)
class PermissionWanted:
    """The agent waits until the session's `respond` is called with `id`."""

    id: str
    action: OutputLine


@dataclass(frozen=True)
class PermissionWithheld:
    """By a CLI that cannot ask."""

    action: OutputLine


@dataclass
class TurnState:
    """What the CLI has told of one turn."""

    conversation: str = ""
    # Its messages since its last tool call, or a custom agent's last lines.
    messages: deque[str] = field(default_factory=deque)
    began: bool = False
    # The CLI has said that the turn came to its own end.
    is_complete: bool = False
    # It has said that it ended the turn because it was asked to.
    is_interrupted: bool = False
    # From the final error event only: other output may quote any words.
    error: str = ""
    # Set where the event's own fields tell more than its words.
    cause: Cause | None = None
    resets_at: int | None = None
    # The agent would have gone on retrying a limit.
    is_stalled: bool = False
    # That is only a guess, from its model's silence.
    is_silent: bool = False
    model: str = ""
    # What it said it used, in its own keys and numbers.
    figures: dict[str, float] = field(default_factory=dict)
    # Of this turn alone.
    spent: Spending = field(default_factory=Spending)
    usage: Usage | None = None

    @property
    def answer(self) -> str:
        return "\n".join(self.messages)

    @property
    def last_words(self) -> str:
        return self.messages[-1] if self.messages else ""


class TurnEnding(StrEnum):
    EXITED = "exited"
    STOPPED = "stopped"
    # The conversation may go on.
    INTERRUPTED = "interrupted"
    OVER_BUDGET = "over_budget"
    TIMEOUT = "timeout"
    NOT_STARTED = "not_started"


@dataclass(frozen=True)
class TurnEnded:
    """The last event. By then nothing that the agent started is left."""

    ending: TurnEnding
    state: TurnState
    # Empty when the agent ended by itself and in good order. Not yet redacted.
    error: str = ""
    # The start and the end of its standard error.
    complaint: str = ""


AgentEvent = PlanChanged | ContextChanged | CostRose | PermissionWanted | PermissionWithheld | TurnEnded
