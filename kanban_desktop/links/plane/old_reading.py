"""Descriptions as the first release read them: without ticks, mentions or pictures, and with the criteria."""

import json
import re
from html.parser import HTMLParser

from kanban_desktop.links.plane.rich_text import criteria
from kanban_desktop.links.sync_state import Fields
from kanban_desktop.model import three_way

_LINK_TARGET = re.compile(r"\]\(https?://\S*\)")
_NOT_A_WORD = re.compile(r"\d+\.(?!\S)|[\W_]")
_TOKEN = re.compile(r"\w+|\W")


class _TextOnly(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def is_of(description: str, html: str) -> bool:
    """Whether the two have the same words. List numbers and link targets are in the Markdown alone."""
    (parser := _TextOnly()).feed(html)
    parser.close()
    theirs, ours = " ".join(parser.parts), _LINK_TARGET.sub(" ", description)
    return _NOT_A_WORD.sub("", theirs) == _NOT_A_WORD.sub("", ours)


def with_edit(texts: Fields, old: str, new: str) -> Fields:
    """Word by word, since most lines are spelled otherwise now. Raises ClashError."""
    whole = criteria.join(texts["description"], texts["criteria"], old)
    lines = ("\n".join(map(json.dumps, _TOKEN.findall(one))) for one in (old, new, whole))
    merged = "".join(map(json.loads, three_way.text(*lines).splitlines()))
    return dict(zip(("description", "criteria"), criteria.split(merged), strict=True))
