"""A card as the task record that programs read. These keys are public."""

from collections.abc import Sequence
from typing import Any

from kanban_desktop.model import criteria, proof
from kanban_desktop.model.card import Summary
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.events import Event, encode
from kanban_desktop.model.lease import Lease
from kanban_desktop.model.snapshot import Snapshot, is_met, status_of
from kanban_desktop.model.story import tell
from kanban_desktop.ops.queries import Detail
from kanban_desktop.store import journal


def _task(card: Summary, columns: Columns, lease: Lease | None, project: str) -> dict[str, Any]:
    column = columns.showing(card.column)
    share = round(100 * card.ticked / card.criteria) if card.criteria else 0
    return {
        "id": card.id,
        "project": project,
        "title": card.title,
        "status": status_of(card, columns),
        "column": column.id,
        "column_title": column.title,
        "priority": card.priority,
        "progress": 100 if column.status in ("review", "done") else share,
        "assignee": encode(card.assignee),
        "assignee_session_id": lease and lease.session,
        "lease_expires_at": lease and lease.expires_at,
        "labels": card.labels,
        "depends_on": card.depends_on,
        "parent_id": card.parent or None,
        "block_reason": card.blocked or None,
        "stop_reason": card.stopped or None,
        "lands_on": card.lands_on or None,
        "proof": proof.state_of(card.proof) or None,
        "proof_text": card.proof or None,
        "created_at": card.created_at or None,
        "updated_at": card.updated_at or None,
    }


def listed(board: Snapshot, card: Summary, project: str) -> dict[str, Any]:
    return _task(card, board.columns, board.leases.get(card.id), project)


def _told(event: Event, columns: Columns) -> dict[str, Any]:
    line = tell(event, columns)
    return journal.as_json(event) | {"text": f"{line.who} {line.what}"}


def detail(found: Detail, project: str, events: Sequence[Event] | None = None) -> dict[str, Any]:
    card, columns = found.card, found.columns
    needs = [
        {
            "id": other.id,
            "title": other.title,
            "status": status_of(other, columns),
            "done": is_met(other, columns),
        }
        for other in found.needs
    ]
    return {
        **_task(found.summary, columns, found.lease, project),
        "body": card.description,
        "checklist": [item._asdict() for item in criteria.listed(card.criteria)],
        "activity": card.activity,
        "questions": card.questions or ((card.blocked,) if card.blocked else ()),
        "estimate_ms": card.estimate_ms or None,
        "dependency_details": needs,
        "unfinished_dependencies": [other["id"] for other in needs if not other["done"]],
        **({} if events is None else {"timeline": [_told(event, columns) for event in events]}),
    }
