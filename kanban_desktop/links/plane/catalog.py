"""Who I am, and my projects with their states, labels and members.

They seldom change, so they are read again only when one is not known, or after an hour.
"""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.links.plane.spec import USUAL_STATES
from kanban_desktop.links.sync_state import SyncState
from kanban_desktop.links.ticket import MissingStateError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line, printable, quoted
from kanban_desktop.model.vocabulary import Status

Json = dict[str, Any]
_STATUS_OF_GROUP = {"started": Status.DOING, "completed": Status.DONE, "cancelled": Status.CANCELLED}
_GROUP_OF_STATUS: dict[str, str] = {
    Status.BACKLOG: "backlog",
    Status.DONE: "completed",
    Status.CANCELLED: "cancelled",
}
_GUEST = 5
_CACHED_S = 3600


class PlaneCatalog:
    def __init__(
        self, api: PlaneApi, workspace: str, named: Mapping[str, str], sync_state: SyncState
    ) -> None:
        """`named` has the link's own names for states."""
        self._api, self._named, self._sync_state = api, named, sync_state
        self.workspace_path = f"workspaces/{workspace}"
        self._values: dict[str, Json] = {}

    def project_path(self, project: str) -> str:
        return f"{self.workspace_path}/projects/{project}"

    def item_path(self, ticket_id: str) -> str:
        """With only a project's id, the path of its list."""
        project, _, item = ticket_id.partition("/")
        return f"{self.project_path(project)}/work-items/{item}".rstrip("/")

    def _cached(
        self, name: str, read: Callable[[], Json], needed: Collection[str] = (), *, afresh: bool = False
    ) -> Json:
        """An id that is still unknown after a reading, like a former member's, does not cause another."""
        if name not in self._values:
            self._values[name] = self._sync_state.cached(name)
        kept = self._values[name]
        unknown = [
            one for one in needed if one not in kept.get("value", ()) and one not in kept.get("sought", ())
        ]
        if afresh or unknown or not 0 <= time.time() - kept.get("at", 0) < _CACHED_S:
            kept = {"at": time.time(), "value": read(), "sought": [*kept.get("sought", ()), *unknown]}
            self._values[name] = kept
            self._sync_state.cache(name, kept)
        value: Json = kept["value"]
        return value

    def me(self) -> str:
        return str(self._cached("me", lambda: {"id": self._api.ask("GET", "users/me").body["id"]})["id"])

    def _projects(self, *, afresh: bool = False) -> Json:
        """Plane's list has those that I have not joined, too."""

        def read() -> Json:
            return {
                project["id"]: {"name": project["identifier"], "role": project.get("member_role")}
                for project in self._api.pages(f"{self.workspace_path}/projects")
                if project["is_member"] and not project["archived_at"]
            }

        return self._cached("projects", read, afresh=afresh)

    def projects(self, *, afresh: bool = False) -> dict[str, str]:
        """id -> identifier."""
        return {key: project["name"] for key, project in self._projects(afresh=afresh).items()}

    def is_guest_in(self, project: str) -> bool:
        return bool(self._projects()[project]["role"] == _GUEST)

    def key_of(self, item: Json) -> str:
        return one_line(f"{self.projects().get(item['project'])}-{item['sequence_id']}")

    def _states(self, project: str, needed: Collection[str] = (), *, afresh: bool = False) -> Json:
        def read() -> Json:
            found = self._api.pages(f"{self.project_path(project)}/states")
            return {state["id"]: {"name": state["name"], "group": state["group"]} for state in found}

        return self._cached(f"states {project}", read, needed, afresh=afresh)

    def name_of(self, project: str, status: str) -> str:
        named = self._named
        return (
            named.get(f"{self.projects().get(project)}:{status}") or named.get(status) or USUAL_STATES[status]
        )

    def state_for(self, project: str, status: str, *, afresh: bool = False) -> str | None:
        """A state that was once found by its name is still the one when the team has renamed it."""
        states = self._states(project, afresh=afresh)
        if status not in USUAL_STATES:
            group = _GROUP_OF_STATUS.get(status)
            return next((key for key, state in states.items() if state["group"] == group), None)
        name = self.name_of(project, status).casefold()
        found: dict[str, str] = self._sync_state.memory.setdefault("states", {}).setdefault(project, {})
        if named := next((key for key, state in states.items() if state["name"].casefold() == name), None):
            found[name] = named
        return found[name] if found.get(name) in states else None

    def has_lost_state(self, project: str, state: str | None) -> bool:
        return bool(state) and state not in self._states(project, afresh=True)

    def without_state(self, project: str) -> list[str]:
        """The statuses that no state stands for. Someone may have made one since the last look."""
        if all(self.state_for(project, status) for status in USUAL_STATES):
            return []
        self._states(project, afresh=True)
        return [status for status in USUAL_STATES if not self.state_for(project, status)]

    def needed_state(self, project: str, status: str) -> str:
        if state := self.state_for(project, status) or self.state_for(project, status, afresh=True):
            return state
        name = self.name_of(project, status) if status in USUAL_STATES else status
        raise MissingStateError(
            Message(
                "The project {project} has no state {name}.",
                project=self.projects().get(project),
                name=quoted(name),
            )
        )

    def maps_closed_state(self, project: str) -> bool:
        """Whether a state that Plane counts as closed stands for open work here."""
        mapped = filter(None, (self.state_for(project, status) for status in USUAL_STATES))
        return any(self._states(project)[key]["group"] in ("completed", "cancelled") for key in mapped)

    def status_of(self, item: Json) -> str:
        project, key = item["project"], item["state"]
        if not (state := self._states(project, [key]).get(key) if key else None):
            return Status.BACKLOG
        mapped = (status for status in USUAL_STATES if self.state_for(project, status) == key)
        return next(mapped, None) or _STATUS_OF_GROUP.get(state["group"], Status.BACKLOG)

    def names(self, project: str, needed: Collection[str] = ()) -> dict[str, str]:
        def read() -> Json:
            members = self._api.ask("GET", f"{self.project_path(project)}/members").body
            return {member["id"]: one_line(printable(member["display_name"])) for member in members}

        return self._cached(f"members {project}", read, needed)

    def _labels(self, project: str, needed: Collection[str] = (), *, afresh: bool = False) -> dict[str, str]:
        def read() -> Json:
            found = self._api.pages(f"{self.project_path(project)}/labels")
            return {label["id"]: one_line(printable(label["name"])) for label in found}

        return self._cached(f"labels {project}", read, needed, afresh=afresh)

    def read_labels(self, project: str) -> None:
        self._labels(project, afresh=True)

    def label_names(self, item: Json) -> list[str]:
        known = self._labels(item["project"], item["labels"]) if item["labels"] else {}
        return sorted({known[key] for key in item["labels"] if known.get(key)})

    def label_ids(self, project: str, names: Collection[str]) -> list[str]:
        """A label that the project lacks, in any case of its letters, is made."""

        def find(labels: Iterable[tuple[str, str]], name: str) -> str | None:
            alike = sorted((text != name, key) for key, text in labels if text.casefold() == name.casefold())
            return alike[0][1] if alike else None

        known = dict(self._labels(project)) if names else {}
        for name in (name for name in names if not find(known.items(), name)):
            path = f"{self.project_path(project)}/labels"
            known[self._api.ask("POST", path, {"name": name[:255]}, allowing=(409,)).body["id"]] = name
        return list(dict.fromkeys(filter(None, (find(known.items(), name) for name in names))))
