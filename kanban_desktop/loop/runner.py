"""One run of the loop: takes the planner's steps, several cards at a time, until none is left."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import assert_never

from kanban_desktop.agents import transcript
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.delivery import branching, lost_landings, stale_results
from kanban_desktop.loop import (
    board_in_git,
    card_upkeep,
    git_revert_pause,
    morning_brief,
    run_limits,
    run_links,
    run_pull_requests,
)
from kanban_desktop.loop.attempt import Attempt
from kanban_desktop.loop.card_upkeep import STALE_ERRORS
from kanban_desktop.loop.dispatcher import Dispatcher
from kanban_desktop.loop.job_pool import (
    LANDING_JOB,
    AttemptEnded,
    CardJobKey,
    ChecksEnded,
    ChecksNotRun,
    JobResult,
    QueueDrained,
)
from kanban_desktop.loop.landing_driver import LandingDriver
from kanban_desktop.loop.planner import PlannedStep
from kanban_desktop.loop.recovery import LoopLock, is_running
from kanban_desktop.loop.run_context import RunContext
from kanban_desktop.loop.run_limits import EndOfRun
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.loop.run_planning import RunPlanning
from kanban_desktop.loop.run_selection import WHOLE_BOARD, RunSelection
from kanban_desktop.loop.status import FinishedJob, RunEnding, RunPhase, RunStatus
from kanban_desktop.loop.stop_reason import BY_FAULT, ON_REQUEST, StopReason
from kanban_desktop.loop.turn_supervisor import TurnSupervisor
from kanban_desktop.model.agent_names import CHAT
from kanban_desktop.model.clock import now_ms
from kanban_desktop.model.errors import BoardError, PutBackError, UnreachableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import (
    Outcome,
    Stage,
)
from kanban_desktop.ops import recurring
from kanban_desktop.ops.board import Board
from kanban_desktop.remote import connections
from kanban_desktop.settings import declared, files
from kanban_desktop.store.revert_guard import RevertGuard
from kanban_desktop.workspace import worktree_status

_STALE_WAIT_S = 0.2
# Timers stand still while the machine sleeps, so a wait looks at the wall clock this often.
_LOOK_AT_CLOCK_S = 10
RECURRING_EVERY_S = 60.0


class Runner:
    """Use it from the thread of the event loop that runs it."""

    def __init__(
        self,
        board: Board,
        options: RunOptions,
        agents: Mapping[str, Agent],
        settings: files.Settings,
        on_status: Callable[[RunStatus], None],
        clock: Callable[[], int] = now_ms,
    ) -> None:
        self.agents = agents
        self.context = run = RunContext(board, options, agents, settings, on_status, clock)
        self._board, self._tracker, self._jobs = run.board, run.tracker, run.jobs
        self._planning, self._dispatcher = RunPlanning(run), Dispatcher(run)
        self._landing = LandingDriver(run.board, partial(run.jobs.show, LANDING_JOB), self._record_landing)
        # Not even a refusal could be written, so the queue would be tried for ever.
        self._has_landing_failed = False
        self._put_back = asyncio.Event()

    @property
    def options(self) -> RunOptions:
        return self.context.options

    @property
    def status(self) -> RunStatus:
        return self._tracker.status

    @property
    def whole_board(self) -> bool:
        return self._tracker.state.scope.whole_board

    def take_board(self, selection: RunSelection = WHOLE_BOARD) -> None:
        self._tracker.update(self._tracker.state.with_selection(selection))
        self._tracker.publish(whole_board=self.whole_board)

    def take_card(self, card_id: str, *, define_only: bool = False, agent: str = "") -> None:
        """Work on this card next, even if this run has given up on it."""
        if agent:
            self.context.routing.prefer(card_id, agent)
        self._tracker.update(self._tracker.state.with_card(card_id, define_only=define_only))

    def stop(self, reason: StopReason = ON_REQUEST) -> None:
        self._tracker.update(self._tracker.state.stopping(reason))
        self.context.links.stop()
        self._dispatcher.stop()
        self._stop_jobs(reason)
        self._tracker.changed.set()

    def finish_stage(self) -> None:
        self._tracker.update(self._tracker.state.finishing())
        self._tracker.changed.set()

    def stop_card(self, card_id: str) -> None:
        self._tracker.set_aside(card_id, Message("It was stopped."))
        self._jobs.stop(CardJobKey(card_id), ON_REQUEST)
        self._landing.stop_card(card_id)

    def supervisor_of(self, card_id: str) -> TurnSupervisor | None:
        """The way to the agent that is at work on this card, if one is."""
        worker = self._jobs.worker(CardJobKey(card_id))
        return worker.supervisor if isinstance(worker, Attempt) else None

    def _stop_jobs(self, reason: StopReason) -> None:
        self.context.stopped.set()
        self.context.out_of_patience.set()
        self._jobs.stop_all(reason)

    async def run(self, on_locked: Callable[[], object] = lambda: None) -> RunStatus:
        """Raises BusyError if another loop has the board. Every other end is in the status."""
        try:
            end = await self._work_with_the_lock(on_locked)
        except UnreachableError:
            # A stop gives up the request that a hung server holds, even one that starts the run.
            if not (self._tracker.state.stop_reason and (stopped := self._tracker.state.certain_end)):
                raise
            end = stopped
        ended_at = now_ms()
        # Saved before the end is published, since whoever hears of it may open the brief at once.
        if self.status.totals.last_of_card or end.how is not RunEnding.FINISHED:
            await self._save_brief(self._tracker.state.ended(end, ended_at).status)
        self._tracker.update(self._tracker.state.ended(end, ended_at))
        return self.status

    async def _work_with_the_lock(self, on_locked: Callable[[], object]) -> EndOfRun:
        run, board, loop = self.context, self._board, asyncio.get_running_loop()
        lock = await asyncio.to_thread(self._take_lock)
        worktree_status.drop_handed_on()

        def wake(_snapshot: object) -> None:
            loop.call_soon_threadsafe(self._notice_board)

        unfollow = board.follow(wake)
        repository, patience = None, asyncio.create_task(git_revert_pause.watch(run, self._put_back))
        recurrence = asyncio.create_task(self._keep_making_recurring_cards())
        try:
            on_locked()
            repository = await asyncio.to_thread(board_in_git.begin, board)
            async with (
                run.links.kept_in_sync(self._reconsider),
                run_pull_requests.followed(run, self._reconsider),
            ):
                end = await self._work()
            await run.links.sync_at_the_end(stopped=end.how is RunEnding.CANCELLED)
        finally:
            unfollow()
            patience.cancel()
            recurrence.cancel()
            # Only a fault of ours leaves any job.
            self._stop_jobs(BY_FAULT)
            await asyncio.gather(self._jobs.wait(), patience, recurrence, return_exceptions=True)
            if repository:
                with suppress(BoardError):
                    RevertGuard(board.folder).end()
            lock.release()
        if repository and self.status.history and not board.snapshot().put_back.cards:
            commits = run.settings.get(declared.COMMIT_BOARD)
            note = await asyncio.to_thread(board_in_git.at_the_end, board, repository, commits=commits)
            self._tracker.publish(board_note=note.text, board_uncommitted=note.is_uncommitted)
        return end

    def _take_lock(self) -> LoopLock:
        board = self._board
        connections.refuse_without_clone(board.folder)
        if board.address and self.options.choice == CHAT:
            raise BoardError(
                Message("A chat reports in the card's file, and this board's files are on its server.")
            )
        board.wait_until_loaded()
        if board.snapshot().put_back.cards and not is_running(board.folder):
            board_in_git.bring_back(board)
        lock = LoopLock(board)
        lock.take()
        return lock

    def _notice_board(self) -> None:
        snapshot = self._board.snapshot()
        if snapshot.stop_wanted and self._board.folder.stop_request.exists():
            self.stop()
        if snapshot.put_back.for_run:
            self._put_back.set()
        self._jobs.notice(snapshot)
        self._tracker.changed.set()

    def _reconsider(self) -> None:
        self._tracker.update(self._tracker.state.reconsidered(self._board.snapshot()))
        self._tracker.changed.set()

    @property
    def _is_board_away(self) -> bool:
        snapshot = self._board.snapshot()
        return bool(snapshot.offline or snapshot.put_back.for_run)

    async def _make_recurring_cards(self) -> None:
        # A card that cannot be made must not cost the night.
        with suppress(BoardError):
            await asyncio.to_thread(self._board.call, recurring.make_due)

    async def _keep_making_recurring_cards(self) -> None:
        """A run that watches may last for days with no window open. A server makes its own boards' cards."""
        while self.options.watch and not self._board.address:
            await asyncio.sleep(RECURRING_EVERY_S)
            await self._make_recurring_cards()

    async def _work(self) -> EndOfRun:
        run, board, tracker = self.context, self._board, self._tracker
        with suppress(PutBackError):
            await asyncio.to_thread(lost_landings.reopen_all, board)
        await self._make_recurring_cards()
        tracker.publish(base=await asyncio.to_thread(branching.base_of_run, board.folder, run.settings))
        await asyncio.to_thread(stale_results.refresh, board)
        while True:
            tracker.changed.clear()
            try:
                await self._collect_jobs()
                if not self._is_board_away and await self._take_one(await self._planning.next_steps()):
                    continue
            except UnreachableError:
                continue
            except PutBackError:
                # Only a run that is ending stops waiting for git, and that says why.
                await asyncio.sleep(_STALE_WAIT_S)
            except (EndOfRun, BoardError) as error:
                if not tracker.state.ending:
                    end = error if isinstance(error, EndOfRun) else EndOfRun(RunEnding.FAILED, str(error))
                    tracker.update(tracker.state.ending_with(end))
                    continue
            if (
                self._jobs
                or self.status.resumes_at
                or (self._is_board_away and tracker.state.may_start_stages)
            ):
                await self._wait_for_jobs_or_reset()
            elif not tracker.changed.is_set():
                end = tracker.state.certain_end or run_limits.natural_end(self.status, run.clock())
                if not await self._goes_on_watching(end):
                    return end
                # A commit on the base does not change the board, so a card that waits for one is polled.
                is_any_waiting = any(step.waits_for_base for step in self.status.upcoming)
                await self._wait_for_change(_LOOK_AT_CLOCK_S if is_any_waiting else None)

    async def _goes_on_watching(self, end: EndOfRun) -> bool:
        run = self.context
        if end.how is not RunEnding.FINISHED:
            return False
        if self.whole_board:
            await asyncio.to_thread(run_links.alert_once, self._board.folder, run.settings)
        goes_on = run.options.watch and self.status.phase is RunPhase.RUNNING and not run.is_past_stop_time
        if goes_on and self.whole_board:
            self._tracker.publish(idle_after=self.status.totals.jobs)
        return goes_on

    async def _wait_for_change(self, timeout_s: float | None) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._tracker.changed.wait(), timeout_s)

    async def _wait_for_jobs_or_reset(self) -> None:
        if not (until := self.status.resumes_at):
            await self._wait_for_change(None)
        elif (left_ms := until - self.context.clock()) > 0:
            await self._wait_for_change(min(left_ms / 1000, _LOOK_AT_CLOCK_S))
        else:
            self.context.routing.waited()
            self._tracker.update(self._tracker.state.resumed())

    async def _save_brief(self, status: RunStatus) -> None:
        report = morning_brief.report_of(status, self._board.snapshot())
        await asyncio.to_thread(morning_brief.save, self._board.folder, report)

    async def _collect_jobs(self) -> None:
        """Results are recorded only here, between plans, so that no plan sees half of one."""
        for key in self._jobs.finished():
            try:
                self._record(self._jobs.take_result(key))
            except STALE_ERRORS as error:
                if not isinstance(key, CardJobKey):
                    raise
                await self._retry_later(key.card, error)
            finally:
                self._jobs.hide(key)
                self._tracker.changed.set()
            await self.context.links.sync(whole=False)
            await self._save_brief(self.status)
            await asyncio.to_thread(transcript.prune, self._board.folder.runs)

    def _record(self, result: JobResult) -> None:
        match result:
            case AttemptEnded():
                self._dispatcher.conclude(result)
            case ChecksEnded(job):
                self._tracker.update(self._tracker.state.with_finished(job))
                if job.outcome == Outcome.STOPPED:
                    self._tracker.set_aside(job.working.card, job.reason)
            case ChecksNotRun(card_id, reason):
                self._tracker.set_aside(card_id, reason)
                self._tracker.publish(totals=self.status.totals.with_card(card_id, Outcome.FAILED))
            case QueueDrained():
                pass
            case _:
                assert_never(result)

    def _record_landing(self, job: FinishedJob) -> None:
        self._tracker.update(self._tracker.state.with_finished(job))
        self._jobs.hide(LANDING_JOB)

    async def _retry_later(self, card_id: str, error: BoardError) -> None:
        """The disk is ahead of the snapshot. Let the watcher catch up before the next plan."""
        if isinstance(error, UnreachableError):
            raise error
        self._tracker.update(self._tracker.state.after_stale_step(card_id, str(error)))
        await asyncio.sleep(_STALE_WAIT_S)

    async def _take_one(self, steps: list[PlannedStep]) -> bool:
        """Whether a step was taken, or the board is to be planned again."""
        is_stopping = self.status.phase is RunPhase.STOPPING
        if not is_stopping:
            self._start_landing()
            if await self._end_a_wait(steps):
                return True
        has_room = len(self._jobs.cards) < self._planning.at_once
        for step in (step for step in steps if not step.waits):
            try:
                if not step.tidies:
                    return (
                        has_room and not self._waits_for_landing(step) and await self._dispatcher.begin(step)
                    )
                if step.action != Stage.CHECKS:
                    await asyncio.to_thread(card_upkeep.move_on, self.context, step)
                    self._tracker.publish(totals=self.status.totals.with_card(step.card.id, Outcome.DONE))
                    return True
                if has_room and not self.context.stopped.is_set():
                    card_upkeep.start_checks(self.context, step.card)
                    return True
            except STALE_ERRORS as error:
                await self._retry_later(step.card.id, error)
                return True
        return False

    def _waits_for_landing(self, step: PlannedStep) -> bool:
        """One at a time, a card starts from the last one's work, so it has nothing to merge or recheck."""
        return (
            self._planning.at_once == 1 and step.action == Stage.IMPLEMENTATION and LANDING_JOB in self._jobs
        )

    async def _end_a_wait(self, steps: list[PlannedStep]) -> bool:
        for card in (step.card for step in steps if step.waits_for_base):
            if card.id in self._tracker.state.scope.set_aside:
                continue
            try:
                if await asyncio.to_thread(card_upkeep.end_wait, self.context, card):
                    return True
            except STALE_ERRORS as error:
                await self._retry_later(card.id, error)
                return True
        return False

    def _start_landing(self) -> None:
        if self._board.snapshot().landing_queue() and not (
            LANDING_JOB in self._jobs or self._has_landing_failed
        ):
            self._jobs.start(LANDING_JOB, self._landing, self._land())

    async def _land(self) -> QueueDrained:
        try:
            with suppress(UnreachableError):
                await self._landing.drain(lambda: not self._is_board_away)
        except BoardError:
            self._has_landing_failed = True
            raise
        return QueueDrained()
