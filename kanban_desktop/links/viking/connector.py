"""The tasks of one or more boards, read and written as the protocol's agents do."""

import os
import re
import socket
import time
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cached_property
from typing import Any

from kanban_desktop.links.http import LinkHttp
from kanban_desktop.links.link import Link
from kanban_desktop.links.sync_state import Fields, SyncRecord, SyncState
from kanban_desktop.links.ticket import (
    Connector,
    LostTicketError,
    OutgoingChanges,
    StaleError,
    Ticket,
    TicketPost,
)
from kanban_desktop.links.viking.api import MOST_LINES, VikingApi, VikingRefusedError
from kanban_desktop.links.viking.task_file import TaskFile
from kanban_desktop.model import criteria, spaces
from kanban_desktop.model.clock import local
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import id_from
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.model.vocabulary import Status, TicketLoss

_ROOTS = ("viking://agent/kanban", "viking://resources/kanban")
_STALE_S, _HEARTBEAT_S = 2 * 3600, 1800
# With no compare-and-swap, a rival's claim has this long to show.
SETTLE_S = 2.0
_OURS = {
    "open": Status.TODO,
    "in_progress": Status.DOING,
    "needs_user": Status.BLOCKED,
    "blocked": Status.BLOCKED,
    "done": Status.DONE,
    "cancelled": Status.CANCELLED,
}
_THEIRS: dict[str, str] = {
    Status.TODO: "open",
    Status.BACKLOG: "open",
    Status.DOING: "in_progress",
    Status.BLOCKED: "needs_user",
    Status.REVIEW: "needs_user",
}
_REVIEW = "The work is finished, and waits for a person's review. Accept it, or say what should change."
_SECTION_OF = {"description": "Context", "criteria": "Goal"}
_DECISIONS: dict[str, str] = {
    EventType.ANSWERED: "answered",
    EventType.SENT_BACK: "asked for changes",
    EventType.CANCELLED: "cancelled it",
}


def _steps(texts: list[str]) -> str:
    return criteria.added(
        "", (re.sub(r"^[-*] (\[[ xX]\] )?", "", spaces.plain_markdown(text)) for text in texts)
    )


def _stamp() -> str:
    return f"{datetime.now().astimezone():%Y-%m-%dT%H:%M:%S%z}"


