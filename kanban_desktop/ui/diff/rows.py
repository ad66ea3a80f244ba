"""The rows of one file's diff: its changes, the context around them, and the gaps between."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from kanban_desktop.model.text import counted
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.workspace.diffs import MAX_LINES, Hunk
from kanban_desktop.workspace.file_diffs import FileDiff, Unread

CONTEXT = 3
# A gap's row would take as much room as this many lines.
_SMALLEST_GAP = 3


class DiffRowKind(Enum):
    HEADING = auto()
    CONTEXT = auto()
    CHANGE = auto()
    GAP = auto()
    REMARK = auto()
    PICTURES = auto()
    NOTE = auto()


CODE = (DiffRowKind.CONTEXT, DiffRowKind.CHANGE)


class DiffRow(NamedTuple):
    kind: DiffRowKind
    # Line numbers, from 1, or 0 on a side that has no line here. Of a gap, its first.
    old: int = 0
    new: int = 0
    # How many lines a gap hides.
    hidden: int = 0
    text: str = ""
    widget: QWidget | None = None


def _unchanged(lines: range, shift: int, shown: Sequence[range], heading: str) -> Iterator[DiffRow]:
    """`lines` are numbers in the new file, and `shift` leads from them to the old one's."""
    place, kind = lines.start, DiffRowKind.CONTEXT
    overlapping = (one for one in shown if one.start < lines.stop and one.stop > lines.start)
    for one in [*sorted(overlapping, key=lambda one: one.start), range(lines.stop, lines.stop)]:
        if (hidden := one.start - place) >= _SMALLEST_GAP:
            yield DiffRow(DiffRowKind.GAP, place + shift, place, hidden, heading)
            place = one.start
        end = max(place, min(one.stop, lines.stop))
        for number in range(place, end):
            yield DiffRow(kind, number + shift, number)
        place = end


def _changed(hunk: Hunk, *, is_split: bool) -> list[DiffRow]:
    old, new = (side[: MAX_LINES + 1] for side in (hunk.old, hunk.new))
    kind = DiffRowKind.CHANGE
    if is_split:
        return [DiffRow(kind, left + 1, right + 1) for left, right in zip_longest(old, new, fillvalue=-1)]
    return [DiffRow(kind, index + 1) for index in old] + [DiffRow(kind, 0, index + 1) for index in new]


def code_rows(file: FileDiff, revealed: Sequence[range], *, is_split: bool) -> list[DiffRow]:
    """`revealed` has lines of the new file that are shown however far they are from a change."""
    rows, place, shift, after_change = list[DiffRow](), 1, 0, range(0)
    for hunk in file.hunks:
        start = hunk.new.start + 1
        shown = [after_change, range(start - CONTEXT, start), *revealed]
        rows += _unchanged(range(place, start), shift, shown, hunk.heading)
        rows += _changed(hunk, is_split=is_split)
        place, shift = hunk.new.stop + 1, hunk.old.stop - hunk.new.stop
        after_change = range(place, place + CONTEXT)
        if len(rows) > MAX_LINES:
            remark = tr("Only the first {count} lines are shown.", count=f"{MAX_LINES:,}")
            return [*rows[:MAX_LINES], DiffRow(DiffRowKind.REMARK, text=remark)]
    if file.hunks or revealed:
        rows += _unchanged(range(place, len(file.new.lines) + 1), shift, [after_change, *revealed], "")
    return rows


def _why_unread(file: FileDiff) -> str:
    sizes = f"{file.old.size:,} → " + translate(counted(file.new.size, "byte", "bytes"))
    if file.unread is Unread.BINARY:
        return tr("A binary file: {sizes}.", sizes=sizes)
    if file.unread is Unread.TOO_LARGE:
        return tr("Over the limit of 1 MB for a diff: {sizes}.", sizes=sizes)
    return tr("The card's files are over the limit of 64 MB together: {sizes}.", sizes=sizes)


def remarks_above(file: FileDiff, *, is_picture: bool) -> Iterator[str]:
    change = file.change
    if change.old_path != change.path:
        yield tr("Renamed from {path}.", path=change.old_path)
    if change.before and change.after and change.before.mode != change.after.mode:
        yield tr("Its mode changed from {old} to {new}.", old=change.before.mode, new=change.after.mode)
    if not (change.before or change.after):
        yield tr("The card no longer has this file.")
    elif file.unread and not is_picture:
        yield _why_unread(file)
    elif not (file.unread or file.old.data or file.new.data):
        yield tr("The file is empty.")


def remarks_below(file: FileDiff) -> Iterator[str]:
    """Without it, a last line that gained or lost its line break would look the same on both sides."""
    if any(side and not side.is_file for side in (file.change.before, file.change.after)):
        return
    if file.new.lacks_last_break and not file.old.lacks_last_break:
        yield tr("No line break at the end.")
    elif file.old.lacks_last_break and file.new.data and not file.new.lacks_last_break:
        yield tr("It now ends with a line break.")
