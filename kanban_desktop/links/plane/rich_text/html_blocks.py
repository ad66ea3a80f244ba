"""The blocks of a ticket's HTML. What a card cannot show is in none, and so lies between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from kanban_desktop.links.plane.rich_text.blocks import Kind, RichBlock, nowhere
from kanban_desktop.links.plane.rich_text.characters import (
    CharacterReader,
    text_of,
    tidied,
    tidied_code,
    unit,
)
from kanban_desktop.links.plane.rich_text.references import Context, References
from kanban_desktop.links.plane.rich_text.source import HEADINGS, MARKUP, TEXT, Node, parsed
from kanban_desktop.links.plane.rich_text.spelling import spelled, spelled_cell

_INLINE = {
    *(TEXT, MARKUP, "a", "abbr", "b", "br", "cite", "code", "del", "em", "font", "i", "img", "ins", "kbd"),
    *("mark", "mention-component", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup"),
    *("time", "tt", "u", "var", "wbr"),
}
# Lists and quotes that are nested deeper read as their paragraphs.
_DEEPEST = 12
_CELL_BULLETS = {None: "• ", False: "☐ ", True: "☑ "}


def checkbox_of(item: Node) -> Node | None:
    node = item
    while first := next((one for one in node.children if one.tag != TEXT), None):
        if first.tag == "input":
            return first
        if first.tag not in ("label", "p"):
            break
        node = first
    return None


def code_of(pre: Node) -> Node | None:
    return next((child for child in pre.children if child.tag == "code"), None)


def _tick(item: Node) -> bool | None:
    if "data-checked" in item.attributes:
        return item.get("data-checked") in ("", "true")
    if checkbox := checkbox_of(item):
        return "checked" in checkbox.attributes
    return False if item.get("data-type") == "taskItem" else None


def _language(pre: Node) -> str:
    code = code_of(pre) or pre
    named = re.search(r"(?<!\S)language-(\S+)", code.get("class"))
    language = named[1] if named else code.get("language") or pre.get("language")
    return language if re.fullmatch(r"[\w+#./-]+", language) else ""


def _rows(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.tag == "tr":
            yield child
        elif child.tag in ("thead", "tbody", "tfoot"):
            yield from _rows(child)


class ParsedHtml:
    def __init__(self, html: str, context: Context) -> None:
        self.html = html
        root = parsed(html)
        self.references = References(context, html, root)
        self.document = RichBlock(Kind.DOCUMENT, root, self._blocks(root.children, 0, is_cell=False))

    def _blocks(self, nodes: Sequence[Node], depth: int, *, is_cell: bool) -> list[RichBlock]:
        blocks: list[RichBlock] = []
        for is_inline, group in groupby(nodes, lambda node: node.tag in _INLINE and not node.holds_blocks):
            if is_inline:
                blocks += self._bare_text(list(group), is_cell)
                continue
            for node in group:
                blocks += self._element(node, depth, is_cell)
        return blocks

    def _bare_text(self, nodes: list[Node], is_cell: bool) -> list[RichBlock]:
        start, end = nodes[0].start, nodes[-1].end
        is_cut = nodes[-1].is_cut
        return self._text(Node("", start, start, end, end, children=nodes, is_cut=is_cut), is_cell)

    def _text(self, node: Node, is_cell: bool) -> list[RichBlock]:
        level = int(node.tag[1]) if node.tag in HEADINGS and not is_cell else 0
        read = CharacterReader(self.html, self.references).read(node.children)
        characters = tidied(read, is_one_line=bool(level))
        if not text_of(characters):
            return []
        markdown, characters = spelled(characters, self.references, is_cell=is_cell, is_paragraph=not level)
        return [RichBlock(Kind.HEADING if level else Kind.PARAGRAPH, node, [], characters, markdown, level)]

    def _element(self, node: Node, depth: int, is_cell: bool) -> list[RichBlock]:
        if node.is_unseen:
            return []
        if node.is_picture:
            return self._bare_text([node], is_cell)
        if node.tag in ("p", *HEADINGS) or (node.tag == "pre" and is_cell):
            return self._text(node, is_cell)
        if is_cell:
            return self._in_cell(node)
        if node.tag == "pre":
            read = CharacterReader(self.html, self.references, is_code_block=True).read(node.children)
            code = RichBlock(Kind.CODE, node, characters=tidied_code(read), language=_language(node))
            return [code] if text_of(code.characters) else []
        if node.tag == "hr" or node.get("data-type") == "horizontalRule":
            return [RichBlock(Kind.RULE, node)]
        if node.tag == "table" and (table := self._table(node)):
            return [table]
        if depth < _DEEPEST and node.tag in ("ul", "ol"):
            return self._list(node, depth + 1)
        is_quote = node.tag == "blockquote" or node.get("data-block-type") == "callout-component"
        if depth < _DEEPEST and is_quote:
            children = self._blocks(node.children, depth + 1, is_cell=False)
            return [RichBlock(Kind.QUOTE, node, children)] if children else []
        return self._blocks(node.children, depth, is_cell=False)

    def _in_cell(self, node: Node) -> list[RichBlock]:
        """Markdown has no list in a cell, so an item reads as a paragraph behind a sign."""
        blocks = self._blocks(node.children, 0, is_cell=True)
        if node.tag == "li" and blocks:
            sign = _CELL_BULLETS[_tick(node)]
            blocks[0].characters[:0] = unit(sign, "")
            blocks[0].markdown = sign + blocks[0].markdown
        return blocks

    def _items(self, node: Node, depth: int) -> Iterator[RichBlock]:
        for child in node.children:
            if child.tag in ("ul", "ol"):
                yield from self._items(child, depth)
            elif blocks := self._blocks(
                child.children if child.tag == "li" else [child], depth, is_cell=False
            ):
                yield RichBlock(Kind.ITEM, child, blocks, is_ticked=_tick(child))

    def _list(self, node: Node, depth: int) -> list[RichBlock]:
        items = list(self._items(node, depth))
        if any(item.is_ticked is not None for item in items):
            for item in items:
                item.is_ticked = bool(item.is_ticked)
            return [RichBlock(Kind.TASKS, node, items)]
        if items and node.tag == "ol":
            return [RichBlock(Kind.NUMBERS, node, items, number=node.number("start", 1))]
        return [RichBlock(Kind.BULLETS, node, items)] if items else []

    def _table(self, node: Node) -> RichBlock | None:
        """With a cell for every place in its grid. None if that is out of all proportion to its source."""
        rows = list(_rows(node))
        cells = [[cell for cell in row.children if cell.tag in ("td", "th")] for row in rows]
        most_places = 20 * sum(map(len, cells))
        grid: dict[tuple[int, int], RichBlock] = {}
        for top, row_cells in enumerate(cells):
            left = 0
            for cell in row_cells:
                while (top, left) in grid:
                    left += 1
                height = min(cell.number("rowspan", 1) or 1, len(rows) - top)
                width = cell.number("colspan", 1) or 1
                if len(grid) + height * width > most_places:
                    return None
                block = RichBlock(Kind.CELL, cell)
                for place in (
                    (top + down, left + across) for down in range(height) for across in range(width)
                ):
                    grid[place] = RichBlock(Kind.CELL, merged_into=block)
                grid[top, left] = block
                left += width
        columns = max((column + 1 for _, column in grid), default=0)
        if not 0 < columns * len(rows) <= most_places:
            return None
        table = RichBlock(Kind.TABLE, node)
        for top, row in enumerate(rows):
            places = [grid.get((top, column)) or RichBlock(Kind.CELL) for column in range(columns)]
            at = row.inner_start
            for block in places:
                block.node = block.node if block.node.tag else nowhere(at)
                block.children = self._blocks(block.node.children, 0, is_cell=True)
                block.markdown = spelled_cell(block.children, self.references)
                at = block.node.end
            table.children.append(RichBlock(Kind.ROW, row, places))
        return table
