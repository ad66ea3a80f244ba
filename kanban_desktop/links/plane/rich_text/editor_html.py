"""The elements that Plane's editor writes, as its sanitiser leaves them."""

from kanban_desktop.links.plane.rich_text.blocks import Kind, RichBlock
from kanban_desktop.links.plane.rich_text.characters import CODE, Effect, Mark
from kanban_desktop.links.plane.rich_text.source import as_value

# Plane refuses a description that has no element.
EMPTY = "<p></p>"
PARAGRAPH_CLASS = "editor-paragraph-block"
HEADING_CLASS = "editor-heading-block"
_LIST_CLASSES = "pl-7 space-y-(--list-spacing-y)"
_CELL = 'colspan="1" rowspan="1" colwidth="150"'


def _item(is_ticked: bool | None) -> tuple[str, str]:
    if is_ticked is None:
        return '<li class="not-prose space-y-2">', "</li>"
    state, checked = ("true", ' checked=""') if is_ticked else ("false", "")
    box = f'<label><input type="checkbox"{checked}><span></span></label>'
    return f'<li class="flex" data-checked="{state}" data-type="taskItem">{box}<div>', "</div></li>"


def tags_of(block: RichBlock) -> tuple[str, str]:
    """What stands before and after the block's content."""
    match block.kind:
        case Kind.PARAGRAPH:
            return f'<p class="{PARAGRAPH_CLASS}">', "</p>"
        case Kind.HEADING:
            return f'<h{block.number} class="{HEADING_CLASS}">', f"</h{block.number}>"
        case Kind.CODE:
            language = f" class={as_value(f'language-{block.language}')}" if block.language else ""
            return f"<pre><code{language}>", "</code></pre>"
        case Kind.RULE:
            return '<div class="py-4 border-strong-1" data-type="horizontalRule"><div>', "</div></div>"
        case Kind.QUOTE:
            return "<blockquote>", "</blockquote>"
        case Kind.BULLETS:
            return f'<ul class="list-disc {_LIST_CLASSES}">', "</ul>"
        case Kind.NUMBERS:
            start = "" if block.number == 1 else f' start="{block.number}"'
            return f'<ol class="list-decimal {_LIST_CLASSES}"{start}>', "</ol>"
        case Kind.TASKS:
            return '<ul class="not-prose pl-2 space-y-2" data-type="taskList">', "</ul>"
        case Kind.ITEM:
            return _item(block.is_ticked)
        case Kind.TABLE:
            return "<table><tbody>", "</tbody></table>"
        case Kind.ROW:
            return "<tr>", "</tr>"
        case Kind.CELL:
            return (f"<th {_CELL}>", "</th>") if block.is_header else (f"<td {_CELL}>", "</td>")
    return "", ""


def mark_for(effect: Effect) -> Mark:
    if effect.address:
        start_tag = f'<a target="_blank" href={as_value(effect.address)} rel="noopener noreferrer">'
    else:
        start_tag = '<code spellcheck="false">' if effect == CODE else f"<{effect.tag}>"
    return Mark(start_tag, f"</{effect.tag}>", effect)
