"""The people and pictures that a text refers to, as a card and as a ticket write them."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from kanban_desktop.links.plane.rich_text.source import Node, as_value
from kanban_desktop.model.text import printable

_WEB_ADDRESS = re.compile(r"https?://[^\s<>()\\]+", re.IGNORECASE)
_DESTINATION = re.compile(r"\]\(([^)\s]+)\)$")


class Context(NamedTuple):
    # A user's id, to the name that follows `@`.
    names: Mapping[str, str]
    # A picture's `src`, to the Markdown that shows it on the card.
    pictures: Mapping[str, str]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def _placeholder(src: str) -> str:
    is_link = _WEB_ADDRESS.fullmatch(src) and src.isprintable()
    return f"[picture]({src})" if is_link else f"[picture {_digest(src)}]"


def _new_picture(src: str) -> str:
    if _WEB_ADDRESS.match(src):
        return f"<img src={as_value(src)}>"
    return f'<image-component src={as_value(src)} status="uploaded"></image-component>'


def _new_mention(user: str) -> str:
    entity = f'entity_identifier={as_value(user)} entity_name="user_mention"'
    return f"<mention-component {entity}></mention-component>"


class References:
    """Those of one ticket. What it holds already goes back as it was written, with its size or id."""

    def __init__(self, context: Context, html: str, root: Node) -> None:
        self._context = context
        # By how the card spells them.
        self.picture_html: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._destinations: dict[str, str] = {}
        namesakes = Counter(map(self.mention, context.names))
        self.mention_html = {
            name: _new_mention(user) for user in context.names if namesakes[name := self.mention(user)] == 1
        }
        for src in context.pictures:
            self._add_picture(src, _new_picture(src))
        for node in reversed(list(root.descendants())):
            if node.is_picture:
                self._add_picture(node.get("src"), html[node.start : node.end])
            elif node.mentioned:
                self.mention_html[self.mention(node.mentioned)] = html[node.start : node.end]
        self._lengths = sorted({len(spelling) for spelling in self._spellings}, reverse=True)
        self._name_lengths = sorted({len(name) for name in self.mention_html}, reverse=True)

    def _add_picture(self, src: str, html: str) -> None:
        shown = self.picture(src)
        self.picture_html[shown] = html
        self._spellings[shown] = self._spellings[_placeholder(src)] = shown
        if destination := _DESTINATION.search(shown):
            self._destinations[destination[1]] = shown

    def mention(self, user: str) -> str:
        name = " ".join(printable(self._context.names.get(user, "")).split())
        return f"@{name or f'user-{_digest(user)}'}"

    def picture(self, src: str) -> str:
        return self._context.pictures.get(src) or _placeholder(src)

    def picture_at(self, markdown: str, start: int) -> tuple[str, int] | None:
        """The picture that is spelled here, and where its spelling ends."""
        for length in self._lengths:
            spelling = markdown[start : start + length]
            if shown := self._spellings.get(spelling):
                return shown, start + len(spelling)
        return None

    def picture_of(self, destination: str) -> str | None:
        return self._destinations.get(destination)

    def mentions(self, text: str) -> dict[int, str]:
        """The known `@name`s in the text, by where they start. Part of an address is none."""
        found = {}
        for sign in re.finditer(r"(?<![A-Za-z0-9_/])@", text):
            for length in self._name_lengths:
                name = text[sign.start() : sign.start() + length]
                after = text[sign.start() + length : sign.start() + length + 2]
                if name in self.mention_html and not re.match("[-./]?[A-Za-z0-9_]", after):
                    found[sign.start()] = name
                    break
        return found
