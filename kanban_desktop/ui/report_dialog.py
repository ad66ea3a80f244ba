"""A dialog that lists what some slow look has found, with one thing to do about it."""

from PySide6.QtWidgets import QDialog, QWidget

from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, button, column, label, paragraph, row, scrolling
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.parts.notices import Notices
from kanban_desktop.ui.tasks import Tasks


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, notices: Notices, title: str, waiting: str, action: QWidget) -> None:
        super().__init__(parent)
        self.tasks = Tasks(notices)
        self.setWindowTitle(title)
        self.resize(680, 440)
        self.summary, self.problem = paragraph(waiting, "muted"), paragraph(tone=Tone.BAD)
        self.list = column(spacing=12, margins=(0, 0, 8, 0))
        layout = column(label(title, "heading"), self.summary, spacing=10, margins=22)
        layout.addWidget(scrolling(column(self.list, STRETCH)), 1)
        layout.addWidget(self.problem)
        layout.addLayout(row(STRETCH, button(tr("Close"), self.reject), action))
        self.setLayout(layout)

    async def fill(self) -> None:
        raise NotImplementedError

    async def run(self) -> None:
        self.tasks.spawn(self.fill())
        try:
            await finished(self, delete=False)
        finally:
            await self.tasks.close()
            self.deleteLater()
