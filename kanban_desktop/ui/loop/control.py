"""The window's hold on the loop."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from kanban_desktop.agents.finding import Agent, find_agents
from kanban_desktop.loop import recovery
from kanban_desktop.loop.handoffs import log_path
from kanban_desktop.loop.runner import Runner
from kanban_desktop.loop.starting import chosen_agent, why_not_runnable
from kanban_desktop.loop.status import RunStatus
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted
from kanban_desktop.ops import cards as card_ops
from kanban_desktop.settings import declared, editing, files, places
from kanban_desktop.ui.loop.agent_choice import AgentDialog
from kanban_desktop.ui.loop.transcript_view import TranscriptDialog
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.session import Session


class LoopControl(QObject):
    changed = Signal()
    ended = Signal()

    def __init__(self, parent: QWidget, session: Session, before_start: Callable[[], Any]) -> None:
        super().__init__(parent)
        self._parent, self._session, self._before_start = parent, session, before_start
        self.status: RunStatus | None = None
        self._runner: Runner | None = None
        self._running: asyncio.Task[Any] | None = None
        self._starting = asyncio.Lock()
        self._closing = False
        self._recovering = session.tasks.spawn(self._recover())

    @property
    def is_running(self) -> bool:
        return self._runner is not None

    @property
    def phase(self) -> str:
        return self._runner.status.phase if self._runner else "ended"

    @property
    def has_whole_board(self) -> bool:
        return self._runner is not None and self._runner.whole_board

    def is_working_on(self, card: Summary) -> bool:
        return bool(self.status and self.status.working and self.status.working.card == card.id)

    async def _recover(self) -> None:
        if cards := await asyncio.to_thread(recovery.recover, self._session.board):
            self._session.notices.tell(
                f"The last run was cut off. {counted(len(cards), 'card')} got a handoff."
            )

    def start(self) -> None:
        self._session.spawn(self._start(Runner.take_board))

    def fill_in(self, cards: Sequence[Summary]) -> None:
        self._session.spawn(self._start(partial(self._take, cards, define_only=True)))

    def run_cards(self, cards: Sequence[Summary]) -> None:
        self._session.spawn(self._run_cards(cards))

    async def _run_cards(self, cards: Sequence[Summary]) -> None:
        for card in cards:
            if reason := why_not_runnable(self._session.snapshot, card):
                raise BoardError(reason)
        await self._start(partial(self._take, cards), assign=[card.id for card in cards if not card.for_ai])

    @staticmethod
    def _take(cards: Sequence[Summary], runner: Runner, *, define_only: bool = False) -> None:
        for card in cards:
            runner.take_card(card.id, define_only=define_only)

    async def _settings(self) -> tuple[files.Settings, dict[str, Agent]]:
        settings = await asyncio.to_thread(files.load, self._session.board.folder.settings)
        if settings.problems:
            self._session.notices.refuse("\n".join(settings.problems))
        return settings, await asyncio.to_thread(find_agents, settings)

    async def _ask(self, settings: files.Settings, agents: dict[str, Agent], accept: str) -> Agent | None:
        current, key = settings.get(declared.AGENT), files.key_of(declared.AGENT)
        dialog = AgentDialog(self._parent, agents, accept, current)
        if not await finished(dialog):
            return None
        name = dialog.chosen()
        if (kept := name if dialog.remember.isChecked() else "ask") != current:
            # Where the board names an agent, the user's own setting would have no effect.
            path = (
                self._session.board.folder.settings if key in settings.board else places.user_settings_file()
            )
            await asyncio.to_thread(editing.put, path, key, kept)
        return agents[name]

    async def choose_agent(self) -> None:
        await self._ask(*await self._settings(), "Save")

    async def _new_runner(self) -> Runner | None:
        settings, agents = await self._settings()
        name = settings.get(declared.AGENT)
        # A board may name an agent that only its author has.
        agent = chosen_agent(name if name in agents else "ask", agents) or await self._ask(
            settings, agents, "Start"
        )
        return agent and Runner(self._session.board, agent, settings, self._publish)

    async def _start(self, give_work: Callable[[Runner], None], assign: Sequence[str] = ()) -> None:
        async with self._starting:
            await asyncio.wait([self._recovering])
            await self._before_start()
            if self.phase in ("finishing", "stopping"):
                raise BoardError("The loop is stopping. Start again when it has ended.")
            if not (runner := self._runner or await self._new_runner()):
                return
            if assign:
                await self._session.edit("assigning to AI", card_ops.edit_many, assign, assignee="ai")
            if runner.status.ended and not (runner := await self._new_runner()):
                return
            give_work(runner)
            if runner is not self._runner and not self._closing:
                self._runner = runner
                self._running = self._session.tasks.spawn(self._run(runner))
            self._publish(runner.status)

    async def _run(self, runner: Runner) -> None:
        try:
            await runner.run()
        finally:
            self._runner = None
            self._publish(runner.status if runner.status.ended else None)
        self.ended.emit()

    def _publish(self, status: RunStatus | None) -> None:
        self.status = status
        self.changed.emit()

    def dismiss(self) -> None:
        if not self._runner:
            self._publish(None)

    def stop(self) -> None:
        if self._runner:
            self._runner.stop()

    def finish_stage(self) -> None:
        if self._runner:
            self._runner.finish_stage()

    def stop_card(self, card_id: str) -> None:
        if self._runner:
            self._runner.stop_card(card_id)

    def open_transcript(self, log: str) -> None:
        path = log_path(self._session.board.folder, log)
        if not path.is_file() or path.is_symlink():
            self._session.notices.tell(
                "There is no transcript: the agent printed nothing, ran elsewhere, or long ago."
            )
        else:
            self._session.spawn(finished(TranscriptDialog(self._parent, path, self._session.notices)))

    async def close(self) -> None:
        """When this returns, no agent is left."""
        self._closing = True
        self.stop()
        await asyncio.wait([task for task in (self._running, self._recovering) if task])
