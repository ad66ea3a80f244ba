"""One run of the loop: takes the planner's steps, one at a time, until none is left."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kanban_desktop.agents import transcript
from kanban_desktop.agents.finding import Agent
from kanban_desktop.loop.attempt import Attempt, Outcome, Terms
from kanban_desktop.loop.planner import Scope, Step, plan
from kanban_desktop.loop.recovery import LoopLock
from kanban_desktop.loop.status import Finished, RunStatus, Upcoming, Working
from kanban_desktop.model.errors import BoardError, ConflictError, MissingCardError, UnreadableError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.ops import work
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings

FAILURES_IN_A_ROW = 3
_STALE_TRIES = 5
_STALE_WAIT_S = 0.2


class _Ended(Exception):
    def __init__(self, how: str, reason: str) -> None:
        self.how, self.reason = how, reason


class Runner:
    """Use it from the thread of the event loop that runs it."""

    def __init__(
        self,
        board: Board,
        agent: Agent,
        settings: Settings,
        on_status: Callable[[RunStatus], None],
        *,
        max_dispatches: int | None = None,
    ) -> None:
        self._board = board.acting_as(Actor("loop"))
        self._agent, self._settings, self._on_status = agent, settings, on_status
        self._scope = Scope(whole_board=False, verify=settings.get(declared.VERIFY_CARDS))
        budget = settings.get(declared.MAX_DISPATCHES) if max_dispatches is None else max_dispatches
        self.status = RunStatus(now_ms(), budget=budget)
        self._attempt: Attempt | None = None
        self._stale: Counter[str] = Counter()
        self._changed = asyncio.Event()

    @property
    def whole_board(self) -> bool:
        return self._scope.whole_board

    def take_board(self) -> None:
        self._widen(whole_board=True)

    def take_card(self, card_id: str, *, define_only: bool = False) -> None:
        """Work on this card next, even if this run has given up on it."""
        set_aside = {other: why for other, why in self._scope.set_aside.items() if other != card_id}
        if define_only:
            self._widen(define=self._scope.define | {card_id}, set_aside=set_aside)
        else:
            self._widen(run=self._scope.run | {card_id}, set_aside=set_aside)

    def stop(self) -> None:
        if self.status.phase != "ended":
            self._publish(phase="stopping")
        if self._attempt:
            self._attempt.stop()

    def finish_stage(self) -> None:
        if self.status.phase == "running":
            self._publish(phase="finishing")

    def stop_card(self, card_id: str) -> None:
        self._set_aside(card_id, "It was stopped.")
        if self._attempt and self._attempt.card.id == card_id:
            self._attempt.stop()

    def _widen(self, **changes: Any) -> None:
        self._scope = replace(self._scope, **changes)
        self._changed.set()

    def _set_aside(self, card_id: str, why: str) -> None:
        self._widen(set_aside={**self._scope.set_aside, card_id: f"Left for the next run. {why}"})

    def _publish(self, **changes: Any) -> None:
        if (status := replace(self.status, **changes)) != self.status:
            self.status = status
            self._on_status(status)

    async def run(self) -> RunStatus:
        """Raises BusyError if another loop has the board. Every other end is in the status."""
        lock, loop = LoopLock(self._board), asyncio.get_running_loop()
        await asyncio.to_thread(self._board.wait_until_loaded)
        await asyncio.to_thread(lock.take)

        def wake(_board: Snapshot) -> None:
            loop.call_soon_threadsafe(self._changed.set)

        unfollow = self._board.follow(wake)
        try:
            while True:
                await self._take(await self._next_step())
        except _Ended as ended:
            how, reason = ended.how, ended.reason
        except BoardError as error:
            how, reason = "failed", str(error)
        finally:
            unfollow()
            lock.release()
        self._publish(phase="ended", working=None, ended=how, reason=reason, ended_at=now_ms())
        return self.status

    async def _plan(self) -> list[Step]:
        board, scope = self._board.snapshot(), self._scope
        steps = await asyncio.to_thread(plan, board, scope)
        current = self._attempt and self._attempt.card.id
        others = (step for step in steps if step.card.id != current)
        self._publish(upcoming=tuple(Upcoming(s.card.id, s.card.title, s.words, s.waits) for s in others))
        return steps if scope is self._scope else await self._plan()

    async def _next_step(self) -> Step:
        steps = await self._plan()
        if problem := self._board.snapshot().problem:
            raise _Ended("failed", problem)
        step = steps[0] if steps and not steps[0].waits else None
        if step and step.tidies:
            return step
        if self.status.phase == "stopping":
            raise _Ended("cancelled", "Stopped on request.")
        self._end_if_failing(nothing_left=step is None)
        if not step:
            waiting = f"{counted(len(steps), 'card waits', 'cards wait')}; nothing else is left."
            raise _Ended("finished", waiting if steps else "Nothing is left for the agent to do.")
        if self.status.phase == "finishing":
            raise _Ended("paused", "Stopped after the stage that was running.")
        return step

    def _end_if_failing(self, *, nothing_left: bool) -> None:
        latest = self.status.attempts[-FAILURES_IN_A_ROW:]
        if latest and all(one.outcome == "failed" for one in latest):
            why = latest[-1].reason.partition("\n\n")[0]
            if len(latest) == FAILURES_IN_A_ROW:
                raise _Ended(
                    "failed", f"{latest[-1].working.agent} failed {len(latest)} times in a row. {why}"
                )
            if nothing_left:
                raise _Ended("failed", f"{latest[-1].working.agent} failed. {why}")

    def _over_budget(self) -> str:
        if self.status.budget and self.status.dispatches >= self.status.budget:
            cap = counted(self.status.budget, "dispatch", "dispatches")
            return f"Reached the budget of {cap}; no credits ran out. Raise or clear `loop.max_dispatches`."
        return ""

    def _spend(self) -> str:
        if not (refusal := self._over_budget()):
            self._publish(dispatches=self.status.dispatches + 1)
        return refusal

    async def _check_launchable(self, step: Step) -> None:
        """Before the card is moved, so that it stays in place."""
        call, card_id = self._board.call, step.card.id
        if refusal := self._over_budget():
            await asyncio.to_thread(call, work.remark, card_id, "budget", "Dispatch budget reached", refusal)
            raise _Ended("budget", refusal)
        if problem := self._agent.problem:
            call = self._board.acting_as(Actor("agent", self._agent.label)).call
            await asyncio.to_thread(call, work.gave_up, card_id, step.stage, "failed", problem, problem)
            raise _Ended("failed", problem)

    async def _take(self, step: Step) -> None:
        card = step.card
        try:
            if not step.tidies:
                await self._check_launchable(step)
            if step.is_dispatch:
                await self._dispatch(step)
            else:
                to_person = step.action == "hand over" or (
                    step.action == "deliver" and not self._scope.verify
                )
                call = self._board.call
                await asyncio.to_thread(call, work.advance, card.id, card.revision, step.column.id, to_person)
        except (ConflictError, MissingCardError, UnreadableError) as stale:
            # The disk is ahead of the snapshot. Let the watcher catch up, and plan again.
            self._stale[card.id] += 1
            if self._stale[card.id] == _STALE_TRIES:
                self._set_aside(card.id, str(stale))
                del self._stale[card.id]
            await asyncio.sleep(_STALE_WAIT_S)

    async def _keep_watch(self, attempt: Attempt) -> None:
        while True:
            self._changed.clear()
            attempt.notice(self._board.snapshot())
            await self._plan()
            await self._changed.wait()

    async def _dispatch(self, step: Step) -> None:
        card, scope = step.card, self._scope
        define_only = card.id in scope.define and card.id not in scope.run
        attempt = self._attempt = Attempt(
            self._board, step, self._agent, Terms(self._settings, self._spend, define_only)
        )
        working = Working(
            card.id, card.title, step.action, self._agent.label, attempt.started_at, attempt.transcript.path
        )
        self._publish(working=working)
        watching = asyncio.create_task(self._keep_watch(attempt))
        try:
            outcome = await attempt.run()
        finally:
            self._attempt = None
            watching.cancel()
            with suppress(asyncio.CancelledError):
                await watching
            self._publish(working=None)
        self._conclude(working, outcome)
        await asyncio.to_thread(transcript.prune, self._board.folder.runs)

    def _conclude(self, working: Working, outcome: Outcome) -> None:
        self._publish(attempts=(*self.status.attempts, Finished(working, *outcome)))
        self._widen(define=self._scope.define - {working.card})
        if outcome.kind == "unlaunchable":
            raise _Ended("failed", f"{working.agent} failed. {shortened(outcome.reason, 500)}")
        if outcome.kind == "budget":
            raise _Ended("budget", outcome.reason)
        if outcome.kind in ("failed", "stopped"):
            self._set_aside(working.card, shortened(outcome.reason, 200))
