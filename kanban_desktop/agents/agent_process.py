"""A running agent CLI: its streams, and the end of all that it started."""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from time import monotonic
from typing import Any

from kanban_desktop.process.lines import LineSplitter
from kanban_desktop.process.pipes import Pipes
from kanban_desktop.process.process_tree import GRACE_S, ProcessTree

CHUNK_BYTES = 64 * 1024
_STDERR_LINES, _STDERR_LINE_LENGTH = 8, 2000
_DRAIN_S = 2.0
Json = dict[str, Any]


class _LineReader:
    def __init__(self, stream: asyncio.StreamReader, process: "AgentProcess") -> None:
        self._stream, self._process = stream, process
        self._splitter, self._lines = LineSplitter(), deque[str]()
        self._has_ended = False

    async def next(self) -> str | None:
        while not self._lines and not self._has_ended:
            await self._process.before_reading()
            chunk = await self._stream.read(CHUNK_BYTES)
            self._process.last_output = monotonic()
            self._has_ended = not chunk
            self._lines.extend(self._splitter.feed(chunk))
        return self._lines.popleft() if self._lines else None


class AgentProcess:
    def __init__(
        self, transport: asyncio.SubprocessTransport, pipes: Pipes, marked_with: Mapping[str, str]
    ) -> None:
        assert pipes.stdin and pipes.stdout and pipes.stderr
        self._transport, self._stdin, self._stdout = transport, pipes.stdin, pipes.stdout
        self.exited, self.tree = pipes.exited, ProcessTree(marked_with, transport.get_pid())
        self.last_output = monotonic()
        # Awaiting a slow listener here makes a flood wait in the pipe, and not in memory.
        self.before_reading: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(0)
        self.on_error_line: Callable[[str], object] = lambda _line: None
        # For a line among JSON messages that is none.
        self.on_stray_line: Callable[[str], object] = lambda _line: None
        self._first_errors: list[str] = []
        self._last_errors: deque[str] = deque(maxlen=_STDERR_LINES)
        self._output = _LineReader(pipes.stdout, self)
        self._reading_errors = asyncio.create_task(self._read_errors(_LineReader(pipes.stderr, self)))

    @property
    def exit_code(self) -> int | None:
        return self._transport.get_returncode()

    @property
    def complaint(self) -> str:
        return "\n".join([*self._first_errors, *self._last_errors]).strip()

    async def _read_errors(self, errors: _LineReader) -> None:
        while (line := await errors.next()) is not None:
            if line.strip():
                # The cause may come first, before a stack trace, or last. Words are kept whole, so that no
                # secret is cut to a part that redaction would miss.
                kept = self._first_errors if len(self._first_errors) < _STDERR_LINES else self._last_errors
                is_short = len(line) < _STDERR_LINE_LENGTH
                kept.append(line if is_short else line[:_STDERR_LINE_LENGTH].rpartition(" ")[0])
                self.on_error_line(line)

    def write(self, text: str) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(text.encode("utf-8", "replace"))

    def send(self, message: Mapping[str, Any]) -> None:
        self.write(json.dumps(message) + "\n")

    def send_framed(self, message: Mapping[str, Any]) -> None:
        text = json.dumps(message)
        self.write(f"Content-Length: {len(text)}\r\n\r\n{text}")

    def close_input(self) -> None:
        self._stdin.close()

    async def read_line(self) -> str | None:
        """None at the end of its output."""
        return await self._output.next()

    async def read_all(self) -> str:
        self.close_input()
        return (await self._stdout.read(-1)).decode("utf-8", "replace")

    async def receive(self) -> Json:
        """The next JSON object on a line. Raises EOFError."""
        while (line := await self.read_line()) is not None:
            try:
                if isinstance(message := json.loads(line), dict):
                    return message
            except (ValueError, RecursionError):
                self.on_stray_line(line)
        raise EOFError

    async def receive_framed(self) -> Json:
        """Raises EOFError."""
        while line := await self._stdout.readline():
            if line.lower().startswith(b"content-length:"):
                await self._stdout.readline()
                return dict(json.loads(await self._stdout.readexactly(int(line.partition(b":")[2]))))
        raise EOFError

    async def end(self, *readers: "asyncio.Task[Any]", grace_s: float = GRACE_S) -> None:
        """Ends its tree, and lets `readers` take what it printed last."""
        await asyncio.to_thread(self.tree.end, grace_s)
        exited = asyncio.create_task(self.exited.wait())
        await asyncio.wait([*readers, self._reading_errors, exited], timeout=_DRAIN_S)
        exited.cancel()
        # A stray that holds the pipe would otherwise keep an unread prompt waiting for ever.
        if self._stdin.transport.get_write_buffer_size():
            self._stdin.transport.abort()
        # Closing ends the streams, so the readers finish what they have read.
        self._transport.close()
        await asyncio.gather(self._reading_errors, *readers)
        with suppress(OSError):
            await self._stdin.wait_closed()
