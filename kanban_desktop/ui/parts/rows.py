"""A list of rows with a title, a second line and a hint at the right."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from kanban_desktop.model.text import shortened
from kanban_desktop.ui import theme
from kanban_desktop.ui.parts.controls import ENTER, styled, tooltip

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()


class Row(NamedTuple):
    title: str
    run: Callable[[], object] | None
    detail: str = ""
    hint: str = ""
    tone: str = "muted"
    is_struck: bool = False


class _Model(QAbstractListModel):
    rows: Sequence[Row] = ()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return ", ".join(filter(None, (row.title, row.hint, row.detail)))
        return tooltip(row.detail) if role == Qt.ItemDataRole.ToolTipRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model, view: QListView, lines: int) -> None:
        super().__init__(view)
        self._model, self._lines = model, lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._lines * option.fontMetrics.height() + 16)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, align = self._model.rows[index.row()], Qt.AlignmentFlag
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            selected = option.state & QStyle.StateFlag.State_Selected
            painter.fillRect(option.rect, theme.color("accent_wash" if selected else "quiet_wash"))
        area = option.rect.adjusted(14, 8, -14, -7)

        def write(
            text: str, size: str, ink: str, where: Qt.AlignmentFlag, room: int, *, struck: bool = False
        ) -> int:
            font = QFont(theme.font(size))
            font.setStrikeOut(struck)
            painter.setFont(font)
            painter.setPen(theme.color(ink))
            metrics = QFontMetrics(painter.font())
            text = metrics.elidedText(shortened(text, 300), Qt.TextElideMode.ElideRight, room)
            painter.drawText(area, where, text)
            return metrics.horizontalAdvance(text)

        taken = write(row.hint, "small", row.tone, align.AlignRight | align.AlignTop, area.width() // 2)
        ink = "muted" if row.is_struck else "text"
        write(row.title, "normal", ink, align.AlignTop, area.width() - taken - 10, struck=row.is_struck)
        if self._lines > 1:
            write(row.detail, "small", "muted", align.AlignBottom, area.width())


class RowList(QListView):
    def __init__(
        self,
        name: str,
        lines: int = 2,
        on_chosen: Callable[[Row], object] = lambda row: row.run and row.run(),
    ) -> None:
        """A click or Enter chooses a row."""
        super().__init__()
        self._rows, self._on_chosen = _Model(self), on_chosen
        self.clicked.connect(self._choose)
        styled(self, "rows").setAccessibleName(name)
        self.setModel(self._rows)
        self.setItemDelegate(_Painter(self._rows, self, lines))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    @property
    def rows(self) -> Sequence[Row]:
        return self._rows.rows

    def show_rows(self, rows: Sequence[Row]) -> None:
        if rows and [row.title for row in rows] == [row.title for row in self.rows]:
            # The selection and the scroll bar stay.
            self._rows.rows = rows
            self._rows.dataChanged.emit(self._rows.index(0), self._rows.index(len(rows) - 1))
            return
        self._rows.beginResetModel()
        self._rows.rows = rows
        self._rows.endResetModel()

    def current_row(self) -> Row | None:
        return self.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def select_row(self, number: int) -> None:
        if self.rows:
            self.setCurrentIndex(self._rows.index(max(0, min(number, len(self.rows) - 1))))

    def _choose(self) -> None:
        if row := self.current_row():
            self._on_chosen(row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self._choose()
        else:
            super().keyPressEvent(event)
