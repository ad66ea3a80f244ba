"""The part of a dialog that has an agent read cards: which agent, a button, and its progress."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from kanban_desktop.agents.discovery import find_agents
from kanban_desktop.loop import card_reader, read_only_question
from kanban_desktop.loop.card_reader import CardReader
from kanban_desktop.model.errors import BoardError
from kanban_desktop.settings import declared, files
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.questions import RunQuestions
from kanban_desktop.ui.loop.transcript_view import open_transcript
from kanban_desktop.ui.parts.controls import button, named, row, styled
from kanban_desktop.ui.parts.progress import Progress
from kanban_desktop.ui.session import BoardSession

Work = Callable[[CardReader, asyncio.Event], Awaitable[None]]


class AgentReading(QWidget):
    """Its owner gives `progress` a place."""

    # It has begun, or ended.
    changed = Signal()
    failed = Signal(str)

    def __init__(self, session: BoardSession, work: Work) -> None:
        super().__init__()
        self._session, self._work = session, work
        self._task: asyncio.Task[None] | None = None
        self._is_offered, self._is_closed = True, False
        self.is_busy = False
        self.progress = Progress()
        self._agent = named(QComboBox(), tr("Agent"))
        self._agent.setMinimumWidth(160)
        self._agent.setPlaceholderText(tr("No agent was found"))
        self._button = button("", self.start)
        self.setLayout(row(self._agent, self._button))
        self.setFocusProxy(self._button)

    def offer(self, text: str, *, is_offered: bool = True, is_next_step: bool = False) -> None:
        self._is_offered = is_offered
        styled(self._button, "primary" if is_next_step else "").setText(text)
        self.setEnabled(is_offered and not self.is_busy)

    async def find_agents(self) -> bool:
        """Whether it is clear who is to be asked."""
        settings = await asyncio.to_thread(files.load, self._session.board.folder.settings)
        agents = read_only_question.usable_agents(await asyncio.to_thread(find_agents, settings))
        for agent in agents:
            self._agent.addItem(agent.label, agent.name)
        place = self._agent.findData(settings.get(declared.AGENT))
        self._agent.setCurrentIndex(max(0, place))
        return place >= 0 or len(agents) <= 1

    def _set_busy(self, is_busy: bool) -> None:
        self.is_busy = is_busy
        self.setEnabled(self._is_offered and not is_busy)
        self.changed.emit()

    def start(self) -> None:
        if not (self.is_busy or self._is_closed):
            self._set_busy(True)
            self._task = self._session.tasks.spawn(self._read())

    async def _prepare_and_work(self, stop: asyncio.Event) -> None:
        # The notice of billing belongs over this dialog, and not over the window under it.
        dialog, session = self.window(), self._session
        asks = RunQuestions(dialog, session, partial(open_transcript, dialog, session))
        if self._is_closed:
            return
        reader = await card_reader.prepare(
            session.board, self._agent.currentData() or "", asks.accept_billing
        )
        if reader and not stop.is_set():
            await self._work(reader, stop)

    async def _read(self) -> None:
        try:
            await self.progress.follow(tr("Starting the agent"), self._prepare_and_work)
        except BoardError as error:
            self.failed.emit(translate(str(error)))
        finally:
            self._set_busy(False)

    async def close_down(self) -> None:
        """By its end, nothing that the agent started is left."""
        self._is_closed = True
        if self._task and not self._task.done():
            self.progress.stop()
            await asyncio.wait([self._task])
