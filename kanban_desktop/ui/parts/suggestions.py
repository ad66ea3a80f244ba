"""A list that floats beside a text cursor and leaves the keyboard with the field."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QGraphicsDropShadowEffect,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from kanban_desktop.model.text import shortened
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import column, styled
from kanban_desktop.ui.parts.rows import Index, Row, RowList

ROWS_SHOWN = 8
_WIDTH = 388
_PADDING, _TEXT_INSET = 4, 9
# From the line of text, and from the window's edges.
_GAP, _EDGE = 4, 8


class _Painter(QStyledItemDelegate):
    """On one line: the title, its detail after it, and the hint at the right."""

    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, option.fontMetrics.height() + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, align, elide = self._view.rows[index.row()], Qt.AlignmentFlag, Qt.TextElideMode
        is_selected = option.state & QStyle.StateFlag.State_Selected
        if is_selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("accent_wash" if is_selected else "quiet_wash"))
            painter.drawRoundedRect(option.rect, 5, 5)
        area = option.rect.adjusted(_TEXT_INSET, 0, -_TEXT_INSET, 0)

        def write(text: str, size: str, ink: str, side: Qt.AlignmentFlag, cut: Qt.TextElideMode) -> int:
            painter.setFont(theme.font(size))
            painter.setPen(theme.color(ink))
            metrics = QFontMetrics(painter.font())
            text = metrics.elidedText(shortened(text, 300), cut, area.width())
            painter.drawText(area, side | align.AlignVCenter, text)
            return metrics.horizontalAdvance(text) + 8 if text else 0

        area.setRight(area.right() - write(row.hint, "small", "muted", align.AlignRight, elide.ElideRight))
        area.setLeft(area.left() + write(row.title, "normal", "text", align.AlignLeft, elide.ElideRight))
        # The end of a folder's path says the most.
        write(row.detail, "small", "muted", align.AlignLeft, elide.ElideLeft)


class Suggestions(QFrame):
    """A child of the window, since a window of its own would take the keyboard and the input method."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        styled(self, "suggestions").hide()
        self.list = RowList(tr("Suggestions"))
        self.list.setItemDelegate(_Painter(self.list))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.list.setMinimumHeight(1)
        self.setLayout(column(self.list, margins=_PADDING))
        # A click on the border would otherwise go on to whatever lies below.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        shadow = QGraphicsDropShadowEffect(self)
        shadow.setBlurRadius(22)
        shadow.setOffset(0, 4)
        shadow.setColor(QColor(0, 0, 0, 56))
        self.setGraphicsEffect(shadow)

    def offer(self, rows: Sequence[Row], *, keep_choice: bool) -> None:
        chosen = self.list.current_row() if keep_choice else None
        self.list.show_rows(rows)
        same = (at for at, row in enumerate(rows) if chosen and row._replace(run=chosen.run) == chosen)
        self._select(next(same, 0))

    def step(self, rows: int) -> None:
        """A single step goes round at the ends."""
        at = self.list.currentIndex().row() + rows
        self._select(at % len(self.list.rows) if abs(rows) == 1 else at)

    def _select(self, at: int) -> None:
        self.list.select_row(at)
        # The focus stays in the field, so a screen reader would not notice.
        if QAccessible.isActive():
            QAccessible.updateAccessibility(
                QAccessibleAnnouncementEvent(self, self.list.currentIndex().data())
            )

    def show_beside(self, line: QRect) -> None:
        """`line` is in the window's coordinates. It stays on one side while the list narrows."""
        room = self.window().rect().adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE)
        row, border = self.list.sizeHintForRow(0), 2 * (_PADDING + 1)
        below, above = room.bottom() - line.bottom() - _GAP, line.top() - room.top() - _GAP
        goes_below = below >= min(above, ROWS_SHOWN * row + border)
        fitting = max(1, ((below if goes_below else above) - border) // row)
        size = QSize(min(_WIDTH, room.width()), min(len(self.list.rows), ROWS_SHOWN, fitting) * row + border)
        left = max(room.left(), min(line.left() - _PADDING - _TEXT_INSET, room.right() + 1 - size.width()))
        top = line.bottom() + _GAP if goes_below else line.top() - _GAP - size.height()
        self.setGeometry(QRect(QPoint(left, top), size))
        self.show()
        self.raise_()
