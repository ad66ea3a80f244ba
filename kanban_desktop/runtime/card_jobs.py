"""The app's own work on cards outside a run: the landing queue, checks on request, and other work in git."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from kanban_desktop.loop.status import ActiveJob, FinishedJob
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model import stacks
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.recorded_work import Layer
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import (
    Outcome,
    ProofKind,
    Role,
)
from kanban_desktop.ops.board import Board
from kanban_desktop.runtime.card_questions import CardQuestions
from kanban_desktop.runtime.context import CoalescedTask, RuntimeContext
from kanban_desktop.runtime.events import JobEnded, JobsChanged, LandingEnded
from kanban_desktop.settings import files

if TYPE_CHECKING:
    from kanban_desktop.delivery.project_commands import JobContext
    from kanban_desktop.delivery.receipts import Receipt
    from kanban_desktop.loop.check_or_landing_job import CheckOrLandingJob
    from kanban_desktop.loop.landing_driver import LandingDriver

T = TypeVar("T")


@dataclass
class CheckTally:
    outcomes: Counter[str] = field(default_factory=Counter)
    # Cards for which nothing broke and no test shows the change. They are not among `outcomes`.
    nothing_broke: int = 0
    refusals: list[tuple[Summary, BoardError]] = field(default_factory=list)


class CardJobs:
    def __init__(self, context: RuntimeContext, is_run_going: Callable[[], bool]) -> None:
        self._context, self._board, self._is_run_going = context, context.board, is_run_going
        self._checks: list[CheckOrLandingJob] = []
        self._driver: LandingDriver | None = None
        self.questions = CardQuestions(context)
        self._landing = CoalescedTask(context, self._land)
        self._catching_up = CoalescedTask(context, self._catch_up)
        # So that one which cannot be checked is not tried for ever.
        self._tried: set[tuple[str, tuple[Layer, ...]]] = set()
        # Work on a thread cannot be cancelled, so closing calls what stops it, and waits.
        self._tracked: dict[asyncio.Future[Any], Callable[[], object]] = {}
        # From a card's Stop until its job has ended.
        self._hurry = ExitStack()

    @property
    def is_busy(self) -> bool:
        return bool(self._checks) or (self._driver is not None and self._driver.is_busy)

    def working_on(self, card_id: str) -> ActiveJob | None:
        working = [job.working for job in self._checks]
        if self._driver:
            working.append(self._driver.working)
        return next((job for job in working if job and job.card == card_id), None)

    def stop_card(self, card_id: str) -> None:
        if self.working_on(card_id):
            self._hurry.enter_context(self._board.in_a_hurry())
        for job in self._checks:
            if job.working and job.working.card == card_id:
                job.stop()
        if self._driver:
            self._driver.stop_card(card_id)

    def notice(self, board: Snapshot) -> None:
        for job in self._checks:
            job.notice(board)
        if self._driver:
            self._driver.notice(board)
        if self._context.is_server_away:
            return
        # A run lands the queue itself, and shows that in its status.
        if board.landing_queue() and not self._is_run_going():
            self._landing.request()
        elif self._next_to_catch_up(board):
            self._catching_up.request()

    async def in_git(self, work: Callable[[], T], stop: Callable[[], object] | None = None) -> T:
        """Blocking work, which closing waits for after it has called `stop`."""
        return await self._track(on_own_thread(work), stop or (lambda: None))

    async def check_again(self, cards: Sequence[Summary]) -> CheckTally:
        """One after the other, until one is stopped. A refusal is raised only if there is one card."""
        from kanban_desktop.delivery import check_job

        tally = CheckTally()
        for card in cards:
            if self._context.is_closing or tally.outcomes[Outcome.STOPPED]:
                break
            try:
                checked = await self._check(card, check_job.again)
            except BoardError as error:
                if len(cards) == 1:
                    raise
                tally.refusals.append((card, error))
                continue
            if checked.cause == ProofKind.NOTHING_BROKE:
                tally.nothing_broke += 1
            else:
                tally.outcomes[checked.outcome] += 1
        return tally

    async def close(self) -> None:
        if self._driver:
            self._driver.stop()
        for stop in self._tracked.values():
            stop()
        await asyncio.gather(self.questions.close(), *self._tracked, return_exceptions=True)

    def _report_progress(self, _job: ActiveJob) -> None:
        self._context.emit(JobsChanged())

    def _report_end(self) -> None:
        self._hurry.close()
        if not self._context.is_closing:
            self._context.emit(JobEnded())

    async def _track(self, work: Awaitable[T], stop: Callable[[], object]) -> T:
        task = asyncio.ensure_future(work)
        self._tracked[task] = stop
        try:
            return await task
        finally:
            del self._tracked[task]
            self._report_end()

    def _next_to_catch_up(self, board: Snapshot) -> Summary | None:
        """A run does this itself."""
        if self._is_run_going() or self._context.is_closing:
            return None
        busy = (column for column in board.columns if column.acts_as not in (Role.BACKLOG, Role.DONE))
        stacked = (card for column in busy for card in board.lane(column) if card.stacked_on)
        due = (card for card in stacked if stacks.can_catch_up(board, card))
        return next(
            (card for card in due if (card.id, tuple(stacks.wanted_layers(board, card))) not in self._tried),
            None,
        )

    async def _catch_up(self) -> None:
        from kanban_desktop.delivery import check_job

        while card := self._next_to_catch_up(board := self._board.snapshot()):
            self._tried.add((card.id, tuple(stacks.wanted_layers(board, card))))
            # The card says that it is out of date, and a person can have it checked to see the cause.
            with suppress(BoardError):
                await self._check(card, check_job.after_restack)

    async def _check(self, card: Summary, how: "Callable[[Board, str, JobContext], Receipt]") -> FinishedJob:
        from kanban_desktop.loop.check_or_landing_job import CheckOrLandingJob

        job = CheckOrLandingJob(self._board, self._report_progress)

        async def check() -> FinishedJob:
            try:
                settings = await asyncio.to_thread(files.load, self._board.folder.settings)
                return await job.check(card, settings, partial(how, self._board, card.id))
            finally:
                self._checks.remove(job)

        self._checks.append(job)
        return await self._track(check(), job.stop)

    async def _land(self) -> None:
        from kanban_desktop.loop.landing_driver import LandingDriver

        def report(job: FinishedJob) -> None:
            self._context.emit(LandingEnded(job))
            self._report_end()

        self._driver = LandingDriver(self._board, self._report_progress, report)
        try:
            await self._driver.drain(lambda: not self._is_run_going())
        finally:
            self._driver = None
            self._report_end()
