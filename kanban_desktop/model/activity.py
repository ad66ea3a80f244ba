"""A card's Activity section: its entries, and the markers that agents leave in it."""

import re
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from kanban_desktop.model.text import block, one_line

_MARKER = (
    r"(?im)^[ \t]*`?(?P<key>STATUS|VERIFY):[ \t]*(?P<word>DONE|BLOCKED|PASS|FAIL|HUMAN)"
    r"(?:[ \t]*[-–—:](?P<reason>.*))?[` \t]*$"
)
HEADING = re.compile(r"^### (?P<when>\d{4}-\S+) - (?P<heading>.*)$", re.MULTILINE)
_WORDS = {"STATUS": ("done", "blocked"), "VERIFY": ("pass", "fail", "human")}


class Marker(NamedTuple):
    word: str
    reason: str


class Entry(NamedTuple):
    # As it was given, so that the journal can keep a Message's template.
    heading: str
    markdown: str


def iso(moment: int) -> str:
    stamp = datetime.fromtimestamp(moment // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%S")
    return f"{stamp}.{moment % 1000:03}Z"


def entry(now: int, heading: str, text: str = "", *, keep_markers: bool = False) -> Entry:
    """A marker inside the text is quoted, so that nobody's words pass for the agent's report."""
    text = block(text)
    if not keep_markers:
        text = re.sub(_MARKER, lambda marker: f"> {marker[0]}", text)
    heading = one_line(heading)
    return Entry(heading, f"### {iso(now)} - {heading}\n{text}".rstrip())


def first_heading(entries: str) -> str:
    found = HEADING.match(entries.lstrip("\n"))
    return found["heading"] if found else ""


def unstamped(entries: str) -> str:
    """For a place that shows the time itself."""
    return re.sub(r"(?m)^### \d{4}-\S+Z - ", "", entries).strip()


def new_marker(before: str, after: str, key: str) -> Marker | None:
    """The last `key` marker that `after` has and `before` had not."""
    old = Counter(marker[0].strip() for marker in re.finditer(_MARKER, before))
    found = None
    for marker in re.finditer(_MARKER, after):
        line, word = marker[0].strip(), marker["word"].lower()
        if old[line]:
            old[line] -= 1
        elif marker["key"].upper() == key and word in _WORDS[key]:
            found = Marker(word, (marker["reason"] or "").strip("` \t"))
    return found


def older_part(activity: str, room: int) -> str:
    """The whole entries that can go so that about `room` characters stay. The last entry always stays."""
    cut = activity.find("\n### ", max(0, len(activity) - room))
    if cut < 0:
        cut = activity.rfind("\n### ")
    return activity[: cut + 1]
