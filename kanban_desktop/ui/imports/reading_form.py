"""A dialog in which an agent reads, and a person then edits or answers what it found."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from kanban_desktop.ui.imports.agent_reading import AgentReading
from kanban_desktop.ui.parts import dialogs
from kanban_desktop.ui.parts.controls import ENTER
from kanban_desktop.ui.session import BoardSession


class ReadingForm(dialogs.Form):
    def __init__(
        self,
        parent: QWidget,
        session: BoardSession,
        reading: AgentReading,
        title: str,
        *content: QWidget | QLayout,
        size: QSize,
    ) -> None:
        super().__init__(parent, title, *content, accept="", spawn=session.spawn)
        self.session, self.reading = session, reading
        self.is_saving = False
        self.buttons.insertWidget(0, reading)
        reading.failed.connect(self.show_problem)
        self.resize((self.screen().availableSize() - QSize(40, 70)).boundedTo(size))

    def show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a field must not also add or save.
        if event.key() not in ENTER:
            super().keyPressEvent(event)

    def reject(self) -> None:
        if not self.is_saving:
            super().reject()

    async def shown_until_closed(self) -> bool:
        """Whether it was saved. By then its agent has ended."""
        try:
            return bool(await dialogs.finished(self, delete=False))
        finally:
            self._is_closed = True
            for inner in self.findChildren(QDialog):
                inner.reject()
            await self.reading.close_down()
            self.deleteLater()
