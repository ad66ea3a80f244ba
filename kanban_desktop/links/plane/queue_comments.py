"""The one comment in which a waiting ticket gives its place in the queue."""

from collections.abc import Sequence

from kanban_desktop.links.plane import comments
from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.links.plane.catalog import PlaneCatalog
from kanban_desktop.links.sync_state import SyncRecord, SyncState
from kanban_desktop.model.errors import BoardError


class QueueComments:
    def __init__(self, api: PlaneApi, catalog: PlaneCatalog, sync_state: SyncState) -> None:
        self._api, self._catalog, self._sync_state = api, catalog, sync_state

    def _post(self, record: SyncRecord, html: str) -> tuple[str, bool]:
        path = self._catalog.item_path(record.ticket)
        return comments.post(self._api, path, f"queue:{record.ticket}", html)

    def _path(self, record: SyncRecord, comment: str) -> str:
        return f"{self._catalog.item_path(record.ticket)}/comments/{comment}"

    def remove(self, record: SyncRecord) -> None:
        if "queued" in record.notes:
            # Without its id, the round was cut off just as it wrote the comment.
            comment = record.notes["queued"][0] or self._post(record, "<p></p>")[0]
            self._api.ask("DELETE", self._path(record, comment), allowing=(403, 404))
            del record.notes["queued"]
            self._sync_state.save(record)

    def _write(self, record: SyncRecord, html: str) -> None:
        comment, posted = record.notes.get("queued", ("", ""))
        if posted == html:
            return
        is_old = bool(comment)
        if not comment:
            record.notes["queued"] = "", ""
            self._sync_state.save(record)
            comment, is_old = self._post(record, html)
        path, body = self._path(record, comment), {"comment_html": html}
        is_gone = is_old and self._api.ask("PATCH", path, body, allowing=(404,)).status == 404
        record.notes["queued"] = ("", "") if is_gone else (comment, html)
        self._sync_state.save(record)

    def update(self, queue: Sequence[str], *, is_any_active: bool) -> None:
        """The front of the queue first. What the rate limit leaves undone, a later round does."""
        records, durations = self._sync_state.by_ticket, self._sync_state.memory.get("durations", ())
        places = {ticket_id: ahead for ahead, ticket_id in enumerate(queue, is_any_active) if ahead}
        for record in (records[ticket_id] for ticket_id in (*(records.keys() - places.keys()), *places)):
            if self._api.spare() <= 0:
                return
            try:
                if record.ticket in places:
                    self._write(record, comments.of_place(places[record.ticket], durations))
                else:
                    self.remove(record)
            except BoardError as error:
                if type(error) is not BoardError:
                    raise
                # Its ticket has gone.
                record.notes.pop("queued", None)
                self._sync_state.save(record)
