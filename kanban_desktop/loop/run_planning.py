"""A run's next steps, from the settings and the board as they are now."""

import asyncio
from dataclasses import replace

from kanban_desktop.delivery.card_workspace import uses_worktrees
from kanban_desktop.loop.planner import PlannedStep, plan
from kanban_desktop.loop.run_context import RunContext
from kanban_desktop.loop.run_limits import EndOfRun
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.loop.status import RunEnding, UpcomingStep
from kanban_desktop.model.agent_names import CHAT
from kanban_desktop.model.message import joined
from kanban_desktop.model.vocabulary import Stage
from kanban_desktop.ops import lost_claims
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared, files


def gives_branches(board: Board, options: RunOptions, settings: files.Settings) -> bool:
    """Otherwise a new card is worked in the project's folder, which has no other card's unlanded work."""
    return options.choice != CHAT and uses_worktrees(board.folder.project, settings)


def cards_at_once(options: RunOptions, settings: files.Settings, *, has_branches: bool) -> int:
    """Agents that share a folder would get in each other's way, and a person has one chat."""
    return (options.parallel or settings.get(declared.PARALLEL)) if has_branches else 1


class RunPlanning:
    def __init__(self, run: RunContext) -> None:
        self._run = run
        # As of the latest plan.
        self.at_once = 1

    def _read_settings(self) -> tuple[files.Settings, bool]:
        """Also whether cards get branches. Git is asked that only if the plan depends on it."""
        run = self._run
        # A file that is broken in mid-run must not put the night on default models, or lift its budget.
        settings = files.load(run.board.folder.settings).or_as_in(run.settings)
        matters = settings.get(declared.STACK) or cards_at_once(run.options, settings, has_branches=True) > 1
        return settings, matters and gives_branches(run.board, run.options, settings)

    def _use(self, settings: files.Settings) -> None:
        run, budget = self._run, self._run.budget
        run.routing.use(settings)
        budget.limit, budget.max_cost = run.options.budget(settings), run.options.cost_cap(settings)
        in_force = {declared.MAX_DISPATCHES.key: budget.limit, declared.MAX_COST.key: budget.max_cost}
        # Someone has tried to set a limit in mid-run, and there is no earlier value to keep to.
        if not all(in_force[limit.key] for limit in settings.unread_limits()):
            end = EndOfRun(RunEnding.FAILED, joined("\n", settings.problems))
            run.tracker.update(run.tracker.state.ending_with(end))

    async def next_steps(self) -> list[PlannedStep]:
        """Without the cards that have a job. Raises EndOfRun."""
        run = self._run
        board, routing, tracker = run.board, run.routing, run.tracker
        settings, has_branches = await asyncio.to_thread(self._read_settings)
        self._use(settings)
        self.at_once = cards_at_once(run.options, settings, has_branches=has_branches)
        if any(lease.stage == Stage.CLAIM for lease in board.snapshot().leases.values()):
            await asyncio.to_thread(board.call, lost_claims.sweep)
        snapshot, scope = board.snapshot(), tracker.state.scope
        full_scope = replace(
            scope,
            retry=routing.retrying,
            verify=settings.get(declared.VERIFY_CARDS),
            carries=settings.get(declared.PUSH),
            may_stack=settings.get(declared.STACK) and has_branches,
        )
        planned, busy = await asyncio.to_thread(plan, snapshot, full_scope), run.jobs.cards
        steps = [step for step in planned if step.card.id not in busy]
        # A retry that cannot be made is dropped: its card was moved, or taken by a person.
        for card_id in routing.retrying - busy - {step.card.id for step in steps if not step.waits}:
            routing.forget(card_id)
        tracker.publish(
            upcoming=tuple(
                UpcomingStep(s.card.id, s.card.title, s.words, s.waits, s.waits_for_base) for s in steps
            ),
            retrying=routing.retrying,
            budget=run.budget.limit,
            max_cost=run.budget.max_cost,
        )
        if snapshot.problem:
            raise EndOfRun(RunEnding.FAILED, snapshot.problem)
        return steps if scope is tracker.state.scope else await self.next_steps()
