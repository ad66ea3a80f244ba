"""A ticket's HTML, as a card shows it."""

import re
from collections.abc import Sequence

from kanban_desktop.links.plane.rich_text.blocks import LISTS, Kind, RichBlock
from kanban_desktop.links.plane.rich_text.characters import text_of
from kanban_desktop.links.plane.rich_text.html_blocks import ParsedHtml
from kanban_desktop.links.plane.rich_text.markdown_blocks import BOX, CUT_NOTICE
from kanban_desktop.links.plane.rich_text.references import Context
from kanban_desktop.links.plane.rich_text.source import parsed
from kanban_desktop.links.plane.rich_text.spelling import backticks

__all__ = ["Context", "as_markdown", "markdown_of", "mentions_in", "pictures_in"]


def _prefixed(text: str, first: str, rest: str) -> str:
    head, *lines = text.split("\n")
    return "\n".join([first + head, *(rest + line if line else rest.rstrip() for line in lines)])


def _item(item: RichBlock, marker: str) -> str:
    text = _blocks(item.children, is_item=True)
    if item.is_ticked is not None:
        gap = " " if item.children[0].kind == Kind.PARAGRAPH else "\n\n"
        text = ("[x]" if item.is_ticked else "[ ]") + gap + text
    elif BOX.match(text):
        text = "\\" + text
    return _prefixed(text, marker, " " * len(marker))


def _list(block: RichBlock, is_alternate: bool) -> str:
    if block.kind != Kind.NUMBERS:
        return "\n".join(_item(item, "* " if is_alternate else "- ") for item in block.children)
    stop = ")" if is_alternate else "."
    return "\n".join(_item(item, f"{at}{stop} ") for at, item in enumerate(block.children, block.number))


def _table(table: RichBlock) -> str:
    rows = [[cell.markdown.replace("|", r"\|") for cell in row.children] for row in table.children]
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _block(block: RichBlock, *, is_alternate: bool, is_item: bool) -> str:
    match block.kind:
        case Kind.PARAGRAPH:
            return block.markdown
        case Kind.HEADING:
            return "#" * block.number + " " + re.sub(r"(?<!\S)#+$", r"\\\g<0>", block.markdown)
        case Kind.CODE:
            code = text_of(block.characters)
            return backticks(code, 3).join(("", f"{block.language}\n{code}\n", ""))
        case Kind.RULE:
            # `- ---` would be one rule, and no item.
            return "___" if is_item else "---"
        case Kind.QUOTE:
            return _prefixed(_blocks(block.children), "> ", "> ")
        case Kind.TABLE:
            return _table(block)
    return _list(block, is_alternate)


def _blocks(blocks: Sequence[RichBlock], *, is_item: bool = False) -> str:
    pieces: list[str] = []
    is_alternate = False
    for previous, block in zip((None, *blocks), blocks, strict=False):
        # Two lists in a row are one in Markdown, unless their markers differ.
        kinds = {block.kind, previous.kind if previous else Kind.DOCUMENT}
        is_alternate = not is_alternate and (kinds == {Kind.NUMBERS} or kinds <= {Kind.BULLETS, Kind.TASKS})
        if previous:
            may_interrupt = block.kind in LISTS and (block.kind != Kind.NUMBERS or block.number == 1)
            is_tight = is_item and may_interrupt and previous.kind == Kind.PARAGRAPH
            pieces.append("\n" if is_tight else "\n\n")
        pieces.append(_block(block, is_alternate=is_alternate, is_item=is_item))
    return "".join(pieces)


def markdown_of(ticket: ParsedHtml) -> str:
    markdown = _blocks(ticket.document.children)
    return f"{markdown}\n\n{CUT_NOTICE}".lstrip() if ticket.document.node.is_cut else markdown


def as_markdown(html: str, context: Context) -> str:
    """A card stores it unchanged. Cutting it short would, on the next edit, cut the ticket."""
    return markdown_of(ParsedHtml(html, context))


def pictures_in(html: str) -> list[str]:
    """The `src` of each, once."""
    return list(dict.fromkeys(node.get("src") for node in parsed(html).descendants() if node.is_picture))


def mentions_in(html: str) -> list[str]:
    """The id of each user, once."""
    return list(dict.fromkeys(node.mentioned for node in parsed(html).descendants() if node.mentioned))
