"""Tells the widgets how a board's links stand, and the person of changes that clashed."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from kanban_desktop.links.link import Link
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.runtime import events
from kanban_desktop.runtime.project_runtime import ProjectRuntime
from kanban_desktop.ui.drawer.tab_names import DrawerTab
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.ports import ShowCard
from kanban_desktop.ui.session import BoardSession

if TYPE_CHECKING:
    from kanban_desktop.links.syncing import SyncConflict

_TITLES_SHOWN = 3


class LinkControl(QObject):
    changed = Signal()

    def __init__(self, session: BoardSession, runtime: ProjectRuntime, show_card: ShowCard) -> None:
        super().__init__()
        self._session, self._sync, self._show_card = session, runtime.links, show_card
        runtime.subscribe(self._handle)

    @property
    def links(self) -> list[Link]:
        return self._sync.links

    @property
    def statuses(self) -> list[dict[str, Any]]:
        return self._sync.statuses

    async def sync(self) -> None:
        await self._session.shown.wait()
        await self._sync.sync()

    async def refresh(self) -> None:
        await self._sync.refresh()

    def _handle(self, event: events.RuntimeEvent) -> None:
        match event:
            case events.LinksChanged():
                self.changed.emit()
            case events.SyncConflicts(conflicts):
                self._tell_of(conflicts)

    def _tell_of(self, conflicts: Sequence["SyncConflict"]) -> None:
        session = self._session
        session.catch_up()
        if cards := [card for conflict in conflicts if (card := session.snapshot.card(conflict.card))]:
            titles = ", ".join(quoted(card.title) for card in cards[:_TITLES_SHOWN])
            if len(cards) > _TITLES_SHOWN:
                titles += "…"
            session.notices.tell(
                tr(
                    "Changed on both sides: {titles}. The ticket won, and your value is in the timeline.",
                    titles=titles,
                ),
                Offer(tr("Show"), partial(self._show_card, cards[0].id, tab=DrawerTab.TIMELINE)),
                tone=Tone.WARNING,
            )
