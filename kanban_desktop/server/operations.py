"""`POST /api/op`: what each kind of caller gets back."""

from typing import Annotated, Any

from pydantic import Field

from kanban_desktop.api import calls, catalog
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line, printable, quoted
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import claims
from kanban_desktop.ops.declarations import Operation
from kanban_desktop.remote import wire
from kanban_desktop.server.hosted_board import HostedBoard
from kanban_desktop.server.requests import Body, Name
from kanban_desktop.server.tokens import Token


class _Op(Body):
    kind: Name
    params: dict[str, Any] = Field(default_factory=dict)


class _Actor(Body):
    kind: ActorKind = ActorKind.AGENT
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


def refuse_other_wire(version: int) -> None:
    if version != wire.VERSION:
        raise UsageError(
            Message("This client and the server are of different releases. Update the older one.")
        )


def _served(call: Call) -> tuple[Operation[..., Any], dict[str, Any]]:
    """The operation and its arguments. One with no command is for our own client only."""
    entry = catalog.whole_catalog().get(call.op.kind)
    if not entry or not (call.client or entry.is_public):
        raise UsageError(Message("There is no operation {kind}.", kind=quoted(call.op.kind)))
    operation = entry.operation
    if not entry.is_served:
        raise UsageError(
            Message(
                "{operation} works on files, so it is done in the project's folder on the server.",
                operation=operation.name,
            )
        )
    return operation, wire.arguments_of(operation, call.op.params)


def _actor(call: Call, token: Token, session: str) -> Actor:
    """Whoever has a token is believed about their name, as on a shared folder."""
    stated = call.actor or wire.checked("X-Kanban-Session", _Actor, {"session": session or token.id})
    return Actor(stated.kind, one_line(printable(stated.name)), stated.session)


def _request(call: Call, token: Token) -> tuple[str, str]:
    return f"{token.id} {call.op.kind}", call.id


def for_script(hosted: HostedBoard, token: Token, call: Call, session: str) -> Any:
    """Gives the public JSON. As with a command, a write renews its caller's claims."""
    operation, arguments = _served(call)
    stated = _actor(call, token, session)
    actor = Actor(stated.kind, stated.name or token.name, stated.session or token.id)

    board = hosted.board.acting_as(actor)
    reply = calls.perform_on_server(
        board,
        call.project,
        operation,
        arguments,
        renew=lambda: hosted.call(claims.renew, {}, actor),
        execute=lambda: hosted.call(operation, arguments, actor, request=_request(call, token)),
    )
    return reply.data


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
