"""The lines between a card file's two `---`: which key each belongs to, and how to change one."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import frontmatter

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

MAX_HEADER_BYTES = 64 * 1024
BOUNDARY = re.compile(r"^---[ \t]*\r?$", re.MULTILINE)


class HeaderEntry(NamedTuple):
    key: str
    first: int
    last: int


def entries(lines: Sequence[str]) -> list[HeaderEntry]:
    """Keys are in lower case. A nested map belongs to its key, so an inner `id:` is not the card's."""
    found: list[HeaderEntry] = []
    depth = 0
    for number, line in enumerate(lines):
        text = line.strip()
        if not text or text.startswith("#"):
            continue
        indent = len(line) - len(line.lstrip())
        if found and (indent > depth or text.startswith(("- ", "]", "}"))):
            found[-1] = found[-1]._replace(last=number)
        elif ":" in text:
            depth = indent
            found.append(HeaderEntry(text.partition(":")[0].strip("'\" \t").lower(), number, number))
        else:
            raise UnreadableError(Message("the header line {text} is not `key: value`", text=quoted(text)))
    return found


class CardHandler(frontmatter.default_handlers.BaseHandler):
    """Gives each key's value as it was typed, so that the key can decide how to read it."""

    FM_BOUNDARY = BOUNDARY
    START_DELIMITER = END_DELIMITER = "---"

    def split(self, text: str) -> tuple[str, str]:
        if re.match(r"---\r[^\n]", text):
            raise UnreadableError(Message("its lines end in CR alone; save it again with LF or CRLF"))
        if not self.detect(text):
            raise UnreadableError(
                Message("it does not start with a `---` line") if text else Message("it is empty")
            )
        try:
            return super().split(text)
        except ValueError:
            raise UnreadableError(Message("its header has no closing `---` line")) from None

    def load(self, fm: str) -> dict[str, Any]:
        if len(fm.encode()) > MAX_HEADER_BYTES:
            raise UnreadableError(Message("its header is over the limit of 64 KB"))
        lines = fm.split("\n")
        return {
            key: "\n".join(lines[first : last + 1]).partition(":")[2] for key, first, last in entries(lines)
        }


def edited(
    lines: list[str], values: Mapping[str, str | None], order: Sequence[str], newline: str
) -> list[str]:
    """The lines with these keys set, or removed for None. A new key takes its place in `order`."""
    lines = list(lines)
    ranks = {key.lower(): rank for rank, key in enumerate(order)}
    for key, value in values.items():
        present = entries(lines)
        own = [entry for entry in present if entry.key == key.lower()]
        rank = ranks.get(key.lower(), len(ranks))
        earlier = [entry.last + 1 for entry in present if ranks.get(entry.key, rank) < rank]
        at = own[0].first if own else max(earlier, default=0)
        margin = lines[present[0].first] if present else ""
        for entry in reversed(own):
            del lines[entry.first : entry.last + 1]
        if value is not None:
            lines.insert(at, f"{margin[: len(margin) - len(margin.lstrip())]}{key}: {value}{newline}")
    return lines
