"""What the parts of a runtime share: the board, the front end, the listeners and the background tasks."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from kanban_desktop.ops.board import Board
from kanban_desktop.runtime.events import Failed, RuntimeEvent
from kanban_desktop.runtime.front_end import FrontEnd

T = TypeVar("T")
RuntimeListener = Callable[[RuntimeEvent], object]


class RuntimeContext:
    def __init__(self, board: Board, front_end: FrontEnd) -> None:
        self.board, self.front_end = board, front_end
        self.loop = asyncio.get_running_loop()
        self.is_closing = False
        self._listeners: list[RuntimeListener] = []
        # Each with whether closing cancels it, rather than waiting for its end.
        self._tasks: dict[asyncio.Task[Any], bool] = {}

    @property
    def is_server_away(self) -> bool:
        """Or refusing. The snapshot may then be an old copy, on which nothing is to be begun."""
        return bool(self.board.address and ((board := self.board.snapshot()).offline or board.problem))

    def subscribe(self, listener: RuntimeListener) -> Callable[[], None]:
        def unsubscribe() -> None:
            self._listeners = [other for other in self._listeners if other is not listener]

        self._listeners = [*self._listeners, listener]
        return unsubscribe

    def emit(self, event: RuntimeEvent) -> None:
        for listener in self._listeners:
            listener(event)

    def spawn(self, work: Coroutine[Any, Any, T], *, cancellable: bool = False) -> asyncio.Task[T]:
        """What it raises becomes a `Failed` event. Work on a thread is not cancellable: it would go on."""
        task = self.loop.create_task(work)
        self._tasks[task] = cancellable
        task.add_done_callback(self._forget)
        return task

    def every(self, seconds: float, action: Callable[[], object]) -> None:
        async def repeat() -> None:
            while True:
                await asyncio.sleep(seconds)
                action()

        self.spawn(repeat(), cancellable=True)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        del self._tasks[task]
        if not task.cancelled() and (error := task.exception()):
            self.emit(Failed(error))

    async def end_tasks(self) -> None:
        while self._tasks:
            for task, cancellable in self._tasks.items():
                if cancellable:
                    task.cancel()
            await asyncio.wait(list(self._tasks))


class CoalescedTask:
    """Work that runs once at a time. Requests that come while it runs make it run once more."""

    def __init__(self, context: RuntimeContext, work: Callable[[], Awaitable[object]]) -> None:
        self._context, self._work = context, work
        self._is_wanted = False
        self._task: asyncio.Task[None] | None = None

    def request(self) -> None:
        self._is_wanted = True
        if not self._context.is_closing and (not self._task or self._task.done()):
            self._task = self._context.spawn(self._run())

    async def _run(self) -> None:
        while self._is_wanted and not self._context.is_closing:
            self._is_wanted = False
            await self._work()

    async def wait(self) -> None:
        if self._task:
            await asyncio.wait([self._task])