class VikingConnector(Connector):
    fields = ("title", "description", "criteria", "status")
    posts = (
        EventType.IMPLEMENTED,
        EventType.BLOCKED,
        EventType.REVIEW,
        EventType.HANDOFF,
        EventType.NOTE,
        EventType.CHECKED,
        EventType.LANDED,
        *_DECISIONS,
    )

    def __init__(self, link: Link, http: LinkHttp, sync_state: SyncState) -> None:
        self._link, self._sync_state, self._api = link, sync_state, VikingApi(http)
        # Two boards on one computer must not pass for one agent.
        own = f"kanban-{id_from(str(sync_state.home))[:4]}@{socket.gethostname()}"
        self._agent = os.environ.get("OV_KANBAN_AGENT", "").strip() or own

    @cached_property
    def _root(self) -> str:
        if named := os.environ.get("OV_KANBAN_ROOT", "").strip() or self._link.root:
            return named.rstrip("/")
        try:
            # On an older server only making it shows that it is forbidden.
            self._api.make_folder(_ROOTS[0])
        except VikingRefusedError as error:
            if error.kind != "PERMISSION_DENIED":
                raise
            return _ROOTS[1]
        return _ROOTS[0]

    def _uri(self, ticket_id: str) -> str:
        return f"{self._root}/{ticket_id}.md"

    def _archive(self, ticket_id: str) -> str:
        return self._uri(ticket_id.replace("/", "/archive/"))

    def _id_in(self, uri: str) -> str | None:
        """Not an archive, an abstract, or anything else that lies there."""
        found = re.fullmatch(r"([^/]+/[^/.][^/]*)\.md", uri.removeprefix(f"{self._root}/"))
        return found[1] if found else None

    def _ticket(self, ticket_id: str, text: str) -> Ticket | None:
        try:
            task = TaskFile(text)
        except ValueError:
            return None
        status, owner = task.value("status").strip("'\"").lower(), task.value("owner")
        # A claim with no readable time may be fresh.
        age = time.time() - (task.updated_at or time.time())
        is_held = status == "in_progress" and owner not in ("", self._agent) and age < _STALE_S
        known = "\n\n".join(
            f"{name}:\n{part}" for name in ("Decisions", "Progress") if (part := task.section(name))
        )
        fields = {
            "title": task.value("title") or ticket_id,
            **{name: task.section(section) for name, section in _SECTION_OF.items()},
            "status": _OURS.get(status, Status.BACKLOG),
            "holder": owner if is_held else "",
            "handoff": [known, task.section("Next")],
        }
        question = task.section("Questions" if status == "needs_user" else "Next")
        wants_heartbeat = status == "in_progress" and owner == self._agent and age > _HEARTBEAT_S
        return Ticket(ticket_id, ticket_id, fields, "", question, text, wants_heartbeat)

    def test(self) -> str:
        return Message(
            "Connected to {root}, with {boards}.",
            root=self._root,
            boards=counted(len(self.places()), "board", "boards"),
        )

    def places(self) -> list[str]:
        found = self._api.unless_missing(
            "GET", "fs/ls", uri=self._root, output="original", node_limit=MOST_LINES
        )
        return self._link.boards or sorted(
            entry["uri"].rstrip("/").rpartition("/")[2] for entry in found or () if entry["isDir"]
        )

    def listing(self) -> Iterator[Ticket]:
        for board in (f"{self._root}/{name}" for name in self.places()):
            asked = {
                "uri": board,
                "exclude_uri": f"{board}/archive",
                "pattern": "^status:",
                "node_limit": MOST_LINES,
            }
            matches = (self._api.unless_missing("POST", "search/grep", asked) or {"matches": []})["matches"]
            # A line of the body may begin so too.
            first = {
                match["uri"]: match["content"] for match in sorted(matches, key=lambda match: -match["line"])
            }
            for uri, line in first.items():
                if (ticket_id := self._id_in(uri)) and not re.search("done|cancelled", line):
                    yield from filter(None, [self._find(ticket_id)])

    def _find(self, ticket_id: str) -> Ticket | None:
        text = self._api.read(self._uri(ticket_id))
        return None if text is None else self._ticket(ticket_id, text)

    def fetch(self, ticket_id: str) -> Ticket:
        if not (ticket := self._find(ticket_id)):
            raise LostTicketError(TicketLoss.GONE)
        return ticket

    def _log(self, task: TaskFile, text: str, at: int | None = None) -> None:
        moment = local(at) if at else datetime.now()
        task.add("Log", f"{moment:%Y-%m-%dT%H:%M} {self._agent}: {text}")

    def _add_post(self, task: TaskFile, post: TicketPost) -> None:
        parts, first = post.parts, shortened(post.text.partition("\n\n")[0], 300)
        if post.kind in _DECISIONS:
            task.add(
                "Decisions", f"{local(post.at):%Y-%m-%d}: {post.text} — {post.who} {_DECISIONS[post.kind]}"
            )
        elif post.kind == EventType.HANDOFF and parts.get("next_step"):
            task.set_section("Next", _steps(parts["next_step"].split("\n")))
        elif post.kind == EventType.IMPLEMENTED:
            task.set_section("Next", _steps([*parts.get("next_steps", ()), "Review the work"]))
            if evidence := parts.get("evidence"):
                task.add("Progress", f"{first} — by {post.who}'s account: {shortened(evidence[0], 200)}")
        elif post.kind == EventType.CHECKED:
            task.add("Progress", f"The app ran the checks: {first}")
        elif post.kind == EventType.LANDED:
            task.add("Progress", f"Landed: {first}")
        whole = post.text or str(parts.get("summary", ""))
        if (line := shortened(whole, 160)) != whole:
            task.fold(f"{post.who}, {post.kind}", whole.split("\n"))
        self._log(task, f"{post.kind} ({post.who}) {line} [{post.id}]", post.at)

    def _set_status(self, task: TaskFile, status: str, questions: list[str]) -> None:
        task.set_value("status", _THEIRS.get(status, status))
        task.set_value("owner", self._agent if status == Status.DOING else "")
        asked = []
        if status == Status.BLOCKED:
            asked = questions
        elif status == Status.REVIEW:
            asked = [_REVIEW]
        task.set_section("Questions", "\n".join(f"- {question}" for question in asked))
        if status == Status.DONE:
            # A person has accepted it, and the protocol has no done task with an open box.
            goal = task.section("Goal")
            task.set_section("Goal", criteria.ticked(goal, range(1, len(criteria.listed(goal)) + 1)))
            task.set_section("Next", "")

    def _write(self, ticket: Ticket, task: TaskFile, *, index: bool = True) -> Ticket:
        was, now = TaskFile(ticket.source).value("status"), task.value("status")
        task.set_value("updated", stamp := _stamp())
        task.fold_log()
        parts = [f"{was} -> {now}"] if was != now else []
        parts += [f"{name}:\n" + "\n".join(lines) for name, lines in task.folded.items()]
        entry = f"\n### {stamp} {self._agent}\n" + "\n\n".join(parts) + "\n" if parts else ""
        self._api.replace(
            self._uri(ticket.id), ticket.source, task.text(), self._archive(ticket.id), entry, index=index
        )
        written = self._ticket(ticket.id, task.text())
        assert written, "what was just written has a header"
        return written

    def push(self, ticket: Ticket, outgoing: OutgoingChanges) -> Ticket:
        if holder := ticket.fields["holder"]:
            raise BoardError(
                Message(
                    "{holder} holds {ticket}, so our changes to it wait.", holder=holder, ticket=ticket.key
                )
            )
        task, changes = TaskFile(ticket.source), outgoing.changes
        written = ticket.source
        if outgoing.posts:
            written += self._api.read(self._archive(ticket.id)) or ""
        for post in (post for post in outgoing.posts if f"[{post.id}]" not in written):
            self._add_post(task, post)
        if "title" in changes:
            task.fold("Title", [task.value("title")])
            task.set_value("title", changes["title"])
        for name in changes.keys() & _SECTION_OF:
            task.set_section(_SECTION_OF[name], changes[name])
        if "status" in changes:
            self._set_status(task, changes["status"], list(outgoing.questions))
        return self._write(ticket, task)

    def claim(self, ticket: Ticket) -> Ticket:
        if holder := ticket.fields["holder"]:
            raise ConflictError(Message("{holder} holds it at its source.", holder=holder))
        task = TaskFile(ticket.source)
        if (task.value("status"), task.value("owner")) == ("in_progress", self._agent):
            return self._write(ticket, task, index=False) if ticket.wants_heartbeat else ticket
        self._set_status(task, Status.DOING, [])
        self._log(task, "claimed")
        claimed = self._write(ticket, task, index=False)
        if not self._api.can_swap:
            self._api.pause(SETTLE_S)
            if self._api.read(self._uri(ticket.id)) != claimed.source:
                raise StaleError(Message("The task has just been changed."))
        return claimed

    def create(self, record: SyncRecord, fields: Fields) -> Ticket:
        slug = "-".join(re.findall(r"[a-z0-9]+", fields["title"].lower())[:5])
        # Creating overwrites on a newer server, so the id is the card's own. It is kept for a second try.
        name = record.notes.setdefault(
            "name", f"{local(record.since):%Y-%m-%d}-{slug[:40] or 'task'}-{id_from(record.card)[:6]}"
        )
        self._sync_state.save(record)
        if made := self._find(ticket_id := f"{record.where}/{name}"):
            return made
        task = TaskFile.blank()
        for key, value in {
            "id": name,
            "title": fields["title"],
            "status": "open",
            "board": record.where,
            "updated": _stamp(),
        }.items():
            task.set_value(key, value)
        for field, section in _SECTION_OF.items():
            task.set_section(section, fields[field])
        task.set_section(
            "Next",
            _steps([item.text for item in criteria.listed(fields["criteria"])][:1] or [fields["title"]]),
        )
        task.set_section("Log", f"Earlier entries are in archive/{name}.md.")
        self._log(task, "created")
        for folder in ("", f"/{record.where}", f"/{record.where}/archive"):
            self._api.make_folder(self._root + folder)
        self._api.create(self._uri(ticket_id), task.text())
        made = self._ticket(ticket_id, task.text())
        assert made, "what was just written has a header"
        return made

    def made_from(self, ticket: Ticket, cards: Collection[str]) -> str | None:
        mark = re.fullmatch(r".+/\d{4}-\d\d-\d\d-.+-([0-9a-f]{6})", ticket.id)
        return next((card for card in cards if id_from(card).startswith(mark[1])), None) if mark else None

    def related(self, text: str) -> list[dict[str, Any]]:
        found = (
            self._api.unless_missing(
                "POST", "search/find", {"query": text, "target_uri": self._root, "limit": 40}
            )
            or {}
        )
        hits = (
            hit for kind in found.values() if isinstance(kind, list) for hit in kind if isinstance(hit, dict)
        )
        scores = {ticket_id: hit["score"] for hit in hits if (ticket_id := self._id_in(hit["uri"]))}
        tickets = filter(None, map(self._find, sorted(scores, key=scores.__getitem__, reverse=True)[:10]))
        return [
            {
                "key": ticket.id,
                "title": ticket.fields["title"],
                "status": ticket.fields["status"],
                "score": scores[ticket.id],
            }
            for ticket in tickets
        ]
