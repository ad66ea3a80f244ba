"""Which of a check's failures are a card's fault. Pure."""

from collections import Counter

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.proof.command_results import MOST_NAMED, CheckRun, CommandResult, Excuse, failures_of
from kanban_desktop.proof.results import CaseResult


def after_retry(first: CheckRun, second: CheckRun) -> CheckRun:
    """Both ran every test. One that passed in either is flaky."""
    if second.command_result.passed:
        return second.with_flaky(first.failed, first.failed or [first.command_result.id])
    flaky = (first.failed.keys() & second.passed.keys()) | (second.failed.keys() & first.passed.keys())
    return second.with_flaky(flaky, flaky)


def after_narrow_retry(first: CheckRun, second: CheckRun) -> CheckRun:
    """`second` ran only the tests that had failed."""
    flaky = first.failed.keys() & second.passed.keys()
    return first.with_flaky(flaky, flaky)


def new_failures(run: CheckRun, base: CheckRun) -> list[CaseResult]:
    """Those that are not known to fail on the base."""
    failed, passed = base.failed, base.passed
    unloadable = {test.file for test in failed.values() if test.is_load_error and test.file}
    before, now = (Counter(test.family for test in side.values()) for side in (failed, run.failed))

    def failed_before(test: CaseResult) -> bool:
        # A row that is added to a parametrised test may shift the ids of the others.
        has_shifted = test.id not in passed and now[test.family] <= before[test.family]
        return test.id in failed or test.file in unloadable or has_shifted

    return [test for test in run.failed.values() if not failed_before(test)]


def _silent_runners(run: CheckRun, base: CheckRun) -> list[str]:
    if not base.report or not base.has_tests:
        return []
    speaking = run.report.runners if run.report and run.results else ()
    return [runner for runner in base.report.runners if runner not in speaking]


def _excuse(run: CheckRun, base: CheckRun, new: list[CaseResult]) -> Excuse | None:
    """For a check that fails on both."""
    if not base.report:
        return Excuse.NOTHING_TO_COMPARE
    if new:
        # Where the base's run was cut short, a test that it never reached may be broken there too.
        passed = base.passed
        loaded = {test.file for test in passed.values()}
        is_known = any(test.id in passed or (test.is_load_error and test.file in loaded) for test in new)
        return None if is_known or base.report.is_complete else Excuse.NOTHING_TO_COMPARE
    if not (run.report and run.report.is_complete and run.has_tests) or run.command_result.problem:
        has_got_worse = base.report.is_complete and base.has_tests and not base.command_result.problem
        return None if has_got_worse else Excuse.NOTHING_TO_COMPARE
    return Excuse.TESTS_FAIL_ON_BASE if run.failed else Excuse.COMMAND_FAILS_ON_BASE


def compared(run: CheckRun, base: CheckRun | None) -> CommandResult:
    """The run as a receipt has it."""
    result = run.command_result
    if not base:
        return result
    if (silent := _silent_runners(run, base)) and (result.passed or (run.has_tests and not run.failed)):
        problem = Message("{runners} reported tests on the base, and none here.", runners=some(silent))
        return result.model_copy(update={"problem": problem, "excuse": None})
    if result.passed or base.command_result.passed:
        return result
    new = new_failures(run, base)
    old = sorted(run.failed.keys() - {test.id for test in new})[:MOST_NAMED]
    return result.model_copy(
        update={"failures": failures_of(new), "broken_before": old, "excuse": _excuse(run, base, new)}
    )
