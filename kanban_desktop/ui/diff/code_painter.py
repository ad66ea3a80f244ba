"""Paints the lines of code: their numbers, marks, colours and changed words."""

import re
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTextCharFormat, QTextLayout, QTextOption

from kanban_desktop.delivery.review_diff import SideLine
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.diff.code_text import TAB_CELLS, from_utf16, hanging_indent, in_utf16
from kanban_desktop.ui.diff.document import DiffDocument, Spot
from kanban_desktop.ui.diff.highlighting import Highlighter, Run
from kanban_desktop.ui.diff.metrics import DiffMetrics, Pane
from kanban_desktop.ui.diff.rows import DiffRow, DiffRowKind
from kanban_desktop.ui.diff.section import FileSection
from kanban_desktop.ui.diff.word_marks import Stretch
from kanban_desktop.ui.review.diff_margin import MARKS, LineHold

# Several screens' worth.
_MOST_KEPT = 1500
_CENTER = Qt.AlignmentFlag.AlignCenter.value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value


class _Look(NamedTuple):
    line: str
    gutter: str
    word: str
    sign: str
    tone: str


_ADDED = _Look("added_line", "added_gutter", "added_word", "+", Tone.GOOD)
_REMOVED = _Look("removed_line", "removed_gutter", "removed_word", "−", Tone.BAD)


class _Piece(NamedTuple):
    """As much of a line as fits on one row."""

    start: int
    text: str
    # Its line has the indent as its position.
    layout: QTextLayout

    def x_of(self, index: int) -> float:
        index = max(0, min(index - self.start, len(self.text)))
        # PySide returns the position too, though its stubs do not say so.
        found: tuple[float, int] = self.layout.lineAt(0).cursorToX(in_utf16(self.text, index))  # type: ignore[assignment]
        return found[0]


class _SetLine(NamedTuple):
    text: str
    pieces: list[_Piece]
    words: list[Stretch]
    is_colored: bool


@cache
def _format(color: int) -> QTextCharFormat:
    made = QTextCharFormat()
    made.setForeground(QColor.fromRgba(color))
    return made


