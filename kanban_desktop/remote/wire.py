"""Operations' arguments and results, and the board's state, as JSON between our client and our server."""

import inspect
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from kanban_desktop.model import errors
from kanban_desktop.model.card import Summary
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.lease import Lease
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import quoted
from kanban_desktop.ops.queries import CardListing
from kanban_desktop.ops.table import Change, Operation

# Raise it whenever a value that crosses changes its shape.
VERSION = 1
# The longest that the server holds a request for news.
WAIT_S = 15


class BoardState(NamedTuple):
    """What has changed on a board since some earlier state."""

    # Versions count anew in each life of the server.
    life: str
    version: int
    is_whole: bool
    # None is a file that has gone.
    files: dict[str, Summary | None]
    columns: Columns
    leases: dict[str, Lease]
    problem: str


class _Listed(NamedTuple):
    """A listing, with only as much of the board as describes its cards."""

    columns: Columns
    files: list[Summary]
    leases: dict[str, Lease]
    total: int
    particulars: dict[str, dict[str, Any]]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    return (
        {one.name: getattr(value, one.name) for one in fields(value)} if is_dataclass(value) else list(value)
    )


def dumps(value: object) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"))


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@cache
def _signature(operation: Operation[..., Any]) -> inspect.Signature:
    """Without its context."""
    whole = inspect.signature(operation.function)
    return whole.replace(parameters=list(whole.parameters.values())[1:])


def named(operation: Operation[..., Any], *args: Any, **kwargs: Any) -> dict[str, Any]:
    return dict(_signature(operation).bind(*args, **kwargs).arguments)


def checked(name: str, kind: Any, value: Any) -> Any:
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{'.'.join(map(str, (name, *first['loc'])))[:200]}: {first['msg']}.") from None


def arguments_of(operation: Operation[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    known = _signature(operation).parameters
    for name in given.keys() - known.keys():
        raise UsageError(f"{operation.name} has no parameter {quoted(name)}.", parameters=list(known))
    for name in (name for name, one in known.items() if one.default is one.empty and name not in given):
        raise UsageError(f"{operation.name} needs the parameter {quoted(name)}.")
    return {name: checked(name, known[name].annotation, value) for name, value in given.items()}


def to_send(result: object) -> object:
    if not isinstance(result, CardListing):
        return result
    board = result.board
    needed = (board.needed(name) for card in result.cards for name in card.depends_on)
    faulty = (card for card in board.files.values() if card.broken or len(board.carriers[card.id]) > 1)
    particulars = {card.file: result.particulars(card.file) for card in result.cards}
    files = [*result.cards, *filter(None, needed), *faulty]
    return _Listed(board.columns, files, dict(board.leases), result.total, particulars)


def result_of(operation: Operation[..., Any], value: Any) -> Any:
    kind = Change if operation.kind == "writes" else _signature(operation).return_annotation
    if kind is not CardListing:
        return _adapter(kind).validate_python(value)
    found: _Listed = _adapter(_Listed).validate_python(value)
    board = Snapshot(found.columns, leases=found.leases).with_cards({one.file: one for one in found.files})
    cards = [board.files[file] for file in found.particulars]
    return CardListing(board, cards, found.total, lambda file: dict(found.particulars[file]))


def state_of(value: Any) -> BoardState:
    state: BoardState = _adapter(BoardState).validate_python(value)
    return state


def of_error(error: BoardError) -> dict[str, Any]:
    kind = next(one for one in type(error).__mro__ if one.__module__ == errors.__name__)
    told = {"code": error.code, "name": error.name, "message": str(error), "details": error.details}
    return told | {"type": kind.__name__}


def error_in(told: Mapping[str, Any]) -> BoardError:
    kind = getattr(errors, str(told.get("type")), BoardError)
    error: BoardError = (kind if isinstance(kind, type) and issubclass(kind, BoardError) else BoardError)(
        str(told["message"])
    )
    error.details = dict(told.get("details") or {})
    return error
