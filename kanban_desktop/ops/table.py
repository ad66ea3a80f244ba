"""The table of operations. Front ends build their commands from it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar, get_args

from kanban_desktop.model.card import Card
from kanban_desktop.model.events import Actor, Event
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.store.store import Store

if TYPE_CHECKING:
    from kanban_desktop.ops.board import Board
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


class Parameter(NamedTuple):
    kind: Any
    help: Help
    is_required: bool
    default: Any


class Reading(NamedTuple):
    """What an operation that only looks is given. It holds no lock."""

    store: Store
    actor: Actor
    now: int
    snapshot: Callable[[], Snapshot]


class Conducting(NamedTuple):
    """What an operation is given that calls others, or works on files that are no card's."""

    board: "Board"
    store: Store
    now: int


class Here(NamedTuple):
    """What an operation is given that runs on the caller's machine, even for a server's board."""

    board: "Board"
    now: int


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
    # reads, writes, conducts or here.
    kind: str
    # Its words on the command line, if it has a command, and then its aliases.
    commands: tuple[str, ...]

    @property
    def help(self) -> str:
        return (self.function.__doc__ or "").partition("\n")[0]

    @property
    def parameters(self) -> dict[str, Parameter]:
        """Those that a front end offers: the ones with a `Help`."""
        found: dict[str, Parameter] = {}
        for name, parameter in inspect.signature(self.function).parameters.items():
            kind, described, *_ = (*get_args(parameter.annotation), None, None)
            if isinstance(described, Help):
                is_required = parameter.default is parameter.empty
                found[name] = Parameter(
                    kind, described, is_required, None if is_required else parameter.default
                )
        return found


OPERATIONS: dict[str, Operation[..., Any]] = {}


def _entering(name: str, kind: str, commands: tuple[str, ...]) -> Callable[[Callable[..., Any]], Any]:
    return lambda function: OPERATIONS.setdefault(name, Operation(name, function, kind, commands))


def reads(name: str, *commands: str) -> Callable[[Callable[Concatenate[Reading, P], R]], Operation[P, R]]:
    return _entering(name, "reads", commands)


def writes(
    name: str, *commands: str
) -> Callable[[Callable[Concatenate["Transaction", P], Card | None]], Operation[P, Change]]:
    return _entering(name, "writes", commands)


def conducts(
    name: str, *commands: str
) -> Callable[[Callable[Concatenate[Conducting, P], R]], Operation[P, R]]:
    return _entering(name, "conducts", commands)


def runs_here(name: str, *commands: str) -> Callable[[Callable[Concatenate[Here, P], R]], Operation[P, R]]:
    return _entering(name, "here", commands)