class CodePainter:
    def __init__(self, document: DiffDocument, metrics: DiffMetrics, highlighter: Highlighter) -> None:
        self._document, self._metrics, self._highlighter = document, metrics, highlighter
        self._set: OrderedDict[tuple[FileSection, SideLine, int], _SetLine] = OrderedDict()
        self._option = QTextOption()
        self._option.setWrapMode(QTextOption.WrapMode.NoWrap)
        self._option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        self._option.setTabStopDistance(TAB_CELLS * metrics.cell)
        self.sought: re.Pattern[str] | None = None

    def forget(self) -> None:
        """Lines are kept with their colours, and keep their files alive."""
        self._set.clear()

    def _piece(self, line: str, start: int, end: int, runs: Sequence[Run], indent: float) -> _Piece:
        text, formats = line[start:end], []
        for first, last, ink in runs:
            if first < end and last > start:
                one = QTextLayout.FormatRange()
                one.start = begins = in_utf16(text, max(first - start, 0))
                one.length = in_utf16(text, last - start) - begins
                one.format = _format(theme.color(ink).rgba())
                formats.append(one)
        layout = QTextLayout(text, self._metrics.code_font)
        layout.setTextOption(self._option)
        layout.setCacheEnabled(True)
        layout.setFormats(formats)
        layout.beginLayout()
        layout.createLine().setPosition(QPointF(indent if start else 0, 0))
        layout.endLayout()
        return _Piece(start, text, layout)

    def _set_line(self, section: FileSection, row: DiffRow, line: SideLine) -> _SetLine:
        key, file = (section, line, section.panes[0].cells), section.file
        if (known := self._set.get(key)) and known.is_colored:
            self._set.move_to_end(key)
            return known
        runs = self._highlighter.runs(file.path, file.side(line.is_old), line.number)
        if known and runs is None:
            return known
        text = section.text(line)
        indent = hanging_indent(text, section.panes[0].cells) * self._metrics.cell
        pieces = [
            self._piece(text, *ends, runs or (), indent)
            for ends in pairwise([*section.breaks(text), len(text)])
        ]
        words = (
            known.words if known else section.changed_words(line) if row.kind is DiffRowKind.CHANGE else []
        )
        made = self._set[key] = _SetLine(text, pieces, words, runs is not None)
        if len(self._set) > _MOST_KEPT:
            self._set.popitem(last=False)
        return made

    def column_at(self, section: FileSection, row: DiffRow, line: SideLine, x: int, y: int) -> int:
        """The point is from the top left of the line's text."""
        pieces = self._set_line(section, row, line).pieces
        piece = pieces[max(0, min(y // self._metrics.line, len(pieces) - 1))]
        return piece.start + from_utf16(piece.text, piece.layout.lineAt(0).xToCursor(x))

    def _fill(
        self, painter: QPainter, line: _SetLine, at: QPointF, parts: Iterable[Stretch], ink: str
    ) -> None:
        height = self._metrics.line
        for start, end in parts:
            for place, piece in enumerate(line.pieces):
                if start < piece.start + len(piece.text) and end > piece.start:
                    left, right = piece.x_of(start), piece.x_of(end)
                    area = QRectF(at.x() + left, at.y() + place * height, right - left, height)
                    painter.fillRect(area.normalized(), theme.color(ink))

    def _paint_mark(self, painter: QPainter, area: QRect, hold: LineHold) -> None:
        if hold is LineHold.NOT_HELD:
            painter.fillRect(area, theme.color("found"))
        painter.setPen(theme.color(MARKS[hold].tone))
        painter.drawText(area, _CENTER, MARKS[hold].sign)

    def _paint_numbers(self, painter: QPainter, pane: Pane, top: int, numbers: Sequence[int]) -> None:
        width = (pane.sign - pane.numbers) // len(numbers)
        for place, number in enumerate(numbers):
            if number:
                painter.drawText(
                    pane.numbers + place * width, top, width - 5, self._metrics.line, _RIGHT, str(number)
                )

    def _paint_text(
        self, painter: QPainter, line: _SetLine, at: QPointF, word: str, chosen: Stretch | None
    ) -> None:
        if line.words:
            self._fill(painter, line, at, line.words, word)
        if self.sought:
            self._fill(
                painter, line, at, (found.span() for found in self.sought.finditer(line.text)), "found"
            )
        if chosen:
            self._fill(painter, line, at, [chosen], "selection")
        painter.setPen(theme.color("text"))
        for place, piece in enumerate(line.pieces):
            y = at.y() + place * self._metrics.line + self._metrics.text_top
            piece.layout.draw(painter, QPointF(at.x(), y))

    def _paint_pane(self, painter: QPainter, spot: Spot, pane: Pane, top: int, height: int) -> None:
        document, metrics = self._document, self._metrics
        section, row = document.sections[spot.section], document.row(spot)
        is_left = section.is_split and not pane.left
        if not (line := section.line_in(row, is_left)):
            painter.fillRect(pane.left, top, pane.right - pane.left, height, theme.color("diff_band"))
            return
        look = None if row.kind is DiffRowKind.CONTEXT else _REMOVED if line.is_old else _ADDED
        set_line = self._set_line(section, row, line)
        is_own_side = not section.is_split or is_left == document.is_left
        chosen = document.selected_in(spot, len(set_line.text)) if is_own_side else None
        is_whole = chosen is not None and document.selects_lines
        if wash := "accent_wash" if is_whole else look and look.line:
            painter.fillRect(pane.sign, top, pane.right - pane.sign, height, theme.color(wash))
        if gutter := "selection" if is_whole else look and look.gutter:
            painter.fillRect(pane.left, top, pane.sign - pane.left, height, theme.color(gutter))
        if spot.row in section.commented:
            painter.fillRect(pane.sign - 2, top, 2, height, theme.color("amber"))
        if not line.is_old and (hold := section.hold_of(row)):
            self._paint_mark(painter, QRect(pane.left, top, pane.numbers - pane.left, metrics.line), hold)
        painter.setPen(theme.color("muted"))
        own = row.old if is_left else line.number
        self._paint_numbers(painter, pane, top, (row.old, row.new) if pane.has_two_numbers else (own,))
        if look:
            painter.setPen(theme.color(look.tone))
            painter.drawText(pane.sign, top, pane.text - pane.sign, metrics.line, _CENTER, look.sign)
        at = QPointF(pane.text, top)
        self._paint_text(painter, set_line, at, look.word if look else "", None if is_whole else chosen)

    def paint(self, painter: QPainter, spot: Spot, top: int, height: int) -> None:
        """With the code's font set."""
        panes = self._document.sections[spot.section].panes
        for pane in panes:
            self._paint_pane(painter, spot, pane, top, height)
        if len(panes) > 1:
            painter.fillRect(panes[1].left, top, 1, height, theme.color("line"))
