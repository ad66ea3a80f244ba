"""`POST /api/op`: which operations are served, and what each kind of caller gets back."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from kanban_desktop.api import calls  # noqa: F401 - importing fills the table
from kanban_desktop.imports import adding  # noqa: F401 - as above
from kanban_desktop.insights import figures, timekeeping  # noqa: F401 - as above
from kanban_desktop.links import mirroring  # noqa: F401 - as above
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.events import BOARD, Actor
from kanban_desktop.model.text import one_line, printable, quoted
from kanban_desktop.ops import briefing, claims, delivery, lost_holders, queries, task_json, transitions  # noqa: F401
from kanban_desktop.ops.history import doctor
from kanban_desktop.ops.table import OPERATIONS, Change, Operation
from kanban_desktop.remote import wire
from kanban_desktop.server.hosted import Hosted
from kanban_desktop.server.tokens import Token

Name = Annotated[str, Field(max_length=200)]
# Any other that conducts may take a path, or write beside the board.
_CONDUCTED = (lost_holders.sweep, briefing.context, briefing.resume, doctor.doctor)
# These rewrite files wholesale, and are safe only after a snapshot.
_UNSERVED = (OPERATIONS["rebuild.write"], OPERATIONS["journal.take_in"])


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Op(Body):
    kind: Name
    params: dict[str, Any] = {}


class _Actor(Body):
    kind: Literal["person", "agent", "loop", "outside"] = "agent"
    name: Name = ""
    session: Annotated[str, Field(pattern=r"^[\w.-]{0,80}$")] = ""


class _Client(Body):
    wire: int
    machine: Annotated[str, Field(pattern=r"^[\w.-]{1,80}$")]
    since: Name = ""


class Call(Body):
    project: Name
    op: _Op
    id: Name = ""
    actor: _Actor | None = None
    # Only our own client sends it. It gets the operations' own values, which are not public.
    client: _Client | None = None


def is_served(operation: Operation[..., Any]) -> bool:
    return operation in _CONDUCTED or (operation.kind in ("reads", "writes") and operation not in _UNSERVED)


def refuse_other_wire(version: int) -> None:
    if version != wire.VERSION:
        raise UsageError("This client and the server are of different releases. Update the older one.")


def _operation(call: Call) -> Operation[..., Any]:
    operation = OPERATIONS.get(call.op.kind)
    if not operation or not (call.client or operation.commands):
        raise UsageError(f"There is no operation {quoted(call.op.kind)}.")
    if not is_served(operation):
        raise UsageError(
            f"{operation.name} works on files, so it is done in the project's folder on the server."
        )
    return operation


def _public(hosted: Hosted, project: str, operation: Operation[..., Any], result: Any) -> Any:
    if isinstance(result, Change):
        if not result.cards or operation is transitions.remove or any(e.card == BOARD for e in result.events):
            return {"events": [event.id for event in result.events]}
        result = hosted.board.call(queries.show, result.card.id)
    if isinstance(result, queries.Detail):
        return task_json.detail(result, project)
    return task_json.listing(result, project) if isinstance(result, queries.Listing) else result


def perform(hosted: Hosted, token: Token, call: Call, session: str, term_ms: int) -> Any:
    """Whoever has a token is believed about their name, as on a shared folder."""
    if client := call.client:
        refuse_other_wire(client.wire)
    operation = _operation(call)
    told = call.actor or wire.checked("X-Kanban-Session", _Actor, {"session": session or token.id})
    name = one_line(printable(told.name))
    actor = (
        Actor(told.kind, name, told.session)
        if client
        else Actor(told.kind, name or token.name, told.session or token.id)
    )
    arguments = wire.arguments_of(operation, call.op.params)
    if (
        not client
        and operation.kind == "writes"
        and any(one.is_of(actor) for one in hosted.board.snapshot().leases.values())
    ):
        hosted.call(claims.renew, {}, actor, "", ("", ""))
    result = hosted.call(
        operation,
        arguments,
        actor,
        client.machine if client else "",
        (f"{token.id} {operation.name}", call.id),
    )
    if not client:
        return _public(hosted, call.project, operation, result)
    leases = hosted.board.snapshot().leases.values()
    return {
        "result": wire.to_send(result),
        "state": hosted.state(client.since) if client.since and client.since != hosted.cursor else None,
        "holders": [one.session for one in leases if one.can_expire and one.machine == client.machine],
        "term_ms": term_ms,
    }
