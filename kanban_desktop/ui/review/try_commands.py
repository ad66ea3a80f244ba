"""Trying a card's work: running it, and opening its worktree in the person's own programs."""

import asyncio

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.runtime import events
from kanban_desktop.runtime.project_runtime import ProjectRuntime
from kanban_desktop.runtime.try_status import TryStatus
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.session import BoardSession


class TryCommands(QObject):
    # With the card's id.
    changed = Signal(str)
    # A program has ended, and the person may have changed files meanwhile.
    ended = Signal()

    def __init__(self, dialog_parent: QWidget, session: BoardSession, runtime: ProjectRuntime) -> None:
        super().__init__()
        self._parent, self._session, self._tries = dialog_parent, session, runtime.tries
        self._board, self._notices = session.board, session.notices
        runtime.subscribe(self._handle)

    def _handle(self, event: events.RuntimeEvent) -> None:
        match event:
            case events.TryChanged(card_id):
                self.changed.emit(card_id)
                if not self.is_live(card_id):
                    self.ended.emit()
            case events.TryServing(card_id):
                self.open_browser(card_id)

    def status_of(self, card_id: str) -> TryStatus | None:
        return self._tries.status_of(card_id)

    def is_live(self, card_id: str) -> bool:
        status = self.status_of(card_id)
        return bool(status and status.is_live)

    async def start(self, card: Summary, *, change_command: bool = False) -> None:
        """It asks first if the command is not set or not approved. What runs for the card is started anew."""
        from kanban_desktop.ui.review import run_command_form

        if await run_command_form.ensure_approved(
            self._parent, self._session, card, always_ask=change_command
        ):
            await self._tries.stop(card.id)
            self._tries.start(card)

    async def stop(self, card_id: str) -> None:
        await self._tries.stop(card_id)

    def open_browser(self, card_id: str) -> None:
        status = self.status_of(card_id)
        if status and status.address and not QDesktopServices.openUrl(QUrl(status.address)):
            self._notices.refuse(tr("No program is set up to open {path}.", path=status.address))

    async def open_in_editor(self, card: Summary, path: str = "", line: int = 0) -> None:
        """`path` is as the diff has it, and `line` counts from 1 in the new file. Or just the folder."""
        from kanban_desktop.delivery import worktree_opening

        await asyncio.to_thread(worktree_opening.open_editor, self._board, card, path, line)

    async def open_terminal(self, card: Summary) -> None:
        from kanban_desktop.delivery import worktree_opening

        await asyncio.to_thread(worktree_opening.open_terminal, self._board, card)

    async def copy_path(self, card: Summary) -> None:
        from kanban_desktop.delivery import worktree_opening

        folder = await asyncio.to_thread(worktree_opening.folder_of, self._board, card)
        QGuiApplication.clipboard().setText(str(folder))
        self._notices.tell(tr("Copied {path}", path=folder))
