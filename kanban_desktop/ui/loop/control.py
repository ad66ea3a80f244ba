"""Passes a person's commands for the loop to the runtime, and tells the widgets what the run does."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from kanban_desktop.loop.live_conversation import PermissionAnswer
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.loop.run_selection import RunSelection
from kanban_desktop.loop.status import ActiveJob, RunPhase, RunStatus
from kanban_desktop.model.card import Summary
from kanban_desktop.model.message import joined
from kanban_desktop.model.text import counted
from kanban_desktop.runtime import events
from kanban_desktop.runtime.front_end import Purpose
from kanban_desktop.runtime.project_runtime import ProjectRuntime
from kanban_desktop.settings import declared, files
from kanban_desktop.ui.drawer.drafts import Drafts
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.questions import RunQuestions
from kanban_desktop.ui.loop.transcript_view import open_transcript
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.ports import ShowCard
from kanban_desktop.ui.session import BoardSession

# Between two agents the status changes several times, and drawing each would delay the next agent.
_REDRAW_AFTER_MS = 120


class LoopControl(QObject):
    changed = Signal()
    ended = Signal()
    setup_changed = Signal()
    card_wanted = Signal()
    commit_wanted = Signal()
    # With the id of the card to begin at, or with none.
    review_wanted = Signal(str)

    def __init__(
        self,
        dialog_parent: QWidget,
        session: BoardSession,
        runtime: ProjectRuntime,
        questions: RunQuestions,
        drafts: Drafts,
        show_card: ShowCard,
    ) -> None:
        super().__init__()
        self._parent, self._session, self._drafts = dialog_parent, session, drafts
        self._run, self._agents, self._questions = runtime.run, runtime.agents, questions
        self._open_card = partial(show_card, to_answer=True)
        self.open_transcript = partial(open_transcript, dialog_parent, session)
        # Whether the run that `status` tells of, ended or not, is this window's.
        self.started_here = False
        self._starts_under_way = 0
        self._last_prompt = ""
        self._told: tuple[RunPhase, bool, bool] | None = None
        self._soon = QTimer(self, singleShot=True, interval=_REDRAW_AFTER_MS)
        self._soon.timeout.connect(self.changed)
        questions.setup_changed.connect(self.setup_changed)
        runtime.subscribe(self._handle)

    @property
    def status(self) -> RunStatus | None:
        return self._run.status

    @property
    def is_running(self) -> bool:
        """In this process or in another."""
        return self._run.is_running

    @property
    def is_own(self) -> bool:
        """Running in this process, so that closing the board would stop it."""
        return self._run.is_own

    @property
    def is_starting(self) -> bool:
        return self._starts_under_way > 0

    @property
    def phase(self) -> RunPhase:
        return self._run.phase

    @property
    def has_whole_board(self) -> bool:
        return self._run.has_whole_board

    def is_working_on(self, card: Summary) -> bool:
        return self._run.is_working_on(card.id)

    def start(self, options: RunOptions | None = None) -> None:
        self._begin(partial(self._run.start, options))

    def fill_in(self, cards: Sequence[Summary]) -> None:
        self._begin(partial(self._run.fill_in, cards))

    def run_cards(self, cards: Sequence[Summary], agent: str = "") -> None:
        self._begin(partial(self._run.run_cards, cards, agent))

    def run_anyway(self) -> None:
        self._begin(self._run.run_anyway)

    def _begin(self, give_work: Callable[[], Awaitable[bool]]) -> None:
        async def begin() -> None:
            try:
                await self._session.shown.wait()
                await self._drafts.save()
                await give_work()
            finally:
                self._starts_under_way -= 1

        self._starts_under_way += 1
        self._session.spawn(begin())

    def stop(self) -> None:
        self._run.stop()

    def finish_stage(self) -> None:
        self._run.finish_stage()

    def stop_card(self, card_id: str) -> None:
        self._run.stop_card(card_id)

    def job_of(self, card_id: str) -> ActiveJob | None:
        return (
            next((job for job in self.status.working if job.card == card_id), None) if self.status else None
        )

    def interrupt(self, card_id: str) -> None:
        self._run.interrupt(card_id)

    def go_on(self, card_id: str) -> None:
        self._run.go_on(card_id)

    def answer(self, card_id: str, request_id: str, answer: PermissionAnswer) -> None:
        self._run.answer(card_id, request_id, answer)

    def dismiss(self) -> None:
        self._run.dismiss()

    async def choose_agent(self) -> None:
        await self._agents.choose(Purpose.SAVE)

    async def agent_for_once(self, accept: str) -> str:
        from kanban_desktop.ui.loop.agent_choice import AgentDialog

        _settings, agents = await self._agents.load()
        dialog = AgentDialog(self._parent, agents, accept)
        dialog.remember.hide()
        return dialog.chosen() if await finished(dialog) else ""

    async def set_up(self) -> None:
        from kanban_desktop.ui.loop.setup_dialog import Ending

        ending = await self._questions.guide(starting=False)
        if ending == Ending.START:
            self.start()
        elif ending == Ending.ADD_A_CARD:
            self.card_wanted.emit()

    def open_setup(self) -> None:
        self._session.spawn(self.set_up())

    async def preview(
        self,
        selected: Sequence[Summary] = (),
        filtered: Sequence[Summary] | None = None,
        *,
        of_selected: bool = False,
    ) -> None:
        """It opens on the whole board unless `of_selected`, and offers the others."""
        from kanban_desktop.loop.preview import RunPreview, preview
        from kanban_desktop.ui.loop.planned_run import PlannedRun
        from kanban_desktop.ui.loop.preview_dialog import PreviewDialog
        from kanban_desktop.ui.loop.run_choices import run_choices

        await self._drafts.save()
        settings, agents = await self._agents.load()
        if choice := await self._agents.chosen(settings, agents, Purpose.PREVIEW):
            self._session.notices.tell(tr("Working out the run…"))
            options = RunOptions(
                choice, settings.get(declared.MAX_DISPATCHES), max_cost=settings.lowest(declared.MAX_COST)
            )

            async def plan_for(selection: RunSelection) -> RunPreview:
                # The plan offers to change a setting.
                now = await asyncio.to_thread(files.load, self._session.board.folder.settings)
                return await preview(self._session.board, options._replace(selection=selection), agents, now)

            choices = run_choices(self._session.snapshot, selected, filtered)
            chosen = len(choices) - 1 if of_selected else 0
            planned = await plan_for(choices[chosen].selection)
            self._session.notices.hide()
            plan = PlannedRun(self._session, planned, choices, chosen, plan_for)
            dialog = PreviewDialog(self._parent, plan, options, self._session, self.open_transcript)
            if await self._questions.answer_of(dialog):
                self.start(dialog.options)

    def _handle(self, event: events.RuntimeEvent) -> None:
        notices = self._session.notices
        match event:
            case events.RunChanged():
                self._status_changed()
            case events.RunEnded(status):
                self.ended.emit()
                if status.board_uncommitted:
                    offer = Offer(tr("Commit the board"), self.commit_wanted.emit)
                    notices.tell(tr("The board has uncommitted changes."), offer)
                elif status.board_note:
                    notices.tell(translate(status.board_note))
            case events.Recovered(cards):
                notices.tell(
                    tr(
                        "The last run was cut off. See the timeline of its {cards}.",
                        cards=counted(len(cards), "card", "cards"),
                    )
                )
            case events.SettingsProblems(problems):
                notices.refuse(translate(joined("\n", problems)))
            case events.CardsAssigned(change):
                self._session.catch_up()
                self._session.remember(tr("assigning to AI"), change)

    def _status_changed(self) -> None:
        if self.is_running:
            self.started_here = self.is_own
        before, self._last_prompt = self._last_prompt, self._prompt()
        # Nobody at this window asked for another process's prompt, so that leaves the clipboard alone.
        if self.is_own and self._last_prompt not in ("", before):
            self.copy_prompt()
        told, self._told = self._told, (self.phase, self.has_whole_board, self.status is None)
        # What decides the buttons shows at once.
        if told != self._told or not self.is_running:
            self._soon.stop()
            self.changed.emit()
        elif not self._soon.isActive():
            self._soon.start()

    def _prompt(self) -> str:
        return "".join(job.prompt for job in self.status.working) if self.status else ""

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
            # It may be the offer of this very brief.
            self._session.notices.hide()
            await finished(
                BriefDialog(self._parent, list(map(morning_brief.brief_in, reports)), self.review_wanted.emit)
            )
        else:
            self._session.notices.tell(tr("There is no brief yet. Each run leaves one."))

    async def continue_in_terminal(self, card: Summary) -> None:
        from kanban_desktop.loop import saved_conversations

        settings, agents = await self._agents.load()
        folder = self._session.board.folder
        agent = await asyncio.to_thread(
            saved_conversations.continue_in_terminal, folder, card.id, agents, settings
        )
        self._session.notices.tell(
            tr("Opened the card's last conversation with {agent} in a terminal.", agent=agent.label)
        )
