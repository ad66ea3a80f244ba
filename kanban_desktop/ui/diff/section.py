"""One file's part of the scroll: its rows, and how high each is."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery.review_diff import SideLine
from kanban_desktop.ui.diff import code_text, rows, word_marks
from kanban_desktop.ui.diff.metrics import DiffMetrics, Pane
from kanban_desktop.ui.diff.pictures import is_picture
from kanban_desktop.ui.diff.rows import CODE, DiffRow, DiffRowKind
from kanban_desktop.ui.diff.word_marks import Stretch
from kanban_desktop.ui.review.diff_margin import LineHold
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.file_diffs import FileDiff

NOTE_MARGIN = 6
_WIDEST_NOTE, _NOTE_INDENT_FROM = 720, 560
# In changed lines. A larger file starts folded.
_LARGE = 5000


class PlacedNote(NamedTuple):
    """A widget under a range of lines, or with no line, under the file's heading."""

    first: SideLine
    last: SideLine
    widget: QWidget


class SectionShape(NamedTuple):
    """What all the files share."""

    width: int
    is_split: bool
    digits: int
    has_marks: bool


class FileSection:
    def __init__(self, file: FileDiff, metrics: DiffMetrics) -> None:
        self.file, self._metrics = file, metrics
        sides = [file.new] if file.old.blob == file.new.blob else [file.old, file.new]
        # If it is a picture, the size of each side, which is empty until that has been read.
        self.pictures = {side: QSize() for side in sides if side.blob and is_picture(file)}
        self.is_large = file.change.added + file.change.removed > _LARGE
        self.is_folded = self.is_viewed = self.has_changed_since_viewed = self.is_split = False
        # None if no line of it was tried.
        self.holds: Mapping[int, LineHold] | None = None
        self.notes: Sequence[PlacedNote] = ()
        self.comment_count = 0
        self.revealed: list[range] = []
        self.panes: list[Pane] = []
        # The indexes of the rows that have a widget, and of those that a comment is about.
        self.note_rows: list[int] = []
        self.commented: set[int] = set()
        # Both are empty until they are asked for, since most files of a large diff are out of sight.
        self._rows: list[DiffRow] = []
        self._tops: list[int] = []
        self._heights: list[int] = []
        self._partners: dict[int, dict[SideLine, SideLine]] = {}

    @property
    def rows(self) -> list[DiffRow]:
        if not self._rows:
            self._rows = [DiffRow(DiffRowKind.HEADING)] if self.is_folded else self._unfolded_rows()
        return self._rows

    @property
    def tops(self) -> list[int]:
        """Each row's top, and last the section's height."""
        if not self._tops:
            self._heights = self._measure()
            self._tops = [0, *accumulate(self._heights)]
        return self._tops

    @property
    def rough_height(self) -> int:
        """Without working out its rows."""
        if self._tops:
            return self._tops[-1]
        change, metrics = self.file.change, self._metrics
        changed = max(change.added, change.removed) if self.is_split else change.added + change.removed
        lines = 0 if self.is_folded else changed + len(self.file.hunks) * (2 * rows.CONTEXT + 1)
        return metrics.heading + lines * metrics.line

    def _without_cr(self, text: str) -> str:
        # Where only some lines end that way, it may be the very thing that changed.
        return text[:-1] if text.endswith("\r") and self.file.is_all_crlf else text

    def source(self, line: SideLine) -> str:
        return self._without_cr(self.file.side(line.is_old).lines[line.number - 1])

    def text(self, line: SideLine) -> str:
        return code_text.shown(self.source(line))

    def breaks(self, text: str) -> list[int]:
        return code_text.breaks(text, self.panes[0].cells, self._metrics.width_of)

    def line_in(self, row: DiffRow, is_left: bool = False) -> SideLine | None:
        """An unchanged line counts as the new file's, on either side."""
        if row.kind is DiffRowKind.CONTEXT:
            return SideLine(row.new)
        if row.kind is not DiffRowKind.CHANGE:
            return None
        is_old = is_left if self.is_split else not row.new
        return SideLine(number, is_old) if (number := row.old if is_old else row.new) else None

    def hold_of(self, row: DiffRow) -> LineHold | None:
        if self.holds is None or row.kind is not DiffRowKind.CHANGE or not row.new:
            return None
        return self.holds.get(row.new, LineHold.NOT_TRIED)

    def changed_words(self, line: SideLine) -> list[Stretch]:
        """Of a line that was added or removed."""
        hunks = self.file.hunks
        place = bisect_left(hunks, line.number, key=lambda one: (one.old if line.is_old else one.new).stop)
        if place not in self._partners:
            old, new = hunks[place][:2]
            before, after = (
                self.file.old.lines[old.start : old.stop],
                self.file.new.lines[new.start : new.stop],
            )
            pairs = {
                SideLine(old[left] + 1, True): SideLine(new[right] + 1)
                for left, right in (word_marks.partners(before, after) if old and new else ())
            }
            self._partners[place] = pairs | {added: removed for removed, added in pairs.items()}
        if not (partner := self._partners[place].get(line)):
            return []
        if line.is_old:
            return word_marks.changed_words(self.text(line), self.text(partner))[0]
        return word_marks.changed_words(self.text(partner), self.text(line))[1]

    def _new_number(self, line: SideLine) -> int:
        return diffs.line_after(line.number, self.file.hunks)[0] if line.is_old else line.number

    def code_rows(self) -> list[DiffRow]:
        """Folded or not."""
        around_notes = [
            range(self._new_number(note.first) - rows.CONTEXT, self._new_number(note.last) + rows.CONTEXT + 1)
            for note in self.notes
            if note.last.number
        ]
        return rows.code_rows(self.file, [*self.revealed, *around_notes], is_split=self.is_split)

    def _with_notes(self, plain: list[DiffRow]) -> list[DiffRow]:
        places = {
            SideLine(number, is_old): index
            for index, row in enumerate(plain)
            if row.kind in CODE
            for number, is_old in ((row.old, True), (row.new, False))
            if number
        }
        above_code = min(places.values(), default=len(plain)) - 1
        if plain[above_code].kind is DiffRowKind.GAP:
            above_code -= 1
        under, ranges = defaultdict(list), set[int]()
        for note in self.notes:
            under[last := places.get(note.last, above_code)].append(note.widget)
            if note.last in places:
                ranges.update(range(min(places.get(note.first, last), last), last + 1))
        found = list[DiffRow]()
        for index, row in enumerate(plain):
            if index in ranges:
                self.commented.add(len(found))
            found.append(row)
            for widget in under.get(index, ()):
                self.note_rows.append(len(found))
                found.append(DiffRow(DiffRowKind.NOTE, widget=widget))
        return found

    def _unfolded_rows(self) -> list[DiffRow]:
        above, below = (
            rows.remarks_above(self.file, is_picture=bool(self.pictures)),
            rows.remarks_below(self.file),
        )
        plain = [
            DiffRow(DiffRowKind.HEADING),
            *(DiffRow(DiffRowKind.REMARK, text=text) for text in above),
            *([DiffRow(DiffRowKind.PICTURES)] if self.pictures else []),
            *self.code_rows(),
            *(DiffRow(DiffRowKind.REMARK, text=text) for text in below),
        ]
        return self._with_notes(plain) if self.notes else plain

    def note_edges(self) -> tuple[int, int]:
        """The left of a note, and its width."""
        width = self.panes[-1].right
        left = self.panes[0].sign if width >= _NOTE_INDENT_FROM else NOTE_MARGIN
        return left, min(width - left - NOTE_MARGIN, _WIDEST_NOTE)

    def _note_height(self, widget: QWidget) -> int:
        if widget.hasHeightForWidth():
            height = widget.heightForWidth(self.note_edges()[1])
        else:
            height = widget.sizeHint().height()
        return height + 2 * NOTE_MARGIN if height > 0 else 0

    def _rows_for(self, text: str) -> int:
        cells = self.panes[0].cells
        if text.isascii() and len(text) + 3 * text.count("\t") <= cells:
            return 1
        return len(code_text.breaks(code_text.shown(self._without_cr(text)), cells, self._metrics.width_of))

    def _measure(self) -> list[int]:
        metrics, cells, heights = self._metrics, self.panes[0].cells, []
        # By its rows, which may be from before it was folded.
        old, new = ([], []) if len(self.rows) == 1 else (self.file.old.lines, self.file.new.lines)
        others = {DiffRowKind.HEADING: metrics.heading}
        if self.pictures:
            width = self.panes[-1].right // len(self.pictures)
            others[DiffRowKind.PICTURES] = metrics.pictures_height(self.pictures.values(), width)
        # This runs over every line of the diff, so a short, plain one is settled without a call.
        change, line_height = DiffRowKind.CHANGE, metrics.line
        for kind, left, right, _, _, widget in self.rows:
            if kind not in CODE:
                heights.append(self._note_height(widget) if widget else others.get(kind, metrics.band))
                continue
            count = 1
            if right and (len(text := new[right - 1]) > cells or "\t" in text or not text.isascii()):
                count = self._rows_for(text)
            if left and kind is change:
                text = old[left - 1]
                if len(text) > cells or "\t" in text or not text.isascii():
                    count = max(count, self._rows_for(text))
            heights.append(count * line_height)
        return heights

    def lay_out(self, shape: SectionShape, *, keep_rows: bool = False) -> None:
        has_sides = bool(self.file.old.data and self.file.new.data)
        is_split = shape.is_split and has_sides and bool(self.file.hunks)
        cells = self.panes[0].cells if self.panes else 0
        self.panes = self._metrics.panes(
            shape.width, shape.digits, is_split=is_split, has_sides=has_sides, has_marks=shape.has_marks
        )
        if not (keep_rows and self._rows and is_split == self.is_split):
            self.is_split, self.note_rows, self.commented = is_split, [], set()
            # A note's widget has to be placed, even out of sight.
            self._rows = self._unfolded_rows() if self.notes and not self.is_folded else []
        elif cells == self.panes[0].cells and not (self.note_rows or self.pictures):
            return
        self._tops = []

    def measure_notes(self) -> None:
        if not self._tops:
            return
        for index in self.note_rows:
            if widget := self.rows[index].widget:
                self._heights[index] = self._note_height(widget)
        self._tops = [0, *accumulate(self._heights)]

    def row_at(self, y: int) -> int:
        return max(0, min(bisect_right(self.tops, y) - 1, len(self.rows) - 1))

    def index_of(self, line: SideLine) -> int:
        """Of the row that has that line, or else of the next one. 0 if there is none."""
        for index, row in enumerate(self.rows):
            if (row.old if line.is_old else row.new) + max(row.hidden - 1, 0) >= line.number:
                return index
        return 0

    def index_like(self, row: DiffRow) -> int:
        """Where a row from before the last layout is now."""
        if row.old or row.new:
            return self.index_of(SideLine(row.new) if row.new else SideLine(row.old, True))
        return self.rows.index(row) if row in self.rows else 0
