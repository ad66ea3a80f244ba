"""The tickets that are assigned to me in all my projects."""

import time
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

from kanban_desktop.links.http import LinkHttp
from kanban_desktop.links.link import Link
from kanban_desktop.links.plane import comments
from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.links.plane.catalog import Json, PlaneCatalog
from kanban_desktop.links.plane.comments import SOURCE
from kanban_desktop.links.plane.spec import CLOUD_URL, USUAL_STATES
from kanban_desktop.links.sync_state import Fields, SyncRecord, SyncState
from kanban_desktop.links.ticket import Connector, OutgoingChanges, Ticket, TicketReply
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted, one_line, printable, quoted
from kanban_desktop.model.vocabulary import Status

_PRIORITIES = ("urgent", "high", "medium", "low", "none")
_NEW_STATES: dict[str, str] = {Status.BLOCKED: "#bf2f3c", Status.REVIEW: "#935c00"}
_READ = (
    "id,name,description_html,priority,state,assignees,sequence_id,project,created_by,updated_at,"
    "external_source,external_id"
)
_markdown = lru_cache(maxsize=2000)(comments.as_markdown)


class PlaneConnector(Connector):
    fields = ("title", "description", "priority", "status")
    posts = (
        EventType.IMPLEMENTED,
        EventType.BLOCKED,
        EventType.REVIEW,
        EventType.NOTE,
        EventType.ANSWERED,
        EventType.SENT_BACK,
    )

    def __init__(self, link: Link, http: LinkHttp, sync_state: SyncState) -> None:
        self._link, self._sync_state, self._memory, self._records = (
            link,
            sync_state,
            sync_state.memory,
            sync_state.by_ticket,
        )
        self._api, self._workspace = PlaneApi(http, sync_state.memory), f"workspaces/{link.workspace}"
        self._catalog = PlaneCatalog(self._api, self._workspace, link.states, sync_state.memory)

    def _path(self, ticket_id: str) -> str:
        project, _, item = ticket_id.partition("/")
        return f"{self._workspace}/projects/{project}/work-items/{item}".rstrip("/")

    def _ticket(self, item: Json) -> Ticket:
        ticket_id, status = f"{item['project']}/{item['id']}", self._catalog.status_of(item)
        is_ours = (record := self._records.get(ticket_id)) and record.is_ours
        fields = {
            "title": one_line(printable(item["name"])) or "Untitled",
            "description": _markdown(item["description_html"]),
            "priority": _PRIORITIES.index(item["priority"]) if item["priority"] in _PRIORITIES else 4,
            "status": status,
            "holder": "someone in Plane" if status == Status.DOING and not is_ours else "",
        }
        key = one_line(f"{self._catalog.projects().get(item['project'])}-{item['sequence_id']}")
        app_url = "https://app.plane.so" if self._link.url == CLOUD_URL else self._link.url
        url = f"{app_url}/{self._link.workspace}/projects/{item['project']}/issues/{item['id']}"
        return Ticket(ticket_id, key, fields, url, source=item)

    def test(self) -> str:
        me = self._api.ask("GET", "users/me").body
        try:
            projects = self._catalog.projects(afresh=True)
        except BoardError as error:
            raise type(error)(
                Message(
                    "The workspace {workspace} cannot be read. {error}",
                    workspace=quoted(self._link.workspace),
                    error=error,
                )
            ) from error
        return Message(
            "Connected as {name}, with {projects}.",
            name=one_line(me["display_name"]),
            projects=counted(len(projects), "project", "projects"),
        )

    def prepare(self, *, create: bool) -> list[str]:
        missing = []
        for project, identifier in self._catalog.projects().items():
            for status in (status for status in USUAL_STATES if not self._catalog.state_for(project, status)):
                name = self._catalog.name_of(project, status)
                if create and status in _NEW_STATES:
                    body = {"name": name, "color": _NEW_STATES[status], "group": "started"}
                    self._api.ask(
                        "POST", f"{self._workspace}/projects/{project}/states", body, allowing=(409,)
                    )
                else:
                    missing.append(f"{identifier}: {name}")
        return missing

    def places(self) -> list[str]:
        return sorted(self._catalog.projects(afresh=True).values())

    def listing(self) -> Iterator[Ticket]:
        # It has no filter, and no list for the whole workspace.
        for project in self._catalog.projects(afresh=True):
            for item in self._api.pages(self._path(project), fields=_READ):
                if self._catalog.me() in item["assignees"]:
                    yield self._ticket(item)

    def fetch(self, ticket_id: str) -> Ticket | None:
        status, item, _ = self._api.ask("GET", self._path(ticket_id), allowing=(403, 404))
        return self._ticket(item) if status == 200 and self._catalog.me() in item["assignees"] else None

    def _body(self, project: str, fields: Fields) -> Json:
        body = {"name": fields["title"][:255]} if "title" in fields else {}
        if "description" in fields:
            body["description_html"] = comments.as_html(fields["description"])
        if "priority" in fields:
            body["priority"] = _PRIORITIES[fields["priority"]]
        if status := fields.get("status"):
            body["state"] = self._catalog.needed_state(project, status)
        return body

    def _comment(self, ticket_id: str, name: str, html: str) -> tuple[str, bool]:
        """Its id, and whether it was there already."""
        body = {"comment_html": html, "external_source": SOURCE, "external_id": name}
        answer = self._api.ask("POST", f"{self._path(ticket_id)}/comments", body, allowing=(409,))
        return answer.body["id"], answer.status == 409

    def push(self, ticket: Ticket, outgoing: OutgoingChanges) -> Ticket:
        item, path = ticket.source, self._path(ticket.id)
        for post in outgoing.posts:
            name = f"{'decision' if comments.is_decision(post) else 'note'}:{item['id']}:{post.id}"
            self._comment(ticket.id, name, comments.of_post(post, item["created_by"] or ""))
            for link in post.parts.get("links", ()) if post.kind == EventType.IMPLEMENTED else ():
                # 400 is a link that it has already.
                self._api.ask("POST", f"{path}/links", link, allowing=(400,))
        if outgoing.changes.get("status") in (Status.REVIEW, Status.BLOCKED) and (
            record := self._records.get(ticket.id)
        ):
            began = record.notes.pop("claimed_at", None)
            took = [round(time.time() * 1000) - began] if began else []
            self._memory["durations"] = [*self._memory.get("durations", ()), *took][-3:]
        if not outgoing.changes:
            return ticket
        body = self._body(item["project"], outgoing.changes)
        if "description_html" in body:
            body["description_html"] += comments.pictures_in(item["description_html"])
        written = self._ticket(self._api.ask("PATCH", path, body).body)
        # What else has changed since it was read is not agreed, and is left for the next round to find.
        names = list(outgoing.changes)
        if "status" in names:
            names.append("holder")
        return written._replace(fields=ticket.fields | {name: written.fields[name] for name in names})

    def claim(self, ticket: Ticket) -> Ticket:
        record = self._records[ticket.id]
        record.notes.setdefault("claimed_at", round(time.time() * 1000))
        self._leave_queue(record)
        if ticket.fields["status"] == Status.DOING:
            return self._ticket(ticket.source)
        return self.push(ticket, OutgoingChanges({"status": Status.DOING}))

    def create(self, record: SyncRecord, fields: Fields) -> Ticket:
        projects = self._catalog.projects()
        for project in (key for key, name in projects.items() if name.casefold() == record.where.casefold()):
            own = {"assignees": [self._catalog.me()], "external_source": SOURCE, "external_id": record.card}
            body = self._body(project, fields | {"status": Status.TODO}) | own
            made = self._api.ask("POST", self._path(project), body, allowing=(409,)).body
            return self._ticket(self._api.ask("GET", self._path(f"{project}/{made['id']}")).body)
        raise BoardError(Message("You are in no project {name}.", name=quoted(record.where)))

    def made_from(self, ticket: Ticket, cards: Collection[str]) -> str | None:
        card: str | None = ticket.source["external_id"]
        return card if ticket.source["external_source"] == SOURCE and card in cards else None

    def replies(self, ticket: Ticket) -> list[TicketReply]:
        found: list[TicketReply] = []
        is_answered = False
        for comment in reversed(list(self._api.pages(f"{self._path(ticket.id)}/comments"))):
            if comment["external_source"] == SOURCE and str(comment["external_id"]).startswith("decision:"):
                found, is_answered = [reply._replace(answers=False) for reply in found], True
            elif comment["external_source"] != SOURCE and (
                text := comments.as_markdown(comment["comment_html"])
            ):
                author = self._catalog.names(ticket.source["project"]).get(comment["actor"], "Someone")
                found.append(TicketReply(str(comment["id"]), author, text, is_answered))
        return found

    def worth_asking(self, tickets: Sequence[Ticket]) -> Iterator[Ticket]:
        """In turns, as requests are to spare. A changed one goes first, but a comment may not change it."""
        asked: dict[str, list[Any]] = self._memory.get("asked", {})
        waiting = [
            ticket
            for ticket in tickets
            if self._records[ticket.id].remote["status"] in (Status.BLOCKED, Status.REVIEW, Status.DOING)
        ]
        asked = self._memory["asked"] = {ticket.id: asked.get(ticket.id, ["", 0]) for ticket in waiting}
        waiting.sort(
            key=lambda ticket: (asked[ticket.id][0] == ticket.source["updated_at"], asked[ticket.id][1])
        )
        for ticket in waiting[: max(self._api.spare() * 2 // 3, 3)]:
            yield ticket
            asked[ticket.id] = [ticket.source["updated_at"], time.time()]

    def _leave_queue(self, record: SyncRecord) -> None:
        if "queued" in record.notes:
            path, name = f"{self._path(record.ticket)}/comments", f"queue:{record.ticket}"
            # Without its id, the round was cut off just as it wrote the comment.
            comment = record.notes["queued"][0] or self._comment(record.ticket, name, "<p></p>")[0]
            self._api.ask("DELETE", f"{path}/{comment}", allowing=(403, 404))
            del record.notes["queued"]
            self._sync_state.save(record)

    def _post_queue_place(self, record: SyncRecord, html: str) -> None:
        comment, posted = record.notes.get("queued", ("", ""))
        if posted == html:
            return
        is_old = bool(comment)
        if not comment:
            record.notes["queued"] = "", ""
            self._sync_state.save(record)
            comment, is_old = self._comment(record.ticket, f"queue:{record.ticket}", html)
        path = f"{self._path(record.ticket)}/comments/{comment}"
        is_gone = (
            is_old and self._api.ask("PATCH", path, {"comment_html": html}, allowing=(404,)).status == 404
        )
        record.notes["queued"] = ("", "") if is_gone else (comment, html)
        self._sync_state.save(record)

    def tend(self, tickets: Sequence[Ticket]) -> None:
        """The front of the queue first. What the rate limit leaves undone, a later round does."""
        active = any(ticket.fields["status"] == Status.DOING for ticket in tickets)
        queue = [
            ticket.id
            for ticket in tickets
            if ticket.fields["status"] == Status.TODO and self._link.queue_comments
        ]
        places = {ticket_id: ahead for ahead, ticket_id in enumerate(queue, active) if ahead}
        for ticket_id in (*(self._records.keys() - places.keys()), *places):
            if self._api.spare() <= 0:
                return
            try:
                if ticket_id in places:
                    self._post_queue_place(
                        self._records[ticket_id],
                        comments.of_place(places[ticket_id], self._memory.get("durations", ())),
                    )
                else:
                    self._leave_queue(self._records[ticket_id])
            except BoardError as error:
                if type(error) is not BoardError:
                    raise
                # Its ticket has gone.
                self._records[ticket_id].notes.pop("queued", None)
                self._sync_state.save(self._records[ticket_id])
