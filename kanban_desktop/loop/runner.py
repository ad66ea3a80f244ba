"""One run of the loop: takes the planner's steps, several cards at a time, until none is left."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

from kanban_desktop.agents import transcript
from kanban_desktop.agents.finding import Agent
from kanban_desktop.delivery import branching, check_job, lost_landings, rehearsal, stale_results
from kanban_desktop.delivery.card_workspace import uses_worktrees
from kanban_desktop.delivery.project_commands import StoppedError
from kanban_desktop.loop import git_wait, morning_brief, run_limits, run_links, saved_conversations
from kanban_desktop.loop.agent_conversation import AttemptContext
from kanban_desktop.loop.attempt import Attempt
from kanban_desktop.loop.check_or_landing_job import CheckOrLandingJob
from kanban_desktop.loop.outcome import AttemptOutcome
from kanban_desktop.loop.planner import PlannedStep, RunScope, plan
from kanban_desktop.loop.recovery import LoopLock, is_running
from kanban_desktop.loop.routing_policy import AgentChoice
from kanban_desktop.loop.routing_state import Route, RoutingState
from kanban_desktop.loop.run_limits import Ended
from kanban_desktop.loop.run_links import RunLinks
from kanban_desktop.loop.status import ActiveJob, FinishedJob, RunStatus, UpcomingStep
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model import proof, rework
from kanban_desktop.model.agent_names import CHAT
from kanban_desktop.model.errors import (
    BoardError,
    BusyError,
    ConflictError,
    MissingCardError,
    PutBackError,
    UnreachableError,
    UnreadableError,
)
from kanban_desktop.model.events import Actor
from kanban_desktop.model.lease import CHECKS, CLAIM
from kanban_desktop.model.message import Message
from kanban_desktop.model.reverted_cards import RevertCause
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import shortened
from kanban_desktop.ops import delivery, lost_claims, queries, work
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.remote import connections
from kanban_desktop.settings import declared, files
from kanban_desktop.store.revert_guard import RevertGuard

_STALE_TRIES = 5
_STALE_WAIT_S = 0.2
_STALE = (ConflictError, MissingCardError, UnreadableError, BusyError)
# Timers stand still while the machine sleeps, so a wait looks at the wall clock this often.
_LOOK_AT_CLOCK_S = 10
_LOOK_AT_GIT_S = 0.25
# In place of a card's id: the job that lands the queue's first card, whichever that is.
_LANDING = ""


class RunOptions(NamedTuple):
    """What the person chose for one run."""

    # An agent's name, the orchestrator or chat.
    choice: str
    # None leaves it to the settings.
    max_dispatches: int | None = None
    # No stage starts after this moment.
    stops_at: int | None = None
    parallel: int | None = None
    # With nothing left, it waits for more.
    watch: bool = False
    skip_rehearsal: bool = False
    # How long it waits for cards that git has put back. A run that watches waits until it is stopped.
    git_wait_s: float = git_wait.GIT_WAIT_S

    def budget(self, settings: files.Settings) -> int:
        return settings.get(declared.MAX_DISPATCHES) if self.max_dispatches is None else self.max_dispatches

    def at_once(self, board: Board, settings: files.Settings) -> int:
        """Agents that share a folder would get in each other's way, and a person has one chat."""
        wanted = self.parallel or settings.get(declared.PARALLEL)
        return (
            wanted
            if wanted > 1 and self.choice != CHAT and uses_worktrees(board.folder.project, settings)
            else 1
        )


@dataclass
class _Job:
    worker: Attempt | CheckOrLandingJob
    # It gives what is left to do once it has ended. Only the run's own task does that, between plans.
    task: "asyncio.Task[Callable[[], None]]"


