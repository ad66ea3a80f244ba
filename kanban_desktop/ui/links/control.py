"""Keeps an open board level with its links, and says how they stand."""

import asyncio
import threading
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from kanban_desktop.links import link as links
from kanban_desktop.links.link import Link
from kanban_desktop.model.text import quoted
from kanban_desktop.ops.board import now_ms
from kanban_desktop.ui.drawer.tabs import DrawerTab
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.loop.control import LoopControl
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.ports import ShowCard
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.tasks import abandonable

if TYPE_CHECKING:
    from kanban_desktop.links.syncing import SyncConflict

# Long enough for a sentence to be typed, so that a ticket is not rewritten for each word.
SEND_AFTER_MS = 3000
_CLOSING_S = 3


class LinkControl(QObject):
    changed = Signal()

    def __init__(self, session: BoardSession, loop: LoopControl, show_card: ShowCard) -> None:
        super().__init__()
        self._session, self._board = session, session.board
        self._loop, self._show_card = loop, show_card
        self.links: list[Link] = []
        self._standings: list[dict[str, Any]] = []
        # The rounds that a person waits for.
        self._asked = 0
        self._told_until = now_ms()
        self._stop, self._turn = threading.Event(), asyncio.Lock()
        self._every = QTimer(self, interval=round(links.EVERY_S * 1000))
        self._every.timeout.connect(partial(self._unless_busy, whole=True))
        self._soon = QTimer(self, interval=SEND_AFTER_MS, singleShot=True)
        self._soon.timeout.connect(partial(self._unless_busy, whole=False))
        session.changed.connect(self._board_changed)
        self._every.start()
        self._unless_busy(whole=True)

    @property
    def standings(self) -> list[dict[str, Any]]:
        return [one | {"is_syncing": bool(self._asked)} for one in self._standings]

    def _board_changed(self) -> None:
        if self.links and not self._soon.isActive():
            self._soon.start()

    def _unless_busy(self, *, whole: bool) -> None:
        if self._turn.locked():
            self._board_changed()
        else:
            # A running loop syncs by itself.
            self._session.spawn(self.look() if self._loop.is_running else self._round(whole=whole))

    async def sync(self) -> None:
        """On request. It shows while it lasts, which the rounds of the clock do not."""
        self._asked += 1
        self.changed.emit()
        try:
            await self._round(whole=True)
        finally:
            self._asked -= 1
            if not self._stop.is_set():
                self.changed.emit()

    async def _round(self, *, whole: bool) -> None:
        await self._session.shown.wait()
        async with self._turn:
            await self.look()
            for link in self.links:
                await abandonable(partial(self._sync, link, whole=whole))
            await self.look()

    def _sync(self, link: Link, *, whole: bool) -> None:
        from kanban_desktop.links import syncing

        syncing.sync(self._board, link, self._stop, whole=whole)

    def _read(self) -> tuple[list[Link], list[dict[str, Any]], list["SyncConflict"]]:
        if not (found := links.all_of(self._board.folder)):
            return [], [], []
        from kanban_desktop.links import syncing

        clashes = [one for link in found for one in syncing.clashes_of(self._board.folder, link)]
        return found, [syncing.standing_of(self._board, link) for link in found], clashes

    async def look(self) -> None:
        if self._stop.is_set():
            return
        self.links, self._standings, clashes = await asyncio.to_thread(self._read)
        self.changed.emit()
        if new := [one for one in clashes if one.at > self._told_until]:
            self._told_until = max(one.at for one in new)
            self._tell_of(new)

    def _tell_of(self, clashes: list["SyncConflict"]) -> None:
        session = self._session
        session.catch_up()
        if cards := [card for one in clashes if (card := session.snapshot.card(one.card))]:
            titles = ", ".join(quoted(card.title) for card in cards[:3]) + "…" * (len(cards) > 3)
            session.notices.tell(
                tr(
                    "Changed on both sides: {titles}. The ticket won, and your value is in the timeline.",
                    titles=titles,
                ),
                Offer(tr("Show"), partial(self._show_card, cards[0].id, tab=DrawerTab.TIMELINE)),
                tone="warning",
            )

    async def close(self) -> None:
        """What has not been sent still waits at the next start."""
        self._stop.set()
        self._every.stop()
        self._soon.stop()
        await asyncio.wait([asyncio.ensure_future(self._turn.acquire())], timeout=_CLOSING_S)
