"""The comments that we write."""

import math
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.links.ticket import TicketPost
from kanban_desktop.model.event_types import EventType

# What we make carries this, and is told from a person's by it, even on the same account.
SOURCE = "kanban-desktop"
# Behind the first few, a place is given in these steps, so that a ticket which leaves changes few comments.
_STEPS = (5, 10, 25, 50, 100, 250, 1000)
_USUAL_MS = 20 * 60_000
_LISTS = {
    "blocker_resolve_requests": "Blocker resolve requests",
    "completed_steps": "Completed steps",
    "links": "Links",
    "evidence": "Evidence",
    "clarification_questions": "Clarification questions",
}


def post(api: PlaneApi, ticket_path: str, name: str, html: str) -> tuple[str, bool]:
    """Its id, and whether one with this name was there already."""
    body = {"comment_html": html, "external_source": SOURCE, "external_id": name}
    answer = api.ask("POST", f"{ticket_path}/comments", body, allowing=(409,))
    return answer.body["id"], answer.status == 409


def _paragraph(text: str) -> str:
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>"


def _numbered(heading: str, items: Iterable[str]) -> str:
    listed = "".join(f"<li>{item}</li>" for item in items)
    return f"<p>{heading}:</p><ol>{listed}</ol>" if listed else ""


def _report(post: TicketPost) -> Iterator[str]:
    report = post.parts or (
        {"decision": "blocked", "blocker_resolve_requests": [post.text]}
        if post.kind == EventType.BLOCKED
        else {"decision": "completed", "solution_summary": post.text}
    )
    yield _paragraph(f"Worker decision: {report['decision']}")
    if summary := report.get("solution_summary"):
        yield _paragraph(f"Solution summary: {summary}")
    for key, heading in _LISTS.items():
        items = report.get(key, ())
        links = (f'<a href="{escape(link["url"])}">{escape(link["title"])}</a>' for link in items)
        yield _numbered(heading, links if key == "links" else map(escape, items))


def is_decision(post: TicketPost) -> bool:
    return post.kind in (EventType.IMPLEMENTED, EventType.BLOCKED, EventType.REVIEW)


def of_post(post: TicketPost, mentioned: str) -> str:
    if not is_decision(post):
        return _paragraph(f"{post.who}: {post.text}")
    entity = f'entity_name="user_mention" entity_identifier="{escape(mentioned)}"'
    mention = f"<mention-component {entity}></mention-component>"
    report = "".join(_report(post))
    return f"{report}<p>cc {mention}</p>" if mentioned else report


def of_place(ahead: int, durations: Sequence[int]) -> str:
    if passed := [step for step in _STEPS if step < ahead]:
        return _paragraph(
            f"More than {passed[-1]} tickets are ahead of this one in the queue. "
            "Raise its priority to have it sooner."
        )
    usual = sum(durations[-3:]) / 3 if len(durations) >= 3 else _USUAL_MS
    hours = max(math.ceil((ahead + 1) * usual / 3_600_000), 1)
    count = "1 ticket is" if ahead == 1 else f"{ahead} tickets are"
    return _paragraph(
        f"{count} ahead of this one in the queue. Estimate: <{hours}h. Raise its priority to have it sooner."
    )
