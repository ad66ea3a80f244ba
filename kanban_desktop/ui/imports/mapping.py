"""Which column of a table fills each field of a card."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from kanban_desktop.imports.dates import DateOrder
from kanban_desktop.model.text import shortened
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, column, frame, label, named, row, styled

_ACROSS = 6
_FIELD_NAMES = {
    "title": tr("Title"),
    "description": tr("Description"),
    "status": tr("Status"),
    "priority": tr("Priority"),
    "labels": tr("Labels"),
    "assignee": tr("Assignee"),
    "id": tr("Id"),
    "criteria": tr("Acceptance criteria"),
    "depends_on": tr("Depends on"),
    "parent": tr("Parent"),
    "created": tr("Created"),
    "updated": tr("Updated"),
}
_DATE_ORDERS = {
    "": tr("Leave as text"),
    DateOrder.DAY_FIRST: tr("Day first: 31/12/26"),
    DateOrder.MONTH_FIRST: tr("Month first: 12/31/26"),
    DateOrder.YEAR_FIRST: tr("Year first: 26/12/31"),
}


class MappingGrid(QWidget):
    corrected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.corrections: dict[str, str] = {}
        self._boxes = {field: named(QComboBox(), name) for field, name in _FIELD_NAMES.items()}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        for number, (field, box) in enumerate(self._boxes.items()):
            # A long heading must not widen the dialog.
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(partial(self._correct, field))
            grid.addLayout(
                column(label(_FIELD_NAMES[field], "small"), box, spacing=3), *divmod(number, _ACROSS)
            )
            grid.setColumnStretch(number % _ACROSS, 1)
        self._dates = named(QComboBox(), tr("Order of dates"))
        for order, words in _DATE_ORDERS.items():
            self._dates.addItem(words, str(order))
        self._dates.activated.connect(self.corrected)
        self._date_row = frame(row(label(tr("Order of dates"), "small"), self._dates, STRETCH))
        grid.addWidget(self._date_row, grid.rowCount(), 0, 1, _ACROSS)

    @property
    def date_order(self) -> str:
        return str(self._dates.currentData())

    def ask_date_order(self, is_needed: bool) -> None:
        self._date_row.setVisible(is_needed or bool(self.date_order))

    def _correct(self, field: str, index: int) -> None:
        self.corrections[field] = self._boxes[field].itemData(index)
        self.corrected.emit()

    def show_mapping(self, headings: Sequence[str], mapping: Mapping[str, str]) -> None:
        for field, box in self._boxes.items():
            box.clear()
            box.addItem(tr("None"), "")
            for heading in headings:
                box.addItem(shortened(heading, 60), heading)
            box.setCurrentIndex(box.findData(mapping.get(field, "")))
            styled(box, "" if field in mapping else "unset")
        self.setVisible(bool(headings))

    def forget(self) -> None:
        self.corrections = {}
        self._dates.setCurrentIndex(0)
        self._date_row.hide()
        self.hide()
