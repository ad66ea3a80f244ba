"""The one function that launches an agent, so its log, timeouts and the end of its tree exist once."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from kanban_desktop.agents.adapter import AgentRequest, OutputKind, OutputLine, OutputReader
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.spawn import Adapt, spawn
from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.model.message import Message
from kanban_desktop.process.lines import LineSplitter
from kanban_desktop.process.pipes import Pipes
from kanban_desktop.process.process_tree import ProcessTree, marks

_CHUNK_BYTES = 64 * 1024
_STDERR_LINES, _STDERR_LINE_LENGTH = 8, 2000
_TICK_S = 0.5
# How long a CLI may take to exit once it has said that it is done, or has failed.
_LINGER_S, _LINGER_AFTER_ERROR_S = 15.0, 1.0
_DRAIN_S = 2.0


@dataclass(frozen=True)
class LaunchSpec:
    """Where an agent runs, and within what bounds."""

    project: Path
    board: Path
    session: str
    variables: Mapping[str, str]
    transcript: Transcript
    idle_s: float
    total_s: float
    adapt: Adapt = dict


class LaunchEnding(StrEnum):
    EXITED = "exited"
    STOPPED = "stopped"
    TIMEOUT = "timeout"
    NOT_STARTED = "not_started"


class LaunchResult(NamedTuple):
    ending: LaunchEnding
    reader: OutputReader
    # Empty when the agent exited by itself and in good order. Not yet redacted.
    error: str = ""
    # The end of its standard error.
    complaint: str = ""


def _duration(seconds: float) -> str:
    return (
        Message("{count} minutes", count=f"{seconds / 60:g}")
        if seconds >= 120
        else Message("{seconds} seconds", seconds=f"{seconds:g}")
    )


def _exit_error(code: int, output: str) -> str:
    if code > 0 and output:
        return Message("It exited with code {code}: {output}", code=code, output=output)
    if code > 0:
        return Message("It exited with code {code}.", code=code)
    if output:
        return Message("It was ended by signal {signal}: {output}", signal=-code, output=output)
    return Message("It was ended by signal {signal}.", signal=-code)


class _RunningAgent:
    def __init__(
        self, agent: Agent, spec: LaunchSpec, transport: asyncio.SubprocessTransport, protocol: Pipes
    ) -> None:
        self._spec, self._transport, self._protocol = spec, transport, protocol
        self._tree = ProcessTree(marks(spec.board, spec.session), transport.get_pid())
        self._reader = agent.adapter.reader()
        self._started = self._last_output = monotonic()
        self._first_errors: list[str] = []
        self._last_errors: deque[str] = deque(maxlen=_STDERR_LINES)
        self._log_error = ""
        self._writing = asyncio.Lock()

    def _read_stderr(self, line: str) -> Iterable[OutputLine]:
        if line.strip():
            # The cause may come first, before a stack trace, or last. Lines are kept whole, so that no
            # secret is cut to a part that redaction would miss.
            kept = self._first_errors if len(self._first_errors) < _STDERR_LINES else self._last_errors
            kept.append(
                line if len(line) < _STDERR_LINE_LENGTH else line[:_STDERR_LINE_LENGTH].rpartition(" ")[0]
            )
            yield OutputLine(OutputKind.NOTE, line)

    async def _pump(
        self, stream: asyncio.StreamReader | None, feed: Callable[[str], Iterable[OutputLine]]
    ) -> None:
        lines = LineSplitter()

        def take(chunk: bytes) -> None:
            try:
                self._spec.transcript.write([shown for line in lines.feed(chunk) for shown in feed(line)])
            except OSError as error:
                self._log_error = Message(
                    "Its transcript could not be written: {error}.", error=error.strerror
                )

        while stream:
            chunk = await stream.read(_CHUNK_BYTES)
            self._last_output = monotonic()
            # Awaited, so a flood waits in the pipe and not in memory; on a thread, so the window answers.
            async with self._writing:
                await asyncio.to_thread(take, chunk)
            if not chunk:
                return

    def _overdue(self) -> str:
        silent = monotonic() - self._last_output
        linger_s = _LINGER_AFTER_ERROR_S if self._reader.error else _LINGER_S
        if self._reader.ended and silent > min(linger_s, self._spec.idle_s):
            return Message("It printed its result but did not exit.")
        if silent > self._spec.idle_s:
            return Message(
                "It printed nothing for {duration}; it may have been waiting for input.",
                duration=_duration(self._spec.idle_s),
            )
        if monotonic() - self._started > self._spec.total_s:
            return Message("It was still running after {duration}.", duration=_duration(self._spec.total_s))
        return ""

    async def _watch(self, stop: asyncio.Event) -> tuple[LaunchEnding, str]:
        signals = [asyncio.create_task(event.wait()) for event in (self._protocol.exited, stop)]
        try:
            while True:
                # One short timer, not one for each line: qasync keeps cancelled timers until they are due.
                await asyncio.wait(signals, timeout=_TICK_S, return_when=asyncio.FIRST_COMPLETED)
                if self._protocol.exited.is_set():
                    return LaunchEnding.EXITED, ""
                if stop.is_set():
                    return LaunchEnding.STOPPED, ""
                if self._log_error:
                    return LaunchEnding.EXITED, self._log_error
                if reason := self._overdue():
                    return LaunchEnding.TIMEOUT, reason
                await asyncio.to_thread(self._tree.look)
        finally:
            for task in signals:
                task.cancel()

    async def follow(self, prompt: str, stop: asyncio.Event) -> LaunchResult:
        protocol, reader = self._protocol, self._reader
        pumps = [
            asyncio.create_task(self._pump(protocol.stdout, reader.feed)),
            asyncio.create_task(self._pump(protocol.stderr, self._read_stderr)),
        ]
        try:
            if protocol.stdin:
                protocol.stdin.write(prompt.encode("utf-8", "replace"))
                protocol.stdin.close()
            ending, error = await self._watch(stop)
        finally:
            await asyncio.to_thread(self._tree.end)
            exited = asyncio.create_task(protocol.exited.wait())
            await asyncio.wait([*pumps, exited], timeout=_DRAIN_S)
            exited.cancel()
            # A stray that holds the pipe would otherwise keep an unread prompt waiting for ever.
            if protocol.stdin and protocol.stdin.transport.get_write_buffer_size():
                protocol.stdin.transport.abort()
            # Closing ends the streams, so the pumps finish what they have read.
            self._transport.close()
            await asyncio.gather(*pumps)
            if protocol.stdin:
                with suppress(OSError):
                    await protocol.stdin.wait_closed()
        if reader.error and ending is not LaunchEnding.STOPPED:
            return LaunchResult(LaunchEnding.EXITED, reader, reader.error)
        complaint = "\n".join([*self._first_errors, *self._last_errors]).strip()
        if ending is LaunchEnding.EXITED and not error and (code := self._transport.get_returncode()):
            error = _exit_error(code, complaint or reader.answer.strip())
        return LaunchResult(ending, reader, error, complaint)


async def launch(agent: Agent, request: AgentRequest, spec: LaunchSpec, stop: asyncio.Event) -> LaunchResult:
    """Run the agent once. When this returns, nothing that it started is left."""
    variables = {**spec.variables, **marks(spec.board, spec.session)}
    try:
        arguments = agent.adapter.arguments(request)
        transport, protocol = await spawn(
            agent, arguments, spec.project, variables, limit=_CHUNK_BYTES, adapt=spec.adapt
        )
    except (OSError, ValueError) as error:
        return LaunchResult(
            LaunchEnding.NOT_STARTED,
            OutputReader(),
            Message("It could not be started: {error}.", error=error),
        )
    return await _RunningAgent(agent, spec, transport, protocol).follow(request.prompt, stop)
