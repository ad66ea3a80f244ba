"""Plane's HTML, to and from a card's Markdown, and the comments that we write."""

import math
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from kanban_desktop.links.ticket import TicketPost
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.text import block, cut, printable

# What we make carries this, and is told from a person's by it, even on the same account.
SOURCE = "kanban-desktop"
_LONGEST_HTML = 500_000
_USUAL_MS = 20 * 60_000
_LISTS = {
    "blocker_resolve_requests": "Blocker resolve requests",
    "completed_steps": "Completed steps",
    "links": "Links",
    "evidence": "Evidence",
    "clarification_questions": "Clarification questions",
}


def as_markdown(html: str | None) -> str:
    """Only the text and its shape come through: no script, and no picture to be fetched."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(f"<div>{(html or '')[:_LONGEST_HTML]}</div>", "html.parser")
    for unseen in soup(["script", "style", "iframe", "object", "img"]):
        unseen.decompose()
    for anchor in soup("a"):
        if not str(anchor.get("href", "")).startswith(("http://", "https://")):
            anchor.unwrap()
    try:
        text = MarkdownConverter(heading_style="atx", bullets="-", escape_underscores=False).convert_soup(
            soup
        )
    except RecursionError:
        text = soup.get_text("\n")
    return cut(block(printable(text.replace("\xa0", " "))).strip(), 200_000)


def pictures_in(html: str | None) -> str:
    """A card does not show them, so they are put back under a description that it sends."""
    from bs4 import BeautifulSoup

    return "".join(
        map(str, BeautifulSoup(f"<div>{html or ''}</div>", "html.parser")(["img", "image-component"]))
    )


def as_html(markdown: str) -> str:
    from markdown_it import MarkdownIt

    # Plane refuses an empty description.
    return (
        str(MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).render(markdown))
        or "<p></p>"
    )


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
    usual = sum(durations[-3:]) / 3 if len(durations) >= 3 else _USUAL_MS
    hours = max(math.ceil((ahead + 1) * usual / 3_600_000), 1)
    count = "1 ticket is" if ahead == 1 else f"{ahead} tickets are"
    return _paragraph(
        f"{count} ahead of this one in the queue. Estimate: <{hours}h. Raise its priority to have it sooner."
    )
