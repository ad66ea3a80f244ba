"""The diff's fonts and sizes, and where a row's parts lie across the width."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QFontMetricsF

from kanban_desktop.ui import theme
from kanban_desktop.ui.diff.code_text import TAB_CELLS

_MARK_WIDTH, _RIGHT_PADDING, _LEAST_CELLS = 16, 6, 8
# In a narrower diff, one column has the numbers of both sides.
_TWO_NUMBERS_FROM = 560
PICTURE_PADDING, _TALLEST_PICTURE = 10, 360
# So that an icon can be made out.
_SMALLEST_PICTURE = QSize(64, 64)


class Pane(NamedTuple):
    """The left edge of each part. Side by side, a row has two of these."""

    left: int
    numbers: int
    sign: int
    text: int
    right: int
    has_two_numbers: bool
    # How many characters fit on a row.
    cells: int


class DiffMetrics:
    def __init__(self) -> None:
        self.code_font, self.small_font = theme.fixed_font(), theme.font("small")
        self.name_font = theme.font("small", QFont.Weight.DemiBold)
        self.small, self.name = QFontMetrics(self.small_font), QFontMetrics(self.name_font)
        code = QFontMetricsF(self.code_font)
        self.cell = code.horizontalAdvance("0")
        self.line = round(code.height()) + 5
        self.text_top = (self.line - code.height()) / 2
        self.heading, self.band = self.small.height() + 18, self.small.height() + 10

        @cache
        def width_of(character: str) -> float:
            return TAB_CELLS if character == "\t" else code.horizontalAdvance(character) / self.cell

        self.width_of = width_of

    def fitted(self, picture: QSize, width: int) -> QSize:
        """How large a picture is shown in a column that wide."""
        room = QSize(max(width - 2 * PICTURE_PADDING, 1), _TALLEST_PICTURE)
        return picture.scaled(
            picture.expandedTo(_SMALLEST_PICTURE).boundedTo(room), Qt.AspectRatioMode.KeepAspectRatio
        )

    def pictures_height(self, pictures: Iterable[QSize], width: int) -> int:
        heights = [self.fitted(one, width).height() for one in pictures if not one.isEmpty()]
        return max([*heights, _SMALLEST_PICTURE.height()]) + self.band + 2 * PICTURE_PADDING

    def panes(
        self, width: int, digits: int, *, is_split: bool, has_sides: bool, has_marks: bool
    ) -> list[Pane]:
        number = round(digits * self.cell) + 10
        has_two = has_sides and not is_split and width >= _TWO_NUMBERS_FROM

        def pane(left: int, right: int, marks: int) -> Pane:
            sign = left + marks + number * (2 if has_two else 1)
            text = sign + round(2 * self.cell) + 4
            cells = max(int((right - text - _RIGHT_PADDING) / self.cell), _LEAST_CELLS)
            return Pane(left, left + marks, sign, text, right, has_two, cells)

        marks = _MARK_WIDTH if has_marks else 0
        if not is_split:
            return [pane(0, width, marks)]
        middle = (width - marks) // 2
        old, new = pane(0, middle, 0), pane(middle, width, marks)
        # Or an unchanged line could wrap differently on the two sides.
        return [old, new._replace(cells=old.cells)]
