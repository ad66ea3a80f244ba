"""Noticing that an agent keeps retrying a limit, which some do for minutes and without a word."""

from contextlib import suppress
from pathlib import Path

from kanban_desktop.agents import failures
from kanban_desktop.model.vocabulary import Cause
from kanban_desktop.process.lines import LineSplitter

# A limit for each minute has passed by then.
PATIENCE_S = 120.0
# Some providers word a limit for each minute as they do a spent quota, and the next try passes.
_TRIES_WHEN_SPENT = 3
_READ_BYTES = 1024 * 1024


class RetryWatch:
    def __init__(self) -> None:
        # The latest, if the model has not answered since.
        self.error = ""
        self._count, self._since = 0, 0.0

    def failed(self, error: str, now: float) -> None:
        self.error, self._since = error, self._since if self._count else now
        self._count += 1

    def answered(self) -> None:
        self.error, self._count = "", 0

    def lasting_limit(self, now: float) -> Cause | None:
        cause = failures.by_wording(self.error)
        if cause is Cause.ALLOWANCE and self._count >= _TRIES_WHEN_SPENT:
            return cause
        is_limit = cause in (Cause.ALLOWANCE, Cause.RATE_LIMIT)
        return cause if is_limit and now - self._since > PATIENCE_S else None


class LogFollower:
    """What is added to a file from now on. Its methods block."""

    def __init__(self, path: Path) -> None:
        self._path, self._lines = path, LineSplitter()
        self._read_to = path.stat().st_size if path.is_file() else 0

    def new_lines(self) -> list[str]:
        with suppress(OSError), self._path.open("rb") as file:
            file.seek(self._read_to)
            if data := file.read(_READ_BYTES):
                self._read_to += len(data)
                return self._lines.feed(data)
        return []