class Runner:
    """Use it from the thread of the event loop that runs it."""

    def __init__(
        self,
        board: Board,
        orders: RunOptions,
        agents: Mapping[str, Agent],
        settings: files.Settings,
        on_status: Callable[[RunStatus], None],
        clock: Callable[[], int] = now_ms,
    ) -> None:
        self._stopped = threading.Event()
        # Set, it ends the calls that wait for a server or for git.
        self._out_of_patience = threading.Event()
        self._board = board.acting_as(Actor("loop")).waiting_until(self._out_of_patience)
        # After the run: that the board's files were committed, or that they could be.
        self.board_note = ""
        self.orders, self.agents = orders, agents
        self._on_status, self._clock = on_status, clock
        self._routing = RoutingState(orders.choice, agents, settings, clock)
        self._scope = RunScope(whole_board=False)
        self.status = RunStatus(now_ms(), budget=orders.budget(settings), stops_at=orders.stops_at)
        self._jobs: dict[str, _Job] = {}
        self._working: dict[str, ActiveJob] = {}
        # Cards whose attempt has yet to launch its agent, and so has a claim on the budget.
        self._unlaunched: set[str] = set()
        self._at_once = 1
        # Not even the refusal could be written, so the queue would be tried for ever.
        self._landing_failed = False
        # Once set, no stage starts, and the run ends so when its jobs have.
        self._ending: Ended | None = None
        self._picking: asyncio.Task[AgentChoice] | None = None
        self._stale: Counter[str] = Counter()
        self._changed, self._put_back = asyncio.Event(), asyncio.Event()
        self._sources = RunLinks(self._board, lambda problems: self._publish(link_problems=problems))

    @property
    def whole_board(self) -> bool:
        return self._scope.whole_board

    @property
    def _settings(self) -> files.Settings:
        return self._routing.policy.settings

    @property
    def _is_board_away(self) -> bool:
        return bool(self._board.snapshot().offline or self._waits_for_git)

    @property
    def _may_go_on(self) -> bool:
        return self.status.phase == "running" and not self._ending

    def take_board(self) -> None:
        self._widen(whole_board=True)

    def take_card(self, card_id: str, *, define_only: bool = False, agent: str = "") -> None:
        """Work on this card next, even if this run has given up on it."""
        set_aside = {other: why for other, why in self._scope.set_aside.items() if other != card_id}
        if agent:
            self._routing.prefer(card_id, agent)
        if define_only:
            self._widen(define=self._scope.define | {card_id}, set_aside=set_aside)
        else:
            self._widen(run=self._scope.run | {card_id}, set_aside=set_aside)

    def stop(self) -> None:
        if self.status.phase != "ended":
            self._publish(phase="stopping", resumes_at=None)
        self._stopped.set()
        self._out_of_patience.set()
        self._sources.stop()
        for job in self._jobs.values():
            job.worker.stop()
        if self._picking:
            self._picking.cancel()
        self._changed.set()

    def finish_stage(self) -> None:
        if self.status.phase in ("running", "waiting"):
            self._publish(phase="finishing", resumes_at=None)
            self._changed.set()

    def stop_card(self, card_id: str) -> None:
        self._set_aside(card_id, Message("It was stopped."))
        for key, job in self._jobs.items():
            if card_id in (key, key in self._working and self._working[key].card):
                job.worker.stop()

    def _widen(self, **changes: Any) -> None:
        self._scope = replace(self._scope, **changes)
        self._changed.set()

    def _set_aside(self, card_id: str, why: str) -> None:
        self._widen(
            set_aside={**self._scope.set_aside, card_id: Message("Left for the next run. {why}", why=why)}
        )

    def _publish(self, **changes: Any) -> None:
        if (status := replace(self.status, **changes)) != self.status:
            self.status = status
            self._on_status(status)

    def _show(self, key: str, working: ActiveJob) -> None:
        if key in self._jobs:
            self._working[key] = working
            self._publish(working=tuple(self._working.values()))

    async def run(self) -> RunStatus:
        """Raises BusyError if another loop has the board. Every other end is in the status."""
        connections.refuse_without_clone(self._board.folder)
        if self._board.address and self.orders.choice == CHAT:
            raise BoardError(
                Message("A chat reports in the card's file, and this board's files are on its server.")
            )
        lock, loop = LoopLock(self._board), asyncio.get_running_loop()
        await asyncio.to_thread(self._board.wait_until_loaded)
        if self._board.snapshot().put_back.cards:
            await asyncio.to_thread(self._bring_back_unless_busy)
        await asyncio.to_thread(lock.take)

        def notice() -> None:
            if self._board.snapshot().stop_wanted and self._board.folder.stop_request.exists():
                self.stop()
            if self._waits_for_git:
                self._put_back.set()
            for job in self._jobs.values():
                job.worker.notice(self._board.snapshot())
            self._changed.set()

        def wake(_board: Snapshot) -> None:
            loop.call_soon_threadsafe(notice)

        unfollow = self._board.follow(wake)
        repository, patience = None, asyncio.create_task(self._keep_patience())
        try:
            repository = await asyncio.to_thread(git_wait.begin, self._board)
            async with self._sources.kept_in_sync(self._reconsider):
                ended = await self._work()
            await self._sources.sync_at_the_end(stopped=ended.how == "cancelled")
        finally:
            unfollow()
            patience.cancel()
            self._stopped.set()
            self._out_of_patience.set()
            # Only a fault of ours leaves any.
            for job in self._jobs.values():
                job.worker.stop()
            await asyncio.gather(*(job.task for job in self._jobs.values()), patience, return_exceptions=True)
            if repository:
                with suppress(BoardError):
                    RevertGuard(self._board.folder).end()
            lock.release()
        if repository and self.status.history and not self._board.snapshot().put_back.cards:
            commits = self._settings.get(declared.COMMIT_BOARD)
            self.board_note = await asyncio.to_thread(
                git_wait.at_the_end, self._board, repository, commits=commits
            )
        end: dict[str, Any] = {
            "phase": "ended",
            "ended": ended.how,
            "reason": ended.reason,
            "ended_at": now_ms(),
        }
        # First, since whoever hears of the end may open the brief at once.
        if self.status.history or ended.how != "finished":
            await self._save_brief(**end)
        self._publish(**end, retrying=frozenset())
        return self.status

    def _bring_back_unless_busy(self) -> None:
        if not is_running(self._board.folder):
            git_wait.bring_back(self._board)

    @property
    def _waits_for_git(self) -> str:
        return self._board.snapshot().put_back.for_run

    async def _keep_patience(self) -> None:
        """A task of its own, since the run's may be in a call that waits for git."""
        while True:
            await self._put_back.wait()
            await self._wait_for_git()
            self._put_back.clear()
            self._changed.set()

    async def _wait_for_git(self) -> None:
        since, pause, jobs = monotonic(), None, set(self._jobs)
        while (away := self._board.snapshot().put_back).cause:
            waited = monotonic() - since
            if not self.status.resumes_at:
                self._publish(reason=away.for_run)
            if away.cause == RevertCause.DISCARDED and waited > git_wait.DISCARDED_WAIT_S:
                await on_own_thread(partial(git_wait.bring_back, self._board))
            began_in_rebase = not (away.cards or self._jobs or self.status.history)
            is_too_long = not self.orders.watch and (waited > self.orders.git_wait_s or began_in_rebase)
            if not pause and (is_too_long or run_limits.is_over(self.status, self._clock())):
                pause, jobs = (
                    Ended("paused", Message("{for_run} Then start the loop again.", for_run=away.for_run)),
                    set(self._jobs),
                )
                self._ending = self._ending or pause
                self._out_of_patience.set()
                self._changed.set()
            await asyncio.sleep(_LOOK_AT_GIT_S)
        # Back before any agent had finished, so nothing was refused and the run can go on.
        if self._ending is pause and jobs <= self._jobs.keys() and not self._stopped.is_set():
            self._ending = None
            self._out_of_patience.clear()
        if not self.status.resumes_at:
            self._publish(reason="")

    def _reconsider(self) -> None:
        """A run that never ends must come back to a card once its ticket is free, or it was seen to."""
        board, aside = self._board.snapshot(), self._scope.set_aside
        kept = {one: why for one, why in aside.items() if (card := board.card(one)) and card.stopped}
        self._widen(set_aside=kept if self.orders.watch else aside)

    async def _is_to_watch(self, ended: Ended) -> bool:
        if ended.how == "finished" and self.whole_board:
            await asyncio.to_thread(run_links.alert_once, self._board.folder, self._settings)
        is_over = run_limits.is_over(self.status, self._clock())
        return (
            self.orders.watch and ended.how == "finished" and self.status.phase == "running" and not is_over
        )

    async def _work(self) -> Ended:
        with suppress(PutBackError):
            await asyncio.to_thread(lost_landings.reopen_all, self._board)
        self._publish(base=await asyncio.to_thread(branching.base_of_run, self._board.folder, self._settings))
        await asyncio.to_thread(stale_results.refresh, self._board)
        while True:
            self._changed.clear()
            try:
                await self._reap()
                if not self._is_board_away and await self._take_one(await self._plan()):
                    continue
            except UnreachableError:
                continue
            except PutBackError:
                # Only a run that is ending stops waiting for git, and that says why.
                await asyncio.sleep(_STALE_WAIT_S)
            except (Ended, BoardError) as end:
                if not self._ending:
                    self._ending = end if isinstance(end, Ended) else Ended("failed", str(end))
                    self._publish(resumes_at=None)
                    continue
            if self._jobs or self.status.resumes_at or (self._is_board_away and self._may_go_on):
                await self._wait()
            elif not self._changed.is_set():
                if not await self._is_to_watch(
                    ended := run_limits.of(self.status, self._ending, self._clock())
                ):
                    return ended
                await self._wait_for_work()

    async def _wait_for_work(self) -> None:
        """A commit on the base does not change the board, so a card that waits for one is looked at."""
        is_any_waiting = any(proof.is_waiting(one.waits) for one in self.status.upcoming)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), _LOOK_AT_CLOCK_S if is_any_waiting else None)

    async def _wait(self) -> None:
        if not (until := self.status.resumes_at):
            await self._changed.wait()
        elif (left := until - self._clock()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), min(left / 1000, _LOOK_AT_CLOCK_S))
        else:
            self._routing.waited()
            self._publish(phase="running", resumes_at=None, reason="")

    async def _save_brief(self, **changes: Any) -> None:
        report = morning_brief.report_of(replace(self.status, **changes), self._board.snapshot())
        await asyncio.to_thread(morning_brief.save, self._board.folder, report)

    def _spawn(
        self, key: str, worker: Attempt | CheckOrLandingJob, run: Coroutine[Any, Any, Callable[[], None]]
    ) -> None:
        self._jobs[key] = job = _Job(worker, asyncio.create_task(run))
        job.task.add_done_callback(lambda _task: self._changed.set())

    async def _reap(self) -> None:
        for key, job in [(key, job) for key, job in self._jobs.items() if job.task.done()]:
            del self._jobs[key]
            self._working.pop(key, None)
            self._unlaunched.discard(key)
            try:
                job.task.result()()
            except _STALE as stale:
                await self._note_stale(key, stale)
            finally:
                self._publish(working=tuple(self._working.values()))
                self._changed.set()
            await self._sources.sync(whole=False)
            await self._save_brief()
            await asyncio.to_thread(transcript.prune, self._board.folder.runs)

    async def _note_stale(self, card_id: str, stale: BoardError) -> None:
        """The disk is ahead of the snapshot. Let the watcher catch up, and plan again."""
        if card_id == _LANDING or isinstance(stale, UnreachableError):
            raise stale
        self._stale[card_id] += 1
        if self._stale[card_id] == _STALE_TRIES:
            self._set_aside(card_id, str(stale))
            del self._stale[card_id]
        await asyncio.sleep(_STALE_WAIT_S)

    async def _plan(self) -> list[PlannedStep]:
        settings = await asyncio.to_thread(files.load, self._board.folder.settings)
        # A file that is broken in mid-run must not put the night on default models, or lift its budget.
        self._routing.use(settings := settings.or_as_in(self._settings))
        self._at_once = await asyncio.to_thread(self.orders.at_once, self._board, settings)
        if any(lease.stage == CLAIM for lease in self._board.snapshot().leases.values()):
            await asyncio.to_thread(self._board.call, lost_claims.sweep)
        board, scope = self._board.snapshot(), self._scope
        planned = replace(scope, retry=self._routing.retrying, verify=settings.get(declared.VERIFY_CARDS))
        planned = replace(planned, carries=settings.get(declared.PUSH))
        steps = [
            step for step in await asyncio.to_thread(plan, board, planned) if step.card.id not in self._jobs
        ]
        # A retry that cannot be made is dropped: its card was moved, or taken by a person.
        for card_id in self._routing.retrying - {
            *self._jobs,
            *(step.card.id for step in steps if not step.waits),
        }:
            self._routing.forget(card_id)
        self._publish(
            upcoming=tuple(UpcomingStep(s.card.id, s.card.title, s.words, s.waits) for s in steps),
            retrying=self._routing.retrying,
            budget=self.orders.budget(settings),
        )
        if board.problem:
            raise Ended("failed", board.problem)
        return steps if scope is self._scope else await self._plan()

    async def _take_one(self, steps: list[PlannedStep]) -> bool:
        """Whether a step was taken, or the board is to be planned again."""
        stopping = self.status.phase == "stopping"
        if (
            self._board.snapshot().landing_queue()
            and _LANDING not in self._jobs
            and not stopping
            and not self._landing_failed
        ):
            self._spawn(
                _LANDING,
                chore := CheckOrLandingJob(self._board, partial(self._show, _LANDING)),
                self._land(chore),
            )
        if not stopping and await self._end_a_wait(steps):
            return True
        has_room = len(self._jobs.keys() - {_LANDING}) < self._at_once
        for step in (step for step in steps if not step.waits):
            try:
                if step.tidies and step.action != CHECKS:
                    await self._put_away(step)
                    return True
                if step.action == CHECKS and has_room and not stopping:
                    chore = CheckOrLandingJob(self._board, partial(self._show, step.card.id))
                    self._spawn(step.card.id, chore, self._check(chore, step))
                    return True
                if not step.tidies:
                    return has_room and await self._begin(step)
            except _STALE as stale:
                await self._note_stale(step.card.id, stale)
                return True
        return False

    async def _end_a_wait(self, steps: list[PlannedStep]) -> bool:
        """Has a card checked again whose check failed on its base too, once that may have changed."""
        board, call = self._board, self._board.call
        for card in (step.card for step in steps if proof.is_waiting(step.waits)):
            if card.id in self._scope.set_aside:
                continue
            try:
                found = (await asyncio.to_thread(call, queries.show, card.id)).card
                if not await asyncio.to_thread(check_job.has_waited_enough, board, found, self._settings):
                    continue
                why = Message("The base or the checks have changed.")
                await asyncio.to_thread(call, delivery.outdated, card.id, card.revision, why)
            except _STALE as stale:
                await self._note_stale(card.id, stale)
            return True
        return False

    async def _rehearse(self) -> None:
        loop = asyncio.get_running_loop()

        def show(**changes: Any) -> None:
            loop.call_soon_threadsafe(partial(self._publish, **changes))

        rehearse = partial(
            rehearsal.rehearse,
            self._board,
            self._settings,
            self._stopped,
            lambda words: show(rehearsing=words),
            in_place=self.orders.choice == CHAT,
            logs_to=lambda path: show(rehearsal_log=path),
        )
        try:
            found = await on_own_thread(rehearse)
        except StoppedError:
            return
        finally:
            self._publish(rehearsing="", rehearsal_log=None)
        self._publish(rehearsal=found)
        if not found.ready:
            raise Ended(
                "failed",
                Message("No agent was launched. {cause} {advice}", cause=found.cause, advice=found.advice),
            )

    async def _put_away(self, step: PlannedStep) -> None:
        card, call = step.card, self._board.call
        found = (await asyncio.to_thread(call, queries.show, card.id)).card
        if card.finished and (why := await asyncio.to_thread(check_job.is_outdated, self._board, found)):
            await asyncio.to_thread(call, delivery.outdated, card.id, card.revision, why)
            return
        to_person = step.action == "hand over" or not self._settings.get(declared.VERIFY_CARDS)
        await asyncio.to_thread(call, work.advance, card.id, card.revision, step.column.id, to_person)
        if to_person:
            await asyncio.to_thread(stale_results.refresh, self._board, [card.id], only_conflicts=True)

    async def _check(self, chore: CheckOrLandingJob, step: PlannedStep) -> Callable[[], None]:
        card = step.card
        run = partial(
            check_job.after_stage, self._board, card.id, card.revision, by_chat=self.orders.choice == CHAT
        )
        try:
            finished = await chore.check(card, self._settings, run)
        except _STALE:
            raise
        except BoardError as error:
            reason = Message("Its checks could not run. {error}", error=error)
            await asyncio.to_thread(self._board.call, work.gave_up, card.id, CHECKS, "failed", reason, reason)
            return partial(self._set_aside, card.id, reason)

        def conclude() -> None:
            self._publish(history=(*self.status.history, finished))
            if finished.outcome == "stopped":
                self._set_aside(card.id, finished.reason)

        return conclude

    async def _land(self, chore: CheckOrLandingJob) -> Callable[[], None]:
        self._landing_failed = True
        try:
            finished = await chore.land_next()
        except UnreachableError:
            # The queue is taken up again when the server is back.
            finished = None
        self._landing_failed = False
        return lambda: self._publish(history=(*self.status.history, *filter(None, [finished])))

    def _spend(self, card_id: str) -> str:
        self._unlaunched.discard(card_id)
        if not (refusal := run_limits.over_budget(self.status, len(self._unlaunched))):
            self._publish(dispatches=self.status.dispatches + 1)
        return refusal

    def _stay_with(self, card_id: str) -> str:
        has_come_back = rework.feedback(self._board.call(queries.show, card_id).events)
        return (
            saved_conversations.recall(self._board.folder, card_id, "implementation").agent
            if has_come_back
            else ""
        )

    async def _begin(self, step: PlannedStep) -> bool:
        """The agent is picked before the card is moved, so that without one the card stays in place."""
        call, card = self._board.call, step.card
        if self._ending or self.status.phase != "running" or run_limits.is_over(self.status, self._clock()):
            return False
        if refusal := run_limits.over_budget(self.status, len(self._unlaunched)):
            if self._jobs:
                return False
            await asyncio.to_thread(
                call, work.remark, card.id, "budget", Message("Dispatch budget reached"), refusal
            )
            raise Ended("budget", refusal)
        stay = await asyncio.to_thread(self._stay_with, card.id) if step.stage == "implementation" else ""
        # A task of its own, so that Stop need not wait for a slow probe.
        picking = self._picking = asyncio.create_task(self._routing.pick(card.id, stay, step.stage))
        await asyncio.wait([picking])
        self._picking = None
        if picking.cancelled() or self.status.phase != "running":
            return True
        if not (picked := picking.result()).agent:
            if not self._jobs:
                self._publish(**run_limits.wait_for_reset(self.status, picked, self._settings))
            return False
        if (agent := self._routing.agents.get(picked.agent)) and agent.problem:
            call = self._board.acting_as(Actor("agent", agent.label)).call
            await asyncio.to_thread(
                call, work.gave_up, card.id, step.stage, "failed", agent.problem, agent.problem, retries=True
            )
            raise Ended("failed", agent.problem)
        only_defines = card.id in self._scope.define and card.id not in self._scope.run
        if not (self.status.rehearsal or self.orders.skip_rehearsal or only_defines):
            await self._rehearse()
            return True
        if card.link and step.action in ("start", "implementation"):
            if refusal := await self._sources.claim(card):
                self._set_aside(card.id, refusal)
                return True
            # The claim may have brought news.
            step = step._replace(card=(card := self._board.snapshot().card(card.id) or card))
        await asyncio.to_thread(run_links.note_work, self._board.folder)
        if step.is_dispatch:
            await self._dispatch(step, picked)
        else:
            await asyncio.to_thread(call, work.advance, card.id, card.revision, step.column.id)
        return True

    async def _dispatch(self, step: PlannedStep, picked: AgentChoice) -> None:
        card = (await asyncio.to_thread(self._board.call, queries.show, step.card.id)).card
        if self.status.phase != "running":
            return
        route = self._routing.route(card, step.action, picked)
        terms = AttemptContext(
            self._settings,
            partial(self._spend, card.id),
            lambda: not run_limits.over_budget(self.status, len(self._unlaunched)),
            lambda launch: self._publish(launches=(*self.status.launches, launch)),
            lambda prompt: self._show(card.id, working._replace(prompt=prompt)),
            define_only=card.id in self._scope.define and card.id not in self._scope.run,
        )
        attempt = Attempt(self._board, step, route, terms)
        working = ActiveJob(
            card.id,
            card.title,
            step.action,
            route.label,
            attempt.started_at,
            attempt.log,
            route.model.value,
            route.level,
        )

        async def run() -> Callable[[], None]:
            return partial(self._conclude, working, route, await attempt.run())

        self._unlaunched.add(card.id)
        self._spawn(card.id, attempt, run())
        self._show(card.id, working)

    def _conclude(self, working: ActiveJob, route: Route, outcome: AttemptOutcome) -> None:
        follows = self._routing.conclude(working.card, working.stage, route, outcome)
        finished = FinishedJob(
            working, "escalated" if follows == "escalate" else outcome.kind, outcome.reason, outcome.cause
        )
        self._publish(history=(*self.status.history, finished), retrying=self._routing.retrying)
        if follows in ("switch", "escalate"):
            return
        self._widen(define=self._scope.define - {working.card})
        if outcome.kind in ("failed", "unlaunchable", "stopped", "interrupted", "budget"):
            self._set_aside(working.card, shortened(outcome.reason, 200))
        if follows == "end" or outcome.kind == "unlaunchable":
            raise Ended("failed", f"{working.agent}: {shortened(outcome.reason, 500)}")
        if outcome.kind == "budget":
            raise Ended("budget", outcome.reason)
        run_limits.refuse_if_failing(self.status)
