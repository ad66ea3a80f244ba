"""Following the cards' pull requests for as long as a run lasts."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from kanban_desktop.delivery.pull_request_following import PullChange, PullFollower
from kanban_desktop.loop.run_context import RunContext
from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model import pull_request
from kanban_desktop.model.vocabulary import Outcome

_LOOK_FOR_STOP_S = 0.1


@asynccontextmanager
async def followed(run: RunContext, after_change: Callable[[], None]) -> AsyncIterator[None]:
    """One look before the first plan, and then one whenever it is due."""
    stop = threading.Event()
    follower = PullFollower(run.board, stop)

    async def look() -> None:
        if not pull_request.followed_in(run.board.snapshot()):
            return
        # A fetch cannot be stopped, and Stop must not wait for one that hangs.
        news = await abandonable(follower.look)
        for one in (one for one in news if one.change not in (PullChange.NONE, PullChange.ERROR)):
            run.tracker.publish(
                totals=run.tracker.status.totals.with_card(one.card.id, Outcome.DONE, one.text)
            )
            after_change()
        problems = dict.fromkeys(one.text for one in news if one.change is PullChange.ERROR)
        run.tracker.publish(pull_request_problems=tuple(problems))

    async def repeat() -> None:
        await first
        while True:
            await asyncio.sleep(pull_request.FOLLOW_EVERY_S)
            await look()

    tasks = [first := asyncio.create_task(look()), timer := asyncio.create_task(repeat())]
    try:
        while not (first.done() or run.stopped.is_set()):
            await asyncio.wait([first], timeout=_LOOK_FOR_STOP_S)
        yield
    finally:
        stop.set()
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    # It can only have ended by a fault of ours.
    if not timer.cancelled():
        timer.result()
