"""The boards that this window has open: the one on show, and those whose loops run behind it."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QStackedWidget

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import quoted
from kanban_desktop.ops.board import Board
from kanban_desktop.remote import connections
from kanban_desktop.remote.opening import open_at
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.page import BoardPage
from kanban_desktop.ui.parts.dialogs import confirmed
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.single_instance import SingleInstance, knock

if TYPE_CHECKING:
    from kanban_desktop.ui.window import MainWindow


def _opened(folder: BoardFolder) -> Board:
    # The person chose a stand-in's project by name, whatever the environment says.
    find = connections.saved if connections.is_stand_in(folder) else connections.address_of
    return open_at(folder, find(folder), live=True)


def is_busy(page: BoardPage) -> bool:
    return page.loop.is_running or page.work.is_busy


class OpenBoards(QObject):
    changed = Signal()
    # Both carry the page.
    run_ended = Signal(object)
    knocked = Signal(object)

    def __init__(self, window: "MainWindow", stack: QStackedWidget) -> None:
        super().__init__(window)
        self._window, self._stack = window, stack
        self.pages: dict[Path, BoardPage] = {}
        self._doors: dict[Path, SingleInstance] = {}

    async def open(self, project: Path, opened_from: Path | None = None) -> BoardPage:
        """Without showing it."""
        if page := self.pages.get(project):
            return page
        if knock(project):
            raise BoardError(tr("{project} is open in another window.", project=project.name))
        folder = BoardFolder(BoardFolder.at(project).project, opened_from)
        board, window = await asyncio.to_thread(_opened, folder), self._window
        made = self.pages[project] = BoardPage(BoardSession(board, window.tasks, window.notices), window)
        self._doors[project] = door = SingleInstance(made)
        door.open_for(project)
        door.knocked.connect(lambda: self.knocked.emit(made))
        made.session.changed.connect(self.changed)
        made.loop.changed.connect(self.changed)
        made.loop.ended.connect(lambda: self.run_ended.emit(made))
        self._stack.addWidget(made)
        return made

    def stop_loops(self) -> None:
        for page in self.pages.values():
            page.loop.stop()

    async def may_close(self, pages: Sequence[BoardPage], *, ask: bool, to_quit: bool = False) -> bool:
        """Saves what can be saved. False if the person would rather stay."""
        for page in pages:
            page.drafts.drop_blank()
            await page.drafts.save()
        unsaved = [(page, card_id) for page in pages for card_id in page.cards_with_unsaved_text()]
        cards = filter(None, (page.session.snapshot.card(card_id) for page, card_id in unsaved))
        titles, running = (
            ", ".join(quoted(card.title) for card in cards) or tr("a card"),
            sum(page.loop.is_running for page in pages),
        )
        losses = [
            tr("The loop is running. Its agents will be stopped, and each card gets a handoff.")
            * (running == 1),
            tr(
                "{running} loops are running. Their agents will be stopped, and each card gets a handoff.",
                running=running,
            )
            * (running > 1),
            tr("Checks are running, or a card is landing. That will be stopped.")
            * any(page.work.is_busy for page in pages),
            tr("What you typed in {titles} has not been saved or sent.", titles=titles) * bool(unsaved),
        ]
        if not (ask and any(losses)):
            return True
        self._window.come_forward()
        title, stop, discard = (
            (tr("Quit Kanban Desktop?"), tr("Stop and quit"), tr("Discard and quit"))
            if to_quit
            else (tr("Leave this board?"), tr("Stop and leave"), tr("Discard and leave"))
        )
        accept = stop if any(map(is_busy, pages)) else discard
        if await confirmed(self._window, title, "\n\n".join(filter(None, losses)), accept):
            return True
        for page, card_id in unsaved[:1]:
            page.open_card_with_id(card_id)
        return False

    async def close(self, pages: Sequence[BoardPage]) -> None:
        for page in pages:
            page.setEnabled(False)
            # Or what waits for a long scan would hold up the closing.
            page.session.shown.set()
        await asyncio.gather(*(part.close() for page in pages for part in (page.work, page.loop, page.links)))
        for page in pages:
            page.forget_open_card()
            del self.pages[page.project]
            self._doors.pop(page.project).open_for(None)
            if self._window.page is page:
                self._window.page = None
            await page.session.close()
            self._stack.removeWidget(page)
            page.deleteLater()
        self.changed.emit()

    async def close_idle(self) -> None:
        """Those behind the one on show that have nothing to lose."""
        behind = (page for page in self.pages.values() if page is not self._window.page)
        await self.close([page for page in behind if not (is_busy(page) or page.cards_with_unsaved_text())])
