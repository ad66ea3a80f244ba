"""Working through the landing queue: for a run, for a window with no run, and for a command."""

import asyncio
import threading
from collections.abc import Callable

from kanban_desktop.loop.check_or_landing_job import CheckOrLandingJob
from kanban_desktop.loop.status import ActiveJob, FinishedJob
from kanban_desktop.loop.stop_reason import ON_REQUEST, StopReason
from kanban_desktop.model import pull_request
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board


class LandingDriver:
    """Drivers in any number of processes take turns, under the landing lock."""

    def __init__(
        self,
        board: Board,
        on_progress: Callable[[ActiveJob], object] = lambda _job: None,
        on_finished: Callable[[FinishedJob], object] = lambda _job: None,
        stop: threading.Event | None = None,
    ) -> None:
        """`stop` lets a signal handler or another thread do what the method `stop` does."""
        self._board, self._on_progress, self._on_finished = board, on_progress, on_finished
        self._outside_stop, self._is_stopped = stop, False
        self._job: CheckOrLandingJob | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    @property
    def working(self) -> ActiveJob | None:
        return self._job.working if self._job else None

    def stop(self, reason: StopReason = ON_REQUEST) -> None:
        """For good. The cards behind the one that is landing stay in the queue."""
        self._is_stopped = True
        if self._job:
            self._job.stop(reason)

    def stop_card(self, card_id: str) -> None:
        if self._job and self.working and self.working.card == card_id:
            self._job.stop()

    def notice(self, board: Snapshot) -> None:
        if self._job:
            self._job.notice(board)

    async def drain(self, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """Lands one card after the other, until the queue is empty or no more is wanted."""
        while not self._is_stopped and is_wanted():
            self._job = CheckOrLandingJob(self._board, self._on_progress, self._outside_stop)
            try:
                finished = await self._job.land_next()
            finally:
                self._job = None
            if not finished:
                return
            self._on_finished(finished)


def wait_for(board: Board, card_id: str, stop: threading.Event) -> None:
    """Blocks until the card has left the queue, and raises if it was refused. Not on an event loop."""

    def is_queued_here() -> bool:
        lease = board.call(queries.show, card_id).lease
        return bool(lease and lease.is_queued and lease.machine == board.machine) and not stop.is_set()

    asyncio.run(LandingDriver(board, stop=stop).drain(is_queued_here))
    detail = board.call(queries.show, card_id)
    if detail.lease and detail.lease.is_queued:
        raise BoardError(
            Message("It is still in the landing queue, which the window or the next run takes up.")
        )
    if detail.card.lands_on and not pull_request.waits(detail.card):
        steps = (EventType.ACCEPTED, EventType.CONFLICT, EventType.NOT_LANDED)
        last = [event for event in detail.events if event.type in steps][-1]
        why = Message("It was moved meanwhile.") if last.type == EventType.ACCEPTED else last.data.get("text")
        raise BoardError(Message("Not landed. {why}", why=why), reason=last.type)
