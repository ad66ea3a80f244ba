"""The blocks of a card's Markdown."""

import re
from typing import TYPE_CHECKING

from kanban_desktop.links.plane.rich_text.blocks import LISTS, Kind, RichBlock
from kanban_desktop.links.plane.rich_text.characters import Character
from kanban_desktop.links.plane.rich_text.dialect import block_tokens, paragraphs
from kanban_desktop.links.plane.rich_text.references import References
from kanban_desktop.links.plane.rich_text.source import as_text
from kanban_desktop.model.text import block, printable

if TYPE_CHECKING:
    from markdown_it.token import Token

BOX = re.compile(r"\[([ xX])\](?:\s+|$)")
# Not translated: it has to be recognised in a card that was written in another language.
CUT_NOTICE = "(The rest is too long for a card. Read it on the ticket.)"
_CONTAINERS = {
    "blockquote": Kind.QUOTE,
    "ul": Kind.BULLETS,
    "ol": Kind.NUMBERS,
    "li": Kind.ITEM,
    "table": Kind.TABLE,
    "tr": Kind.ROW,
    "th": Kind.CELL,
    "td": Kind.CELL,
}


def _code(token: "Token") -> list[RichBlock]:
    characters = [Character(one, as_text(one)) for one in token.content.rstrip()]
    language = "".join(token.info.split()[:1])
    return [RichBlock(Kind.CODE, characters=characters, language=language)] if characters else []


def _add_text(parent: RichBlock, opening: "Token", text: str, references: References) -> None:
    level = int(opening.tag[1]) if opening.type == "heading_open" else 0
    is_first_in_item = parent.kind == Kind.ITEM and not parent.children and parent.is_ticked is None
    if is_first_in_item and not level and (box := BOX.match(text)):
        parent.is_ticked = box[1] != " "
        text = text[box.end() :]
    for characters in paragraphs(text, references, is_cell=parent.kind == Kind.CELL):
        parent.children.append(
            RichBlock(Kind.HEADING if level else Kind.PARAGRAPH, characters=characters, number=level)
        )


def _finish(container: RichBlock) -> None:
    """A list in Plane has boxes on all its items or on none."""
    if container.kind in LISTS and any(item.is_ticked is not None for item in container.children):
        container.kind, container.number = Kind.TASKS, 0
        for item in container.children:
            item.is_ticked = bool(item.is_ticked)


def document_of(markdown: str, references: References) -> RichBlock:
    tokens = block_tokens(printable(block(markdown)).replace(CUT_NOTICE, ""))
    opened = [RichBlock(Kind.DOCUMENT)]
    for index, token in enumerate(tokens):
        if token.type == "inline":
            _add_text(opened[-1], tokens[index - 1], token.content, references)
        elif token.type in ("fence", "code_block"):
            opened[-1].children += _code(token)
        elif token.type == "hr":
            opened[-1].children.append(RichBlock(Kind.RULE))
        elif token.tag in _CONTAINERS and token.nesting > 0:
            number = int(token.attrs.get("start", 1)) if token.tag == "ol" else 0
            opened.append(RichBlock(_CONTAINERS[token.tag], number=number, is_header=token.tag == "th"))
        elif token.tag in _CONTAINERS:
            container = opened.pop()
            _finish(container)
            if container.children or container.kind == Kind.CELL:
                opened[-1].children.append(container)
    return opened[0]
