"""Following the cards' pull requests while the board is open and no run does it."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model import pull_request
from kanban_desktop.runtime.context import RuntimeContext
from kanban_desktop.runtime.events import PullRequestsChanged

if TYPE_CHECKING:
    from kanban_desktop.delivery.pull_request_following import PullFollower, PullNews


class PullRequestWatch:
    def __init__(self, context: RuntimeContext, is_run_going: Callable[[], bool]) -> None:
        self._context, self._is_run_going = context, is_run_going
        self._stop = threading.Event()
        self._follower: PullFollower | None = None
        self._is_looking = False
        self._errors: set[str] = set()

    def start(self) -> None:
        self._context.every(pull_request.FOLLOW_EVERY_S, self.look)
        self._context.spawn(self._look_once_loaded(), cancellable=True)

    def close(self) -> None:
        self._stop.set()

    async def _look_once_loaded(self) -> None:
        await abandonable(self._context.board.wait_until_loaded)
        self.look()

    def look(self) -> None:
        if self._is_looking or self._stop.is_set() or self._is_run_going():
            return
        if pull_request.followed_in(self._context.board.snapshot()):
            self._is_looking = True
            self._context.spawn(self._look_and_tell(), cancellable=True)

    async def _look_and_tell(self) -> None:
        try:
            # A fetch cannot be stopped, and Quit must not wait for one that hangs.
            news = await abandonable(self._look)
        finally:
            self._is_looking = False
        if news and not self._stop.is_set():
            self._context.emit(PullRequestsChanged(news))

    def _look(self) -> list["PullNews"]:
        # It brings pydantic, which the first paint does without.
        from kanban_desktop.delivery.pull_request_following import PullChange, PullFollower

        self._follower = self._follower or PullFollower(self._context.board, self._stop)
        news, told = self._follower.look(), self._errors
        self._errors = {one.text for one in news if one.change is PullChange.ERROR}
        # An error is news once, however many cards it holds up.
        errors = {one.text: one for one in news if one.change is PullChange.ERROR and one.text not in told}
        changes = (one for one in news if one.change not in (PullChange.NONE, PullChange.ERROR))
        return [*changes, *errors.values()]
