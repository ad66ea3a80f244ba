"""A card as the task record that programs read. These keys are public."""

from collections.abc import Sequence
from typing import Any

from kanban_desktop.model import proof, task_metrics
from kanban_desktop.model.card import Summary
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.event_text import tell
from kanban_desktop.model.events import Event, encode
from kanban_desktop.model.lease import Lease
from kanban_desktop.model.snapshot import Snapshot, is_met, status_of
from kanban_desktop.ops.queries import CardDetail, CardListing
from kanban_desktop.settings import declared, files
from kanban_desktop.store import journal
from kanban_desktop.store.folder import BoardFolder


def _task(card: Summary, columns: Columns, lease: Lease | None, project: str) -> dict[str, Any]:
    column = columns.showing(card.column)
    return {
        "id": card.id,
        "project": project,
        "title": card.title,
        "status": status_of(card, columns),
        "column": column.id,
        "column_title": column.title,
        "priority": card.priority,
        "progress": 100 if column.status in ("review", "done") and not card.cancelled else card.progress,
        "assignee": encode(card.assignee),
        "assignee_session_id": lease and lease.session,
        "holder_name": lease and lease.holder,
        "lease_expires_at": lease and lease.expires_at,
        "labels": card.labels,
        "depends_on": card.depends_on,
        "parent_id": card.parent or None,
        "block_reason": card.blocked or None,
        "stop_reason": card.stopped or None,
        "cancel_reason": card.cancelled or None,
        "ticket": card.link or None,
        "machine": (lease and lease.machine) or card.machine or None,
        "forced_by": card.forced or None,
        "lands_on": card.lands_on or None,
        "proof": proof.state_of(card.proof) or None,
        "proof_text": card.proof or None,
        "created_at": card.created_at or None,
        "updated_at": card.updated_at or None,
    }


def project_name(folder: BoardFolder) -> str:
    return files.load(folder.settings).get(declared.PROJECT_NAME) or folder.project.name


def brief(board: Snapshot, card: Summary, project: str) -> dict[str, Any]:
    """Without its longer texts."""
    return _task(card, board.columns, board.leases.get(card.id), project)


def _with(task: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    moved_at = more.pop("moved_at", None) or task["updated_at"]
    return task | more | {"finished_at": moved_at if task["status"] in ("done", "cancelled") else None}


def listing(found: CardListing, project: str) -> list[dict[str, Any]]:
    return [_with(brief(found.board, card, project), found.particulars(card.file)) for card in found.cards]


def told(event: Event, columns: Columns) -> dict[str, Any]:
    line = tell(event, columns)
    # A plan is read by its own command, and would fill a timeline.
    data = {key: value for key, value in event.data.items() if key != "body"}
    names = {"task_id": event.card, "session_id": event.actor.session or None}
    return journal.as_json(event) | names | {"data": data, "text": f"{line.who} {line.what}"}


def dependencies(found: CardDetail) -> dict[str, Any]:
    card, columns = found.card, found.columns
    needs = [
        {"id": one.id, "title": one.title, "status": status_of(one, columns), "done": is_met(one, columns)}
        for one in found.needs
    ]

    def since(name: str) -> int:
        adding = (e.at for e in found.events if name in e.changes.get("depends_on", ((), ()))[1])
        return next(adding, card.created_at)

    return {
        "dependencies": [
            {"taskId": card.id, "dependsOnId": one.id, "createdAt": since(one.id)} for one in found.needs
        ],
        "dependency_details": needs,
        "unfinished_dependencies": [one["id"] for one in needs if not one["done"]],
    }


def detail(found: CardDetail, project: str, events: Sequence[Event] | None = None) -> dict[str, Any]:
    card, columns = found.card, found.columns
    return {
        **_with(_task(found.summary, columns, found.lease, project), task_metrics.of(card, found.events)),
        "activity": card.activity,
        "questions": card.questions or ((card.blocked,) if card.blocked else ()),
        **dependencies(found),
        **({} if events is None else {"timeline": [told(event, columns) for event in events]}),
    }
