"""People's comments on a ticket, and which tickets to look at for new ones."""

import re
import time
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import Any

from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.links.plane.catalog import Json, PlaneCatalog
from kanban_desktop.links.plane.comments import SOURCE
from kanban_desktop.links.plane.texts import Texts
from kanban_desktop.links.sync_state import SyncState
from kanban_desktop.links.ticket import Ticket, TicketReply
from kanban_desktop.model.vocabulary import Status

# A comment moves its ticket's `updated_at` only through Plane's background worker, which may be down.
_UNCHANGED_PER_ROUND = 2
# Kanban Workflow leaves no mark that outlasts an edit, and itself knows its comments by their wording.
_WORKFLOW_DECISION = re.compile(
    r"^\W*worker decision:|moving this ticket to blocked|provide clarification and rerun workflow-loop",
    re.IGNORECASE | re.MULTILINE,
)
_WORKFLOW_PLACE = re.compile(r"kwf:queue-position|^There are \d+ tickets with higher priority that I need")


class _Kind(Enum):
    # A worker's report, ours or Kanban Workflow's. Whatever follows it is an answer.
    DECISION = auto()
    BOOKKEEPING = auto()
    REPLY = auto()


class Replies:
    def __init__(self, api: PlaneApi, catalog: PlaneCatalog, texts: Texts, sync_state: SyncState) -> None:
        self._api, self._catalog, self._texts, self._sync_state = api, catalog, texts, sync_state

    def _kind(self, comment: Json, text: str) -> _Kind:
        if comment["external_source"] == SOURCE:
            is_decision = str(comment["external_id"]).startswith("decision:")
            return _Kind.DECISION if is_decision else _Kind.BOOKKEEPING
        # A person may quote a report, and Kanban Workflow may have had an account of its own.
        is_workers = comment["actor"] == self._catalog.me() or "<!--kwf-op:" in comment["comment_html"]
        if is_workers and _WORKFLOW_DECISION.search(re.sub(r"(?m)^>.*", "", text)):
            return _Kind.DECISION
        return _Kind.BOOKKEEPING if not text or _WORKFLOW_PLACE.search(text) else _Kind.REPLY

    def on(self, ticket: Ticket) -> list[TicketReply]:
        found: list[TicketReply] = []
        is_answer = False
        for comment in reversed(list(self._api.pages(f"{self._catalog.item_path(ticket.id)}/comments"))):
            is_ours = comment["external_source"] == SOURCE
            text, pictures = ("", ()) if is_ours else self._texts.read(ticket.id, comment["comment_html"])
            kind = self._kind(comment, text)
            if kind is _Kind.DECISION:
                found, is_answer = [reply._replace(answers=False) for reply in found], True
            if kind is _Kind.BOOKKEEPING or is_ours:
                continue
            author = self._catalog.names(ticket.source["project"], [comment["actor"]]).get(comment["actor"])
            answers = is_answer and kind is _Kind.REPLY
            name = ":".join(filter(None, (comment["id"], comment.get("edited_at"))))
            found.append(TicketReply(name, author or "Someone", text, answers, pictures))
        return found

    def worth_asking(self, tickets: Sequence[Ticket]) -> Iterator[Ticket]:
        """Those that have changed, as requests are to spare, and a few of the others in turn."""
        memory, records = self._sync_state.memory, self._sync_state.by_ticket
        waiting = [
            ticket
            for ticket in tickets
            if records[ticket.id].remote["status"] in (Status.BLOCKED, Status.REVIEW, Status.DOING)
        ]
        asked: dict[str, list[Any]] = {
            one.id: memory.get("asked", {}).get(one.id, ["", 0]) for one in waiting
        }
        memory["asked"] = asked
        waiting.sort(key=lambda ticket: asked[ticket.id][1])
        changed = [ticket for ticket in waiting if asked[ticket.id][0] != ticket.source["updated_at"]]
        unchanged = [ticket for ticket in waiting if asked[ticket.id][0] == ticket.source["updated_at"]]
        for ticket in [*changed, *unchanged[:_UNCHANGED_PER_ROUND]][: max(self._api.spare() * 2 // 3, 3)]:
            yield ticket
            asked[ticket.id] = [ticket.source["updated_at"], time.time()]
