"""The diff as a person works it: the cursor, the selection, folding and context, by key and by pointer."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QFocusEvent,
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
)
from PySide6.QtWidgets import QToolTip

from kanban_desktop.ui.diff import wording
from kanban_desktop.ui.diff.band_painter import GapPart
from kanban_desktop.ui.diff.canvas import DiffCanvas
from kanban_desktop.ui.diff.document import Spot
from kanban_desktop.ui.diff.rows import CODE, DiffRowKind
from kanban_desktop.ui.diff.section import FileSection
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import ENTER, tooltip
from kanban_desktop.ui.review.diff_margin import MARKS, LineHold
from kanban_desktop.ui.session import BoardSession

EXPANDS_BY = 20
_WORD = re.compile(r"\w+|\s+|.")
_Key = Qt.Key


class _Drag(Enum):
    TEXT = auto()
    # Down the numbers, to comment on those lines.
    LINES = auto()


class DiffView(DiffCanvas):
    # On the selected lines, or with the cursor on a note, on that.
    comment_wanted = Signal()
    # With the file's section.
    viewed_clicked = Signal(object)

    def __init__(self, session: BoardSession) -> None:
        super().__init__(session)
        self._drag: _Drag | None = None
        self._dragged_to = QPoint()
        self._edge_scrolling = QTimer(self, interval=30)
        self._edge_scrolling.timeout.connect(self._scroll_past_edge)
        self.viewport().setMouseTracking(True)

    @property
    def reading(self) -> Spot:
        """The cursor, or if the person has scrolled away from it, the first row in sight."""
        document = self.document
        if self.is_in_sight(document.cursor):
            return document.cursor
        first = document.spot_at(self.top)
        below_heading = document.spot_at(self.top + self.metrics.heading)
        return first if self.top == document.top_of_file(first.section) else below_heading

    @property
    def section(self) -> FileSection:
        return self.sections[self.reading.section]

    def catch_up(self) -> None:
        """Brings the cursor to where the person is reading, unless they have selected something."""
        if not self.document.has_selection:
            self.document.anchor = self.document.cursor = self.reading

    def put_cursor(self, spot: Spot, *, extend: bool = False, selects_lines: bool = True) -> None:
        document = self.document
        document.cursor, document.selects_lines = spot, selects_lines
        if not extend:
            document.anchor = spot
        section, row = self.sections[spot.section], document.row(spot)
        if not extend and section.is_split and row.kind is DiffRowKind.CHANGE and not (row.old and row.new):
            document.is_left = bool(row.old)
        words = wording.of_row(section, row, document.line_at(spot))
        if words != self.accessibleDescription():
            self.setAccessibleDescription(words)
            if QAccessible.isActive():
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, words))
        self.viewport().update()
        self.moved.emit()

    def go_to(self, spot: Spot) -> None:
        self.reveal(spot, with_room=True)
        self.put_cursor(spot)

    def go_to_file(self, place: int) -> None:
        self.scroll_to(self.document.top_of_file(place))
        self.put_cursor(Spot(place, 0))

    def step_file(self, step: int) -> None:
        here = self.reading
        # From inside a file, going back leads to its own top first.
        place = here.section if step < 0 and here.row else here.section + step
        if 0 <= place < len(self.sections):
            self.go_to_file(place)

    def _go_to_first(self, spots: Iterator[Spot], is_wanted: Callable[[Spot], bool]) -> None:
        if spot := next(filter(is_wanted, spots), None):
            self.go_to(spot)

    def step_change(self, step: int) -> None:
        self.document.is_left = False
        self._go_to_first(self.document.walk(self.reading, step), self.document.is_stop)

    def go_to_not_held(self) -> None:
        """The next such line, in a folded file too, and after the last one the first."""
        here, count = self.reading, len(self.sections)
        for turn in range(count + 1):
            section = self.sections[place := (here.section + turn) % count]
            if LineHold.NOT_HELD in (section.holds or {}).values():
                self.fold(section, False)
                for index in range(0 if turn else here.row + 1, len(section.rows)):
                    if section.hold_of(section.rows[index]) is LineHold.NOT_HELD:
                        self.document.is_left = False
                        self.go_to(Spot(place, index))
                        return

    def fold(self, section: FileSection, is_folded: bool) -> None:
        if section.is_folded != is_folded:
            section.is_folded = is_folded
            self.lay_out(section)

    def _show_lines(self, section: FileSection, *lines: range) -> None:
        section.revealed += lines
        section.is_folded = False
        self.lay_out(section)

    def _open_gap(self, spot: Spot, *parts: GapPart) -> None:
        row = self.document.row(spot)
        hidden = range(row.new, row.new + row.hidden)
        lines = {GapPart.TOP: hidden[:EXPANDS_BY], GapPart.BOTTOM: hidden[-EXPANDS_BY:], GapPart.ALL: hidden}
        self._show_lines(self.sections[spot.section], *(lines[part] for part in parts))

    def expand(self) -> None:
        """A heading folds or unfolds its file, a gap narrows, and a line gets more context on both sides."""
        self.catch_up()
        spot = self.document.cursor
        section, row = self.sections[spot.section], self.document.row(spot)
        if row.kind is DiffRowKind.HEADING:
            self.fold(section, not section.is_folded)
        elif row.kind is DiffRowKind.GAP:
            self._open_gap(spot, *(self.bands.gap_arrows(section, row) or [GapPart.ALL]))
            # On what is left of it, so that the key can be pressed again.
            left = (
                at
                for at, one in enumerate(section.rows)
                if one.hidden and 0 <= one.new - row.new < row.hidden
            )
            self.put_cursor(Spot(spot.section, next(left, self.document.cursor.row)))
            self.reveal(self.document.cursor)
        else:
            gaps = [
                (at, range(one.new, one.new + one.hidden))
                for at, one in enumerate(section.rows)
                if one.hidden
            ]
            above = [hidden[-EXPANDS_BY:] for at, hidden in gaps if at < spot.row][-1:]
            below = [hidden[:EXPANDS_BY] for at, hidden in gaps if at > spot.row][:1]
            self._show_lines(section, *above, *below)
            self.reveal(self.document.cursor)

    def toggle_whole_file(self) -> None:
        section = self.section
        whole = range(1, section.file.new.line_count + 1)
        if whole in section.revealed:
            section.revealed = []
            self.lay_out(section)
        else:
            self._show_lines(section, whole)

    def copy(self) -> None:
        self.catch_up()
        QGuiApplication.clipboard().setText(self.document.selected_text())

    def select_file(self) -> None:
        place = self.reading.section
        self.put_cursor(Spot(place, 0))
        self.put_cursor(Spot(place, len(self.sections[place].rows) - 1), extend=True)

    def _step_rows(self, key: int) -> Spot | None:
        """Where a key that moves the cursor takes it."""
        document, here = self.document, self.reading.start
        if key in (_Key.Key_Up, _Key.Key_Down):
            return next(document.walk(here, -1 if key == _Key.Key_Up else 1), here)
        if key in (_Key.Key_PageUp, _Key.Key_PageDown, _Key.Key_Space):
            bar = self.verticalScrollBar()
            shift = -bar.pageStep() if key == _Key.Key_PageUp else bar.pageStep()
            spot = document.spot_at(document.top_of(here) + shift)
            self.scroll_to(self.top + shift)
            return spot
        if key in (_Key.Key_Home, _Key.Key_End):
            return Spot(0, 0) if key == _Key.Key_Home else document.last
        return None

    def _step_sideways(self, is_left: bool) -> None:
        self.catch_up()
        document = self.document
        if document.row(document.cursor).kind is DiffRowKind.HEADING:
            self.fold(self.section, is_left)
        else:
            document.is_left = is_left
            self.put_cursor(
                document.cursor, extend=document.has_selection, selects_lines=document.selects_lines
            )

    def _activate(self) -> None:
        self.catch_up()
        is_band = self.document.row(self.document.cursor).kind in (DiffRowKind.HEADING, DiffRowKind.GAP)
        if is_band and not self.document.has_selection:
            self.expand()
        else:
            self.comment_wanted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, held = event.key(), event.modifiers()
        if not self.sections or held & Qt.KeyboardModifier.AltModifier:
            event.ignore()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_file()
        elif key in ENTER and not held & Qt.KeyboardModifier.ControlModifier:
            self._activate()
        elif key in (_Key.Key_Left, _Key.Key_Right):
            self._step_sideways(key == _Key.Key_Left)
        elif key == _Key.Key_Escape and self.document.has_selection:
            self.put_cursor(self.document.cursor.start)
        else:
            self.catch_up()
            if not (spot := self._step_rows(key)):
                event.ignore()
                return
            self.document.anchor = self.document.anchor.start
            self.reveal(spot)
            self.put_cursor(spot, extend=bool(held & Qt.KeyboardModifier.ShiftModifier))

    def _with_column(self, spot: Spot, point: QPoint) -> Spot:
        section, row = self.sections[spot.section], self.document.row(spot)
        if not (line := section.line_in(row, self.document.is_left)):
            return spot
        pane = section.panes[0 if self.document.is_left else -1]
        x, y = point.x() - pane.text, point.y() - self.area_of(spot).top()
        return spot._replace(column=self.code.column_at(section, row, line, x, y))

    def _press_band(self, spot: Spot, x: int) -> None:
        section, row = self.sections[spot.section], self.document.row(spot)
        if row.kind is DiffRowKind.HEADING:
            # It may be the one that stays at the top, far from its own place.
            self.reveal(spot)
        self.put_cursor(spot)
        if row.kind is DiffRowKind.GAP:
            self._open_gap(spot, self.bands.gap_part_at(section, row, x))
        elif row.kind is DiffRowKind.HEADING and x >= self.bands.viewed_left(self.viewport().width()):
            self.viewed_clicked.emit(section)
        elif row.kind is DiffRowKind.HEADING:
            self.fold(section, not section.is_folded)

    def point_at(self, point: QPoint) -> None:
        """As for a menu: a selection stays if the point is in it."""
        if (spot := self.spot_under(point)) and self.document.selected_in(spot, 0) is None:
            self.document.is_left = (
                self.sections[spot.section].is_split and not self.pane_under(spot, point.x()).left
            )
            self.reveal(spot)
            self.put_cursor(spot)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, document = event.position().toPoint(), self.document
        if event.button() != Qt.MouseButton.LeftButton or not (spot := self.spot_under(point)):
            return
        if document.row(spot).kind not in CODE:
            self._press_band(spot, point.x())
            return
        pane, extend = (
            self.pane_under(spot, point.x()),
            bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier),
        )
        if not extend:
            document.is_left = self.sections[spot.section].is_split and not pane.left
        self._drag = _Drag.LINES if point.x() < pane.text - 2 else _Drag.TEXT
        if self._drag is _Drag.LINES:
            document.anchor = document.anchor.start
            self.put_cursor(spot, extend=extend)
        else:
            self.put_cursor(self._with_column(spot, point), extend=extend, selects_lines=False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        self.mousePressEvent(event)
        spot = self.document.cursor
        if self._drag is _Drag.TEXT and (line := self.document.line_at(spot)):
            self._drag = None
            # The character under the pointer, and not the nearest gap between two.
            column = self._with_column(spot, point - QPoint(int(self.metrics.cell / 2), 0)).column
            words = _WORD.finditer(self.sections[spot.section].text(line))
            if word := next((one for one in words if one.end() > column), None):
                self.select(spot._replace(column=word.start()), word.end())

    def select(self, start: Spot, end: int) -> None:
        """A part of one line."""
        self.document.anchor = start
        self.put_cursor(start._replace(column=end), extend=True, selects_lines=False)

    def _drag_on(self) -> None:
        point = QPoint(self._dragged_to.x(), max(0, min(self._dragged_to.y(), self.viewport().height() - 1)))
        spot = self.document.spot_at(self.top + point.y())
        if self._drag is _Drag.TEXT:
            self.put_cursor(self._with_column(spot, point), extend=True, selects_lines=False)
        elif spot.section == self.document.anchor.section:
            self.put_cursor(spot, extend=True)

    def _scroll_past_edge(self) -> None:
        y = self._dragged_to.y()
        if self._drag and (shift := min(y, 0) or max(y - self.viewport().height(), 0)):
            self.scroll_to(self.top + shift)
            self._drag_on()
        else:
            self._edge_scrolling.stop()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._drag and self.sections:
            self._dragged_to = point
            self.hover(None)
            self._drag_on()
            if not self._edge_scrolling.isActive():
                self._edge_scrolling.start()
            return
        self.hover(point)
        shape = Qt.CursorShape.ArrowCursor
        if spot := self.spot_under(point):
            kind = self.document.row(spot).kind
            if kind in CODE and point.x() >= self.pane_under(spot, point.x()).text - 2:
                shape = Qt.CursorShape.IBeamCursor
            elif kind in (*CODE, DiffRowKind.HEADING, DiffRowKind.GAP):
                shape = Qt.CursorShape.PointingHandCursor
        self.viewport().setCursor(shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is _Drag.LINES:
            self.comment_wanted.emit()

    def tip_at(self, point: QPoint) -> str:
        """Never over the code, where it would cover what is being read."""
        if not (spot := self.spot_under(point)):
            return ""
        section, row = self.sections[spot.section], self.document.row(spot)
        if row.kind is DiffRowKind.HEADING:
            is_over_box = point.x() >= self.bands.viewed_left(self.viewport().width())
            return tr("Viewed") if is_over_box else wording.of_file(section)
        if row.kind is DiffRowKind.GAP and self.bands.gap_part_at(section, row, point.x()) is not GapPart.ALL:
            return tr("Show {count} more lines", count=min(EXPANDS_BY, row.hidden))
        pane, hold = section.panes[-1], section.hold_of(row)
        if hold and pane.left <= point.x() < pane.numbers:
            return MARKS[hold].meaning
        return wording.path_shown(row.text) if row.kind is DiffRowKind.REMARK else ""

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hover(None)
        elif event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.tip_at(event.pos())), self.viewport())
            return True
        return super().viewportEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()
