"""A paragraph as a row of characters, each with what a card shows of it and what the ticket holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import groupby
from typing import NamedTuple

from kanban_desktop.links.plane.rich_text.references import References
from kanban_desktop.links.plane.rich_text.source import BLOCK_TAGS, MARKUP, TEXT, Node


class Effect(NamedTuple):
    """Formatting that Markdown has too."""

    tag: str
    address: str = ""


BOLD, ITALIC, STRUCK, CODE, PICTURE = map(Effect, ("strong", "em", "s", "code", "img"))
Style = frozenset[Effect]
PLAIN: Style = frozenset()
_EFFECTS = {
    **dict.fromkeys(("strong", "b"), BOLD),
    **dict.fromkeys(("em", "i"), ITALIC),
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    "code": CODE,
}
_SOURCE_CHARACTER = re.compile(r"&(?:#[0-9]{1,10}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z0-9]{1,32});|.", re.DOTALL)
# What `model.text` would change in a card.
_AS_STORED = {
    **dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)), ""),
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),
    **dict.fromkeys((0x2028, 0x2029), "\n"),
}


@dataclass(frozen=True, eq=False, slots=True)
class Mark:
    """An element around some characters. A colour or an underline has no effect on a card."""

    start_tag: str
    end_tag: str
    effect: Effect | None


class Character(NamedTuple):
    # Empty for what a card does not show. The HTML of a mention, emoji or picture is on its first character.
    text: str
    html: str
    style: Style = PLAIN
    marks: tuple[Mark, ...] = ()
    # For a character on a card: the one on the ticket that it was, perhaps in another block.
    origin: "Character | None" = None


def link(address: str) -> Effect | None:
    is_safe = address.lower().startswith(("http://", "https://", "mailto:")) and address.isprintable()
    return Effect("a", address) if is_safe else None


def unit(text: str, html: str, style: Style = PLAIN, marks: tuple[Mark, ...] = ()) -> list[Character]:
    """Several characters on the card that are one thing on the ticket."""
    return [Character(text[:1], html, style, marks), *(Character(one, "", style, marks) for one in text[1:])]


def text_of(characters: Iterable[Character]) -> str:
    return "".join(one.text for one in characters)


def runs(characters: Iterable[Character]) -> list[tuple[str, Style]]:
    shown = (one for one in characters if one.text)
    return [(text_of(run), style) for style, run in groupby(shown, lambda one: one.style)]


@dataclass
class CharacterReader:
    html: str
    references: References
    is_code_block: bool = False

    def read(
        self, nodes: Iterable[Node], style: Style = PLAIN, marks: tuple[Mark, ...] = ()
    ) -> Iterator[Character]:
        """Every byte of the nodes is in one of the characters, or in their marks."""
        for node in nodes:
            if node.tag == TEXT:
                for source in _SOURCE_CHARACTER.findall(self.html, node.start, node.end):
                    yield from unit(self._decoded(source), source, style, marks)
            elif node.is_picture and not self.is_code_block:
                shown = self.references.picture(node.get("src"))
                yield from unit(shown, self.html[node.start : node.end], frozenset({PICTURE}), marks)
            elif node.is_emoji or node.mentioned or node.is_unseen or not node.children:
                yield from unit(self._text_for(node), self.html[node.start : node.end], style, marks)
            else:
                mark = self._mark(node, style)
                inner = style | {mark.effect} if mark.effect else style
                if node.tag in BLOCK_TAGS:
                    yield Character("\n", "", style, marks)
                yield from self.read(node.children, inner, (*marks, mark))

    def _decoded(self, source: str) -> str:
        text = (unescape(source) if len(source) > 1 else source).translate(_AS_STORED)
        return " " if text == "\n" and not self.is_code_block else text

    def _text_for(self, node: Node) -> str:
        if node.mentioned:
            return self.references.mention(node.mentioned)
        if node.is_emoji:
            texts = (self.html[one.start : one.end] for one in node.children if one.tag == TEXT)
            text = "".join(map(self._decoded, _SOURCE_CHARACTER.findall("".join(texts))))
            return "".join((text or f":{node.get('data-name')[:60]}:").translate(_AS_STORED).split())
        if node.tag == MARKUP:
            name = re.match(r"</?(\w+)", self.html[node.start : node.start + 20])
            return " " if name and name[1] in BLOCK_TAGS else ""
        return "\n" if node.tag == "br" else ""

    def _mark(self, node: Node, style: Style) -> Mark:
        effect = _EFFECTS.get(node.tag)
        if node.tag == "a" and not any(one.address for one in style):
            effect = link(node.get("href"))
        end_tag = self.html[node.inner_end : node.end] or ("" if node.is_cut else f"</{node.tag}>")
        return Mark(self.html[node.start : node.inner_start], end_tag, None if self.is_code_block else effect)


def without_at_edges(
    characters: Sequence[Character], effects: Iterable[Effect], edge: str
) -> list[Character]:
    """With the effects taken off the characters that match `edge` at either end of each stretch."""
    result = list(characters)
    effects, at_edge = frozenset(effects), re.compile(edge).match
    for order in (range(len(result)), range(len(result) - 1, -1, -1)):
        running = PLAIN
        for index in order:
            one = result[index]
            if not one.text:
                continue
            if one.style - running and at_edge(one.text):
                one = result[index] = one._replace(style=one.style - ((one.style - running) & effects))
            running = one.style
    return result


def tidied(characters: Iterable[Character], *, is_one_line: bool = False) -> list[Character]:
    """With the white space that Markdown cannot hold hidden: at an edge, repeated, or beside a break."""
    result = [one._replace(text=" ") if is_one_line and one.text == "\n" else one for one in characters]
    result = [one._replace(style=one.style - {CODE}) if one.text == "\n" else one for one in result]
    if effects := {effect for one in result for effect in one.style}:
        result = without_at_edges(result, effects, r"\s")
    gap: list[int] = []
    has_begun = False
    for index, one in enumerate(result):
        if one.text.isspace() and CODE not in one.style and PICTURE not in one.style:
            gap.append(index)
        elif one.text:
            if gap and not (has_begun and len(gap) == 1 and result[gap[0]].text == " "):
                kept = next((at for at in gap if result[at].text == "\n"), gap[0]) if has_begun else None
                for at in gap:
                    text = "\n" if result[at].text == "\n" else " "
                    result[at] = result[at]._replace(text=text if at == kept else "")
            gap, has_begun = [], True
    for at in gap:
        result[at] = result[at]._replace(text="")
    return result


def tidied_code(characters: Iterable[Character]) -> list[Character]:
    result = list(characters)
    for index in reversed(range(len(result))):
        if result[index].text.strip():
            break
        result[index] = result[index]._replace(text="")
    return result


def html_of(characters: Iterable[Character]) -> str:
    pieces: list[str] = []
    opened: tuple[Mark, ...] = ()
    for one in (*characters, Character("", "")):
        if one.marks != opened:
            shared = 0
            while shared < min(len(opened), len(one.marks)) and opened[shared] is one.marks[shared]:
                shared += 1
            pieces += (mark.end_tag for mark in reversed(opened[shared:]))
            pieces += (mark.start_tag for mark in one.marks[shared:])
            opened = one.marks
        pieces.append(one.html)
    return "".join(pieces)
