"""One call from an agent or a script: what happens before it, and its result as JSON."""

import os
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kanban_desktop.api import identity
from kanban_desktop.api.identity import Caller
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import BOARD, Actor
from kanban_desktop.model.lease import CLAIM, STAGES, Lease
from kanban_desktop.model.snapshot import is_met
from kanban_desktop.ops import (  # noqa: F401 - importing fills the table
    agent_context,
    cards,
    claims,
    delivery,
    dependencies,
    handoffs,
    lost_claims,
    notes,
    plans,
    queries,
    sessions,
    task_json,
    transitions,
)
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history import doctor, rebuilding, snapshots, transfer  # noqa: F401 - as above
from kanban_desktop.ops.table import Change, Operation
from kanban_desktop.process.redaction import Redactor

_RENEWED_EVERY_MS = 60_000
# They look, and yet only the session's own agent would call them.
_OWN_LOOKS = (sessions.heartbeat, agent_context.resume)


class CallResult(NamedTuple):
    data: Any
    # What the operation gave, for a front end that says more than the JSON does.
    result: Any


def _settle_lost_loop(board: Board) -> None:
    from filelock import FileLock

    # The loop's own lock is tried first, since loading its recovery takes longer than a command.
    with suppress(TimeoutError, OSError, BoardError):
        with FileLock(board.folder.local / "loop.lock", timeout=0):
            pass
        from kanban_desktop.loop import recovery

        recovery.recover(board)


def is_renewal_due(held: Iterable[Lease], actor: Actor, now: int, *, acts: bool) -> bool:
    """Whatever acts renews its caller's claims. A mere look does so only now and then."""
    return any(
        acts or abs(now - one.seen_at) >= min(_RENEWED_EVERY_MS, one.patience_ms / 10)
        for one in held
        if one.stage == CLAIM and one.is_of(actor)
    )


def attend(board: Board, caller: Caller, operation: Operation[..., Any]) -> None:
    """The caller's own claims are renewed first, so that it is never found lost by its own command."""
    held, now = board.call(queries.held).values(), board.clock()
    acts = operation.kind == "writes" or operation in _OWN_LOOKS
    if acts and caller.is_assumed and caller.session:
        caller = identity.named(board.folder, caller.session.id)
    if acts or not (caller.is_assumed or caller.actor.kind == "person"):
        with suppress(BoardError):
            if caller.session:
                identity.note_sign_of_life(board.folder, caller.session, now)
            if is_renewal_due(held, caller.actor, now, acts=acts):
                board.call(claims.renew)
    if held:
        board.call(lost_claims.sweep)
    launched = [one.session for one in held if one.stage in STAGES and one.machine == board.machine]
    if launched and caller.actor.session not in launched and (acts or operation is agent_context.context):
        _settle_lost_loop(board)


def _without_secrets(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_secrets, value))
    return Redactor(os.environ, guesses=False)(value) if isinstance(value, str) else value


def _project_of(board: Board) -> str:
    return board.address.project if board.address else task_json.project_name(board.folder)


def as_json(result: Any, project: str) -> Any:
    """A read's result in its public form. Most have that already."""
    if isinstance(result, queries.CardDetail):
        return task_json.detail(result, project)
    return task_json.listing(result, project) if isinstance(result, queries.CardListing) else result


def _worktree(board: Board, task: Mapping[str, Any]) -> dict[str, Any]:
    """Work that the loop began goes on where it lies."""
    if not task["lands_on"]:
        return {"worktree": None}
    from kanban_desktop.delivery import worktree_admin

    folder = worktree_admin.folder_of(board, board.call(queries.show, task["id"]).summary)
    return {"worktree": folder and str(folder)}


def _of_change(
    board: Board, operation: Operation[..., Any], change: Change, stop: threading.Event
) -> CallResult:
    if operation is plans.save:
        [saved] = (event for event in change.events if event.type == "plan")
        card, scope = (None, "project") if saved.card == BOARD else (saved.card, "task")
        versions = board.call(plans.listed, card, scope, "all")
        own = next(one for one in versions if one["event_id"] == saved.id)
        return CallResult(board.call(plans.show, own["id"]), change)
    if operation is transitions.remove:
        return CallResult({"id": change.card.id, "title": change.card.title, "removed": True}, change)
    if change.card.lands_on and (
        operation is cards.accept or any(e.type == "accepted" for e in change.events)
    ):
        from kanban_desktop.delivery import landing

        landing.wait_for(board, change.card.id, stop)
    found = board.call(queries.show, change.card.id)
    task = task_json.detail(found, _project_of(board))
    if operation is notes.hand_off:
        ids = [event.id for event in change.events]
        own = next(one for one in handoffs.records(found.events) if one["event_id"] in ids)
        return CallResult(own | {"task_status": task["status"]}, found)
    if operation in (transitions.done, transitions.cancel, cards.accept):
        freed = board.snapshot().freed_by(found.card.id) if is_met(found.summary, found.columns) else []
        task["unblocked"] = [card.id for card in freed]
    return CallResult(task | (_worktree(board, task) if operation is claims.claim else {}), found)


def _record_handed_in(board: Board, name: str) -> None:
    """Whoever claimed a card hands in its worktree as it is now."""
    found = board.call(queries.show, name)
    claim = next((one for one in reversed(found.events) if one.type == "claimed"), None)
    if found.card.lands_on and claim and claim.actor == board.actor:
        from kanban_desktop.delivery import reviewed_commit

        reviewed_commit.record_claimed_work(board, found.card.id)


def perform(
    board: Board,
    caller: Caller,
    operation: Operation[..., Any],
    arguments: Mapping[str, Any],
    stop: threading.Event | None = None,
    *,
    records: bool = True,
) -> CallResult:
    """`stop` ends the wait for a landing. Without `records`, a list of cards is not made into JSON."""
    if board.address and not caller.session and (session := caller.actor.session):
        # The loop's agent goes by the name on its lease, which is on the server.
        for lease in (one for one in board.call(queries.held).values() if one.session == session):
            caller = Caller(caller.actor._replace(name=lease.holder))
    board = board.acting_as(caller.actor)
    attend(board, caller, operation)
    if caller.actor.kind == "agent":
        arguments = {name: _without_secrets(value) for name, value in arguments.items()}
    if operation in (transitions.review, transitions.done) and "card" in arguments:
        _record_handed_in(board, arguments["card"])
    result = board.call(operation, **arguments)
    if isinstance(result, Change):
        return _of_change(board, operation, result, stop or threading.Event())
    if isinstance(result, queries.CardListing) and not records:
        return CallResult(None, result)
    if operation is doctor.doctor:
        from kanban_desktop.delivery import repository_doctor

        result = repository_doctor.with_repository(board, result, fix=bool(arguments.get("fix")))
    if operation is agent_context.resume:
        return CallResult(result | _worktree(board, result["task"]), result)
    return CallResult(as_json(result, _project_of(board)), result)
