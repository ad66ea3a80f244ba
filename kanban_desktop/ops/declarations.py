"""How an operation is declared. The decorators register nothing: `api/catalog.py` lists them all."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Concatenate,
    Generic,
    NamedTuple,
    ParamSpec,
    TypeVar,
    get_args,
)

from kanban_desktop.model.by_value import ByValue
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


Id = Annotated[str, Help("a card's id, or any unique ending of it")]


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


class OperationKind(StrEnum):
    READS = "reads"
    WRITES = "writes"
    CONDUCTS = "conducts"
    HERE = "here"


@dataclass(frozen=True, eq=False, repr=False)
class Operation(ByValue, Generic[P, R]):
    """A function that a board runs for any front end."""

    name: str
    function: Callable[..., Any]
    kind: OperationKind
    # Its words on the command line, if it has a command, and then its aliases.
    commands: tuple[str, ...]
    # While git has put the board back, it does nothing instead of waiting.
    may_be_skipped: bool = False

    @property
    def writes(self) -> bool:
        return self.kind is OperationKind.WRITES

    @property
    def source(self) -> str:
        """As code names it, such as `cards.add`."""
        return f"{self.function.__module__.rpartition('.')[2]}.{self.function.__name__}"

    @property
    def help(self) -> str:
        return (self.function.__doc__ or "").partition("\n")[0]

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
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


def _declaring(
    name: str, kind: OperationKind, commands: tuple[str, ...]
) -> Callable[[Callable[..., Any]], Any]:
    return lambda function: Operation(name, function, kind, commands)


def reads(name: str, *commands: str) -> Callable[[Callable[Concatenate[Reading, P], R]], Operation[P, R]]:
    return _declaring(name, OperationKind.READS, commands)


def writes(
    name: str, *commands: str, may_be_skipped: bool = False
) -> Callable[[Callable[Concatenate["Transaction", P], Card | None]], Operation[P, Change]]:
    return lambda function: Operation(name, function, OperationKind.WRITES, commands, may_be_skipped)


def conducts(
    name: str, *commands: str
) -> Callable[[Callable[Concatenate[Conducting, P], R]], Operation[P, R]]:
    return _declaring(name, OperationKind.CONDUCTS, commands)


def runs_here(name: str, *commands: str) -> Callable[[Callable[Concatenate[Here, P], R]], Operation[P, R]]:
    return _declaring(name, OperationKind.HERE, commands)
