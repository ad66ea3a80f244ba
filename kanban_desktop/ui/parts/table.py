"""Rows of text under headings. The first columns are names, and the rest figures."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from kanban_desktop.ui.parts.controls import styled, tooltip
from kanban_desktop.ui.parts.rows import NO_PARENT, Index

_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag


class _Model(QAbstractTableModel):
    headings: Sequence[str] = ()
    names = 1
    rows: Sequence[Sequence[str]] = ()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def _cell(self, text: str, place: int, role: int) -> Any:
        if role == _Role.TextAlignmentRole:
            return (_Align.AlignLeft if place < self.names else _Align.AlignRight) | _Align.AlignVCenter
        return tooltip(text) if role == _Role.ToolTipRole else text if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        return self._cell(self.rows[index.row()][index.column()], index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal
        return self._cell(self.headings[section], section, role) if is_heading else None


class Table(QTableView):
    def __init__(self, name: str, headings: Sequence[str], *, names: int = 1, most_shown: int = 12) -> None:
        super().__init__()
        self._model, self._most_shown = _Model(self), most_shown
        self._model.headings, self._model.names = headings, names
        styled(self, "figures").setAccessibleName(name)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        head = self.horizontalHeader()
        head.setSectionsClickable(False)
        head.setResizeContentsPrecision(50)
        for place in range(len(headings)):
            mode = QHeaderView.ResizeMode
            head.setSectionResizeMode(place, mode.Stretch if place < names else mode.ResizeToContents)

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._model.rows

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        if rows != self.rows:
            self._model.beginResetModel()
            self._model.rows = rows
            self._model.endResetModel()
        self.setFixedHeight(
            (min(len(rows), self._most_shown) + 1) * self.verticalHeader().defaultSectionSize() + 4
        )
        self.setVisible(bool(rows))
