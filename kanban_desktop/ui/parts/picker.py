"""Type to narrow a list, then Enter. The command palette, Needs you and choosing a card all use it."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, IconButton, column, label, row, styled
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.parts.rows import Row, RowList

_STEPS: dict[int, int] = {
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_PageUp: -8,
    Qt.Key.Key_PageDown: 8,
}


def matching(rows: Iterable[Row], text: str) -> list[Row]:
    """Those with all the words. One that has them as typed comes first."""
    words = text.casefold().split()
    found = [
        row
        for row in rows
        if all(word in f"{row.title} {row.detail} {row.hint}".casefold() for word in words)
    ]
    phrase = " ".join(words)
    return sorted(
        found,
        key=lambda row: (not row.title.casefold().startswith(phrase), phrase not in row.title.casefold()),
    )


class Picker(QDialog):
    def __init__(
        self, parent: QWidget, title: str, find: Callable[[str], list[Row]], empty: str, lines: int
    ) -> None:
        super().__init__(parent)
        self._find, self._empty_text = find, empty
        self.setWindowTitle(title)
        styled(self, "floating").setWindowFlag(Qt.WindowType.FramelessWindowHint)
        self.resize(600, 420)
        self.field = LineField(title, tr("Type to narrow the list"))
        self.list = RowList(title, lines, lambda _row: self.accept())
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._empty = label(look="muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        top = column(
            row(label(title, "strong"), STRETCH, IconButton("close", tr("Close"), self.reject)),
            self.field,
            margins=(14, 14, 14, 4),
        )
        layout = column(top, margins=(1, 0, 1, 8))
        layout.addWidget(self.list, 1)
        layout.addWidget(self._empty, 1)
        self.setLayout(layout)
        self.field.textChanged.connect(self._narrow)
        self.field.submitted.connect(self._submit)
        self._narrow("")
        self.field.setFocus()

    def _narrow(self, text: str) -> None:
        self.list.show_rows(self._find(text))
        self.list.select_row(0)
        self._empty.setText(tr("Nothing fits. Try fewer words.") if text else self._empty_text)
        self._empty.setVisible(not self.list.rows)
        self.list.setVisible(bool(self.list.rows))

    def _submit(self) -> None:
        if self.list.rows:
            self.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _STEPS.get(event.key()):
            self.list.select_row(self.list.currentIndex().row() + step)
        else:
            super().keyPressEvent(event)


async def pick(
    parent: QWidget, title: str, find: Callable[[str], list[Row]], empty: str, lines: int = 2
) -> None:
    picker = Picker(parent, title, find, empty, lines)
    if await finished(picker) and (row := picker.list.current_row()) and row.run:
        row.run()
