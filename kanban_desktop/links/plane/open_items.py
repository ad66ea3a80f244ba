"""A copy of each project's open tickets, which a round keeps level by reading only what has changed.

Plane's lists have no filter, but they can be sorted. Sorted by their last change, the first page tells all
that is new; sorted by their state's group, the open tickets come before the closed ones.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

from kanban_desktop.links.plane.api import PAGE, PlaneApi
from kanban_desktop.links.plane.catalog import Json, PlaneCatalog
from kanban_desktop.links.sync_state import SyncState
from kanban_desktop.links.ticket import CLOSED

_OF_ANY = ("id", "name", "state", "sequence_id", "project", "created_at", "updated_at", "assignees")
_OF_MINE = (
    *_OF_ANY,
    *("description_html", "priority", "labels", "parent", "created_by", "external_source", "external_id"),
)
_FIRST_LOOK = 25
# Some of Plane's edits in bulk leave no trace in `updated_at`.
_READ_ALL_EVERY_S = 1800


@dataclass
class _Copy:
    items: dict[str, Json] = field(default_factory=dict)
    # The last change that it has, by the server's clock.
    newest: float = 0
    # How many tickets the project had then, with the closed ones.
    total: int = 0
    # When all open tickets were last read, by our clock.
    read_at: float = 0


def _moment(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


class OpenItems:
    def __init__(self, api: PlaneApi, catalog: PlaneCatalog, sync_state: SyncState) -> None:
        self._api, self._catalog, self._sync_state = api, catalog, sync_state
        self._copies: dict[str, _Copy] = {}

    def _copy(self, project: str) -> _Copy:
        if project not in self._copies:
            self._copies[project] = _Copy(**self._sync_state.cached(f"items {project}"))
        return self._copies[project]

    def _keep(self, project: str, copy: _Copy) -> None:
        if copy != self._copy(project):
            self._copies[project] = copy
            self._sync_state.cache(f"items {project}", asdict(copy))

    def is_mine(self, item: Json) -> bool:
        return self._catalog.me() in item["assignees"]

    def _is_open(self, item: Json) -> bool:
        return self._catalog.status_of(item) not in CLOSED

    def _with(self, items: dict[str, Json], read: list[Json]) -> dict[str, Json]:
        items = dict(items)
        for item in read:
            if self._is_open(item):
                items[item["id"]] = {key: item[key] for key in (_OF_MINE if self.is_mine(item) else _OF_ANY)}
            else:
                items.pop(item["id"], None)
        return items

    def _pages(self, project: str, order: str, size: int = PAGE) -> Iterator[Json]:
        path = self._catalog.item_path(project)
        return self._api.each_page(path, size, order_by=order, fields=",".join(_OF_MINE))

    def _read_until(self, project: str, order: str, is_past: Callable[[Json], bool]) -> list[Json] | None:
        """Rows that tie have no fixed order. Nothing if a page repeats one, and so may skip another."""
        read: list[Json] = []
        for page in self._pages(project, order):
            read += page["results"]
            if read and is_past(read[-1]):
                break
        return read if len({item["id"] for item in read}) == len(read) else None

    def _all_open(self, project: str) -> list[Json]:
        if not self._catalog.maps_closed_state(project):
            read = self._read_until(project, "state__group", lambda item: not self._is_open(item))
            if read is not None:
                return read
        return [item for page in self._pages(project, "-created_at") for item in page["results"]]

    def _changed_since(self, project: str, newest: float, first: list[Json]) -> list[Json] | None:
        def is_known(item: Json) -> bool:
            return _moment(item["updated_at"]) <= newest

        return first if is_known(first[-1]) else self._read_until(project, "-updated_at", is_known)

    def update(self, project: str) -> None:
        old, page = self._copy(project), next(self._pages(project, "-updated_at", _FIRST_LOOK))
        first = page["results"]
        newest = max((_moment(item["updated_at"]) for item in first), default=0)
        if not page["next_page_results"]:
            # With no time of reading, a project that grows past one page is read whole.
            self._keep(project, _Copy(self._with({}, first), newest, len(first)))
            return
        total, is_recent = page["total_count"], 0 <= time.time() - old.read_at < _READ_ALL_EVERY_S
        changed = self._changed_since(project, old.newest, first) if is_recent else None
        # A ticket that was deleted or archived is in no list, and shows only in the count.
        if changed and total == old.total + sum(_moment(one["created_at"]) > old.newest for one in changed):
            self._keep(project, _Copy(self._with(old.items, changed), newest, total, old.read_at))
        else:
            self._keep(project, _Copy(self._with({}, self._all_open(project)), newest, total, time.time()))

    def mine(self, project: str) -> list[Json]:
        return [item for item in self._copy(project).items.values() if self.is_mine(item)]

    def find(self, ticket_id: str) -> Json | None:
        project, _, item_id = ticket_id.partition("/")
        return self._copy(project).items.get(item_id)

    def remember(self, item: Json) -> None:
        """What was read or written by itself is newer than the copy."""
        old = self._copy(project := item["project"])
        self._keep(project, replace(old, items=self._with(old.items, [item])))

    def forget(self, ticket_id: str) -> None:
        project, _, item_id = ticket_id.partition("/")
        old = self._copy(project)
        items = {key: item for key, item in old.items.items() if key != item_id}
        self._keep(project, replace(old, items=items))
