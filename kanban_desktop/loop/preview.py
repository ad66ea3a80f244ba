"""What a run would do if every stage went well, without launching an agent or changing the board."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kanban_desktop.agents import sandboxing
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.delivery import branching
from kanban_desktop.loop import payments, sandbox_terms
from kanban_desktop.loop.payments import AgentPayment
from kanban_desktop.loop.planner import PlannedStep, RunScope, StepAction, plan
from kanban_desktop.loop.routing_state import RoutingState
from kanban_desktop.loop.run_estimate import RunEstimate, estimate
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.loop.run_planning import cards_at_once, gives_branches
from kanban_desktop.loop.run_selection import RunSelection
from kanban_desktop.loop.status import UpcomingStep
from kanban_desktop.model import stacks, work_state
from kanban_desktop.model.agent_names import CHAT
from kanban_desktop.model.card import AI, HUMAN, UNPLACED, Summary
from kanban_desktop.model.clock import now_ms
from kanban_desktop.model.columns import Column
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import (
    Role,
    Stage,
)
from kanban_desktop.ops import queries, stage_times
from kanban_desktop.ops.board import Board
from kanban_desktop.sandbox import availability
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings

MOST_DISPATCHES = 60


class PlannedDispatch(NamedTuple):
    card: str
    title: str
    stage: str
    agent: str
    model: str
    thinking: str
    # Where those come from.
    account: str
    sandbox: SandboxKind = SandboxKind.NONE

    @property
    def how(self) -> str:
        sandbox = "" if self.sandbox is SandboxKind.NONE else self.sandbox.words
        return joined(" · ", (self.agent, self.model, self.thinking, sandbox))


class RunPreview(NamedTuple):
    dispatches: list[PlannedDispatch]
    cut_short: bool
    waiting: list[UpcomingStep]
    # The agents, the caps and what follows a failure, in words.
    terms: list[str]
    # The branch that new cards start from and land on.
    base: str = ""
    paid: tuple[AgentPayment, ...] = ()
    # What the checks will run in.
    sandbox: SandboxKind = SandboxKind.NONE
    # By stage, how long this board's cards have taken.
    stage_times: Mapping[str, Sequence[int]] = {}
    at_once: int = 1
    # Each Backlog column, and how many ideas the run would take from it and build.
    from_backlog: tuple[tuple[Column, int], ...] = ()
    # How many more cards it would build with `loop.stack`.
    stalled: int = 0

    def estimate(self, budget: int) -> RunEstimate:
        """Of the dispatches that the budget allows. 0 allows all."""
        allowed = [(one.card, one.stage) for one in self.dispatches[: budget or None]]
        is_partial = self.cut_short and not 0 < budget <= len(allowed)
        return estimate(allowed, self.stage_times, self.at_once, is_partial=is_partial)

    def as_json(self) -> dict[str, Any]:
        return {
            "planned": [one._asdict() for one in self.dispatches],
            "cut_short": self.cut_short,
            "waiting": [{"card": one.card, "reason": one.waits} for one in self.waiting],
            "terms": self.terms,
            "base": self.base or None,
            "payments": [one.as_json() for one in self.paid],
            "sandbox": self.sandbox,
            "stalled": self.stalled,
        }


def _entered(board: Snapshot, card: Summary, column: Column) -> Summary:
    last = board.lane(column)[-1].position if board.lane(column) else -UNPLACED
    return work_state.assume_finished(card._replace(column=column.id, position=last + 1), is_finished=False)


def _after(board: Snapshot, step: PlannedStep, scope: RunScope, settings: Settings) -> Summary:
    card, here = step.card, step.column
    if step.action == Stage.IMPLEMENTATION and scope.may_stack:
        card = stacks.assume_built(board, card)
    if stacks.can_catch_up(board, card):
        return stacks.assume_built(board, card)
    if step.action == Stage.DEFINITION:
        ready = board.columns.with_role(Role.READY, after=here) if here.role == Role.BACKLOG else None
        card = card._replace(defined=True)
        if settings.get(declared.REVIEW_DEFINITIONS):
            card = work_state.assume_review_asked(card)
        return _entered(board, card, ready) if ready and ready.has_room(len(board.lane(ready))) else card
    if step.action in (Stage.TRIAGE, Stage.IMPLEMENTATION):
        return work_state.assume_finished(
            card._replace(assignee=AI), is_finished=step.action == Stage.IMPLEMENTATION
        )
    if step.action == Stage.CHECKS and here.acts_as != Role.VERIFY:
        return work_state.assume_checked(card)
    if step.action in (Stage.VERIFICATION, StepAction.HAND_OVER, Stage.CHECKS):
        return card._replace(assignee=HUMAN)
    return _entered(board, card, step.column)


def _walk(
    board: Snapshot, scope: RunScope, settings: Settings
) -> tuple[list[PlannedStep], list[PlannedStep]]:
    """The dispatches in order, and the steps that are left after them."""
    taken: list[PlannedStep] = []
    for _ in range(MOST_DISPATCHES * 6):
        steps = plan(board, scope)
        if not steps or steps[0].waits or len(taken) == MOST_DISPATCHES:
            break
        if steps[0].is_dispatch:
            taken.append(steps[0])
        board = board.with_cards({steps[0].card.file: _after(board, steps[0], scope, settings)})
    return taken, steps


def _built(taken: Sequence[PlannedStep]) -> set[str]:
    return {step.card.id for step in taken if step.action == Stage.IMPLEMENTATION}


def _conditions(routing: RoutingState, agent: str) -> Iterator[str]:
    settings, policy = routing.policy.settings, routing.policy
    if agent in routing.agents and routing.agents[agent].problem:
        yield routing.agents[agent].problem
    if policy.orchestrates:
        yield Message("The orchestrator ranks the CLIs again before each dispatch.")
    elif fallback := settings.get(declared.FALLBACK):
        names = (
            name if name in policy.available else Message("{name} (not found)", name=name)
            for name in fallback
        )
        yield Message("If its allowance is spent: {agents}", agents=joined(Message(", then "), names))
    if settings.get(declared.WAIT_FOR_RESET):
        yield Message("With no allowance left, the run waits for a reset.")
    else:
        yield Message("With no allowance left, the run ends.")
    if settings.get(declared.ESCALATE) and (ladder := settings.get(declared.LADDER, agent=agent)):
        yield Message("An inconclusive attempt escalates through {ladder}.", ladder=", ".join(ladder))
    idle, total = (
        counted(settings.get(limit), "minute", "minutes")
        for limit in (declared.IDLE_MINUTES, declared.STAGE_MINUTES)
    )
    yield Message("An agent is stopped after {idle} of silence, or {total} in all.", idle=idle, total=total)


def _from_backlog(board: Snapshot, taken: Sequence[PlannedStep]) -> tuple[tuple[Column, int], ...]:
    built = _built(taken)
    backlogs = (column for column in board.columns if column.role == Role.BACKLOG)
    counts = ((column, sum(card.id in built for card in board.lane(column))) for column in backlogs)
    return tuple((column, count) for column, count in counts if count)


async def preview(
    board: Board,
    options: RunOptions,
    agents: Mapping[str, Agent],
    settings: Settings,
    cards: Sequence[Summary] = (),
) -> RunPreview:
    """`cards` are asked for by name, in place of the options' selection."""
    await asyncio.to_thread(board.wait_until_loaded)
    choice, snapshot = options.choice, board.snapshot()
    parents = frozenset(card.id for card in cards if snapshot.has_open_children(card))
    asked = [card for card in cards if card.id not in parents]
    snapshot = snapshot.with_cards({card.file: card._replace(assignee=AI) for card in asked})
    has_branches = await asyncio.to_thread(gives_branches, board, options, settings)
    scope = RunScope(
        whole_board=False,
        run=frozenset(card.id for card in asked),
        verify=settings.get(declared.VERIFY_CARDS),
        may_stack=has_branches and settings.get(declared.STACK),
    ).with_selection(RunSelection(parents) if cards else options.selection)
    taken, left = await asyncio.to_thread(_walk, snapshot, scope, settings)
    stalled = 0
    if has_branches and not scope.may_stack and any(step.waits and step.card.depends_on for step in left):
        stacked, _ = await asyncio.to_thread(_walk, snapshot, replace(scope, may_stack=True), settings)
        stalled = len(_built(stacked) - _built(taken))
    routing = RoutingState(choice, agents, settings, now_ms)
    picked = await routing.pick()
    planned, used = [], dict[str, Agent]()
    for step in taken if picked.agent else ():
        found, own = (
            await asyncio.to_thread(board.call, queries.show, step.card.id),
            await routing.pick(stage=step.action),
        )
        if not own.agent:
            break
        route = routing.route(found.card, step.action, own)
        agent = None if route.is_chat else route.agent
        used |= {agent.name: agent} if agent else {}
        planned.append(
            PlannedDispatch(
                step.card.id,
                step.card.title,
                step.action,
                route.label,
                route.model.value,
                route.level,
                route.account(),
                sandboxing.kind_for(agent, settings) if agent else SandboxKind.NONE,
            )
        )
    waiting = [
        UpcomingStep(step.card.id, step.card.title, step.words, step.waits) for step in left if step.waits
    ]
    base = where = ""
    if choice != CHAT:
        base = await asyncio.to_thread(branching.base_of_run, board.folder, settings)
        where = await asyncio.to_thread(branching.where_cards_land, board.folder, settings)
    paid = await payments.of_run(choice, agents, settings)
    terms = [
        *filter(None, [where]),
        *(() if picked.agent else (Message("No agent can take work now."),)),
        *picked.ranking,
        *(one.in_words() for one in paid),
        *await asyncio.to_thread(sandbox_terms.of_run, board.folder.project, list(used.values()), settings),
        *_conditions(routing, picked.agent),
    ]
    return RunPreview(
        planned,
        len(waiting) < len(left),
        waiting,
        terms,
        base,
        paid,
        availability.kind_for_commands(settings),
        await asyncio.to_thread(board.call, stage_times.stage_times),
        cards_at_once(options, settings, has_branches=has_branches),
        () if cards else _from_backlog(snapshot, taken),
        stalled,
    )
