"""The window's hold on the loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from kanban_desktop.loop.status import RunStatus
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted
from kanban_desktop.ops import cards as card_ops
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared, files, places
from kanban_desktop.ui.drawer.drafts import Drafts
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.transcript_view import TranscriptDialog
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.ports import ShowCard
from kanban_desktop.ui.session import BoardSession

if TYPE_CHECKING:
    from kanban_desktop.agents.finding import Agent
    from kanban_desktop.loop.runner import Runner, RunOptions
    from kanban_desktop.ui.loop.preview_dialog import PreviewDialog
    from kanban_desktop.ui.loop.setup_dialog import Ending, SetupDialog


def _load_and_recover(board: Board) -> list[str]:
    """On a thread, so that neither the first paint nor the first Start waits for the loop's code."""
    from kanban_desktop.loop import recovery, runner  # noqa: F401

    return recovery.recover(board)


class LoopControl(QObject):
    changed = Signal()
    ended = Signal()
    setup_changed = Signal()
    card_wanted = Signal()
    commit_wanted = Signal()

    def __init__(
        self,
        parent: QWidget,
        session: BoardSession,
        drafts: Drafts,
        show_card: ShowCard,
    ) -> None:
        super().__init__()
        self._parent, self._session, self._drafts = parent, session, drafts
        self._open_card = partial(show_card, to_answer=True)
        self.status: RunStatus | None = None
        self._runner: Runner | None = None
        self._running: asyncio.Task[Any] | None = None
        self._starting = asyncio.Lock()
        self._closing = False
        # What the last run was given, for running it anyway.
        self._given: list[Callable[[Runner], None]] = []
        self._orders: RunOptions | None = None
        self._dialogs: set[SetupDialog | PreviewDialog] = set()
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
        return bool(self.status and any(one.card == card.id for one in self.status.working))

    async def _recover(self) -> None:
        await self._session.shown.wait()
        if cards := await asyncio.to_thread(_load_and_recover, self._session.board):
            self._session.notices.tell(
                tr(
                    "The last run was cut off. See the timeline of its {cards}.",
                    cards=counted(len(cards), "card", "cards"),
                )
            )

    def start(self) -> None:
        self._session.spawn(self._start(lambda runner: runner.take_board()))

    def fill_in(self, cards: Sequence[Summary]) -> None:
        self._session.spawn(self._start(partial(self._take, cards, define_only=True)))

    def run_cards(self, cards: Sequence[Summary], agent: str = "") -> None:
        self._session.spawn(self._run_cards(cards, agent))

    async def _run_cards(self, cards: Sequence[Summary], agent: str) -> None:
        from kanban_desktop.loop.runner import RunOptions
        from kanban_desktop.loop.starting import why_not_runnable

        for card in cards:
            if reason := why_not_runnable(self._session.snapshot, card):
                raise BoardError(reason)
        if agent and self._runner and agent not in (*self._runner.agents, self._runner.orders.choice):
            raise BoardError(
                tr("The loop is running with another kind of agent. Run the card when it has ended.")
            )
        assign = [card.id for card in cards if not card.for_ai]
        await self._start(
            partial(self._take, cards, agent=agent), assign, RunOptions(agent) if agent else None
        )

    @staticmethod
    def _take(
        cards: Sequence[Summary], runner: Runner, *, define_only: bool = False, agent: str = ""
    ) -> None:
        for card in cards:
            runner.take_card(card.id, define_only=define_only, agent=agent)

    async def _settings(self) -> tuple[files.Settings, dict[str, Agent]]:
        from kanban_desktop.agents.finding import find_agents

        settings = await asyncio.to_thread(files.load, self._session.board.folder.settings)
        if settings.problems:
            self._session.notices.refuse(translate("\n".join(settings.problems)))
        return settings, await asyncio.to_thread(find_agents, settings)

    async def _ask(self, settings: files.Settings, agents: dict[str, Agent], accept: str) -> str:
        from kanban_desktop.settings import editing
        from kanban_desktop.ui.loop.agent_choice import AgentDialog

        current, key = settings.get(declared.AGENT), files.key_of(declared.AGENT)
        dialog = AgentDialog(self._parent, agents, accept, current)
        if not await finished(dialog):
            return ""
        name = dialog.chosen()
        if (kept := name if dialog.remember.isChecked() else "ask") != current:
            # Where the board names an agent, the user's own setting would have no effect.
            path = (
                self._session.board.folder.settings if key in settings.board else places.user_settings_file()
            )
            await asyncio.to_thread(editing.put, path, key, kept)
        return name

    async def choose_agent(self) -> None:
        await self._ask(*await self._settings(), tr("Save"))

    async def agent_for_once(self, accept: str) -> str:
        from kanban_desktop.ui.loop.agent_choice import AgentDialog

        dialog = AgentDialog(self._parent, (await self._settings())[1], accept)
        dialog.remember.hide()
        return dialog.chosen() if await finished(dialog) else ""

    async def _choice(self, settings: files.Settings, agents: dict[str, Agent], accept: str) -> str:
        from kanban_desktop.loop.starting import is_choice

        # A board may name an agent that only its author has.
        name = settings.get(declared.AGENT)
        return name if is_choice(name, agents) else await self._ask(settings, agents, accept)

    async def _answer_of(self, dialog: SetupDialog | PreviewDialog) -> int:
        """These run programs, which must have ended before a run starts or the board closes."""
        self._dialogs.add(dialog)
        try:
            answer = await finished(dialog, keep=True)
            for inner in dialog.findChildren(QDialog):
                inner.reject()
            await dialog.settled()
        finally:
            self._dialogs.remove(dialog)
            dialog.deleteLater()
        self.setup_changed.emit()
        return 0 if self._closing else answer

    async def _guide(self, *, starting: bool) -> Ending:
        from kanban_desktop.ui.loop.setup_dialog import Ending, SetupDialog

        dialog = SetupDialog(self._parent, self._session, self.open_transcript, starting=starting)
        return Ending(await self._answer_of(dialog))

    async def set_up(self) -> None:
        from kanban_desktop.ui.loop.setup_dialog import Ending

        ending = await self._guide(starting=False)
        if ending == Ending.START:
            self.start()
        elif ending == Ending.ADD_A_CARD:
            self.card_wanted.emit()

    def open_setup(self) -> None:
        self._session.spawn(self.set_up())

    def run_anyway(self) -> None:
        given = self._given

        def give_work(runner: Runner) -> None:
            for give in given:
                give(runner)

        if self._orders:
            self._session.spawn(self._start(give_work, orders=self._orders._replace(skip_rehearsal=True)))

    async def _new_runner(self, orders: RunOptions | None) -> Runner | None:
        from kanban_desktop.loop import project_setup
        from kanban_desktop.loop.runner import Runner, RunOptions
        from kanban_desktop.ui.loop.setup_dialog import Ending
        from kanban_desktop.ui.review import approval

        folder, ending = self._session.board.folder, Ending.START
        if not approval.has_declined(folder) and await asyncio.to_thread(project_setup.is_new, folder):
            ending = await self._guide(starting=True)
        if ending == Ending.CLOSED:
            return None
        if ending == Ending.START_WITHOUT_CHECKS:
            await approval.decline(folder)
        settings, agents = await self._settings()
        settings.refuse_if_unreadable()
        orders = orders or RunOptions(await self._choice(settings, agents, tr("Start")))
        if ending == Ending.RUN_ANYWAY:
            orders = orders._replace(skip_rehearsal=True)
        for ask in (approval.propose, approval.approved):
            if not orders.choice or not await ask(self._parent, folder, tr("Start without")):
                return None
        self.setup_changed.emit()
        self._given, self._orders = [], orders
        return Runner(self._session.board, orders, agents, settings, self._publish)

    async def preview(self) -> None:
        from kanban_desktop.loop.preview import preview
        from kanban_desktop.loop.runner import RunOptions
        from kanban_desktop.ui.loop.preview_dialog import PreviewDialog

        await self._drafts.save()
        settings, agents = await self._settings()
        if choice := await self._choice(settings, agents, tr("Preview")):
            self._session.notices.tell(tr("Working out the run…"))
            seen = await preview(self._session.board, choice, agents, settings)
            self._session.notices.hide()
            orders = RunOptions(choice, settings.get(declared.MAX_DISPATCHES))
            dialog = PreviewDialog(self._parent, seen, orders, self._session, self.open_transcript)
            if await self._answer_of(dialog):
                await self._start(lambda runner: runner.take_board(), orders=dialog.orders)

    async def _start(
        self,
        give_work: Callable[[Runner], None],
        assign: Sequence[str] = (),
        orders: RunOptions | None = None,
    ) -> None:
        from kanban_desktop.loop.starting import refuse_if_missing

        async with self._starting:
            await asyncio.wait([self._recovering])
            await self._drafts.save()
            if self.phase in ("finishing", "stopping"):
                raise BoardError(tr("The loop is stopping. Start again when it has ended."))
            if not (runner := self._runner or await self._new_runner(orders)):
                return
            if assign:
                refuse_if_missing(runner.orders.choice, runner.agents)
                await self._session.edit(tr("assigning to AI"), card_ops.edit_many, assign, assignee="ai")
            if runner.status.ended and not (runner := await self._new_runner(orders)):
                return
            give_work(runner)
            self._given.append(give_work)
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
        if runner.board_note:
            self._tell_of_board(runner.board_note)

    def _tell_of_board(self, note: str) -> None:
        from kanban_desktop.loop import git_wait

        if note == git_wait.UNCOMMITTED:
            offer = Offer(tr("Commit the board"), self.commit_wanted.emit)
            self._session.notices.tell(tr("The board has uncommitted changes."), offer)
        else:
            self._session.notices.tell(translate(note))

    def _publish(self, status: RunStatus | None) -> None:
        before, self.status = self._prompt(), status
        if self._prompt() not in ("", before):
            self.copy_prompt()
        self.changed.emit()

    def _prompt(self) -> str:
        return "".join(one.prompt for one in self.status.working) if self.status else ""

    def copy_prompt(self) -> None:
        QGuiApplication.clipboard().setText(self._prompt())
        self._session.notices.tell(
            tr("The prompt is on the clipboard. The loop waits for the result on the card.")
        )

    def show_brief(self) -> None:
        self._session.spawn(self._show_brief())

    async def _show_brief(self) -> None:
        from kanban_desktop.loop import morning_brief
        from kanban_desktop.ui.loop.brief_dialog import BriefDialog

        if reports := await asyncio.to_thread(morning_brief.past, self._session.board.folder):
            await finished(
                BriefDialog(self._parent, list(map(morning_brief.brief_in, reports)), self._open_card)
            )
        else:
            self._session.notices.tell(tr("There is no brief yet. Each run leaves one."))

    async def continue_in_terminal(self, card: Summary) -> None:
        from kanban_desktop.loop import saved_conversations

        settings, agents = await self._settings()
        folder = self._session.board.folder
        agent = await asyncio.to_thread(
            saved_conversations.continue_in_terminal, folder, card.id, agents, settings
        )
        self._session.notices.tell(
            tr("Opened the card's last conversation with {agent} in a terminal.", agent=agent.label)
        )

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
        from kanban_desktop.loop.handoffs import log_path

        path = log_path(self._session.board.folder, log)
        if not path.is_file() or path.is_symlink():
            self._session.notices.tell(
                tr("There is no transcript: the agent printed nothing, ran elsewhere, or long ago.")
            )
        else:
            over = QApplication.activeModalWidget() or self._parent
            self._session.spawn(finished(TranscriptDialog(over, path, self._session.notices)))

    async def close(self) -> None:
        """When this returns, no agent is left."""
        self._closing = True
        self.stop()
        for dialog in list(self._dialogs):
            dialog.reject()
            await dialog.settled()
        await asyncio.wait([task for task in (self._running, self._recovering) if task])
