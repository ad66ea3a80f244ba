"""`POST /api/op`: which operations are served, and what each kind of caller gets back."""

from typing import Annotated, Any, Literal

from pydantic import Field

from kanban_desktop.api import calls
from kanban_desktop.imports import import_operations  # noqa: F401 - importing fills the table
from kanban_desktop.insights import figures, timekeeping  # noqa: F401 - as above
from kanban_desktop.links import card_mapping  # noqa: F401 - as above
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.events import BOARD, Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line, printable, quoted
from kanban_desktop.ops import agent_context, claims, delivery, lost_claims, queries, transitions  # noqa: F401
from kanban_desktop.ops.history import doctor
from kanban_desktop.ops.table import OPERATIONS, Change, Operation
from kanban_desktop.remote import wire
from kanban_desktop.server.hosted_board import HostedBoard
from kanban_desktop.server.requests import Body, Name
from kanban_desktop.server.tokens import Token

# Any other that conducts may take a path, or write beside the board.
_CONDUCTED = (lost_claims.sweep, agent_context.context, agent_context.resume, doctor.doctor)
# These rewrite files wholesale, and are safe only after a snapshot.
_UNSERVED = (OPERATIONS["rebuild.write"], OPERATIONS["journal.take_in"])


class _Op(Body):
    kind: Name
    params: dict[str, Any] = Field(default_factory=dict)


class _Actor(Body):
    kind: Literal["person", "agent", "loop", "outside"] = "agent"
    name: Name = ""
    session: Annotated[str, Field(pattern=r"^[\w.-]{0,80}$")] = ""


class OwnClient(Body):
    wire: int
    machine: Annotated[str, Field(pattern=r"^[\w.-]{1,80}$")]
    since: Name = ""


class Call(Body):
    project: Name
    op: _Op
    id: Name = ""
    actor: _Actor | None = None
    # Only our own client sends it. It gets the operations' own values, which are not public.
    client: OwnClient | None = None


def is_served(operation: Operation[..., Any]) -> bool:
    return operation in _CONDUCTED or (operation.kind in ("reads", "writes") and operation not in _UNSERVED)


def refuse_other_wire(version: int) -> None:
    if version != wire.VERSION:
        raise UsageError(
            Message("This client and the server are of different releases. Update the older one.")
        )


def _served(call: Call) -> tuple[Operation[..., Any], dict[str, Any]]:
    """The operation and its arguments. One with no command is for our own client only."""
    operation = OPERATIONS.get(call.op.kind)
    if not operation or not (call.client or operation.commands):
        raise UsageError(Message("There is no operation {kind}.", kind=quoted(call.op.kind)))
    if not is_served(operation):
        raise UsageError(
            Message(
                "{operation} works on files, so it is done in the project's folder on the server.",
                operation=operation.name,
            )
        )
    return operation, wire.arguments_of(operation, call.op.params)


def _actor(call: Call, token: Token, session: str) -> Actor:
    """Whoever has a token is believed about their name, as on a shared folder."""
    told = call.actor or wire.checked("X-Kanban-Session", _Actor, {"session": session or token.id})
    return Actor(told.kind, one_line(printable(told.name)), told.session)


def _request(call: Call, token: Token) -> tuple[str, str]:
    return f"{token.id} {call.op.kind}", call.id


def for_script(hosted: HostedBoard, token: Token, call: Call, session: str) -> Any:
    """Gives the public JSON. As with a command, a write renews its caller's claims."""
    (operation, arguments), told, board = _served(call), _actor(call, token, session), hosted.board
    actor = Actor(told.kind, told.name or token.name, told.session or token.id)
    held = board.snapshot().leases.values()
    if operation.kind == "writes" and calls.is_renewal_due(held, actor, board.clock(), acts=True):
        hosted.call(claims.renew, {}, actor)
    result = hosted.call(operation, arguments, actor, request=_request(call, token))
    if isinstance(result, Change):
        if not result.cards or operation is transitions.remove or any(e.card == BOARD for e in result.events):
            return {"events": [event.id for event in result.events]}
        result = board.call(queries.show, result.card.id)
    return calls.as_json(result, call.project)


def for_own_client(hosted: HostedBoard, token: Token, call: Call, client: OwnClient, term_ms: int) -> Any:
    """Gives the operation's own value, with the news that the client lacks. It renews its claims itself."""
    refuse_other_wire(client.wire)
    operation, arguments = _served(call)
    result = hosted.call(operation, arguments, _actor(call, token, ""), client.machine, _request(call, token))
    leases = hosted.board.snapshot().leases.values()
    return {
        "result": wire.to_send(result),
        "state": hosted.state(client.since) if client.since and client.since != hosted.cursor else None,
        "holders": [one.session for one in leases if one.can_expire and one.machine == client.machine],
        "term_ms": term_ms,
    }
