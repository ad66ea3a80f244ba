"""The part of a ticket's description that a card keeps as its acceptance criteria."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kanban_desktop.links.plane.rich_text.dialect import block_tokens
from kanban_desktop.links.plane.rich_text.markdown_blocks import CUT_NOTICE
from kanban_desktop.links.plane.rich_text.matching import equal_pairs
from kanban_desktop.model.text import trimmed

_NEW_HEADING = "## Acceptance criteria"
# Around the words may be the marks of a heading or of bold text, an emoji, a number and a colon.
_HEADING = re.compile(r"[\W\d_]*acceptance\s+criteri(?:a|on)[\W_]*", re.IGNORECASE)
_BOLD_LINE = re.compile(r"\*\*[^*]+\*\*:?\s*")
_TASK = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+\[[ xX]\]", re.MULTILINE)
# `model.criteria` also takes these for boxes: `[ ] text` with no bullet, `[]`, and no space after it.
_LOOSE_BOX = re.compile(r"^([ \t]*)((?:[-*+]|\d+[.)])[ \t]+)?\[([ xX]?)\](?!\()[^\S\n]*(?=\S)", re.MULTILINE)
_LISTS = ("bullet_list_open", "ordered_list_open")


class _TopBlock(NamedTuple):
    type: str
    lines: range


class _Section(NamedTuple):
    """A text, divided. `heading` has the line ends that follow it."""

    before: str
    heading: str
    criteria: str
    after: str

    @property
    def description(self) -> str:
        return "\n\n".join(filter(None, (trimmed(self.before), trimmed(self.after))))


def _top_blocks(markdown: str) -> list[_TopBlock]:
    # The parser counts a lone carriage return as a line end, and a no-break space as a letter.
    tokens = block_tokens(markdown.replace("\r", " ").replace("\xa0", " "))
    return [_TopBlock(token.type, range(*token.map)) for token in tokens if token.level == 0 and token.map]


def _end(lines: list[str], start: int, following: list[_TopBlock]) -> int:
    """Criteria end with their list or, if they are prose, at the next heading."""
    end, has_list = start, False
    for block in following:
        first = lines[block.lines.start]
        is_heading = (
            block.type in ("heading_open", "hr") or _BOLD_LINE.fullmatch(first) or first == CUT_NOTICE
        )
        if is_heading or _HEADING.fullmatch(first) or (has_list and block.type not in _LISTS):
            break
        end, has_list = block.lines.stop, block.type in _LISTS
    return end


def _headings(lines: list[str], blocks: list[_TopBlock]) -> Iterator[tuple[int, int, int]]:
    """The lines at which each section's heading starts, its criteria start, and they end."""
    for index, block in enumerate(blocks):
        if block.type not in ("heading_open", "paragraph_open"):
            continue
        if (at := next((at for at in block.lines if _HEADING.fullmatch(lines[at])), None)) is not None:
            start = block.lines.stop if block.type == "heading_open" else at + 1
            yield at, start, _end(lines, block.lines.stop, blocks[index + 1 : index + 200])


def _section(markdown: str) -> _Section | None:
    lines = markdown.split("\n")
    found = list(_headings(lines, _top_blocks(markdown)))
    if not found:
        return None
    # Of several, the last checklist: that is where `join` puts a card's own.
    checklists = [one for one in found if _TASK.search("\n".join(lines[one[1] : one[2]]))]
    filled = [one for one in found if one[1] < one[2]]
    heading, start, end = (checklists[-1:] or filled or found)[0]
    filled_lines = [at for at in range(start, end) if lines[at].strip()]
    gap = "\n\n"
    if filled_lines:
        gap, end = "\n" * (filled_lines[0] - start + 1), filled_lines[-1] + 1
    return _Section(
        "\n".join(lines[:heading]),
        "\n".join(lines[heading:start]) + gap,
        trimmed("\n".join(lines[start:end])),
        "\n".join(lines[end:]),
    )


def split(markdown: str) -> tuple[str, str]:
    """The description without its criteria, and the criteria without their heading."""
    section = _section(markdown)
    return (section.description, section.criteria) if section else (markdown, "")


def _place(description: str, old: _Section) -> int:
    """The line of the description before which the section stood."""
    lines, before = description.split("\n"), trimmed(old.before)
    if not old.after.strip():
        return len(lines)
    if not before:
        return 0
    old_lines, boundary = old.description.split("\n"), before.count("\n") + 2
    pairs = [(left, right) for left, right in equal_pairs(old_lines, lines) if old_lines[left].strip()]
    above = max((pair for pair in pairs if pair[0] < boundary), default=(-1, -1))
    below = min((pair for pair in pairs if pair[0] >= boundary), default=(len(old_lines), len(lines)))
    # The lines that followed the section, and were edited, are taken to be as many as they were.
    edited = sum(1 for line in old_lines[boundary : below[0]] if line.strip())
    between = [at for at in range(above[1] + 1, below[1]) if lines[at].strip()]
    line = [*between, below[1]][max(len(between) - edited, 0)]
    starts = (block.lines.start for block in _top_blocks(description))
    return next((start for start in starts if start >= line), len(lines))


def _as_task(box: re.Match[str]) -> str:
    return f"{box[1]}{box[2] or '- '}[{box[3] or ' '}] "


def join(description: str, criteria: str, like: str = "") -> str:
    """The reverse of `split`. The criteria get the place and heading that they have in `like`."""
    old = _section(like)
    if old and (description, criteria) == (old.description, old.criteria):
        return like
    if not criteria.strip() and (not old or old.criteria):
        return description
    old = old or _Section("", f"{_NEW_HEADING}\n\n", "", "")
    if criteria != old.criteria:
        criteria = _LOOSE_BOX.sub(_as_task, criteria)
    lines, place = description.split("\n"), _place(description, old)
    before, after = trimmed("\n".join(lines[:place])), trimmed("\n".join(lines[place:]))
    # A heading that was a paragraph's last line stays in that paragraph.
    last_line = old.before.rpartition("\n")[2]
    gap = "\n" if last_line.strip() and before.rpartition("\n")[2] == last_line else "\n\n"
    section = (before + gap if before else "") + trimmed(old.heading + criteria)
    return f"{section}\n\n{after}" if after else section
