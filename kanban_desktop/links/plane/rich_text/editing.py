"""A ticket's HTML after an edit of its Markdown. What the edit did not touch is copied from the source."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

from kanban_desktop.links.plane.rich_text.blocks import LISTS, TEXTS, Kind, RichBlock, nowhere
from kanban_desktop.links.plane.rich_text.characters import PICTURE, Character, html_of, tidied
from kanban_desktop.links.plane.rich_text.editor_html import EMPTY, HEADING_CLASS, PARAGRAPH_CLASS, tags_of
from kanban_desktop.links.plane.rich_text.html_blocks import ParsedHtml, checkbox_of, code_of
from kanban_desktop.links.plane.rich_text.markdown_blocks import document_of
from kanban_desktop.links.plane.rich_text.matching import in_order, paired
from kanban_desktop.links.plane.rich_text.reading import markdown_of
from kanban_desktop.links.plane.rich_text.references import Context
from kanban_desktop.links.plane.rich_text.rewording import reworded, trace_origins
from kanban_desktop.links.plane.rich_text.source import TEXT, Node, with_attribute
from kanban_desktop.links.plane.rich_text.tables import TableEdit

_EMBEDS = ("iframe", "video", "audio", "object", "embed")


def _is_picture(character: Character) -> bool:
    return PICTURE in character.style


def _is_embed(node: Node) -> bool:
    is_custom = "-" in node.tag and not (node.children or node.is_picture or node.mentioned)
    return is_custom or node.tag in _EMBEDS


def _innermost(node: Node) -> Node:
    """Within the `<div>` that Plane puts around several blocks. Writing beside it would earn another."""
    elements = [child for child in node.children if child.tag != TEXT]
    is_wrapped = len(elements) == 1 and elements[0].tag == "div" and not elements[0].attributes
    return _innermost(elements[0]) if is_wrapped else node


class _Edit:
    def __init__(self, ticket: ParsedHtml, new: RichBlock) -> None:
        self._html = ticket.html
        old = [block for block in ticket.document.descendants() if block.kind not in (Kind.ROW, Kind.CELL)]
        before, after = Counter(one.key for one in old), Counter(one.key for one in new.descendants())
        # Wherever these turn up, even in another list or quote, they are the old block.
        self._unchanged = {
            one.key: one for one in old if before[one.key] == after[one.key] == 1 and not one.node.is_cut
        }
        trace_origins(
            [one for one in old if one.kind in TEXTS and one.key not in after],
            [one for one in new.descendants() if one.kind in TEXTS and one.key not in before],
        )

    def _source(self, node: Node) -> str:
        return self._html[node.start : node.end]

    def _start_tag(self, node: Node) -> str:
        return self._html[node.start : node.inner_start]

    def _end_tag(self, node: Node) -> str:
        return self._html[node.inner_end : node.end]

    def _moved(self, old: RichBlock, html: str) -> str:
        """Text that had no element of its own needs one, or it would run into its new neighbours."""
        if old.node.tag:
            return html if self._end_tag(old.node) or not old.node.children else f"{html}</{old.node.tag}>"
        is_bare = old.kind == Kind.PARAGRAPH and not any(map(_is_picture, old.characters))
        return html.join(tags_of(old)) if is_bare else html

    def _written(self, new: RichBlock) -> str:
        if old := self._unchanged.get(new.key):
            return self._moved(old, self._source(old.node))
        if new.kind == Kind.PARAGRAPH:
            return self._new_paragraph(new)
        content = reworded([], new.characters) + "".join(map(self._written, new.children))
        needs_paragraph = new.kind in (Kind.CELL, Kind.ITEM) and not new.children
        if new.kind == Kind.ITEM and new.children[0].kind != Kind.PARAGRAPH:
            needs_paragraph = True
        return (EMPTY + content if needs_paragraph else content).join(tags_of(new))

    def _new_paragraph(self, new: RichBlock, old: RichBlock | None = None) -> str:
        """In Plane a picture is a block, and never within a paragraph. `old` takes the first text."""
        pieces = []
        for is_picture, characters in groupby(new.characters, _is_picture):
            if is_picture:
                pieces.append(html_of(characters))
            elif text := [one for one in tidied(characters) if one.text]:
                part = RichBlock(Kind.PARAGRAPH, characters=text)
                pieces.append(self._text(old, part) if old else reworded([], text).join(tags_of(part)))
                old = None
        return "".join(pieces) + (self._remains(old) if old else "")

    def _remains(self, old: RichBlock) -> str:
        """Of a block that was deleted: what the card did not show, so that nobody chose to delete it."""
        if old.node.is_cut:
            content = self._content(old, [], {}) if old.children else reworded(old.characters, [])
            return self._start_tag(old.node) + content
        if old.kind in (Kind.ITEM, Kind.ROW, Kind.CELL):
            return ""
        return "".join(self._source(node) for node in old.node.descendants() if _is_embed(node))

    def _content(
        self,
        old: RichBlock,
        new: Sequence[RichBlock],
        old_of: dict[int, int],
        changed: Callable[[RichBlock, RichBlock], str] | None = None,
    ) -> str:
        """What is within the old block's tags, with the new children in the places of the old."""
        children = old.children
        staying = {right: left for left, right in in_order([(left, right) for right, left in old_of.items()])}
        # A block whose end was not read cannot be moved, and nothing can be put behind it.
        cut = len(children) - 1 if children[-1].node.is_cut else None
        own: dict[int, str] = {}
        before: defaultdict[int, list[str]] = defaultdict(list)
        after: defaultdict[int, list[str]] = defaultdict(list)
        last = -1
        for right, block in enumerate(new):
            left = old_of.get(right)
            html = self._written(block) if left is None else (changed or self.changed)(children[left], block)
            if left is not None and (right in staying or left == cut):
                own[left], last = html, left
                continue
            if left is not None:
                own[left], html = "", self._moved(children[left], html)
            # After the row above, a new row could land in the table's head.
            is_before_next = last < 0 or (old.kind == Kind.TABLE and last + 1 < len(children))
            if is_before_next or last == cut:
                before[last + 1 if is_before_next else last].append(html)
            else:
                after[last].append(html)
        pieces, at = [], old.node.inner_start
        for left, child in enumerate(children):
            html = own[left] if left in own else self._remains(child)
            pieces += [self._html[at : child.node.start], *before[left], html, *after[left]]
            at = child.node.end
        return "".join(pieces) + self._html[at : old.node.inner_end]

    def _filled(self, old: RichBlock, new: RichBlock) -> str:
        """The content of a block that showed nothing. An empty paragraph at its end is typed into."""
        node = _innermost(old.node)
        blank = next((child for child in node.children[-1:] if child.tag == "p" and not child.children), None)
        spot = blank or nowhere(node.inner_start if node.is_cut else node.inner_end)
        first, *rest = new.children
        is_typed_into = blank and old.kind == Kind.CELL
        html = self._text(RichBlock(Kind.PARAGRAPH, spot), first) if is_typed_into else self._written(first)
        html += "".join(map(self._written, rest))
        return (
            self._html[old.node.inner_start : spot.start] + html + self._html[spot.end : old.node.inner_end]
        )

    def _children(self, old: RichBlock, new: RichBlock) -> str:
        if not old.children:
            return self._filled(old, new)
        if old.kind == Kind.CELL and not new.children:
            return self._content(old, [], {}) or EMPTY
        return self._content(old, new.children, paired(old.children, new.children, self._unchanged))

    def _text(self, old: RichBlock, new: RichBlock) -> str:
        had_picture = any(map(_is_picture, old.characters))
        if had_picture and not old.node.tag and not old.node.is_cut:
            return self._remains(old) + self._written(new)
        if not had_picture and new.kind == Kind.PARAGRAPH and any(map(_is_picture, new.characters)):
            return self._new_paragraph(new, old)
        start_tag, end_tag = self._start_tag(old.node), self._end_tag(old.node)
        if old.number != new.number and not old.node.tag:
            start_tag, end_tag = tags_of(new)
        elif old.number != new.number:
            tag, classes = f"h{new.number}", (PARAGRAPH_CLASS, HEADING_CLASS)
            if new.kind == Kind.PARAGRAPH:
                tag, classes = "p", (HEADING_CLASS, PARAGRAPH_CLASS)
            start_tag = f"<{tag}" + start_tag[len(old.node.tag) + 1 :].replace(*classes)
            end_tag = f"</{tag}>"
        return start_tag + reworded(old.characters, new.characters) + end_tag

    def _code(self, old: RichBlock, new: RichBlock) -> str:
        content = reworded(old.characters, new.characters)
        start_tag = self._start_tag(old.node)
        if old.language != new.language:
            start_tag = with_attribute(start_tag, "language", None)
            if code := code_of(old.node):
                classes = [name for name in code.get("class").split() if not name.startswith("language-")]
                classes += [f"language-{new.language}"] if new.language else []
                tag = with_attribute(self._start_tag(code), "class", " ".join(classes) or None)
                content = content.replace(self._start_tag(code), with_attribute(tag, "language", None), 1)
            else:
                return content.join(tags_of(new))
        return start_tag + content + self._end_tag(old.node)

    def _item(self, old: RichBlock, new: RichBlock) -> str:
        if (old.is_ticked is None) != (new.is_ticked is None) or old.node.tag != "li":
            return self._retyped_item(old, new)
        start_tag, content = self._start_tag(old.node), self._children(old, new)
        if old.is_ticked != new.is_ticked:
            checkbox = checkbox_of(old.node)
            if "data-checked" in old.node.attributes or not checkbox:
                start_tag = with_attribute(start_tag, "data-checked", "true" if new.is_ticked else "false")
            if checkbox:
                box = self._start_tag(checkbox)
                content = content.replace(
                    box, with_attribute(box, "checked", "" if new.is_ticked else None), 1
                )
        return start_tag + content + self._end_tag(old.node)

    def _retyped_item(self, old: RichBlock, new: RichBlock) -> str:
        """An item that gains or loses its box is another element, with the same blocks in it."""
        if old.node.is_cut:
            return self._source(old.node)
        old_of = paired(old.children, new.children, self._unchanged)
        pieces = []
        for right, block in enumerate(new.children):
            child = old.children[old_of[right]] if right in old_of else None
            pieces.append(self._moved(child, self.changed(child, block)) if child else self._written(block))
        return "".join(pieces).join(tags_of(new))

    def _list(self, old: RichBlock, new: RichBlock) -> str:
        start_tag, end_tag = self._start_tag(old.node), self._end_tag(old.node)
        if old.kind != new.kind and not old.node.is_cut:
            start_tag, end_tag = tags_of(new)
        elif old.number != new.number:
            start_tag = with_attribute(start_tag, "start", None if new.number == 1 else str(new.number))
        return start_tag + self._children(old, new) + end_tag

    def _table(self, old: RichBlock, new: RichBlock) -> str:
        edit = TableEdit(old, new)

        def cell(old_cell: RichBlock, new_cell: RichBlock) -> str:
            if not old_cell.node.tag:
                return "" if old_cell in edit.unwritten else self._written(new_cell)
            start_tag = self._start_tag(old_cell.node)
            for name, span in edit.spans.get(old_cell, {}).items():
                start_tag = with_attribute(start_tag, name, str(span))
            return start_tag + self.changed(old_cell, new_cell)[len(self._start_tag(old_cell.node)) :]

        def row(old_row: RichBlock, new_row: RichBlock) -> str:
            content = self._content(old_row, new_row.children, edit.old_column_of, cell)
            return self._start_tag(old_row.node) + content + self._end_tag(old_row.node)

        content = self._content(old, new.children, edit.old_row_of, row)
        return self._start_tag(old.node) + content + self._end_tag(old.node)

    def changed(self, old: RichBlock, new: RichBlock) -> str:
        """What takes the place of the old block's source."""
        if old.key == new.key:
            return self._source(old.node)
        if old.kind in TEXTS:
            return self._text(old, new)
        if old.kind in LISTS:
            return self._list(old, new)
        match old.kind:
            case Kind.CODE:
                return self._code(old, new)
            case Kind.ITEM:
                return self._item(old, new)
            case Kind.TABLE:
                return self._table(old, new)
        return self._start_tag(old.node) + self._children(old, new) + self._end_tag(old.node)


def edited(html: str, markdown: str, context: Context) -> str:
    """`html`, with the changes that lead from `as_markdown(html, context)` to `markdown`."""
    ticket = ParsedHtml(html, context)
    if markdown == markdown_of(ticket):
        return html
    old, new = ticket.document, document_of(markdown, ticket.references)
    return _Edit(ticket, new).changed(old, new) + html[old.node.end :] or EMPTY


def as_html(markdown: str, context: Context) -> str:
    return edited("", markdown, context) or EMPTY
