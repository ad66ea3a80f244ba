"""HTML as a tree in which every node knows its place in the source."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from html.parser import HTMLParser
from itertools import accumulate

TEXT = "#text"
# A comment, a stray end tag, or a tag that is nested too deeply to follow.
MARKUP = "#markup"
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    {*HEADINGS, "p", "div", "pre", "blockquote", "hr", "ul", "ol", "li", "table", "tr", "td", "th"}
)
_UNSEEN = {"script", "style", "iframe", "object", "template", "head", "svg", "video", "audio", "noscript"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
# A start tag ends the open elements of the first set, looking no further out than one of the second.
_IMPLIED_ENDS: dict[str, tuple[set[str], set[str]]] = {
    "li": ({"li"}, {"ul", "ol", "table"}),
    "tr": ({"tr"}, {"table"}),
    "td": ({"td", "th"}, {"table"}),
    "th": ({"td", "th"}, {"table"}),
}
_DEEPEST = 100
# Reading stops after so much. What follows is on no card, and no edit touches it.
_MOST_CHARACTERS = 200_000
_MOST_NODES = 30_000


@dataclass(eq=False, slots=True)
class Node:
    tag: str
    start: int
    inner_start: int
    inner_end: int
    end: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    holds_blocks: bool = False
    # It goes on past the place where reading stopped.
    is_cut: bool = False

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def number(self, name: str, default: int) -> int:
        return int(self.get(name)) if re.fullmatch("[0-9]{1,8}", self.get(name)) else default

    @property
    def is_unseen(self) -> bool:
        return self.tag in _UNSEEN

    @property
    def is_picture(self) -> bool:
        return self.tag in ("img", "image-component") and bool(self.get("src"))

    @property
    def is_emoji(self) -> bool:
        return self.get("data-type") == "emoji"

    @property
    def mentioned(self) -> str:
        is_person = self.tag == "mention-component" and self.get("entity_name") in ("", "user_mention")
        return self.get("entity_identifier") if is_person else ""

    def descendants(self) -> Iterator["Node"]:
        """In the source's order, without the insides of what a reader does not see."""
        waiting = self.children[::-1]
        while waiting:
            node = waiting.pop()
            yield node
            if not (node.is_unseen or node.is_emoji):
                waiting += node.children[::-1]


class _TooLongError(Exception):
    pass


class _TreeBuilder(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self._html = html
        self._line_starts = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
        self._open = [Node("", 0, 0, 0, 0)]
        self._too_deep: Counter[str] = Counter()
        self._read_to = self._characters = self._nodes = 0

    def tree(self) -> Node:
        root = self._open[0]
        root.is_cut = True
        with suppress(_TooLongError):
            # Not close(), which takes quadratic time over unfinished tags before Python 3.11.14.
            self.feed(self._html)
            self._catch_up(len(self._html) - len(self.rawdata))
            self._catch_up(len(self._html), MARKUP if self.rawdata.startswith("<") else TEXT)
            root.is_cut = False
        for node in self._open:
            node.is_cut = root.is_cut
        self._close(0, self._read_to)
        return root

    def _add(self, node: Node) -> None:
        self._open[-1].children.append(node)
        self._read_to = node.end
        self._nodes += 1

    def _catch_up(self, end: int, tag: str = TEXT) -> None:
        """Whatever lies between two tags is text."""
        start = self._read_to
        if self._nodes > _MOST_NODES:
            raise _TooLongError
        if end <= start:
            return
        is_seen = tag == TEXT and not self._open[-1].is_unseen
        last = start + _MOST_CHARACTERS - self._characters
        if is_seen and end > last:
            entity = self._html.rfind("&", max(start, last - 40), last)
            last = last if entity < 0 else entity
            self._add(Node(TEXT, start, start, last, last))
            raise _TooLongError
        self._characters += end - start if is_seen else 0
        self._add(Node(tag, start, start, end, end))

    def _begin(self) -> int:
        line, column = self.getpos()
        self._catch_up(self._line_starts[line - 1] + column)
        return self._read_to

    def _tag_end(self, start: int) -> int:
        return self._html.index(">", start) + 1

    def _close(self, depth: int, at: int) -> None:
        while len(self._open) > depth:
            node = self._open.pop()
            node.inner_end = node.end = at
            node.holds_blocks = any(one.holds_blocks or one.tag in BLOCK_TAGS for one in node.children)
        self._too_deep.clear()

    def _close_nearest(self, tags: set[str], within: set[str], at: int) -> Node | None:
        for depth in range(len(self._open) - 1, 0, -1):
            node = self._open[depth]
            if node.tag in tags:
                self._close(depth, at)
                return node
            if node.tag in within:
                break
        return None

    def _start(self, tag: str, attrs: list[tuple[str, str | None]], *, is_empty: bool) -> None:
        start = self._begin()
        end = start + len(self.get_starttag_text() or "")
        if len(self._open) > _DEEPEST and not is_empty:
            self._too_deep[tag] += 1
            self._catch_up(end, MARKUP)
            return
        if tag in _IMPLIED_ENDS:
            self._close_nearest(*_IMPLIED_ENDS[tag], start)
        if tag in BLOCK_TAGS:
            self._close_nearest({"p"}, set(), start)
        node = Node(tag, start, end, end, end, {name: value or "" for name, value in reversed(attrs)})
        self._add(node)
        if not is_empty:
            self._open.append(node)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start(tag, attrs, is_empty=tag in _VOID)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start(tag, attrs, is_empty=True)

    def handle_endtag(self, tag: str) -> None:
        start = self._begin()
        end = self._tag_end(start)
        if self._too_deep[tag]:
            self._too_deep[tag] -= 1
        elif node := self._close_nearest({tag}, set(), start):
            node.end = self._read_to = end
        self._catch_up(end, MARKUP)

    def handle_comment(self, data: str) -> None:
        start = self._begin()
        self._catch_up(self._tag_end(start + len(data)), MARKUP)

    def handle_decl(self, decl: str) -> None:
        self.handle_comment(decl)

    def handle_pi(self, data: str) -> None:
        self.handle_comment(data)

    def unknown_decl(self, data: str) -> None:
        self.handle_comment(data)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As a browser reads `<![`. The inherited method fails an assertion on most of what can follow."""
        return self.parse_bogus_comment(i)


def parsed(html: str) -> Node:
    return _TreeBuilder(html).tree()


def as_text(text: str) -> str:
    """As Plane's sanitiser spells it."""
    return escape(text, quote=False).replace("\xa0", "&nbsp;")


def as_value(text: str) -> str:
    return '"' + as_text(text).replace('"', "&quot;") + '"'


_ATTRIBUTE = re.compile(r"""\s+([^\s=/>]+)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*))?""")


def with_attribute(start_tag: str, name: str, value: str | None) -> str:
    """The start tag with one attribute set, or without it."""
    written = "" if value is None else f" {name}={as_value(value)}"
    for found in _ATTRIBUTE.finditer(start_tag):
        if found[1].lower() == name:
            return start_tag[: found.start()] + written + start_tag[found.end() :]
    head = start_tag.removesuffix(">").removesuffix("/").rstrip()
    return head + written + start_tag[len(head) :]
