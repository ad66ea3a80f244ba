"""A field whose value may be inherited: grey while it is, with a reset and suggestions."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu

from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.menus import add_choice
from kanban_desktop.ui.parts.controls import pop_up, styled, tooltip
from kanban_desktop.ui.parts.fields import LineField


class ValueField(LineField):
    # The person's own change, by typing, choosing or resetting.
    entered = Signal(str)

    def __init__(
        self, name: str, suggest: Callable[[], Sequence[str]] | None = None, *, is_list: bool = False
    ) -> None:
        super().__init__(name)
        self._suggest, self._is_list = suggest, is_list
        # Where having no value has a name: that name, and what choosing it does.
        self.no_value: tuple[str, Callable[[], object]] | None = None
        self.setMinimumWidth(120)
        end = LineField.ActionPosition.TrailingPosition
        if suggest:
            offer = self.addAction(theme.icon("down"), end)
            offer.setToolTip(tr("Suggestions (Down)"))
            offer.triggered.connect(self.offer)
        self.reset = self.addAction(theme.icon("reset"), end)
        self.reset.setToolTip(tr("Reset: inherit it again"))
        self.reset.triggered.connect(lambda: self._enter(""))
        self.textEdited.connect(self.entered)

    def _enter(self, text: str) -> None:
        self.setText(text)
        self.entered.emit(text)

    def offer(self) -> None:
        menu = QMenu(self)
        listed = [part.strip() for part in self.text().split(",") if part.strip()] if self._is_list else []
        if self.no_value:
            words, choose = self.no_value
            add_choice(menu, words, choose, chosen=not self.text() and self.placeholderText() == words)
        for name in dict.fromkeys(self._suggest() if self._suggest else ()):
            toggled = [other for other in listed if other != name] if name in listed else [*listed, name]
            add_choice(
                menu, name, partial(self._enter, ", ".join(toggled)), chosen=name in (listed or [self.text()])
            )
        if menu.isEmpty():
            menu.addAction(tr("No suggestions yet. Type any name.")).setEnabled(False)
        pop_up(menu, self)

    def show_value(
        self, own: str, inherited: str, about: str, *, invalid: bool = False, replace: bool = True
    ) -> None:
        if replace and own != self.text():
            self.setText(own)
            self.setCursorPosition(0)
        self.setPlaceholderText(inherited)
        self.setToolTip(tooltip(about))
        self.setAccessibleDescription(about)
        self.reset.setVisible(bool(self.text()))
        styled(self, "own" if self.text() else "inherited", Tone.BAD if invalid else "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self._suggest:
            self.offer()
        else:
            super().keyPressEvent(event)
