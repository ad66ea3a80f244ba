"""Starts programs so that none outlives the replay."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 30
_OF_THE_CALLER = ("KANBAN_", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "VIRTUAL_ENV")


class ReplayError(Exception):
    """A refusal that can be shown as it is."""


def stop_on_signals() -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.default_int_handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A Ctrl+C takes effect only after the block."""
    received: list[int] = []
    before = {number: signal.signal(number, lambda got, _: received.append(got)) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if received:
        raise KeyboardInterrupt


def _end(process: subprocess.Popen[bytes], first: signal.Signals) -> None:
    with uninterrupted():
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, first)
            process.communicate(timeout=_GRACE_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def run(
    words: Sequence[str],
    folder: Path,
    variables: Mapping[str, str] | None = None,
    *,
    given: bytes = b"",
    seconds: float | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Raises subprocess.TimeoutExpired after `seconds`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_OF_THE_CALLER)}
    try:
        process = subprocess.Popen(
            words,
            cwd=folder,
            env={**inherited, **(variables or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise ReplayError(f"{words[0]} could not be started: {error.strerror}.") from error
    with process:
        try:
            output, errors = process.communicate(given, seconds)
        except subprocess.TimeoutExpired:
            _end(process, signal.SIGKILL)
            raise
        except KeyboardInterrupt:
            # Asked first, so that the app can end what it started in other sessions, and git drops its locks.
            _end(process, signal.SIGTERM)
            raise
    return subprocess.CompletedProcess(words, process.returncode, output, errors)


def text_of(data: bytes) -> str:
    """Encodes back to the same bytes, whatever they were."""
    return data.decode("utf-8", "surrogateescape")


def bytes_of(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
