"""What agents are always allowed in this project, with the way to take it back."""

import asyncio

from PySide6.QtWidgets import QWidget

from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, button, column, label, paragraph, row
from kanban_desktop.ui.tasks import Tasks
from kanban_desktop.workspace import standing_permissions


class AllowedList(QWidget):
    def __init__(self, folder: BoardFolder, tasks: Tasks) -> None:
        super().__init__()
        self._folder = folder
        self.listed = paragraph(look="small")
        self.forget = button(tr("Take it all back"), lambda: tasks.spawn(self._forget()), "link")
        heading = row(label(tr("Always allowed in this project"), "strong"), self.forget, STRETCH, spacing=12)
        self.setLayout(column(heading, self.listed, spacing=2))
        tasks.spawn(self._load())

    async def _load(self) -> None:
        allowed = await asyncio.to_thread(standing_permissions.listed, self._folder)
        self.listed.setText("\n".join(allowed) or tr("Nothing beyond what each stage allows."))
        self.forget.setVisible(bool(allowed))

    async def _forget(self) -> None:
        await asyncio.to_thread(standing_permissions.forget_all, self._folder)
        await self._load()
