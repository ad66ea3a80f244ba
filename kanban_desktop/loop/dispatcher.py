"""Giving a planned step to an agent, and deciding what follows from how its attempt ended."""

import asyncio
from functools import partial
from operator import attrgetter
from typing import Any

from kanban_desktop.agents import sandboxing
from kanban_desktop.delivery import rehearsal
from kanban_desktop.delivery.project_commands import StoppedError
from kanban_desktop.loop import payments, run_limits, run_links, saved_conversations
from kanban_desktop.loop.attempt import Attempt
from kanban_desktop.loop.attempt_context import AttemptContext
from kanban_desktop.loop.job_pool import AttemptEnded, CardJobKey
from kanban_desktop.loop.planner import PlannedStep, StepAction
from kanban_desktop.loop.routing_policy import AgentChoice, FollowUp
from kanban_desktop.loop.run_context import RunContext
from kanban_desktop.loop.run_limits import EndOfRun
from kanban_desktop.loop.status import ESCALATED, ActiveJob, FinishedJob, RunEnding, RunPhase
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model import rework
from kanban_desktop.model.agent_names import CHAT
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import (
    ActorKind,
    Outcome,
    Stage,
    StopKind,
)
from kanban_desktop.ops import loop_stages, queries
from kanban_desktop.sandbox import availability
from kanban_desktop.sandbox.availability import SandboxError

# What a ticket's news can change of a card's next step.
_PLANNED_BY = attrgetter(
    "column", "assignee", "defined", "blocked", "cancelled", "depends_on", "parent", "ticket_waits_for"
)


