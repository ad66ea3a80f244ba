"""Keeps the whole of one card level with the board."""

from PySide6.QtCore import QObject, Signal

from kanban_desktop.model.errors import BoardError
from kanban_desktop.ops import queries
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.session import BoardSession


class DetailLoader(QObject):
    loaded = Signal()

    def __init__(self, parent: QObject, session: BoardSession) -> None:
        super().__init__(parent)
        self._session = session
        self.file = ""
        # Of the file before, until `loaded`.
        self.detail: CardDetail | None = None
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
                if card and self._session.snapshot.is_editable(card):
                    try:
                        detail = await self._session.call(queries.show, card.id)
                    except BoardError:
                        # The file changed again. The watcher will say so, and this runs once more.
                        continue
                # A file that is gone or unreadable for now keeps its last content, and the typing in it.
                if file == self.file and (detail or not self.detail or self.detail.summary.file != file):
                    self.detail = detail
                self.loaded.emit()
        finally:
            self._loading = False
