"""Who I am, and my projects with their states and members.

They seldom change, so they are read every ten minutes, to leave the requests for tickets.
"""

import time
from collections.abc import Callable, Mapping
from typing import Any

from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.links.plane.spec import USUAL_STATES
from kanban_desktop.model.errors import BoardError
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
_CACHED_S = 600


class PlaneCatalog:
    def __init__(self, api: PlaneApi, workspace: str, named: Mapping[str, str], memory: Json) -> None:
        """`workspace` is its path, and `named` the link's own names for states."""
        self._api, self._workspace, self._named, self._memory = api, workspace, named, memory

    def _cached(self, name: str, read: Callable[[], Any], *, afresh: bool = False) -> Any:
        at, value = self._memory.get(name, (0, None))
        if afresh or not 0 <= time.time() - at < _CACHED_S:
            self._memory[name] = time.time(), (value := read())
        return value

    def me(self) -> str:
        return str(self._cached("me", lambda: self._api.ask("GET", "users/me").body["id"]))

    def projects(self, *, afresh: bool = False) -> dict[str, str]:
        """id -> identifier. The list has those that I have not joined, too."""

        def read() -> dict[str, str]:
            found = self._api.pages(f"{self._workspace}/projects")
            return {
                project["id"]: project["identifier"]
                for project in found
                if project["is_member"] and not project["archived_at"]
            }

        return dict(self._cached("projects", read, afresh=afresh))

    def _states(self, project: str, *, afresh: bool = False) -> list[Json]:
        def read() -> list[Json]:
            found = self._api.pages(f"{self._workspace}/projects/{project}/states")
            return [{key: state[key] for key in ("id", "name", "group")} for state in found]

        return list(self._cached(f"states {project}", read, afresh=afresh))

    def name_of(self, project: str, status: str) -> str:
        named = self._named
        return (
            named.get(f"{self.projects().get(project)}:{status}") or named.get(status) or USUAL_STATES[status]
        )

    def state_for(self, project: str, status: str, *, afresh: bool = False) -> str | None:
        for state in self._states(project, afresh=afresh):
            if (
                status in USUAL_STATES
                and state["name"].casefold() == self.name_of(project, status).casefold()
            ):
                return str(state["id"])
            if state["group"] == _GROUP_OF_STATUS.get(status):
                return str(state["id"])
        return None

    def needed_state(self, project: str, status: str) -> str:
        if state := self.state_for(project, status) or self.state_for(project, status, afresh=True):
            return state
        name = self.name_of(project, status) if status in USUAL_STATES else status
        raise BoardError(
            Message(
                "The project {project} has no state {name}.",
                project=self.projects().get(project),
                name=quoted(name),
            )
        )

    def status_of(self, item: Json) -> str:
        project = item["project"]
        is_new = all(state["id"] != item["state"] for state in self._states(project))
        groups = {
            state["id"]: state["group"]
            for state in self._states(project, afresh=is_new and bool(item["state"]))
        }
        mapped = (status for status in USUAL_STATES if self.state_for(project, status) == item["state"])
        return next(mapped, None) or _STATUS_OF_GROUP.get(groups.get(item["state"], ""), Status.BACKLOG)

    def names(self, project: str) -> dict[str, str]:
        def read() -> dict[str, str]:
            members = self._api.ask("GET", f"{self._workspace}/projects/{project}/members").body
            return {member["id"]: one_line(printable(member["display_name"])) for member in members}

        return dict(self._cached(f"members {project}", read))
