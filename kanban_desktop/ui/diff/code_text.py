"""A line of code as it is shown: what would be invisible is marked, and what is long is wrapped."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

TAB_CELLS = 4
_LONGEST = 5000
# Control characters, and those that take no room or reorder the text around them.
_HIDDEN = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff]")
_CONTROL_PICTURES = 0x2400


def _mark(found: re.Match[str]) -> str:
    return chr(_CONTROL_PICTURES + ord(found[0])) if found[0] < " " else "\ufffd"


def shown(line: str) -> str:
    """Each character keeps its index."""
    if len(line) > _LONGEST:
        line = line[:_LONGEST] + "…"
    return line if line.isprintable() else _HIDDEN.sub(_mark, line)


def hanging_indent(text: str, cells: int) -> int:
    """Of a wrapped line's later rows, in cells, so that they do not pass for lines of their own."""
    lead = text[: len(text) - len(text.lstrip())]
    return min(len(lead.expandtabs(TAB_CELLS)) + 2, cells // 3)


def breaks(text: str, cells: int, width_of: Callable[[str], float]) -> list[int]:
    """The index at which each of its rows starts. `width_of` a character is in cells."""
    is_plain = text.isascii() and "\t" not in text
    # Where each character begins, and where the last one ends.
    edges = range(len(text) + 1) if is_plain else [0, *accumulate(map(width_of, text))]
    starts, later_cells = [start := 0], cells - hanging_indent(text, cells)
    while edges[-1] - edges[start] > cells:
        end = start + cells if is_plain else max(bisect_right(edges, edges[start] + cells) - 1, start + 1)
        start = text.rfind(" ", (start + end) // 2, end) + 1 or end
        starts.append(start)
        cells = later_cells
    return starts


def in_utf16(text: str, index: int) -> int:
    """As Qt counts."""
    return index if text.isascii() else len(text[:index].encode("utf-16-le")) // 2


def from_utf16(text: str, units: int) -> int:
    return len(text.encode("utf-16-le")[: units * 2].decode("utf-16-le", "ignore"))
