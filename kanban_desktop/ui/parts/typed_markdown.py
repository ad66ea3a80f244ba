"""Markdown as people type it, made into Markdown that shows what they typed.

Strict Markdown joins lines, and takes the marks in `__init__.py` or `2*3*4` for emphasis.
"""

import re
from itertools import pairwise

from markdown_it import MarkdownIt

from kanban_desktop.model.code_like import CODE_LIKE

# A break within a paragraph. Markdown's own would start a new one in Qt, and in a list a new item.
LINE_BREAK = "\u2028"
# The spaces let emphasis and links begin and end at a break. They are to go once the text is read.
PADDED_BREAK = f" {LINE_BREAK} "
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_WORDS = re.compile(
    rf"(?P<ticks>`+).+?(?P=ticks) | \]\([^)\s]*\) | https?://\S+ | (?P<code_like>{CODE_LIKE.pattern})",
    CODE_LIKE.flags,
)
_INDENTED = re.compile(r"\n(  |\t)")


def _escaped(found: re.Match[str]) -> str:
    return re.sub(r"[_*\\]", r"\\\g<0>", found[0]) if found["code_like"] else found[0]


def _fenced(text: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}\n{text}\n{fence}"


def as_typed(source: str) -> str:
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    lines, tokens = source.split("\n"), _BLOCKS.parse(source)
    # From the end, so that the line numbers before it still hold.
    for opening, token in reversed(list(pairwise(tokens))):
        if token.type != "inline" or not token.map:
            continue
        start, end = token.map
        first, *rest = token.content.split("\n")
        if opening.type != "paragraph_open":
            lines[start] = lines[start].replace(first, _WORDS.sub(_escaped, first), 1)
        elif opening.level == 0 and _INDENTED.search(token.content):
            # Indented lines are a pasted traceback or output, whose columns matter.
            lines[start:end] = [_fenced("\n".join(lines[start:end]))]
        else:
            bullet = lines[start][: lines[start].rfind(first.strip())]
            text = PADDED_BREAK.join(line.strip() for line in (first, *rest))
            lines[start:end] = [bullet + _WORDS.sub(_escaped, text)]
    return "\n".join(lines)
