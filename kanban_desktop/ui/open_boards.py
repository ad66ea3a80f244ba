"""The boards that this window has open: the one on show, and those that work on behind it."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from kanban_desktop.model.errors import BoardError
from kanban_desktop.ops.board import Board
from kanban_desktop.remote import connections
from kanban_desktop.remote.open_board import open_at
from kanban_desktop.remote.viewing import Viewer
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.board_controls import BoardControls
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.notices import Notices
from kanban_desktop.ui.ports import ShowCard
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.single_instance import knock
from kanban_desktop.ui.tasks import Tasks


def _opened(folder: BoardFolder, viewer: Viewer) -> Board:
    # The person chose a stand-in's project by name, whatever the environment says.
    find = connections.saved if connections.is_stand_in(folder) else connections.address_of
    return open_at(folder, find(folder), live=True, viewer=viewer)


class OpenBoards(QObject):
    changed = Signal()
    # Both carry the board's controls.
    run_ended = Signal(object)
    knocked = Signal(object)

    def __init__(
        self, parent: QWidget, tasks: Tasks, notices: Notices, card_shower: Callable[[Path], ShowCard]
    ) -> None:
        super().__init__(parent)
        self._parent, self._tasks, self._notices = parent, tasks, notices
        self._card_shower = card_shower
        self._boards: dict[Path, BoardControls] = {}
        self._opening_for: Viewer | None = None

    def __iter__(self) -> Iterator[BoardControls]:
        return iter(self._boards.values())

    def get(self, project: Path) -> BoardControls | None:
        return self._boards.get(project)

    async def open(self, project: Path, opened_from: Path | None = None) -> BoardControls:
        """Without showing it."""
        if known := self.get(project):
            return known
        if knock(project):
            raise BoardError(tr("{project} is open in another window.", project=project.name))
        folder = BoardFolder(BoardFolder.at(project).project, opened_from)
        session = BoardSession(await self._open_board(folder), self._tasks, self._notices)
        board = self._boards[project] = BoardControls(self._parent, session, self._card_shower(project))
        board.instance.open_for(project)
        board.instance.knocked.connect(lambda: self.knocked.emit(board))
        board.session.changed.connect(self.changed)
        board.loop.changed.connect(self.changed)
        board.loop.ended.connect(lambda: self.run_ended.emit(board))
        return board

    async def _open_board(self, folder: BoardFolder) -> Board:
        self._opening_for = viewer = Viewer(threading.Event())
        try:
            return await asyncio.to_thread(_opened, folder, viewer)
        finally:
            self._opening_for = None

    def give_up_opening(self) -> bool:
        """Ends the wait for a server. Returns whether a board was being opened."""
        if self._opening_for:
            self._opening_for.has_left.set()
        return self._opening_for is not None

    def stop_loops(self) -> None:
        for board in self:
            board.loop.stop()

    async def release(self, boards: Sequence[BoardControls]) -> None:
        """After their `stop_work`."""
        for board in boards:
            del self._boards[board.project]
            board.instance.open_for(None)
            await board.session.close()
            board.deleteLater()
        self.changed.emit()
