"""A row of buttons, of which one is chosen."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import button, row, styled


class Switch(QWidget):
    def __init__(self, choices: Mapping[int, str], chosen: int, on_chosen: Callable[[int], object]) -> None:
        super().__init__()
        self._on_chosen = on_chosen
        self.buttons = {value: button(text, partial(self._choose, value)) for value, text in choices.items()}
        self.setLayout(row(*self.buttons.values(), spacing=2))
        self.show_chosen(chosen)

    def show_chosen(self, chosen: int) -> None:
        self.chosen = chosen
        for value, one in self.buttons.items():
            styled(one, "chosen" if value == chosen else "flat")
            one.setAccessibleDescription(tr("Chosen") if value == chosen else "")

    def _choose(self, value: int) -> None:
        self.show_chosen(value)
        self._on_chosen(value)
