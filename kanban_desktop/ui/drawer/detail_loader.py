"""Keeps the whole of one card level with the board."""

import asyncio

from PySide6.QtCore import QObject, Signal

from kanban_desktop.model.errors import BoardError, UnreachableError
from kanban_desktop.ops import queries
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.remote.viewing import KeepsCopy
from kanban_desktop.ui.session import BoardSession


class DetailLoader(QObject):
    loaded = Signal()

    def __init__(self, parent: QObject, session: BoardSession) -> None:
        super().__init__(parent)
        self._session = session
        self.file = ""
        # Of the file before, until `loaded`.
        self.detail: CardDetail | None = None
        # The server is away, and `detail` is what the copy has, if it has any.
        self.is_from_copy = False
        self._loading = self._outdated = False
        session.changed.connect(self.refresh)

    def switch_to(self, file: str) -> None:
        self.file = file
        self.refresh()

    def refresh(self) -> None:
        self._outdated = True
        if self.file and not self._loading:
            self._loading = True
            self._session.spawn_for(self, self._load())

    async def _load(self) -> None:
        try:
            while self._outdated and self.file:
                self._outdated, file = False, self.file
                card, detail = self._session.snapshot.files.get(file), None
                is_from_copy = False
                if card and self._session.snapshot.is_editable(card):
                    try:
                        detail = await self._session.call(queries.show, card.id)
                    except UnreachableError:
                        is_from_copy = True
                        if isinstance(board := self._session.board, KeepsCopy):
                            detail = await asyncio.to_thread(board.copied_detail, card)
                    except BoardError:
                        # The file changed again. The watcher will say so, and this runs once more.
                        continue
                # A file that is gone or unreadable for now keeps its last content, and the typing in it.
                keeps = not detail and self.detail and self.detail.summary.file == file
                # But the copy is withdrawn when the server rejects the token.
                is_withdrawn = self.is_from_copy and not card and self._session.snapshot.problem
                if file == self.file and (is_withdrawn or not keeps):
                    self.detail, self.is_from_copy = detail, is_from_copy
                self.loaded.emit()
        finally:
            self._loading = False
