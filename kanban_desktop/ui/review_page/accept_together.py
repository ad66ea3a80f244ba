"""Choosing which of the proven cards to accept at once."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import column, paragraph, unmarked
from kanban_desktop.ui.parts.dialogs import Question, finished
from kanban_desktop.ui.parts.fitted_area import FittedArea

_TALLEST_LIST = 320


async def chosen_of(parent: QWidget, proven: Sequence[Summary]) -> list[Summary]:
    boxes = [QCheckBox(unmarked(shortened(card.title, 70))) for card in proven]
    about = tr("They land one after the other. Each is checked again on the merged result.")
    listed = FittedArea(column(*boxes, margins=(0, 2, 0, 2)), _TALLEST_LIST)
    dialog = Question(parent, tr("Accept the proven cards?"), paragraph(about, "muted"), listed, accept="")
    dialog.setMinimumWidth(560)

    def chosen() -> list[Summary]:
        return [card for card, box in zip(proven, boxes, strict=True) if box.isChecked()]

    def count() -> None:
        dialog.go_ahead.setText(tr("Accept {cards}", cards=counted(len(chosen()), "card", "cards")))
        dialog.go_ahead.setEnabled(bool(chosen()))

    for box in boxes:
        box.setChecked(True)
        box.toggled.connect(count)
    count()
    return chosen() if await finished(dialog) else []
