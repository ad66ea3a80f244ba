"""What a ticket waits for, and what it is part of. Each ticket's blockers cost a request."""

from collections.abc import Iterable

from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.links.plane.catalog import Json, PlaneCatalog
from kanban_desktop.links.plane.open_items import OpenItems
from kanban_desktop.links.sync_state import SyncRecord, SyncState
from kanban_desktop.links.ticket import RelatedTicket, TicketRelations
from kanban_desktop.model.text import one_line, printable

_LEFT_FOR_COMMENTS = 12


def _ids(entries: Iterable[Json | str], project: str) -> list[str]:
    """Plane Cloud's SDK expects bare ids, where the server that one can host gives objects."""
    return [
        f"{project}/{one}" if isinstance(one, str) else f"{one['project_id']}/{one['issue_id']}"
        for one in entries
    ]


class Relations:
    def __init__(self, api: PlaneApi, catalog: PlaneCatalog, items: OpenItems, sync_state: SyncState) -> None:
        self._api, self._catalog, self._items, self._sync_state = api, catalog, items, sync_state

    def _last_changes(self, record: SyncRecord) -> list[str]:
        """A relation moves `updated_at` only of the ticket on which it was made or removed."""
        found = map(self._items.find, [record.ticket, *record.notes.get("blockers", ())])
        return [item["updated_at"] if item else "" for item in found]

    def _read(self, record: SyncRecord) -> None:
        project, path = record.ticket.partition("/")[0], self._catalog.item_path(record.ticket)
        # A Plane before 1.3 has no such route.
        status, body, _ = self._api.ask("GET", f"{path}/relations", allowing=(404,))
        found = body if status == 200 else {}
        blockers = [one for one in _ids(found.get("blocked_by", ()), project) if one != record.ticket]
        for blocker in blockers:
            # It is closed, or newer than the copy.
            if not self._items.find(blocker) and blocker.partition("/")[0] in self._catalog.projects():
                status, item, _ = self._api.ask("GET", self._catalog.item_path(blocker), allowing=(403, 404))
                if status == 200:
                    self._items.remember(item)
        record.notes["blockers"] = blockers
        record.notes["related_at"] = self._last_changes(record)
        self._sync_state.save(record)
        for other in map(self._sync_state.by_ticket.get, _ids(found.get("blocking", ()), project)):
            if other and record.ticket not in other.notes.get("blockers", ()):
                other.notes["blockers"] = [*other.notes.get("blockers", ()), record.ticket]
                self._sync_state.save(other)

    def _related(self, ticket_id: str) -> RelatedTicket:
        if item := self._items.find(ticket_id):
            title = one_line(printable(item["name"]))
            return RelatedTicket(ticket_id, self._catalog.key_of(item), title, is_open=True)
        # Of one in a project that I have not joined, nothing can be known.
        return RelatedTicket(ticket_id, "?", "", ticket_id.partition("/")[0] not in self._catalog.projects())

    def read_if_due(self, record: SyncRecord, *, afresh: bool) -> None:
        is_stale = record.notes.get("related_at") != self._last_changes(record)
        if afresh or (is_stale and self._api.spare() > _LEFT_FOR_COMMENTS):
            self._read(record)

    def of(self, record: SyncRecord, item: Json) -> TicketRelations:
        parent = None
        if item["parent"]:
            # Plane does not say in which project it is.
            ids = [f"{project}/{item['parent']}" for project in (item["project"], *self._catalog.projects())]
            known = (one for one in ids if self._items.find(one) or one in self._sync_state.by_ticket)
            parent = self._related(next(known, ids[0]))
        return TicketRelations([self._related(one) for one in record.notes.get("blockers", ())], parent)

    def add_blockers(self, ticket_id: str, blockers: Iterable[str]) -> None:
        """Safe to repeat."""
        if issues := [one.partition("/")[2] for one in blockers]:
            body = {"relation_type": "blocked_by", "issues": issues}
            self._api.ask("POST", f"{self._catalog.item_path(ticket_id)}/relations", body, allowing=(404,))
