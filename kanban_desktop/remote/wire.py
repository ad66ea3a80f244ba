"""Operations' arguments and results, and the board's state, as JSON between our client and our server."""

import base64
import inspect
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from kanban_desktop.model import errors
from kanban_desktop.model.card import FIELDS, SUMMARY_FIELDS, Summary
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.events import Event
from kanban_desktop.model.lease import AgentLease, CheckLease, Claim, LandingPlace, Lease
from kanban_desktop.model.message import Message, located_templates, with_located_templates
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import (
    AssigneeKind,
    BlockKind,
    ProofKind,
    PullRequestState,
    Role,
    StopKind,
)
from kanban_desktop.ops.declarations import Change, Operation, OperationKind
from kanban_desktop.ops.queries import CardDetail, CardListing

# Raise it when an operation's parameters or its own result change. The types of `_shape` need no raise.
_OPERATIONS_VERSION = 5
# Beside a value, the templates of the messages in it.
_TEMPLATES = "_messages"
# The longest that the server holds a request for news.
WAIT_S = 15


@dataclass(frozen=True)
class BoardState:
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
    metrics: dict[str, str]


def _shape() -> list[object]:
    """Of the values that every client and server exchange."""
    classes = (Event, AgentLease, CheckLease, Claim, LandingPlace, BoardState)
    return [
        _OPERATIONS_VERSION,
        list(FIELDS),
        list(SUMMARY_FIELDS),
        [[one.name for one in fields(kind)] for kind in classes],
        [kind._fields for kind in (Column, CardDetail, Change, _Listed)],
        [list(kind) for kind in (Role, AssigneeKind, BlockKind, StopKind, ProofKind, PullRequestState)],
    ]


# A client and a server work together only if theirs are equal.
VERSION = zlib.crc32(json.dumps(_shape()).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if not is_dataclass(value):
        return list(value)
    values = {one.name: getattr(value, one.name) for one in fields(value)}
    return _with_templates_beside(values) if isinstance(value, BoardState) else values


def _with_templates_beside(values: dict[str, Any]) -> dict[str, Any]:
    templates = located_templates(values)
    return values | {_TEMPLATES: templates} if templates else values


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
    return _with_templates_beside(dict(_signature(operation).bind(*args, **kwargs).arguments))


def _from_base64(name: str, value: Any) -> bytes:
    try:
        return base64.b64decode(value, validate=True)
    except (TypeError, ValueError):
        raise UsageError(f"{name}: Input should be base64.") from None


def checked(name: str, kind: Any, value: Any) -> Any:
    if kind is bytes:
        return _from_base64(name, value)
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{'.'.join(map(str, (name, *first['loc'])))[:200]}: {first['msg']}.") from None


def arguments_of(operation: Operation[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    known, given = _signature(operation).parameters, dict(given)
    templates = given.pop(_TEMPLATES, None)
    if unknown := sorted(given.keys() - known.keys()):
        raise UsageError(
            Message(
                "{operation} has no parameter {name}.", operation=operation.name, name=quoted(unknown[0])
            ),
            parameters=list(known),
        )
    if missing := [name for name, one in known.items() if one.default is one.empty and name not in given]:
        raise UsageError(
            Message(
                "{operation} needs the parameter {name}.", operation=operation.name, name=quoted(missing[0])
            )
        )
    arguments = {name: checked(name, known[name].annotation, value) for name, value in given.items()}
    return dict(with_located_templates(arguments, templates))


def to_send(result: object) -> object:
    value = _reduced(result)
    return {"value": value, _TEMPLATES: located_templates(value)}


def _reduced(result: object) -> object:
    if not isinstance(result, CardListing):
        return result
    board = result.board
    needed = (board.needed(name) for card in result.cards for name in card.depends_on)
    faulty = (card for card in board.files.values() if card.broken or len(board.carriers[card.id]) > 1)
    texts = result.metrics(result.cards)
    metrics = {card.file: texts[card.file].decode() for card in result.cards}
    family = {
        one.file: one for card in result.cards for one in (*board.ancestors(card), *board.children(card))
    }
    files = [*result.cards, *filter(None, needed), *family.values(), *faulty]
    return _Listed(board.columns, files, dict(board.leases), result.total, metrics)


def result_of(operation: Operation[..., Any], value: Any) -> Any:
    """From what `to_send` gave, or from a bare result, as a server keeps it for a repeated request."""
    templates = None
    if isinstance(value, dict) and _TEMPLATES in value:
        value, templates = value["value"], value[_TEMPLATES]
    kind = Change if operation.kind is OperationKind.WRITES else _signature(operation).return_annotation
    if kind is bytes:
        return _from_base64(operation.name, value)
    found = _adapter(_Listed if kind is CardListing else kind).validate_python(value)
    found = with_located_templates(found, templates)
    if kind is not CardListing:
        return found
    board = Snapshot(found.columns, leases=found.leases).with_cards({one.file: one for one in found.files})
    cards = [board.files[file] for file in found.metrics]
    return CardListing(
        board,
        cards,
        found.total,
        lambda some: {card.file: found.metrics[card.file].encode() for card in some},
    )


def state_of(value: Any) -> BoardState:
    found = _adapter(BoardState).validate_python(value)
    state: BoardState = with_located_templates(found, value.get(_TEMPLATES))
    return state


def summary_of(sent: Any) -> Summary:
    """From what `to_send` gave."""
    card: Summary = with_located_templates(_adapter(Summary).validate_python(sent["value"]), sent[_TEMPLATES])
    return card


def of_error(error: BoardError) -> dict[str, Any]:
    kind = next(one for one in type(error).__mro__ if one.__module__ == errors.__name__)
    values = {"code": error.code, "name": error.name, "message": str(error), "details": error.details}
    return _with_templates_beside(values | {"type": kind.__name__})


def error_in(values: Mapping[str, Any]) -> BoardError:
    values = with_located_templates(dict(values), values.get(_TEMPLATES))
    kind = getattr(errors, str(values.get("type")), BoardError)
    if not (isinstance(kind, type) and issubclass(kind, BoardError)):
        kind = BoardError
    error = kind(str(values["message"]))
    error.details = dict(values.get("details") or {})
    return error
