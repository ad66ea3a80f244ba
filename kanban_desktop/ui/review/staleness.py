"""Looks now and then whether the green cards in review still deserve it. No file of the board says."""

import asyncio

from PySide6.QtCore import QObject, QTimer

from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.ops.board import Board
from kanban_desktop.ui.session import BoardSession

_EVERY_MS = 30_000


def _refresh(board: Board) -> None:
    # It brings pydantic, which the first paint does without.
    from kanban_desktop.delivery import stale_results

    stale_results.refresh(board)


class StalenessWatch(QObject):
    def __init__(self, parent: QObject, session: BoardSession) -> None:
        super().__init__(parent)
        self._session = session
        self._looking: asyncio.Task[None] | None = None
        self._is_wanted = self._is_closed = False
        self.timer = QTimer(self, interval=_EVERY_MS)
        self.timer.timeout.connect(self.look)
        session.changed.connect(self._wind_timer)
        self._wind_timer()

    def _wind_timer(self) -> None:
        """It looks at once when the first green card shows, as when the board opens."""
        if not any(now.state == "review" and now.tone == "good" for _, now in self._session.needs_you):
            self.timer.stop()
        elif not (self.timer.isActive() or self._is_closed):
            self.timer.start()
            self.look()

    def look(self) -> None:
        if self.timer.isActive():
            self._is_wanted = True
            if not self._looking or self._looking.done():
                self._looking = self._session.tasks.spawn(self._look())

    async def _look(self) -> None:
        await self._session.shown.wait()
        while self._is_wanted and not self._is_closed:
            self._is_wanted = False
            await on_own_thread(lambda: _refresh(self._session.board))
            self._session.catch_up()

    async def close(self) -> None:
        """Git's work on a thread cannot be cancelled, so this waits for it."""
        self._is_closed = True
        self.timer.stop()
        if self._looking:
            await asyncio.wait([self._looking])
