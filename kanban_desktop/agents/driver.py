"""What a driver knows about one CLI: how to start it, what it can do, and what it can be asked for free."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import Flag, auto
from typing import NamedTuple

from kanban_desktop.agents.agent_process import AgentProcess
from kanban_desktop.agents.request import AgentRequest
from kanban_desktop.agents.turn import Turn, TurnContext
from kanban_desktop.model.agent_names import is_argument
from kanban_desktop.model.spending import Payment
from kanban_desktop.model.usage import Usage
from kanban_desktop.sandbox.agent_state import AgentState

# model -> the thinking levels that it takes
Models = dict[str, list[str]]


class Ability(Flag):
    NONE = 0
    # It takes a note in mid-turn.
    STEER = auto()
    ASK_PERMISSION = auto()
    # It takes the id of a new conversation.
    TAKE_ID = auto()
    # A person can go on with its conversation in a terminal.
    OPEN_IN_TERMINAL = auto()
    REPORT_COST = auto()
    # It gives a picture to its model as a picture.
    TAKE_PICTURES = auto()
    # These say which of the probes it answers.
    TELL_MODELS = auto()
    TELL_USAGE = auto()
    TELL_PAYMENT = auto()


class OwnSandbox(NamedTuple):
    """A CLI's, for a system that has no bubblewrap."""

    # They turn it on.
    arguments: tuple[str, ...]
    # What it holds, for people.
    covers: str


class Driver(ABC):
    name: str
    label: str
    abilities = Ability.NONE
    is_custom = False
    # Tried in order.
    programs: tuple[str, ...] = ()
    install: str = ""
    # The thinking levels that it can apply; None if it takes any.
    levels: tuple[str, ...] | None = None
    # What the implementation stage allows it, for people.
    permissions: str = ""
    # The variables that make it bill by use, when one of them is set.
    key_variables: tuple[str, ...] = ()
    # How it is paid otherwise, unless it can tell.
    usual_payment = Payment()
    probe_arguments: tuple[str, ...] = ()
    # How many times the usual timeout a probe may take.
    probe_patience = 1

    def can(self, ability: Ability) -> bool:
        return ability in self.abilities

    def can_apply(self, level: str) -> bool:
        return is_argument(level) and (self.levels is None or level in self.levels)

    def opening(self, message: str) -> list[str]:
        """The arguments for a chat in a terminal that starts with this message."""
        return [message]

    def continuing(self, conversation: str) -> list[str]:
        """The arguments for going on with a conversation in a terminal."""
        return ["--resume", conversation]

    def command(self, program: str) -> list[str] | None:
        """How to start the CLI through this program, or None if that cannot."""
        return [program]

    def state(self) -> AgentState:
        """What it needs in a sandbox."""
        return AgentState()

    def login_from_keyring(self) -> Mapping[str, str]:
        """As variables, since a sandbox does not reach the keyring. Blocks."""
        return {}

    def own_sandbox(self, platform: str) -> OwnSandbox | None:
        """`platform` is as `sys.platform` has it."""
        return None

    async def prepare(self) -> None:
        """Before each launch."""
        return

    @abstractmethod
    def arguments(self, request: AgentRequest) -> list[str]: ...

    def default_variables(self, request: AgentRequest) -> Mapping[str, str]:
        """The person's own value of any of these stands."""
        return {}

    def variables(self, request: AgentRequest) -> Mapping[str, str]:
        return {}

    @abstractmethod
    def turn(self, context: TurnContext) -> Turn: ...

    async def models(self, process: AgentProcess) -> Models:
        return {}

    async def usage(self, process: AgentProcess) -> Usage | None:
        return None

    async def payment(self, process: AgentProcess) -> Payment:
        return self.usual_payment
