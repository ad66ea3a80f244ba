"""Showing this process's run to other processes, and doing what they ask of it."""

import asyncio
from contextlib import suppress
from typing import assert_never

from kanban_desktop.loop.runner import Runner
from kanban_desktop.loop.status import RunStatus
from kanban_desktop.model.errors import BoardError
from kanban_desktop.runtime import status_json
from kanban_desktop.runtime.run_channel import RunChannel, RunCommand, RunRequest

_EVERY_S = 0.25


def obey(runner: Runner, request: RunRequest) -> None:
    supervisor = runner.supervisor_of(request.card)
    match request.command:
        case RunCommand.STOP:
            runner.stop()
        case RunCommand.FINISH_STAGE:
            runner.finish_stage()
        case RunCommand.STOP_CARD:
            runner.stop_card(request.card)
        case RunCommand.INTERRUPT:
            if supervisor:
                supervisor.interrupt()
        case RunCommand.GO_ON:
            if supervisor:
                supervisor.go_on()
        case RunCommand.ANSWER:
            if supervisor:
                supervisor.permissions.answer(request.permission, request.answer)
        case _:
            assert_never(request.command)


class RunPublisher:
    """A run that cannot be published goes on all the same."""

    def __init__(self, runner: Runner, name: str) -> None:
        """`name` lets the runtime that publishes tell its own run from others'."""
        self._runner, self._name = runner, name
        self._channel = RunChannel(runner.context.board.folder)
        self._lock = self._channel.lock()
        self._written: RunStatus | None = None
        self._closed = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        """Only once the run has the loop's lock, or a run that is refused would hide the one that has it."""
        self._task = asyncio.create_task(self._publish())

    async def close(self) -> None:
        self._closed.set()
        if self._task:
            await self._task

    async def _publish(self) -> None:
        try:
            while not self._closed.is_set():
                for request in await asyncio.to_thread(self._exchange, self._runner.status):
                    obey(self._runner, request)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closed.wait(), _EVERY_S)
            await asyncio.to_thread(self._exchange, self._runner.status)
        finally:
            self._lock.release()

    def _exchange(self, status: RunStatus) -> list[RunRequest]:
        # The lock's TimeoutError is an OSError. The run before this one may still be publishing its end.
        with suppress(OSError, BoardError):
            if not self._lock.is_locked:
                self._lock.acquire(timeout=_EVERY_S)
            if status is not self._written:
                self._channel.write(status_json.dumps(status, self._name))
                self._written = status
        requests = self._channel.take_requests() if self._lock.is_locked else []
        return [request for request in requests if request.run == status.started_at]
