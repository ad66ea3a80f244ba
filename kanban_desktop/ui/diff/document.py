"""All the files, one under the other, with the cursor and the selection."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from kanban_desktop.delivery.review_diff import SideLine
from kanban_desktop.ui.diff.rows import DiffRow, DiffRowKind
from kanban_desktop.ui.diff.section import FileSection, SectionShape
from kanban_desktop.ui.diff.word_marks import Stretch


class Spot(NamedTuple):
    """Indexes of a file, of a row in it, and of a character in that."""

    section: int
    row: int
    column: int = 0

    @property
    def start(self) -> "Spot":
        return Spot(self.section, self.row)


class Bookmark(NamedTuple):
    """A spot that can be found again once the rows have changed."""

    path: str
    row: DiffRow
    column: int


class DiffDocument:
    def __init__(self) -> None:
        self.sections: Sequence[FileSection] = ()
        self.shape = SectionShape(0, False, 0, False)
        # The top of each file that has been measured, and of the next. They are measured from the first on,
        # so that no row moves when one more is.
        self._tops = [0]
        # The selection runs from the anchor to the cursor.
        self.anchor = self.cursor = Spot(0, 0)
        self.selects_lines = True
        # Side by side, the side that the cursor is on.
        self.is_left = False

    def lay_out(self, sections: Iterable[FileSection], *, keep_rows: bool = False) -> None:
        for section in sections:
            section.lay_out(self.shape, keep_rows=keep_rows)
        self.forget_tops()

    def forget_tops(self) -> None:
        self._tops = [0]

    @property
    def is_measured(self) -> bool:
        return len(self._tops) > len(self.sections)

    def measure_next(self) -> None:
        self._tops.append(self._tops[-1] + self.sections[len(self._tops) - 1].tops[-1])

    def measure_down_to(self, y: int) -> None:
        while self._tops[-1] <= y and not self.is_measured:
            self.measure_next()

    @property
    def height(self) -> int:
        """A guess, until all files are measured."""
        return self._tops[-1] + sum(one.rough_height for one in self.sections[len(self._tops) - 1 :])

    def top_of_file(self, place: int) -> int:
        """For the place after the last, the height of them all."""
        while len(self._tops) <= place:
            self.measure_next()
        return self._tops[place]

    def row(self, spot: Spot) -> DiffRow:
        return self.sections[spot.section].rows[spot.row]

    def top_of(self, spot: Spot) -> int:
        return self.top_of_file(spot.section) + self.sections[spot.section].tops[spot.row]

    def bottom_of(self, spot: Spot) -> int:
        return self.top_of(Spot(spot.section, spot.row + 1))

    def spot_at(self, y: int) -> Spot:
        self.measure_down_to(y)
        place = max(0, min(bisect_right(self._tops, y) - 1, len(self.sections) - 1))
        return Spot(place, self.sections[place].row_at(y - self._tops[place]))

    @property
    def last(self) -> Spot:
        return Spot(len(self.sections) - 1, len(self.sections[-1].rows) - 1)

    def place_of(self, path: str) -> int | None:
        return next((place for place, one in enumerate(self.sections) if one.file.path == path), None)

    def bookmark(self, spot: Spot) -> Bookmark:
        section = self.sections[spot.section]
        # A note may go, and its line stays.
        if (row := self.row(spot)).widget and all(note.widget is not row.widget for note in section.notes):
            return self.bookmark(Spot(spot.section, spot.row - 1))
        return Bookmark(section.file.path, row, spot.column)

    def find(self, mark: Bookmark) -> Spot | None:
        if (place := self.place_of(mark.path)) is None:
            return None
        return Spot(place, self.sections[place].index_like(mark.row), mark.column)

    def walk(self, spot: Spot, step: int) -> Iterator[Spot]:
        """The rows after it, or with a step of -1 those before it."""
        for place in range(spot.section, len(self.sections) if step > 0 else -1, step):
            tops = self.sections[place].tops
            indexes = range(len(tops) - 1)
            if place == spot.section:
                indexes = indexes[spot.row + 1 :] if step > 0 else indexes[: spot.row]
            yield from (Spot(place, index) for index in indexes[::step] if tops[index] < tops[index + 1])

    def is_stop(self, spot: Spot) -> bool:
        """Whether going from change to change stops here."""
        rows = self.sections[spot.section].rows
        kind = rows[spot.row].kind
        if kind is DiffRowKind.HEADING:
            return not self.sections[spot.section].is_viewed and all(
                row.kind is not DiffRowKind.CHANGE for row in rows
            )
        if kind is DiffRowKind.CHANGE:
            before = (rows[index].kind for index in reversed(range(spot.row)) if not rows[index].widget)
            return next(before) is not DiffRowKind.CHANGE
        return kind is DiffRowKind.NOTE

    def line_at(self, spot: Spot) -> SideLine | None:
        """On the cursor's side, or else on the other."""
        section, row = self.sections[spot.section], self.row(spot)
        return section.line_in(row, self.is_left) or section.line_in(row, not self.is_left)

    @property
    def has_selection(self) -> bool:
        return self.anchor != self.cursor

    def selected_in(self, spot: Spot, length: int) -> Stretch | None:
        """Of a line of that length."""
        first, last = sorted((self.anchor, self.cursor))
        if not (self.has_selection and first.start <= spot <= last.start):
            return None
        if self.selects_lines:
            return 0, length
        return first.column if spot == first.start else 0, last.column if spot == last.start else length

    def selected_lines(self) -> list[tuple[Spot, SideLine]]:
        """With no selection, the cursor's line."""
        first, last = sorted((self.anchor.start, self.cursor.start))
        if first == last:
            return [(first, line)] if (line := self.line_at(first)) else []
        found = []
        for spot in (first, *takewhile(lambda one: one <= last, self.walk(first, 1))):
            if line := self.sections[spot.section].line_in(self.row(spot), self.is_left):
                found.append((spot, line))
        return found

    def selected_text(self) -> str:
        """With no selection, the cursor's line, or the path of its file."""
        parts = []
        for spot, line in self.selected_lines():
            text = self.sections[spot.section].source(line)
            start, end = self.selected_in(spot, len(text)) or (0, len(text))
            parts.append(text[start:end])
        return "\n".join(parts) if parts else self.sections[self.cursor.section].file.path
