"""The diff's scroll. It paints only the rows in sight, and keeps its place when rows change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from time import perf_counter

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from kanban_desktop.ui import theme
from kanban_desktop.ui.diff.band_painter import BandPainter
from kanban_desktop.ui.diff.code_painter import CodePainter
from kanban_desktop.ui.diff.document import DiffDocument, Spot
from kanban_desktop.ui.diff.highlighting import SLICE_S, Highlighter
from kanban_desktop.ui.diff.metrics import DiffMetrics, Pane
from kanban_desktop.ui.diff.pictures import Pictures
from kanban_desktop.ui.diff.rows import CODE, DiffRowKind
from kanban_desktop.ui.diff.section import NOTE_MARGIN, FileSection, SectionShape
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import named, styled
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.workspace.file_diffs import FileSide

# The width, in characters, from which two sides are shown by themselves, and from which they can be.
_SPLITS_FROM, _CAN_SPLIT_FROM = 136, 76
# Qt's coordinates for widgets are short, so a note that is far out of sight waits here.
_FARTHEST = 10_000


class DiffCanvas(QAbstractScrollArea):
    # The scroll, the cursor or the shape has changed.
    moved = Signal()

    def __init__(self, session: BoardSession) -> None:
        super().__init__()
        self.document, self.metrics = DiffDocument(), DiffMetrics()
        self.highlighter, self.pictures = Highlighter(self, session), Pictures(self, session)
        self.code = CodePainter(self.document, self.metrics, self.highlighter)
        self.bands = BandPainter(self.metrics, self.pictures)
        # None leaves it to the room that there is.
        self._wants_split: bool | None = None
        self._pointer: QPoint | None = None
        self._placed: set[QWidget] = set()
        self._remeasuring = QTimer(self, singleShot=True, interval=0)
        self._remeasuring.timeout.connect(self._measure_notes)
        self._measuring = QTimer(self, singleShot=True, interval=1)
        self._measuring.timeout.connect(self._measure_more)
        self.highlighter.progressed.connect(self.viewport().update)
        self.pictures.arrived.connect(self._fit_picture)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Or its coming would wrap the lines anew.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(self.metrics.line)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        named(styled(self, "diff"), tr("Diff"))

    @property
    def sections(self) -> Sequence[FileSection]:
        return self.document.sections

    @property
    def top(self) -> int:
        return self.verticalScrollBar().value()

    @property
    def can_split(self) -> bool:
        return self.viewport().width() >= _CAN_SPLIT_FROM * self.metrics.cell

    def toggle_split(self) -> None:
        if self.can_split:
            self._wants_split = not self.document.shape.is_split
            self._reshape()

    def _shape(self) -> SectionShape:
        width, wanted = self.viewport().width(), self._wants_split
        is_split = width >= _SPLITS_FROM * self.metrics.cell if wanted is None else wanted and self.can_split
        counts = (side.line_count for one in self.sections for side in (one.file.old, one.file.new))
        digits = max(len(str(max(counts, default=0))), 2)
        return SectionShape(width, is_split, digits, any(one.holds is not None for one in self.sections))

    def _reshape(self) -> None:
        if (shape := self._shape()) != self.document.shape:
            with self.keeping_place():
                self.document.shape = shape
                self.document.lay_out(self.sections, keep_rows=True)

    def show_sections(self, sections: Sequence[FileSection], changed: Sequence[FileSection]) -> None:
        """`changed` has those whose rows are no longer right."""
        document = self.document
        with self.keeping_place():
            if sections != document.sections:
                self.code.forget()
            document.sections = sections
            before, document.shape = document.shape, self._shape()
            self._adopt([note.widget for section in changed for note in section.notes])
            document.lay_out(changed if before == document.shape else sections)

    def _adopt(self, widgets: Sequence[QWidget]) -> None:
        for widget in widgets:
            if widget.parent() is not self.viewport():
                widget.setParent(self.viewport())
            # Its height depends on the style sheet.
            widget.ensurePolished()

    def lay_out(self, *sections: FileSection) -> None:
        self.show_sections(self.sections, sections)

    @contextmanager
    def keeping_place(self) -> Iterator[None]:
        document, marks, offset = self.document, [], 0
        if self.sections:
            # The cursor's row is the one being read, if it is in sight.
            held = (
                document.cursor
                if self.top and self.is_in_sight(document.cursor)
                else document.spot_at(self.top)
            )
            # A note may be about to go, or give way to its editor. The line above it stays.
            while document.row(held).widget:
                held = Spot(held.section, held.row - 1)
            offset = document.top_of(held) - self.top
            marks = [document.bookmark(spot) for spot in (held, document.anchor, document.cursor)]
        yield
        found = [document.find(mark) for mark in marks] or [None, None, None]
        document.cursor = found[2] or Spot(0, 0)
        document.anchor = found[1] or document.cursor
        top = 0
        if found[0]:
            # A file that was folded while it was being read leaves its heading at the top.
            is_gone = not found[0].row and marks[0].row.kind is not DiffRowKind.HEADING
            top = document.top_of(found[0]) - (0 if is_gone else offset)
        self.scroll_to(top)
        self.scrollContentsBy(0, 0)

    def _fit_picture(self, side: FileSide, size: QSize) -> None:
        if section := next((one for one in self.sections if side in one.pictures), None):
            section.pictures[side] = size
            self.lay_out(section)

    def _set_range(self) -> None:
        whole, height = self.document.height, self.viewport().height()
        self.verticalScrollBar().setPageStep(max(height - self.metrics.heading - self.metrics.line, 1))
        # The last file can come to the top, like any other.
        lowest = whole - min(height, self.sections[-1].rough_height) if whole > height else 0
        self.verticalScrollBar().setRange(0, lowest)

    def scroll_to(self, top: int) -> None:
        self.document.measure_down_to(top + self.viewport().height())
        self._set_range()
        self.verticalScrollBar().setValue(top)
        if not self.document.is_measured:
            self._measuring.start()

    def _measure_more(self) -> None:
        """The files below those in sight, in slices between frames."""
        deadline = perf_counter() + SLICE_S
        while not self.document.is_measured and perf_counter() < deadline:
            self.document.measure_next()
        self.scroll_to(self.top)

    def _measure_notes(self) -> None:
        with self.keeping_place():
            for section in self.sections:
                if section.note_rows:
                    section.measure_notes()
            self.document.forget_tops()
        if (focused := self.viewport().focusWidget()) and focused is not self and focused.hasFocus():
            self.reveal_note(focused)

    def _note_spots(self) -> Iterator[tuple[Spot, QWidget]]:
        for place, section in enumerate(self.sections):
            for index in section.note_rows:
                if widget := section.rows[index].widget:
                    yield Spot(place, index), widget

    def reveal_note(self, widget: QWidget) -> None:
        for spot, note in self._note_spots():
            if note is widget or note.isAncestorOf(widget):
                self.reveal(spot)

    def _place_notes(self) -> None:
        placed = set()
        for spot, widget in self._note_spots():
            left, width = self.sections[spot.section].note_edges()
            area = self.area_of(spot).adjusted(0, NOTE_MARGIN, 0, -NOTE_MARGIN)
            top = max(-_FARTHEST - area.height(), min(area.top(), _FARTHEST))
            widget.setGeometry(left, top, width, max(area.height(), 0))
            # It goes under the heading that stays at the top.
            if (covered := self.metrics.heading - top) > 0 and covered < area.height():
                widget.setMask(QRect(0, covered, width, area.height()))
            elif covered > 0:
                widget.move(left, -_FARTHEST - area.height())
            else:
                widget.clearMask()
            placed.add(widget)
        for widget in self._placed - placed:
            widget.hide()
        for widget in placed - self._placed:
            widget.show()
        self._placed = placed

    def area_of(self, spot: Spot) -> QRect:
        top = self.document.top_of(spot)
        return QRect(0, top - self.top, self.viewport().width(), self.document.bottom_of(spot) - top)

    def is_in_sight(self, spot: Spot) -> bool:
        area = self.area_of(spot)
        return (
            area.bottom() >= (self.metrics.heading if spot.row else 0)
            and area.top() < self.viewport().height()
        )

    def reveal(self, spot: Spot, *, with_room: bool = False) -> None:
        """`with_room`, a row near an edge comes to where what follows it can be read."""
        area, height = self.area_of(spot), self.viewport().height()
        above = self.metrics.heading if spot.row else 0
        if with_room and not above <= area.top() <= area.bottom() <= height * 2 // 3:
            shift = area.top() - (max(above, min(height // 4, height - area.height())) if spot.row else 0)
        else:
            shift = min(max(area.bottom() + 1 - height, 0), area.top() - above)
        self.scroll_to(self.top + shift)

    def _pinned_heading(self) -> tuple[Spot, QRect]:
        """That of the file at the top, which the next one pushes out."""
        place, height = self.document.spot_at(self.top).section, self.metrics.heading
        top = min(0, self.document.top_of_file(place + 1) - self.top - height)
        return Spot(place, 0), QRect(0, top, self.viewport().width(), height)

    def spot_under(self, point: QPoint) -> Spot | None:
        self.document.measure_down_to(self.top + point.y())
        if not self.sections or self.top + point.y() >= self.document.height:
            return None
        heading, area = self._pinned_heading()
        return heading if area.contains(point) else self.document.spot_at(self.top + point.y())

    def pane_under(self, spot: Spot, x: int) -> Pane:
        panes = self.sections[spot.section].panes
        return panes[0] if x < panes[0].right else panes[-1]

    def hover(self, point: QPoint | None) -> None:
        self._pointer = point
        self.viewport().update()

    def _paint_row(self, painter: QPainter, spot: Spot, area: QRect, pointer: QPoint | None) -> None:
        """`pointer` is given if it is over this row."""
        section, row = self.sections[spot.section], self.document.row(spot)
        if row.kind in CODE:
            self.code.paint(painter, spot, area.top(), area.height())
            if pointer:
                self._paint_offer(painter, spot, area, pointer)
            return
        painter.save()
        painter.setFont(self.metrics.small_font)
        if row.kind is DiffRowKind.HEADING:
            self.bands.paint_heading(painter, area, section)
        elif row.kind is DiffRowKind.GAP:
            hovered = self.bands.gap_part_at(section, row, pointer.x()) if pointer else None
            self.bands.paint_gap(painter, area, section, row, hovered)
        elif row.kind is DiffRowKind.PICTURES:
            self.bands.paint_pictures(painter, area, section)
        elif row.kind is DiffRowKind.REMARK:
            self.bands.paint_remark(painter, area, row)
        painter.restore()

    def _paint_offer(self, painter: QPainter, spot: Spot, area: QRect, pointer: QPoint) -> None:
        """Of a comment on the line."""
        section, pane = self.sections[spot.section], self.pane_under(spot, pointer.x())
        if section.line_in(self.document.row(spot), not pane.left):
            size = self.metrics.line - 2
            box = QRectF((pane.sign + pane.text - size) // 2, area.top() + 1, size, size)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("accent"))
            painter.drawRoundedRect(box, 4, 4)
            theme.paint_icon(painter, "comment", box.adjusted(2, 2, -2, -2), "on_accent")
            painter.restore()

    def _paint_cursor(self, painter: QPainter, area: QRect) -> None:
        document = self.document
        section = self.sections[document.cursor.section]
        if section.is_split and document.row(document.cursor).kind in CODE:
            pane = section.panes[0 if document.is_left else 1]
            area = QRect(pane.left, area.top(), pane.right - pane.left, area.height())
        if self.hasFocus():
            painter.setPen(theme.color("accent"))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
            painter.fillRect(area.left(), area.top(), 3, area.height(), theme.color("accent"))
        elif document.cursor.row:
            painter.fillRect(area.left(), area.top(), 3, area.height(), theme.color("faint"))

    def paintEvent(self, event: QPaintEvent) -> None:
        document, wanted, top = self.document, event.rect(), self.top
        with QPainter(self.viewport()) as painter:
            painter.fillRect(wanted, theme.color("card"))
            if not self.sections:
                return
            painter.setFont(self.metrics.code_font)
            hovered = self.spot_under(self._pointer) if self._pointer else None
            first, width = document.spot_at(top + wanted.top()), self.viewport().width()
            for spot in chain([first], document.walk(first, 1)):
                if (y := document.top_of(spot) - top) > wanted.bottom() + 1:
                    break
                area = QRect(0, y, width, document.bottom_of(spot) - top - y)
                self._paint_row(painter, spot, area, self._pointer if spot == hovered else None)
            if self.is_in_sight(document.cursor):
                self._paint_cursor(painter, self.area_of(document.cursor))
            heading, area = self._pinned_heading()
            self._paint_row(painter, heading, area, None)
            if document.cursor.start == heading:
                self._paint_cursor(painter, area)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._place_notes()
        self.viewport().update()
        self.moved.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reshape()
        self.scroll_to(self.top)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self.code.forget()
        super().changeEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        # A note asks its parent for another height.
        if event.type() == QEvent.Type.LayoutRequest:
            self._remeasuring.start()
        return super().viewportEvent(event)
