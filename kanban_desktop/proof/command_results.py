"""What one run of a command showed."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from enum import StrEnum

from pydantic import BaseModel

from kanban_desktop.model import sandboxing
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.sandboxing import SandboxKind, SandboxRefusal
from kanban_desktop.model.text import counted, cut, shortened, some
from kanban_desktop.proof.results import CaseOutcome, CaseResult, RunnerReport
from kanban_desktop.proof.shown_text import ShownText

# A receipt names this many tests of each kind. Its counts are of all of them.
MOST_NAMED = 50
_MESSAGE_KEPT = 1500
_OUTPUT_QUOTED = 3000
_FAILURES_QUOTED = 10


class Excuse(StrEnum):
    """Why a command that did not end well is not the card's fault."""

    # Each test that failed passed in another try.
    FLAKY = "flaky"
    TESTS_FAIL_ON_BASE = "tests_fail_on_base"
    # No test fails, and yet the command does, as on the base. A later step of a script would do that.
    COMMAND_FAILS_ON_BASE = "command_fails_on_base"
    # It fails on the base too, and gives no results to compare.
    NOTHING_TO_COMPARE = "nothing_to_compare"


class Counts(BaseModel):
    passed: int = 0
    failed: int = 0
    skipped: int = 0


class Failure(BaseModel):
    name: str
    message: ShownText = ""

    @property
    def line(self) -> str:
        text = self.message
        gist = shortened(text.strip().partition("\n")[0] if "\n" in text else text, 200)
        return f"{self.name}: " + gist if gist else self.name


def failures_of(results: Collection[CaseResult]) -> list[Failure]:
    return [Failure(name=test.id, message=cut(test.message, _MESSAGE_KEPT)) for test in results][:MOST_NAMED]


def _as_code(text: str) -> str:
    """Indented, so that none of it reads as a heading or a marker."""
    return "".join(f"\n      | {line}" for line in text.splitlines())


class CommandResult(BaseModel):
    id: str
    command: str
    started: bool = True
    hung: bool = False
    exit_code: int | None = None
    duration_ms: int = 0
    # Its end, with secrets redacted. The transcript has all of it.
    output: str = ""
    problem: ShownText = ""
    # None if no test runner reported.
    tests: Counts | None = None
    # Without those that fail on the base too, which are in `broken_before`.
    failures: list[Failure] = []
    broken_before: list[str] = []
    flaky: list[str] = []
    excuse: Excuse | None = None
    sandbox: SandboxKind = SandboxKind.NONE
    # If it failed: what its output shows that the sandbox refused.
    refusals: list[SandboxRefusal] = []
    # What the sandbox keeps from it, and tests gave as their reason for being skipped.
    skipped_for: list[SandboxRefusal] = []

    @property
    def passed(self) -> bool:
        ended_well = self.exit_code == 0 or self.excuse is Excuse.FLAKY
        return ended_well and not (self.problem or self.failures or self.broken_before)

    @property
    def found_no_tests(self) -> bool:
        return self.tests == Counts() and not self.hung

    @property
    def is_blamed(self) -> bool:
        return not self.passed and self.excuse is None

    @property
    def verdict(self) -> str:
        seconds = Message("{count} s", count=f"{self.duration_ms / 1000:.1f}")
        if self.excuse is Excuse.TESTS_FAIL_ON_BASE:
            return Message("Passed, but for tests that fail on the base too, {seconds}", seconds=seconds)
        if self.excuse in (Excuse.COMMAND_FAILS_ON_BASE, Excuse.NOTHING_TO_COMPARE):
            return joined(" ", [self.problem, Message("It fails on the base too.")])
        if self.problem:
            return self.problem
        if self.failures and self.tests:
            return Message(
                "{tests} failed, {seconds}",
                tests=counted(self.tests.failed, "test", "tests"),
                seconds=seconds,
            )
        return (
            Message("Passed, {seconds}", seconds=seconds)
            if self.passed
            else Message("Exit code {exit_code}, {seconds}", exit_code=self.exit_code, seconds=seconds)
        )

    def account(self, *, with_output: bool = True) -> str:
        lines = [f"- {self.id} (`{self.command}`): " + self.verdict]
        if self.flaky:
            lines.append(
                "  "
                + Message("Flaky, since it failed once and passed once: {tests}.", tests=some(self.flaky))
            )
        if self.broken_before:
            lines.append("  " + Message("Broken before: {tests}.", tests=some(self.broken_before)))
        if self.refusals and not self.passed:
            lines.append("  " + sandboxing.account_of(self.refusals))
        if self.skipped_for:
            what = sandboxing.listed(one.opening for one in self.skipped_for)
            lines.append("  " + Message("Tests were skipped, since the sandbox refuses {what}.", what=what))
        if self.is_blamed:
            lines += ["  - " + failure.line for failure in self.failures[:_FAILURES_QUOTED]]
            if with_output and self.output:
                lines.append(_as_code(self.output[-_OUTPUT_QUOTED:]))
        return joined("\n", lines)


def refusals_of(results: Iterable[CommandResult]) -> list[SandboxRefusal]:
    """Those that made a command fail, or tests skip."""
    lists = ([*(() if result.passed else result.refusals), *result.skipped_for] for result in results)
    return list(dict.fromkeys(one for found in lists for one in found))


class CheckRun(BaseModel):
    """A check's run with each test's result, which is too much for a receipt."""

    command_result: CommandResult
    report: RunnerReport | None = None
    # Their results count as passed.
    flaky_ids: frozenset[str] = frozenset()
    was_retried: bool = False
    # Another check of the project ran meanwhile.
    had_company: bool = False

    @classmethod
    def of(cls, result: CommandResult, report: RunnerReport | None) -> "CheckRun":
        if report:
            failed = [test for test in report.results if test.outcome is CaseOutcome.FAILED]
            counts = Counts(**Counter(test.outcome.value for test in report.results))
            result = result.model_copy(update={"tests": counts, "failures": failures_of(failed)})
        return cls(command_result=result, report=report)

    @property
    def results(self) -> tuple[CaseResult, ...]:
        return self.report.results if self.report else ()

    @property
    def has_tests(self) -> bool:
        return any(not test.is_load_error for test in self.results)

    def with_outcome(self, outcome: CaseOutcome) -> dict[str, CaseResult]:
        return {test.id: test for test in self.results if test.outcome is outcome}

    @property
    def failed(self) -> dict[str, CaseResult]:
        return self.with_outcome(CaseOutcome.FAILED)

    @property
    def passed(self) -> dict[str, CaseResult]:
        return self.with_outcome(CaseOutcome.PASSED)

    def with_flaky(self, ids: Collection[str], names: Collection[str]) -> "CheckRun":
        """These tests passed in another try. `names` is what a person is told."""
        report = self.report
        if report:
            results = (
                replace(test, outcome=CaseOutcome.PASSED, message="") if test.id in ids else test
                for test in report.results
            )
            report = replace(report, results=tuple(results))
        run = CheckRun.of(self.command_result, report)
        changes: dict[str, object] = {"flaky": sorted({*self.command_result.flaky, *names})[:MOST_NAMED]}
        if self.failed and not run.failed and report and report.is_complete:
            changes["excuse"] = Excuse.FLAKY
        result = run.command_result.model_copy(update=changes)
        return CheckRun(
            command_result=result, report=report, flaky_ids=self.flaky_ids.union(ids), was_retried=True
        )
