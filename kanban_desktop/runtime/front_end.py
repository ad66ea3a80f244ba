"""The questions that a runtime asks a person. The window and the terminal each answer them."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from kanban_desktop.agents.discovery import Agent
    from kanban_desktop.loop.payments import AgentPayment


class SetupAnswer(Enum):
    CANCEL = auto()
    START = auto()
    START_WITHOUT_CHECKS = auto()
    # Although the rehearsal failed.
    RUN_ANYWAY = auto()


class Purpose(Enum):
    """What an agent is being chosen for."""

    START = auto()
    PREVIEW = auto()
    SAVE = auto()


class AgentAnswer(NamedTuple):
    name: str
    # True saves the name, False saves that the person is asked each time, and None saves nothing.
    remember: bool | None = None


class FrontEnd(Protocol):
    """Any of these may refuse with a BoardError."""

    async def offer_setup(self) -> SetupAnswer:
        """Before a run on a git project that has no checks."""

    async def choose_agent(
        self, agents: Mapping[str, "Agent"], current: str, purpose: Purpose, /
    ) -> AgentAnswer | None:
        """`current` is the name that was given or is in the settings. None cancels."""

    async def approve_commands(self) -> bool:
        """Offer to approve the commands that the board names. Whether the run is to start."""

    async def accept_billing(self, paid: Sequence["AgentPayment"], max_cost: float, /) -> float | None:
        """Tell of each agent that bills by use, unless the person knows already.

        Returns the cap to run with, or None to cancel. It may have changed the settings.
        """
