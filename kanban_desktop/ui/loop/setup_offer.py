"""A line above the board of a project that is not set up, until it is, or the person closes it."""

import asyncio

from PySide6.QtWidgets import QFrame

from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.loop.control import LoopControl
from kanban_desktop.ui.parts.controls import STRETCH, ElidedLabel, IconButton, button, frame, label, row
from kanban_desktop.ui.saved_state import SavedState
from kanban_desktop.ui.session import BoardSession

_TOPIC = "setup"


def _lacks_setup(folder: BoardFolder) -> bool:
    from kanban_desktop.loop import project_setup

    return project_setup.lacks_setup(folder)


class SetupOffer(QFrame):
    def __init__(self, session: BoardSession, loop: LoopControl, remembered: SavedState) -> None:
        super().__init__()
        self._session, self._remembered = session, remembered
        line = row(
            label(tr("This project is not set up for agents yet."), "strong"),
            ElidedLabel(tr("Choose an agent, approve the checks, and rehearse them."), "muted"),
            STRETCH,
            button(tr("Set it up…"), lambda: session.spawn(loop.set_up()), "primary"),
            IconButton("close", tr("Do not offer it again"), self._dismiss),
            margins=(14, 6, 8, 6),
        )
        self.setLayout(row(frame(line, "box", Tone.ACCENT), margins=(12, 12, 12, 0)))
        self.hide()
        loop.setup_changed.connect(self.refresh)
        self.refresh()

    def _dismiss(self) -> None:
        self._remembered.is_news(_TOPIC, self._session.board.folder.project, 1)
        self.hide()

    def refresh(self) -> None:
        self._session.spawn_for(self, self._look())

    async def _look(self) -> None:
        await self._session.shown.wait()
        folder = self._session.board.folder
        is_wanted = not self._remembered.has_told(_TOPIC, folder.project)
        is_wanted = is_wanted and await asyncio.to_thread(_lacks_setup, folder)
        self.setVisible(is_wanted)
