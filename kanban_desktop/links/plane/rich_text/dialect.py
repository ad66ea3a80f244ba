"""Markdown as a card shows it: a new line is a break, and `__init__.py` or `2*3*4` is no emphasis."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from kanban_desktop.links.plane.rich_text.characters import (
    CODE,
    PICTURE,
    Character,
    Effect,
    Style,
    link,
    text_of,
    tidied,
    unit,
)
from kanban_desktop.links.plane.rich_text.references import References
from kanban_desktop.links.plane.rich_text.source import as_text
from kanban_desktop.model.code_like import CODE_LIKE

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# A row of a table is one line, so there this stands for a break, and two of them for a new paragraph.
CELL_BREAK = "<br>"
_CELL_BREAK = re.compile("<br ?/?>")


def _own_syntax(state: "StateInline", silent: bool) -> bool:
    first = state.src[state.pos]
    if first in "![" and (picture := state.env["ticket"].picture_at(state.src, state.pos)):
        kind, (content, end) = "picture", picture
    elif state.env["is_cell"] and (found := _CELL_BREAK.match(state.src, state.pos)):
        kind, content, end = "softbreak", "", found.end()
    elif found := CODE_LIKE.match(state.src, state.pos):
        kind, content, end = "text", found[0], found.end()
    else:
        return False
    if end > state.posMax:
        return False
    if not silent:
        state.push(kind, "", 0).content = content
    state.pos = end
    return True


@cache
def _parser(deepest: int) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class AddressesAsTyped(MarkdownIt):
        """`link` decides which are links."""

        def validateLink(self, url: str) -> bool:
            return True

        def normalizeLink(self, url: str) -> str:
            return url

        def normalizeLinkText(self, link: str) -> str:
            return link

    parser = AddressesAsTyped("commonmark", {"html": False, "maxNesting": deepest})
    # A line such as `[1]: see above` would vanish as a reference.
    parser.enable(["table", "strikethrough"]).disable(["reference", "inline"])
    parser.inline.ruler.before("escape", "own_syntax", _own_syntax)
    return parser


def block_tokens(markdown: str) -> list["Token"]:
    """The text of each block is left as it was typed."""
    return _parser(200).parse(markdown)


def _plain(text: str, style: Style) -> Iterator[Character]:
    return (Character(one, as_text(one), style) for one in text)


def _image(token: "Token", style: Style, references: References) -> Iterator[Character]:
    """Plane cannot show a file that only the card has, and is not made to fetch one from the web."""
    address = str(token.attrs["src"])
    if shown := references.picture_of(address):
        yield from unit(shown, references.picture_html[shown], frozenset({PICTURE}))
    elif (effect := link(address)) and not any(one.address for one in style):
        yield from _plain(token.content or "picture", style | {effect})
    else:
        yield from _plain(f"[picture: {token.content}]" if token.content else "[picture]", style)


def _characters(tokens: Sequence["Token"], references: References) -> Iterator[Character]:
    # For each open element, the style outside it and the text that follows it.
    opened: list[tuple[Style, str]] = []
    style: Style = frozenset()
    for token in tokens:
        if token.nesting > 0:
            address = str(token.attrs.get("href", ""))
            effect = link(address) if token.tag == "a" else Effect(token.tag)
            is_path = address and not re.match(r"[A-Za-z][\w+.-]*:", address)
            opened.append((style, f" ({address})" if is_path else ""))
            if token.markup == "autolink" and not effect:
                # Such as `<std::string>`.
                yield from _plain("<", style)
                opened[-1] = (style, ">")
            style = style | {effect} if effect else style
        elif token.nesting < 0:
            style, after = opened.pop()
            yield from _plain(after, style)
        elif token.type in ("softbreak", "hardbreak"):
            yield Character("\n", "<br>", style)
        elif token.type == "picture":
            yield from unit(token.content, references.picture_html[token.content], frozenset({PICTURE}))
        elif token.type == "image":
            yield from _image(token, style, references)
        else:
            yield from _plain(token.content, style | {CODE} if token.type == "code_inline" else style)


def _with_mentions(characters: list[Character], references: References) -> list[Character]:
    free = 0
    for start, name in references.mentions(text_of(characters)).items():
        end, style = start + len(name), characters[start].style
        is_verbatim = CODE in style or PICTURE in style or any(effect.address for effect in style)
        if start >= free and not is_verbatim and all(one.style == style for one in characters[start:end]):
            characters[start:end] = unit(name, references.mention_html[name], style)
            free = end
    return characters


def paragraphs(markdown: str, references: References, *, is_cell: bool = False) -> list[list[Character]]:
    """The characters of one block's text. Only a cell can have several paragraphs."""
    parser = _parser(10)
    tokens = parser.inline.parse(markdown, parser, {"ticket": references, "is_cell": is_cell}, [])
    parts: list[list[Character]] = [[]]
    for one in _characters(tokens, references):
        if is_cell and one.text == "\n" and text_of(parts[-1][-1:]) == "\n":
            parts.append([])
        else:
            parts[-1].append(one)
    shown = ([one for one in tidied(part) if one.text] for part in parts)
    return [_with_mentions(part, references) for part in shown if part]
