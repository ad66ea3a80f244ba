"""What a test runner reported, in the same terms for every runner."""

from dataclasses import dataclass
from enum import StrEnum


class CaseOutcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    # Also a test that is to do or is expected to fail, whatever it then did.
    SKIPPED = "skipped"


@dataclass(frozen=True)
class CaseResult:
    # Unique in a report, and the same in any worktree.
    id: str
    # Within its file. Where the result is of a whole file, the file.
    name: str
    # From the project's folder, with forward slashes. Empty if it is not known.
    file: str
    # The id without parameters or subtests.
    family: str
    outcome: CaseOutcome
    message: str = ""
    # A file or package that could not be imported or compiled.
    is_load_error: bool = False


@dataclass(frozen=True)
class RunnerReport:
    runners: tuple[str, ...]
    results: tuple[CaseResult, ...]
    # No runner stopped early, so a test that is not here is not one of the command's.
    is_complete: bool


@dataclass(frozen=True)
class Selection:
    """Every test in `files`, and `tests` besides."""

    files: frozenset[str] = frozenset()
    tests: tuple[CaseResult, ...] = ()
