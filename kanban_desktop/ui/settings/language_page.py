"""The Language page. The choice belongs to the window, so it is in neither settings file."""

from PySide6.QtWidgets import QRadioButton, QWidget

from kanban_desktop.ui.language import LANGUAGES, tr
from kanban_desktop.ui.parts.controls import STRETCH, column, paragraph
from kanban_desktop.ui.saved_state import SavedState


class LanguagePage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        names = {"system": tr("The same as the system"), **LANGUAGES}
        self.choices = {code: QRadioButton(name) for code, name in names.items()}
        about = paragraph(tr("A change takes effect the next time that you start the app."), "small")
        self.setLayout(column(*self.choices.values(), about, STRETCH, spacing=12))
        self.choices.get(SavedState().language, self.choices["system"]).setChecked(True)

    def save(self) -> None:
        SavedState().language = next(code for code, choice in self.choices.items() if choice.isChecked())
