"""One start of one runner, and how several of them become a report."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import printable
from kanban_desktop.process import checkouts
from kanban_desktop.proof.results import CaseOutcome, CaseResult, RunnerReport

# These stand in a name for what differs from one run to the next.
PROJECT, ADDRESS = "<project>", "<address>"
UNFINISHED = Message("The test run ended while this test was running.")

_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,}|\b0xc000[0-9a-f]{6}\b")
_MESSAGE_LENGTH = 4000
_WEIGHT = {CaseOutcome.SKIPPED: 0, CaseOutcome.PASSED: 1, CaseOutcome.FAILED: 2}


@dataclass(frozen=True)
class RunnerEntry:
    # Empty for a whole file.
    name: str
    # Absolute, or empty.
    file: str
    outcome: CaseOutcome
    message: str = ""
    # The name without parameters or subtests, where that differs.
    family: str = ""
    # An absolute path within which the name is unique, where that is not the file.
    scope: str = ""
    is_load_error: bool = False


@dataclass
class RunnerRun:
    runner: str
    entries: list[RunnerEntry] = field(default_factory=list)
    is_complete: bool = False


class _Naming:
    def __init__(self, project: Path) -> None:
        self._real = os.path.realpath(project)
        spellings = {os.path.abspath(project), self._real, Path(self._real).as_posix()}
        # As a URL, as pytest escapes a parameter, and as Go rewrites a subtest's name.
        spellings |= {
            changed
            for spelling in spellings
            for changed in (
                Path(spelling).as_uri(),
                spelling.encode("unicode_escape").decode(),
                spelling.replace(" ", "_"),
            )
        }
        self._project = re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))
        self._paths = {"": ""}

    def _path(self, absolute: str) -> str:
        if absolute not in self._paths:
            self._paths[absolute] = self._from_project(absolute)
        return self._paths[absolute]

    def _from_project(self, absolute: str) -> str:
        folder, name = os.path.split(absolute)
        real = Path(os.path.realpath(folder), name)
        # The project may be one folder of a repository, with tests beside it.
        top = checkouts.top_of(Path(self._real)) or self._real
        if not real.is_relative_to(top):
            return ""
        return Path(os.path.relpath(real, self._real)).as_posix()

    def _stable(self, name: str) -> str:
        return printable(_ADDRESS.sub(ADDRESS, self._project.sub(PROJECT, name)))

    def result(self, entry: RunnerEntry, seen: Counter[str]) -> CaseResult:
        file, name = self._path(entry.file), self._stable(entry.name)
        scope = self._path(entry.scope) or file or os.path.basename(entry.file)
        scope = "" if scope == "." else scope
        whole = "::".join(filter(None, (scope, name)))
        family = "::".join(filter(None, (scope, self._stable(entry.family) or name)))
        seen[whole] += 1
        unique = whole if seen[whole] == 1 else f"{whole} #{seen[whole]}"
        message = _shortened(_stripped(printable(entry.message)))
        return CaseResult(unique, name or whole, file, family, entry.outcome, message, entry.is_load_error)


def _stripped(message: str) -> str:
    """The app's own words need none of it, and `strip` would lose their template."""
    return message if message == message.strip() else message.strip()


def _shortened(message: str) -> str:
    """At spaces, so that no secret is cut to a part that redaction would miss."""
    if len(message) <= _MESSAGE_LENGTH:
        return message
    half = _MESSAGE_LENGTH // 2
    return f"{message[:half].rpartition(' ')[0]}\n…\n{message[-half:].partition(' ')[2]}"


def as_report(runs: Sequence[RunnerRun], project: Path) -> RunnerReport:
    """A test that several runs share, as under tox, is one result: failed if it ever failed."""
    naming, results = _Naming(project), dict[str, CaseResult]()
    for run in runs:
        seen = Counter[str]()
        for entry in run.entries:
            result = naming.result(entry, seen)
            earlier = results.get(result.id)
            if earlier is None or _WEIGHT[result.outcome] > _WEIGHT[earlier.outcome]:
                results[result.id] = result
    runners = tuple(sorted({run.runner for run in runs}))
    return RunnerReport(runners, tuple(results.values()), all(run.is_complete for run in runs))
