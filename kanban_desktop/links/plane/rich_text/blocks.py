"""The blocks that a ticket's HTML and a card's Markdown are both read into, so that they can be compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property

from kanban_desktop.links.plane.rich_text.characters import Character, runs, text_of
from kanban_desktop.links.plane.rich_text.source import Node


class Kind(StrEnum):
    DOCUMENT = auto()
    PARAGRAPH = auto()
    HEADING = auto()
    CODE = auto()
    RULE = auto()
    QUOTE = auto()
    BULLETS = auto()
    NUMBERS = auto()
    TASKS = auto()
    ITEM = auto()
    TABLE = auto()
    ROW = auto()
    CELL = auto()


LISTS = (Kind.BULLETS, Kind.NUMBERS, Kind.TASKS)
TEXTS = (Kind.PARAGRAPH, Kind.HEADING)


def nowhere(at: int = 0) -> Node:
    return Node("", at, at, at, at)


@dataclass(eq=False)
class RichBlock:
    kind: Kind
    # Its element on the ticket. That has no tag for text outside any paragraph, or a place in a merged cell.
    node: Node = field(default_factory=nowhere)
    children: list["RichBlock"] = field(default_factory=list)
    characters: list[Character] = field(default_factory=list)
    markdown: str = ""
    # A heading's level, or a numbered list's first number.
    number: int = 0
    language: str = ""
    # None for anything but an item of a task list.
    is_ticked: bool | None = None
    is_header: bool = False
    # The cell that reaches over this place in a table.
    merged_into: "RichBlock | None" = None

    @cached_property
    def key(self) -> str:
        """The same for two blocks that are the same on a card."""
        text = [(text, sorted(style)) for text, style in runs(self.characters)]
        children = "".join(child.key for child in self.children)
        return f"({self.kind} {self.number} {self.language!r} {self.is_ticked} {text}{children})"

    @cached_property
    def words(self) -> frozenset[str]:
        # Chinese and Japanese have no spaces, so there each character counts as a word.
        own = re.findall(r"[^\W\u2e80-\uffff]+|[^\s!-~]", text_of(self.characters).lower())
        return frozenset(own).union(*(child.words for child in self.children))

    def descendants(self) -> Iterator["RichBlock"]:
        for child in self.children:
            yield child
            yield from child.descendants()
