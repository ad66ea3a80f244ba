"""The one function that launches an agent, so its log, timeouts and the end of its tree exist once."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from kanban_desktop.agents.adapter import Line, Reader, Request
from kanban_desktop.agents.finding import Agent
from kanban_desktop.agents.process_tree import ProcessTree, marks
from kanban_desktop.agents.transcript import Transcript

MAX_LINE_BYTES = 16 * 1024 * 1024
_CHUNK_BYTES = 64 * 1024
_STDERR_KEPT = 2000
_TICK_S = 0.5
# How long a CLI may take to exit once it has said that it is done, or has failed.
_LINGER_S = {False: 15.0, True: 1.0}
_DRAIN_S = 2.0


@dataclass(frozen=True)
class Site:
    """Where an agent runs, and within what bounds."""

    project: Path
    board: Path
    session: str
    variables: Mapping[str, str]
    transcript: Transcript
    idle_s: float
    total_s: float


class Result(NamedTuple):
    # exited, stopped, timeout or not_started.
    ending: str
    reader: Reader
    # Empty when the agent exited by itself and in good order. Not yet redacted.
    error: str = ""


class _Lines:
    """Splits bytes, not text, so a character that spans two reads stays whole."""

    def __init__(self) -> None:
        self._partial = bytearray()

    def feed(self, chunk: bytes) -> list[str]:
        first, newline, rest = (chunk or b"\n").partition(b"\n")
        self._partial += first[: MAX_LINE_BYTES - len(self._partial)]
        if not newline:
            return []
        whole, newline, partial = rest.rpartition(b"\n")
        text = (self._partial + newline + whole).decode("utf-8", "replace")
        self._partial = bytearray(partial)
        return text.split("\n")


class _Protocol(asyncio.subprocess.SubprocessStreamProtocol):
    """`Process.wait` also waits for the pipes, which a stray child can hold open for ever."""

    def __init__(self) -> None:
        super().__init__(limit=_CHUNK_BYTES, loop=asyncio.get_running_loop())
        self.exited = asyncio.Event()

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()


def _environment(agent: Agent, site: Site) -> dict[str, str]:
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("KANBAN_MODEL", "KANBAN_THINKING")
    }
    folders = dict.fromkeys([*agent.folders, *os.environ.get("PATH", "").split(os.pathsep)])
    path = os.pathsep.join(filter(None, folders))
    return {**inherited, "PATH": path, **site.variables, **marks(site.board, site.session)}


def _span(seconds: float) -> str:
    return f"{seconds / 60:g} minutes" if seconds >= 120 else f"{seconds:g} seconds"


class _Run:
    def __init__(
        self, agent: Agent, site: Site, transport: asyncio.SubprocessTransport, protocol: _Protocol
    ) -> None:
        self._site, self._transport, self._protocol = site, transport, protocol
        self._tree = ProcessTree(marks(site.board, site.session), transport.get_pid())
        self._reader = agent.adapter.reader()
        self._started = self._last_output = monotonic()
        self._stderr = ""
        self._log_error = ""
        self._turn = asyncio.Lock()

    def _complain(self, line: str) -> Iterable[Line]:
        if line.strip():
            # Whole lines only, so that no secret is cut to a part that redaction would miss.
            self._stderr = f"{self._stderr}\n{line}"
            while len(self._stderr) > _STDERR_KEPT and "\n" in self._stderr:
                self._stderr = self._stderr.partition("\n")[2]
            yield Line("note", line)

    async def _pump(self, stream: asyncio.StreamReader | None, feed: Callable[[str], Iterable[Line]]) -> None:
        lines = _Lines()

        def take(chunk: bytes) -> None:
            try:
                self._site.transcript.write([shown for line in lines.feed(chunk) for shown in feed(line)])
            except OSError as error:
                self._log_error = f"Its transcript could not be written: {error.strerror}."

        while stream:
            chunk = await stream.read(_CHUNK_BYTES)
            self._last_output = monotonic()
            # Awaited, so a flood waits in the pipe and not in memory; on a thread, so the window answers.
            async with self._turn:
                await asyncio.to_thread(take, chunk)
            if not chunk:
                return

    def _overdue(self) -> str:
        silent = monotonic() - self._last_output
        if self._reader.ended and silent > min(_LINGER_S[bool(self._reader.error)], self._site.idle_s):
            return "It printed its result but did not exit."
        if silent > self._site.idle_s:
            return f"It printed nothing for {_span(self._site.idle_s)}; it may have been waiting for input."
        if monotonic() - self._started > self._site.total_s:
            return f"It was still running after {_span(self._site.total_s)}."
        return ""

    async def _watch(self, stop: asyncio.Event) -> tuple[str, str]:
        signals = [asyncio.create_task(event.wait()) for event in (self._protocol.exited, stop)]
        try:
            while True:
                # One short timer, not one for each line: qasync keeps cancelled timers until they are due.
                await asyncio.wait(signals, timeout=_TICK_S, return_when=asyncio.FIRST_COMPLETED)
                if self._protocol.exited.is_set():
                    return "exited", ""
                if stop.is_set():
                    return "stopped", ""
                if self._log_error:
                    return "exited", self._log_error
                if reason := self._overdue():
                    return "timeout", reason
                await asyncio.to_thread(self._tree.look)
        finally:
            for task in signals:
                task.cancel()

    async def follow(self, prompt: str, stop: asyncio.Event) -> Result:
        protocol, reader = self._protocol, self._reader
        pumps = [
            asyncio.create_task(self._pump(protocol.stdout, reader.feed)),
            asyncio.create_task(self._pump(protocol.stderr, self._complain)),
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
            # Closing ends the streams, so the pumps finish what they have read.
            self._transport.close()
            await asyncio.gather(*pumps)
            if protocol.stdin:
                with suppress(OSError):
                    await protocol.stdin.wait_closed()
        if reader.error and ending != "stopped":
            return Result("exited", reader, reader.error)
        if ending == "exited" and not error and (code := self._transport.get_returncode()):
            how = f"exited with code {code}" if code > 0 else f"was ended by signal {-code}"
            error = f"It {how}: {self._stderr.strip()}" if self._stderr.strip() else f"It {how}."
        return Result(ending, reader, error)


async def launch(agent: Agent, request: Request, site: Site, stop: asyncio.Event) -> Result:
    """Run the agent once. When this returns, nothing that it started is left."""
    if sys.platform == "win32":
        own_group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    else:
        own_group = {"start_new_session": True}
    try:
        transport, protocol = await asyncio.get_running_loop().subprocess_exec(
            _Protocol,
            *agent.command,
            *agent.adapter.arguments(request),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=site.project,
            env=_environment(agent, site),
            **own_group,  # type: ignore[arg-type]
        )
    except (OSError, ValueError) as error:
        return Result("not_started", Reader(), f"It could not be started: {error}.")
    return await _Run(agent, site, transport, protocol).follow(request.prompt, stop)
