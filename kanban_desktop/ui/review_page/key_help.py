"""The sheet that lists the review page's keys."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, IconButton, column, label, pairs, row
from kanban_desktop.ui.parts.dialogs import finished

# Each is the keys, and what they do.
KeyList = Sequence[tuple[str, str]]


def _group(title: str, keys: KeyList) -> QLayout:
    grid = pairs(6, (0, 0, 0, 0))
    for place, (key, words) in enumerate(keys):
        grid.addWidget(label(key, "chip"), place, 0, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(label(words), place, 1)
    return column(label(title, "section"), grid, STRETCH)


async def show_keys(parent: QWidget, groups: Mapping[str, KeyList]) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(tr("Keys"))
    head = row(label(tr("Keys"), "heading"), STRETCH, IconButton("close", tr("Close"), dialog.reject))
    lists = row(*(_group(title, keys) for title, keys in groups.items()), spacing=36)
    dialog.setLayout(column(head, lists, spacing=12, margins=22))
    await finished(dialog)
