"""One run of the loop: takes the planner's steps, one at a time, until none is left."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from kanban_desktop.agents import transcript
from kanban_desktop.agents.finding import Agent
from kanban_desktop.loop import briefs
from kanban_desktop.loop.attempt import Attempt
from kanban_desktop.loop.exchange import Terms
from kanban_desktop.loop.outcome import Outcome
from kanban_desktop.loop.planner import Scope, Step, plan
from kanban_desktop.loop.recovery import LoopLock
from kanban_desktop.loop.router import Pick
from kanban_desktop.loop.routing import Route, Routing
from kanban_desktop.loop.status import Finished, Launch, RunStatus, Upcoming, Working
from kanban_desktop.model.clock import time_of_day
from kanban_desktop.model.errors import BoardError, ConflictError, MissingCardError, UnreadableError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.ops import queries, work
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.settings import declared, files

FAILURES_IN_A_ROW = 3
_STALE_TRIES = 5
_STALE_WAIT_S = 0.2
# Timers stand still while the machine sleeps, so a wait looks at the wall clock this often.
_LOOK_AT_CLOCK_S = 10


class Orders(NamedTuple):
    """What the person chose for one run."""

    # An agent's name, the orchestrator or chat.
    choice: str
    # None leaves it to the settings.
    max_dispatches: int | None = None
    # No stage starts after this moment.
    stops_at: int | None = None

    def budget(self, settings: files.Settings) -> int:
        return settings.get(declared.MAX_DISPATCHES) if self.max_dispatches is None else self.max_dispatches


class _Ended(Exception):
    def __init__(self, how: str, reason: str) -> None:
        self.how, self.reason = how, reason


class Runner:
    """Use it from the thread of the event loop that runs it."""

    def __init__(
        self,
        board: Board,
        orders: Orders,
        agents: Mapping[str, Agent],
        settings: files.Settings,
        on_status: Callable[[RunStatus], None],
        clock: Callable[[], int] = now_ms,
    ) -> None:
        self._board = board.acting_as(Actor("loop"))
        self.orders, self.agents = orders, agents
        self._on_status, self._clock = on_status, clock
        self._routing = Routing(orders.choice, agents, settings, clock)
        self._scope = Scope(whole_board=False, verify=settings.get(declared.VERIFY_CARDS))
        self.status = RunStatus(now_ms(), budget=orders.budget(settings), stops_at=orders.stops_at)
        self._attempt: Attempt | None = None
        self._picking: asyncio.Task[Pick] | None = None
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
        if self._picking:
            self._picking.cancel()
        self._changed.set()

    def finish_stage(self) -> None:
        if self.status.phase in ("running", "waiting"):
            self._publish(phase="finishing")
            self._changed.set()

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
        self._publish(phase="ended", retrying=frozenset(), ended=how, reason=reason, ended_at=now_ms())
        if self.status.attempts or how != "finished":
            await self._save_brief()
        return self.status

    async def _save_brief(self) -> None:
        await asyncio.to_thread(
            briefs.save, self._board.folder, briefs.report_of(self.status, self._board.snapshot())
        )

    async def _plan(self) -> list[Step]:
        board, scope = self._board.snapshot(), self._scope
        steps = await asyncio.to_thread(plan, board, replace(scope, retry=self._routing.retrying))
        current = self._attempt and self._attempt.card.id
        others = (step for step in steps if step.card.id != current)
        self._publish(upcoming=tuple(Upcoming(s.card.id, s.card.title, s.words, s.waits) for s in others))
        return steps if scope is self._scope else await self._plan()

    async def _next_step(self) -> Step:
        settings = await asyncio.to_thread(files.load, self._board.folder.settings)
        # A file that is broken in mid-run must not put the night on default models.
        if not settings.problems or settings.problems == self._routing.policy.settings.problems:
            self._routing.use(settings)
        steps = await self._plan()
        if problem := self._board.snapshot().problem:
            raise _Ended("failed", problem)
        step = steps[0] if steps and not steps[0].waits else None
        if step and step.tidies:
            return step
        # A retry that cannot be made at once is dropped: its card was moved, or taken by a person.
        for card_id in self._routing.retrying - {step.card.id if step else ""}:
            self._routing.forget(card_id)
        self._publish(retrying=self._routing.retrying)
        if self.status.phase == "stopping":
            raise _Ended("cancelled", "Stopped on request.")
        self._end_if_failing(nothing_left=step is None)
        if not step:
            waiting = f"{counted(len(steps), 'card waits', 'cards wait')}; nothing else is left."
            raise _Ended("finished", waiting if steps else "Nothing is left for the agent to do.")
        if self.status.phase == "finishing":
            raise _Ended("paused", "Stopped after the stage that was running.")
        if self.status.stops_at and self._clock() >= self.status.stops_at:
            raise _Ended(
                "paused", f"Reached its stop time, {time_of_day(self.status.stops_at, self._clock())}."
            )
        return step

    def _end_if_failing(self, *, nothing_left: bool) -> None:
        latest = [one for one in self.status.attempts if one.outcome != "escalated"][-FAILURES_IN_A_ROW:]
        if latest and all(one.outcome in ("failed", "unlaunchable") for one in latest):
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

    async def _pick(self, step: Step) -> Pick | None:
        """Before the card is moved, so that it stays in place. None means that it is time to plan again."""
        call, card_id = self._board.call, step.card.id
        if refusal := self._over_budget():
            await asyncio.to_thread(call, work.remark, card_id, "budget", "Dispatch budget reached", refusal)
            raise _Ended("budget", refusal)
        # A task of its own, so that Stop need not wait for a slow probe.
        picking = self._picking = asyncio.create_task(self._routing.pick(card_id))
        await asyncio.wait([picking])
        self._picking = None
        if picking.cancelled() or self.status.phase != "running":
            return None
        if not (picked := picking.result()).agent:
            await self._wait_for_reset(picked)
            return None
        if (agent := self._routing.agents.get(picked.agent)) and agent.problem:
            call = self._board.acting_as(Actor("agent", agent.label)).call
            await asyncio.to_thread(
                call, work.gave_up, card_id, step.stage, "failed", agent.problem, agent.problem, retries=True
            )
            raise _Ended("failed", agent.problem)
        return picked

    async def _wait_for_reset(self, picked: Pick) -> None:
        until, why = picked.resets_at, f"No agent can take work ({'; '.join(picked.ranking)})."
        if not until or not self._routing.policy.settings.get(declared.WAIT_FOR_RESET):
            raise _Ended("paused", f"{why} Restore an allowance or set up another CLI, then start again.")
        if self.status.stops_at and until >= self.status.stops_at:
            raise _Ended("paused", f"{why} The next reset is after the stop time.")
        self._publish(phase="waiting", resumes_at=until, reason=why)
        while self.status.phase == "waiting" and (left := until - self._clock()) > 0:
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), min(left / 1000, _LOOK_AT_CLOCK_S))
        self._routing.waited()
        self._publish(
            phase="running" if self.status.phase == "waiting" else self.status.phase,
            resumes_at=None,
            reason="",
        )

    async def _take(self, step: Step) -> None:
        card = step.card
        try:
            picked = None if step.tidies else await self._pick(step)
            if picked and step.is_dispatch:
                await self._dispatch(step, picked)
            elif picked or step.tidies:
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

    def _launched(self, launch: Launch) -> None:
        self._publish(launches=(*self.status.launches, launch))

    def _hand_over(self, prompt: str) -> None:
        self._publish(working=self.status.working and self.status.working._replace(prompt=prompt))

    async def _dispatch(self, step: Step, picked: Pick) -> None:
        card, scope = (
            (await asyncio.to_thread(self._board.call, queries.show, step.card.id)).card,
            self._scope,
        )
        if self.status.phase != "running":
            return
        route = self._routing.route(card, step.action, picked)
        define_only = card.id in scope.define and card.id not in scope.run
        terms = Terms(
            self._routing.policy.settings, self._spend, self._launched, self._hand_over, define_only
        )
        attempt = self._attempt = Attempt(self._board, step, route, terms)
        working = Working(
            card.id,
            card.title,
            step.action,
            route.label,
            attempt.started_at,
            attempt.log,
            route.model.value,
            route.level,
        )
        self._publish(working=working)
        watching = asyncio.create_task(self._keep_watch(attempt))
        try:
            self._conclude(working, route, await attempt.run())
        finally:
            self._attempt = None
            watching.cancel()
            with suppress(asyncio.CancelledError):
                await watching
            self._publish(working=None)
        await self._save_brief()
        await asyncio.to_thread(transcript.prune, self._board.folder.runs)

    def _conclude(self, working: Working, route: Route, outcome: Outcome) -> None:
        follows = self._routing.conclude(working.card, working.stage, route, outcome)
        finished = Finished(
            working, "escalated" if follows == "escalate" else outcome.kind, outcome.reason, outcome.cause
        )
        self._publish(attempts=(*self.status.attempts, finished), retrying=self._routing.retrying)
        if follows in ("switch", "escalate"):
            return
        self._widen(define=self._scope.define - {working.card})
        if follows == "end" or (outcome.kind == "unlaunchable" and not self._routing.policy.orchestrates):
            raise _Ended("failed", f"{working.agent}: {shortened(outcome.reason, 500)}")
        if outcome.kind == "budget":
            raise _Ended("budget", outcome.reason)
        if outcome.kind in ("failed", "unlaunchable", "stopped"):
            self._set_aside(working.card, shortened(outcome.reason, 200))
