"""What the catalogue's entries name: what comes before an operation, and what makes its public JSON.

What only a few of them need is imported where it is used.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from kanban_desktop.model import attachments
from kanban_desktop.model.errors import MissingCardError, UnreadableError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import BOARD
from kanban_desktop.model.snapshot import is_met
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.ops import queries, task_json
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.declarations import Change
from kanban_desktop.ops.queries import CardDetail, CardListing

Json = dict[str, Any]
# Gives the JSON in pieces. No work is done unless it is called.
RecordsText = Callable[[], Iterator[bytes]]


class CallContext(NamedTuple):
    board: Board
    arguments: Mapping[str, Any]
    # Ends the wait for a landing.
    stop: threading.Event
    # Without it, a list of cards gives a `RecordsText` in place of its records.
    wants_records: bool = True
    # The project's key, when a server makes the call for a script.
    served_as: str = ""

    @property
    def has_repository(self) -> bool:
        """A server has only the board. It runs no git, and lands nothing."""
        return not self.served_as

    @property
    def project(self) -> str:
        address = self.board.address
        return self.served_as or (address.project if address else task_json.project_name(self.board.folder))


class CallResult(NamedTuple):
    data: Any
    # What the operation gave, for a front end that says more than the JSON does.
    result: Any


def refuse_accept_during_git_operation(call: CallContext) -> None:
    if not call.has_repository:
        return
    base = ""
    with suppress(MissingCardError, UnreadableError):
        found = call.board.call(queries.show, call.arguments["card"], last_events=0)
        if found.columns.named(call.arguments.get("column", Role.DONE)).role != Role.DONE:
            return
        base = found.card.lands_on
    from kanban_desktop.workspace import git_in_progress

    git_in_progress.refuse_to_accept(call.board.folder.project, [base])


def record_handed_in_work(call: CallContext) -> None:
    """Whoever claimed a card hands in its worktree as it is now."""
    card = call.arguments["card"]
    if not call.has_repository or not call.board.call(queries.show, card, last_events=0).card.lands_on:
        return
    found = call.board.call(queries.show, card)
    claim = next((event for event in reversed(found.events) if event.type == EventType.CLAIMED), None)
    if claim and claim.actor == call.board.actor:
        from kanban_desktop.delivery import reviewed_commit

        reviewed_commit.record_claimed_work(call.board, found.card.id)


def usual_reply(call: CallContext, result: Any) -> CallResult:
    """Cards become task records. Any other result is in its public form already."""
    if isinstance(result, Change):
        return changed_task(call, result)
    if isinstance(result, CardDetail):
        return CallResult(task_json.detail(result, call.project), result)
    if isinstance(result, CardListing):
        if call.wants_records:
            return CallResult(task_json.listing(result, call.project), result)
        return CallResult(lambda: task_json.listing_bytes(result, call.project), result)
    return CallResult(result, result)


def event_ids(_call: CallContext, change: Change) -> CallResult:
    return CallResult({"events": [event.id for event in change.events]}, change)


def _landing_in(found: CardDetail) -> Json | None:
    last = next(
        (event for event in reversed(found.events) if event.type in (EventType.ACCEPTED, EventType.LANDED)),
        None,
    )
    if not last or last.type != EventType.LANDED:
        return None
    return {"base": last.data.get("base"), "commit": last.data.get("landed"), "text": last.data.get("text")}


def changed_task(call: CallContext, change: Change, *, is_accepted: bool = False) -> CallResult:
    """The card's record. If the change accepted its work, that lands first."""
    if not change.cards or any(event.card == BOARD for event in change.events):
        return event_ids(call, change)
    is_accepted = is_accepted or any(event.type == EventType.ACCEPTED for event in change.events)
    lands = is_accepted and change.card.lands_on and call.has_repository
    if lands:
        from kanban_desktop.loop import landing_driver

        landing_driver.wait_for(call.board, change.card.id, call.stop)
    found = call.board.call(queries.show, change.card.id, last_events=None if lands else 0)
    task = task_json.detail(found, call.project)
    if lands and (landed := _landing_in(found)):
        task["landing"] = landed
    return CallResult(task, found)


def closed_task(call: CallContext, change: Change, *, is_accepted: bool = False) -> CallResult:
    """With the cards that no longer wait for it."""
    task, found = changed_task(call, change, is_accepted=is_accepted)
    freed = call.board.snapshot().freed_by(found.card.id) if is_met(found.summary, found.columns) else []
    return CallResult(task | {"unblocked": [card.id for card in freed]}, found)


def accepted_task(call: CallContext, change: Change) -> CallResult:
    """A card that was in the landing queue already gets no new event, and is waited for all the same."""
    return closed_task(call, change, is_accepted=True)


def _worktree(call: CallContext, task: Json) -> Json:
    """Work that the loop began goes on where it lies."""
    if not (task["lands_on"] and call.has_repository):
        return {"worktree": None}
    from kanban_desktop.delivery import worktree_admin

    folder = worktree_admin.folder_of(
        call.board, call.board.call(queries.show, task["id"], last_events=0).summary
    )
    return {"worktree": str(folder) if folder else None}


def claimed_task(call: CallContext, change: Change) -> CallResult:
    task, found = changed_task(call, change)
    return CallResult(task | _worktree(call, task), found)


def resumed_task(call: CallContext, briefing: Json) -> CallResult:
    return CallResult(briefing | _worktree(call, briefing["task"]), briefing)


def removed_task(_call: CallContext, change: Change) -> CallResult:
    return CallResult({"id": change.card.id, "title": change.card.title, "removed": True}, change)


def new_handoff(call: CallContext, change: Change) -> CallResult:
    from kanban_desktop.ops import handoffs

    task, found = changed_task(call, change)
    handoff = handoffs.records(change.events)[0]
    return CallResult(handoff | {"task_status": task["status"]}, found)


def attached_file(call: CallContext, change: Change) -> CallResult:
    task, found = changed_task(call, change)
    new = attachments.placed(change.card.attachments, call.arguments["name"], call.arguments["content"])
    return CallResult(task | {"attached": [task_json.attachment_record(new)]}, found)


def downloaded_file(call: CallContext, content: bytes) -> CallResult:
    import base64

    listed, name = (
        call.board.call(queries.show, call.arguments["card"], last_events=0).card.attachments,
        call.arguments["name"],
    )
    # It may have been taken off since it was read.
    attachment = attachments.find(listed, name) or attachments.placed((), name, content)
    record = task_json.attachment_record(attachment)
    return CallResult(record | {"content": base64.b64encode(content).decode()}, content)


def saved_plan(call: CallContext, change: Change) -> CallResult:
    from kanban_desktop.ops import plans

    [saved] = (event for event in change.events if event.type == EventType.PLAN)
    card, scope = (None, "project") if saved.card == BOARD else (saved.card, "task")
    versions = call.board.call(plans.listed, card, scope, "all")
    plan = next(version for version in versions if version["event_id"] == saved.id)
    return CallResult(call.board.call(plans.show, plan["id"]), change)


def with_repository_findings(call: CallContext, findings: Json) -> CallResult:
    if call.has_repository:
        from kanban_desktop.delivery import repository_doctor

        fix = bool(call.arguments.get("fix"))
        findings = repository_doctor.with_repository(call.board, findings, fix=fix)
    return CallResult(findings, findings)
