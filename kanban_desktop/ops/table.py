"""The table of operations. Front ends build their commands from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from kanban_desktop.model.card import Card
from kanban_desktop.model.events import Actor, Event
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.store.store import Store

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

P = ParamSpec("P")
R = TypeVar("R")


class Help(NamedTuple):
    """Describes a parameter, as `Annotated[str, Help(...)]`."""

    text: str
    # With no flags, the parameter is positional on the command line.
    flags: tuple[str, ...] = ()
    # Whether one value may list several, with commas.
    commas: bool = False


class Reading(NamedTuple):
    """What an operation that only looks is given. It holds no lock."""

    store: Store
    actor: Actor
    now: int
    snapshot: Callable[[], Snapshot]


class Change(NamedTuple):
    """What an operation that writes gives back."""

    # The card that it was about, then the others that it changed.
    cards: tuple[Card, ...]
    events: tuple[Event, ...]

    @property
    def card(self) -> Card:
        return self.cards[0]


@dataclass(frozen=True)
class Operation(Generic[P, R]):
    name: str
    function: Callable[..., Any]
    writes: bool
    # Its words on the command line, if it has a command.
    command: str

    @property
    def help(self) -> str:
        return (self.function.__doc__ or "").partition("\n")[0]


OPERATIONS: dict[str, Operation[..., Any]] = {}


def _enter(name: str, function: Callable[..., Any], command: str, *, writes: bool) -> Any:
    OPERATIONS[name] = Operation(name, function, writes, command)
    return OPERATIONS[name]


def reads(name: str, command: str = "") -> Callable[[Callable[Concatenate[Reading, P], R]], Operation[P, R]]:
    return lambda function: _enter(name, function, command, writes=False)


def writes(
    name: str, command: str = ""
) -> Callable[[Callable[Concatenate["Transaction", P], Card | None]], Operation[P, Change]]:
    return lambda function: _enter(name, function, command, writes=True)
