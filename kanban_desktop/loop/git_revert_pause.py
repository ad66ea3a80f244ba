"""Holding a run while git has put the board's cards back, and pausing it if that lasts too long."""

import asyncio
from functools import partial
from time import monotonic

from kanban_desktop.loop import board_in_git
from kanban_desktop.loop.run_context import RunContext
from kanban_desktop.loop.run_limits import EndOfRun
from kanban_desktop.loop.status import RunEnding
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model.message import Message
from kanban_desktop.model.reverted_cards import RevertCause

_LOOK_EVERY_S = 0.25


async def watch(run: RunContext, put_back: asyncio.Event) -> None:
    """Needs a task of its own, since the run's may be in a call that waits for git."""
    while True:
        await put_back.wait()
        await _wait_for_git(run)
        put_back.clear()
        run.tracker.changed.set()


async def _wait_for_git(run: RunContext) -> None:
    tracker, since, pause, jobs = run.tracker, monotonic(), None, run.jobs.keys
    while (away := run.board.snapshot().put_back).cause:
        waited = monotonic() - since
        if not tracker.status.resumes_at:
            tracker.publish(reason=away.for_run)
        if away.cause == RevertCause.DISCARDED and waited > board_in_git.DISCARDED_WAIT_S:
            await on_own_thread(partial(board_in_git.bring_back, run.board))
        began_in_rebase = not (away.cards or run.jobs or tracker.status.history)
        is_too_long = not run.options.watch and (waited > run.options.git_wait_s or began_in_rebase)
        if not pause and (is_too_long or run.is_past_stop_time):
            reason = Message("{cause} Then start the loop again.", cause=away.for_run)
            pause, jobs = EndOfRun(RunEnding.PAUSED, reason), run.jobs.keys
            tracker.update(tracker.state.ending_with(pause))
            run.out_of_patience.set()
            tracker.changed.set()
        await asyncio.sleep(_LOOK_EVERY_S)
    # Back before any agent had finished, so nothing was refused and the run can go on.
    if tracker.state.ending is pause and jobs <= run.jobs.keys and not run.stopped.is_set():
        tracker.update(tracker.state.without_ending())
        run.out_of_patience.clear()
    if not tracker.status.resumes_at:
        tracker.publish(reason="")
