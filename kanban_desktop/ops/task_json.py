"""A card as the task record that programs read. These keys are public.

What a list does not need is imported where it is used.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop.model import task_keys, task_metrics
from kanban_desktop.model.attachments import Attachment, distinct
from kanban_desktop.model.card import Summary
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.events import Event
from kanban_desktop.model.lease import Lease
from kanban_desktop.model.snapshot import ChildProgress, Snapshot, is_met, status_of
from kanban_desktop.model.vocabulary import Status
from kanban_desktop.ops.queries import CardDetail, CardListing
from kanban_desktop.settings.user_folders import user_settings_file
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder

_CLOSED = (Status.DONE, Status.CANCELLED)
# Few enough that each batch fits in the memory that the last has left.
_CARDS_AT_ONCE = 50
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class _StatusKeys(NamedTuple):
    """The keys that follow a record's names. Most cards of a column have the same."""

    status: Status
    column: str
    column_title: str
    progress: int
    assignee_session_id: str | None
    holder_name: str | None
    lease_expires_at: int | None
    machine: str | None
    proof: str | None


def _status_keys(card: Summary, columns: Columns, lease: Lease | None) -> _StatusKeys:
    column = columns.showing(card.column)
    is_complete = column.status in (Status.REVIEW, Status.DONE) and not card.cancelled
    return _StatusKeys(
        status_of(card, columns),
        column.id,
        column.title,
        100 if is_complete else card.progress,
        lease.session if lease else None,
        lease.holder if lease else None,
        lease.expires_at if lease else None,
        (lease.machine if lease else "") or card.machine or None,
        card.proof_kind.state if card.proof_kind else None,
    )


def _task(card: Summary, columns: Columns, lease: Lease | None, project: str) -> dict[str, Any]:
    """The first keys of every record."""
    names = {"id": card.id, "project": project, "title": card.title}
    return names | _status_keys(card, columns, lease)._asdict()


def _may_name_project(settings_file: Path) -> bool:
    try:
        return settings_file.is_file() and b"project" in disk.read_beginning(settings_file)
    except OSError:
        return False


def project_name(folder: BoardFolder) -> str:
    # Few set a name, and loading the settings adds a tenth to a command's time.
    if not any(map(_may_name_project, (folder.settings, user_settings_file()))):
        return folder.project.name
    from kanban_desktop.settings import declared, files

    return files.load(folder.settings).get(declared.PROJECT_NAME) or folder.project.name


def brief(board: Snapshot, card: Summary, project: str) -> dict[str, Any]:
    """Without its longer texts."""
    return _task(card, board.columns, board.leases.get(card.id), project) | task_keys.listed(card)


def _with(task: dict[str, Any], metrics: dict[str, Any]) -> dict[str, Any]:
    return task | metrics | ({} if task["status"] in _CLOSED else {"finished_at": None})


def _batches(found: CardListing) -> Iterator[list[tuple[Summary, bytes]]]:
    """Each card with its metrics as JSON."""
    for start in range(0, len(found.cards), _CARDS_AT_ONCE):
        metrics = found.metrics(cards := found.cards[start : start + _CARDS_AT_ONCE])
        yield [(card, metrics[card.file]) for card in cards]


def listing(found: CardListing, project: str) -> list[dict[str, Any]]:
    columns, leases = found.board.columns, found.board.leases
    return [
        _with(_task(card, columns, leases.get(card.id), project), json.loads(metrics))
        for batch in _batches(found)
        for card, metrics in batch
    ]


def listing_bytes(found: CardListing, project: str) -> Iterator[bytes]:
    """The JSON of `listing`, in pieces of UTF-8. Decoding the metrics and encoding them again is slow."""
    columns, leases, project_text = found.board.columns, found.board.leases, _encode(project)

    @cache
    def text_of(keys: _StatusKeys) -> str:
        return _encode(keys._asdict())[1:-1]

    for place, batch in enumerate(_batches(found)):
        parts: list[bytes] = []
        for card, metrics in batch:
            keys = _status_keys(card, columns, leases.get(card.id))
            names = f'"id": {_encode(card.id)}, "project": {project_text}, "title": {_encode(card.title)}'
            first = f"{{{names}, {text_of(keys)}, ".encode("utf-8", "replace")
            rest = metrics if keys.status in _CLOSED else task_metrics.as_unfinished(metrics)
            parts += b", " if place or parts else b"[", first, rest[1:]
        yield b"".join(parts)
    yield b"]" if found.cards else b"[]"


def event_record(event: Event, columns: Columns) -> dict[str, Any]:
    from kanban_desktop.model.event_text import describe_event
    from kanban_desktop.store import journal

    line = describe_event(event, columns)
    # A plan is read by its own command, and would fill a timeline.
    data = {key: value for key, value in event.data.items() if key != "body"}
    names = {"task_id": event.card, "session_id": event.actor.session or None}
    return journal.as_json(event) | names | {"data": data, "text": f"{line.who} {line.what}"}


def _related(card: Summary, columns: Columns) -> dict[str, Any]:
    return {
        "id": card.id,
        "title": card.title,
        "status": status_of(card, columns),
        "done": is_met(card, columns),
    }


def dependencies(found: CardDetail) -> dict[str, Any]:
    card, columns = found.card, found.columns
    needs = [_related(one, columns) for one in found.needs]

    since = found.facts.needed_since
    return {
        "dependencies": [
            {"taskId": card.id, "dependsOnId": one.id, "createdAt": since.get(one.id, card.created_at)}
            for one in found.needs
        ],
        "dependency_details": needs,
        "unfinished_dependencies": [one["id"] for one in needs if not one["done"]],
    }


def attachment_record(attachment: Attachment, missing_contents: Sequence[str] = ()) -> dict[str, Any]:
    return attachment._asdict() | {
        "reference": attachment.reference,
        "missing": attachment.sha256 in missing_contents,
    }


def detail(found: CardDetail, project: str, events: Sequence[Event] | None = None) -> dict[str, Any]:
    from kanban_desktop.model.work_state import Block

    card, columns, block = found.card, found.columns, Block.of(found.card)
    return {
        **_with(_task(found.summary, columns, found.lease, project), task_metrics.of(card, found.facts)),
        **task_keys.detailed(card),
        "activity": card.activity,
        "attachments": [attachment_record(one, found.missing_contents) for one in distinct(card.attachments)],
        "questions": block.asked if block else (),
        "refused": list(found.facts.refusals),
        **dependencies(found),
        "children": [_related(one, columns) for one in found.children],
        "children_progress": ChildProgress.of(found.children, columns)._asdict() if found.children else None,
        **({} if events is None else {"timeline": [event_record(event, columns) for event in events]}),
    }
