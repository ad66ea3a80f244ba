"""One open project: all that goes on for its board, whether or not anything shows it."""

import asyncio
from collections.abc import Callable

from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import (
    Stage,
)
from kanban_desktop.ops import lost_claims
from kanban_desktop.ops.board import Board
from kanban_desktop.runtime.agent_picker import AgentPicker
from kanban_desktop.runtime.card_jobs import CardJobs
from kanban_desktop.runtime.card_tries import CardTries
from kanban_desktop.runtime.context import CoalescedTask, RuntimeContext, RuntimeListener
from kanban_desktop.runtime.events import RunChanged, RunEnded, RuntimeEvent
from kanban_desktop.runtime.front_end import FrontEnd
from kanban_desktop.runtime.link_sync import LinkSync
from kanban_desktop.runtime.pull_request_watch import PullRequestWatch
from kanban_desktop.runtime.recurring_cards import RecurringCards
from kanban_desktop.runtime.run_control import RunControl
from kanban_desktop.runtime.stale_watch import StaleResultWatch

SWEEP_EVERY_S = 5.0


class ProjectRuntime:
    """Make it and use it on the event loop's thread. Its board is live, and stays its caller's to close."""

    def __init__(self, board: Board, front_end: FrontEnd) -> None:
        self.board = board
        self._context = context = RuntimeContext(board, front_end)
        self.agents = AgentPicker(context)
        self.run = RunControl(context, self.agents)
        self.jobs = CardJobs(context, lambda: self.run.is_running)
        self.tries = CardTries(context)
        self.links = LinkSync(context, lambda: self.run.is_running)
        self.pull_requests = PullRequestWatch(context, lambda: self.run.is_running)
        self.stale_results = StaleResultWatch(context)
        self.recurring = RecurringCards(context)
        self._sweep = CoalescedTask(context, lambda: asyncio.to_thread(board.call, lost_claims.sweep))
        self._unfollow: Callable[[], None] | None = None
        self._noticed: Snapshot | None = None

    @property
    def front_end(self) -> FrontEnd:
        return self._context.front_end

    @front_end.setter
    def front_end(self, front_end: FrontEnd) -> None:
        self._context.front_end = front_end

    @property
    def is_busy(self) -> bool:
        """Whether closing would stop anything."""
        return self.run.is_own or self.jobs.is_busy

    def subscribe(self, listener: RuntimeListener) -> Callable[[], None]:
        """Returns the way to unsubscribe."""
        return self._context.subscribe(listener)

    def start_services(self) -> None:
        """For a board that stays open with or without a run. A run does the same work for itself."""
        context = self._context
        if self._unfollow or context.is_closing:
            return

        def wake(_board: Snapshot) -> None:
            context.loop.call_soon_threadsafe(self._notice_board)

        self._unfollow = self.board.follow(wake)
        self.subscribe(self._take_over_from_run)
        self.run.start_following()
        self.links.start()
        self.pull_requests.start()
        self.stale_results.start()
        self.recurring.start()
        context.spawn(asyncio.to_thread(self._end_orphans))
        context.every(SWEEP_EVERY_S, self._sweep_lost_claims)
        self._notice_board()

    async def close(self) -> None:
        """When this returns, nothing that this process started is left. Another process's run goes on."""
        self._context.is_closing = True
        if self._unfollow:
            self._unfollow()
        self.pull_requests.close()
        if self.run.is_own:
            self.run.stop()
        with self.board.in_a_hurry():
            await asyncio.gather(self.jobs.close(), self.tries.close(), self.links.close())
            await self._context.end_tasks()

    def _end_orphans(self) -> None:
        from kanban_desktop.delivery import running_marks

        running_marks.end_orphans(self.board.folder)

    def _notice_board(self) -> None:
        if not self._context.is_closing and (board := self.board.snapshot()) is not self._noticed:
            self._noticed = board
            self.run.notice(board)
            self.jobs.notice(board)
            self.tries.notice(board)
            self.links.send_soon()
            self.stale_results.notice(board)
            self.recurring.notice(board)

    def _take_over_from_run(self, event: RuntimeEvent) -> None:
        if isinstance(event, RunChanged) and not self.run.is_running:
            self.jobs.notice(self.board.snapshot())
        elif isinstance(event, RunEnded):
            self.stale_results.look()

    def _sweep_lost_claims(self) -> None:
        has_claims = any(lease.stage == Stage.CLAIM for lease in self.board.snapshot().leases.values())
        # A server sweeps its own boards.
        if has_claims and not self.board.address:
            self._sweep.request()