class Dispatcher:
    def __init__(self, run: RunContext) -> None:
        self._run, self._board, self._tracker = run, run.board, run.tracker
        self._picking: asyncio.Task[AgentChoice] | None = None

    def stop(self) -> None:
        if self._picking:
            self._picking.cancel()

    async def begin(self, step: PlannedStep) -> bool:
        """Whether the board is to be planned again. Raises EndOfRun.

        The agent is picked before the card is moved, so that without one the card stays in place.
        """
        run, card = self._run, step.card
        if not await self._may_begin(step):
            return False
        await self._refuse_broken_sandbox()
        if not (picked := await self._pick(step)):
            return True
        if not picked.agent:
            if not run.jobs:
                until, why = run_limits.next_reset(self._tracker.status, picked, run.settings)
                self._tracker.update(self._tracker.state.waiting(until, why))
            return False
        await self._refuse_missing_agent(step, picked)
        await self._refuse_unannounced_key(picked.agent)
        state = self._tracker.state
        if not (state.status.rehearsal or run.options.skip_rehearsal or state.only_defines(card.id)):
            await self._rehearse()
            return True
        if card.link:
            if not await self._is_still_due(step):
                return True
            card = self._board.snapshot().card(card.id) or card
        await asyncio.to_thread(run_links.note_work, self._board.folder)
        if step.is_dispatch:
            await self._dispatch(step._replace(card=card), picked)
        else:
            await asyncio.to_thread(
                self._board.call,
                loop_stages.advance,
                card.id,
                card.revision,
                step.column.id,
                False,
                step.is_stacked,
            )
        return True

    async def _is_still_due(self, step: PlannedStep) -> bool:
        """With the news of the card's ticket, which is claimed if the step is to build it."""
        card, links = step.card, self._run.links
        refusal = await links.refresh(card)
        if not refusal:
            now = self._board.snapshot().card(card.id)
            if not now or _PLANNED_BY(now) != _PLANNED_BY(card):
                return False
            if step.action in (StepAction.START, Stage.IMPLEMENTATION):
                refusal = await links.claim(now)
        if refusal:
            self._tracker.set_aside(card.id, refusal)
        return not refusal

    async def _may_begin(self, step: PlannedStep) -> bool:
        run = self._run
        if not self._tracker.state.may_start_stages or run.is_past_stop_time:
            return False
        refusal = run.budget.refusal()
        if refusal and not run.jobs:
            heading = Message("Dispatch budget reached")
            await asyncio.to_thread(
                self._board.call, loop_stages.remark, step.card.id, EventType.BUDGET, heading, refusal
            )
            raise EndOfRun(RunEnding.BUDGET, refusal)
        return not refusal

    async def _refuse_broken_sandbox(self) -> None:
        """The run was refused at its start for this, but it can be turned on in mid-run."""
        try:
            await asyncio.to_thread(availability.refuse_if_broken, self._run.settings)
        except SandboxError as error:
            raise EndOfRun(RunEnding.FAILED, str(error)) from error

    def _earlier_agent(self, step: PlannedStep) -> str:
        """Work that has come back, or been answered, stays with the agent that did it."""
        if step.stage != Stage.IMPLEMENTATION:
            return ""
        if not rework.goes_on(self._board.call(queries.show, step.card.id).events):
            return ""
        return saved_conversations.recall(self._board.folder, step.card.id, step.stage).agent

    async def _pick(self, step: PlannedStep) -> AgentChoice | None:
        """Nothing, if the run was told to stop or to finish meanwhile."""
        earlier = await asyncio.to_thread(self._earlier_agent, step)
        # A task of its own, so that Stop need not wait for a slow probe.
        picking = asyncio.create_task(self._run.routing.pick(step.card.id, earlier, step.stage))
        self._picking = picking
        await asyncio.wait([picking])
        self._picking = None
        if picking.cancelled() or self._tracker.status.phase is not RunPhase.RUNNING:
            return None
        return picking.result()

    async def _refuse_missing_agent(self, step: PlannedStep, picked: AgentChoice) -> None:
        if (agent := self._run.routing.agents.get(picked.agent)) and (problem := agent.problem):
            call = self._board.acting_as(Actor(ActorKind.AGENT, agent.label)).call
            await asyncio.to_thread(
                call,
                loop_stages.gave_up,
                step.card.id,
                step.stage,
                EventType.FAILED,
                problem,
                problem,
                retries=True,
                stop_kind=StopKind.FAILED,
            )
            raise EndOfRun(RunEnding.FAILED, problem)

    async def _refuse_unannounced_key(self, name: str) -> None:
        """The settings can bring in another agent in mid-run, when nobody is there to be asked."""
        run = self._run
        if name in run.payments or name not in run.routing.agents:
            return
        paid = await payments.of_agents([run.routing.agents[name]])
        for one in await asyncio.to_thread(payments.untold, paid, payments.Notice.WARNED):
            words = Message("{payment} It was not part of this run, so start again to agree to that.")
            raise EndOfRun(RunEnding.PAUSED, words.format(payment=one.in_words()))
        run.payments |= payments.in_words(paid)

    async def _rehearse(self) -> None:
        run, loop = self._run, asyncio.get_running_loop()

        def show(**changes: Any) -> None:
            loop.call_soon_threadsafe(partial(self._tracker.publish, **changes))

        rehearse = partial(
            rehearsal.rehearse,
            self._board,
            run.settings,
            run.stopped,
            lambda words: show(rehearsing=words),
            in_place=run.options.choice == CHAT,
            logs_to=lambda path: show(rehearsal_log=path),
        )
        try:
            result = await on_own_thread(rehearse)
        except StoppedError:
            return
        finally:
            self._tracker.publish(rehearsing="", rehearsal_log=None)
        self._tracker.publish(rehearsal=result)
        if not result.ready:
            raise EndOfRun(
                RunEnding.FAILED,
                Message("No agent was launched. {cause} {advice}", cause=result.cause, advice=result.advice),
            )

    def _spend(self, card_id: str) -> str:
        refusal = self._run.budget.spend(card_id)
        self._tracker.publish(dispatches=self._run.budget.spent)
        return refusal

    def _add_cost(self, dollars: float) -> bool:
        budget = self._run.budget
        budget.cost = round(budget.cost + dollars, 8)
        self._tracker.publish(cost=budget.cost)
        return budget.cost_left != 0

    async def _dispatch(self, step: PlannedStep, picked: AgentChoice) -> None:
        run, tracker = self._run, self._tracker
        card = (await asyncio.to_thread(self._board.call, queries.show, step.card.id)).card
        if tracker.status.phase is not RunPhase.RUNNING:
            return
        key, route = CardJobKey(card.id), run.routing.route(card, step.action, picked)
        agent = None if route.is_chat else route.agent
        sandbox = sandboxing.kind_for(agent, run.settings) if agent else SandboxKind.NONE
        context = AttemptContext(
            run.settings,
            run.budget,
            spend=partial(self._spend, card.id),
            add_cost=self._add_cost,
            show=lambda live: run.jobs.show(key, job._replace(live=live)),
            payment=run.payments.get(route.name, ""),
            launched=lambda launch: tracker.update(tracker.state.with_launch(launch)),
            hand_over=lambda prompt: run.jobs.show(key, job._replace(prompt=prompt)),
            define_only=tracker.state.only_defines(card.id),
            sandbox=sandbox,
        )
        attempt = Attempt(self._board, step, route, context)
        job = ActiveJob(
            card.id,
            card.title,
            step.action,
            route.label,
            attempt.started_at,
            attempt.log,
            route.model.value,
            route.level,
            sandbox=sandbox if availability.is_on(run.settings) else None,
        )

        async def make_attempt() -> AttemptEnded:
            try:
                return AttemptEnded(job, route, await attempt.run())
            finally:
                run.budget.release(card.id)

        run.budget.reserve(card.id)
        run.jobs.start(key, attempt, make_attempt())
        run.jobs.show(key, job)

    def conclude(self, ended: AttemptEnded) -> None:
        """Raises EndOfRun."""
        (job, route, outcome), routing, tracker = ended, self._run.routing, self._tracker
        follows = routing.conclude(job.card, job.stage, route, outcome)
        kind = ESCALATED if follows is FollowUp.ESCALATE else outcome.kind
        state = tracker.state.with_finished(FinishedJob(job, kind, outcome.reason, outcome.cause))
        tracker.update(state.with_status(retrying=routing.retrying))
        if follows in (FollowUp.SWITCH, FollowUp.ESCALATE):
            return
        tracker.update(tracker.state.without_definition_of(job.card))
        if not outcome.has_report:
            tracker.set_aside(job.card, shortened(outcome.reason, 200))
        if follows is FollowUp.END_RUN or outcome.kind is Outcome.UNLAUNCHABLE:
            reason = Message("{agent}: {reason}", agent=job.agent, reason=shortened(outcome.reason, 500))
            raise EndOfRun(RunEnding.FAILED, reason)
        if outcome.kind is Outcome.BUDGET:
            raise EndOfRun(RunEnding.BUDGET, outcome.reason)
        run_limits.refuse_if_failing(tracker.status)
