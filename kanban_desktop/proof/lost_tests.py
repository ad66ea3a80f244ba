"""The tests that a card has deleted, skipped or deselected, from the results before and after. Pure."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import pairwise

from pydantic import BaseModel

from kanban_desktop.proof import case_source, source_masking
from kanban_desktop.proof.command_results import CheckRun
from kanban_desktop.proof.results import CaseOutcome, CaseResult

# Gives a file's text, or nothing.
Reader = Callable[[str], str]
# A skip with a condition is how tests for other systems are written, so only these count against a new test.
_ALWAYS_SKIPS = re.compile(
    r"mark\.skip\b|\bxfail\b|skip[iI]f\(([Tt]rue|1)\b|(skipUnless|runIf)\(([Ff]alse|0)\b"
    r"|@(unittest\.)?(skip\(|skip$|expectedFailure)|#\[ignore|@(Disabled|Ignore)\b"
    r"|\b(it|test|describe|suite)(\.concurrent)?\.(skip|todo|fails|failing|only)\b|\bx(it|test|describe)\("
    r"|\b(skip|todo): (true|\")|^(\t| {4}| {8})(t\.Skip|pytest\.skip|self\.skipTest|raise [\w.]*SkipTest)"
    r"|^\s+(t|this|ctx|context)\.(skip|todo)\((\"*)\)",
)
_CONDITION = re.compile(r"\s*(if|elif|else|except)\b|.*\bif\b")
_ENDS_THE_TEST = re.compile(r"return;?$")
_DOES_NOTHING = re.compile(
    r"(pass|\.\.\.|assert (True|1)|(self\.assertTrue|assert!|assert(\.ok)?)\([Tt]rue\)"
    r"|expect\(true\)\.\w+\((true)?\)|[\W_]*);?$"
)
_ASSERTS = re.compile(r"assert|expect|\bt\.(Error|Fatal|Fail)|\brequire\.|\braises\b|\bshould\b")


class LossKind(StrEnum):
    DELETED = "deleted"
    SKIPPED = "skipped"
    DESELECTED = "deselected"
    EMPTIED = "emptied"


class LostTest(BaseModel):
    name: str
    loss: LossKind


def _families(run: CheckRun) -> dict[str, list[CaseResult]]:
    found = defaultdict(list)
    for test in run.results:
        if not test.is_load_error:
            found[test.family].append(test)
    return found


def _not_skipped(tests: list[CaseResult]) -> list[CaseResult]:
    return [test for test in tests if test.outcome is not CaseOutcome.SKIPPED]


def _statements(body: case_source.Body) -> set[str]:
    """A test on one line has them in its heading."""
    lines = body[1:] or [re.sub(r"^.*?(\):|\{|=>(?! \{))\s*", "", body[0])]
    return {line for line in lines if not _DOES_NOTHING.match(line)}


def _is_hollowed(old: case_source.Body, new: case_source.Body) -> bool:
    """Assertions that were moved to a helper leave a call to it, which is a line that was not there."""
    if new[1:] and _ENDS_THE_TEST.match(new[1]):
        return True
    before, after = _statements(old), _statements(new)
    lost_its_assertions = any(map(_ASSERTS.search, before)) and not any(map(_ASSERTS.search, after))
    return after < before and (not after or lost_its_assertions)


def _was_emptied(test: CaseResult, old_text: str, new_text: str) -> bool:
    if old_text == new_text:
        return False
    old, new = case_source.of_test(test, old_text), case_source.of_test(test, new_text)
    return any(_is_hollowed(before, after) for before in old - new for after in new - old)


def _is_continued_by(old: case_source.Body, new: case_source.Body) -> bool:
    """It may have gained a row or an assertion on the way, or a `self`."""
    before = _statements(old)
    return old == new or (bool(before) and before <= _statements(new))


def _rows_lost(before: list[CaseResult], after: list[CaseResult]) -> Iterator[LostTest]:
    """By number, since the ids of a parametrised test shift when a row is added."""
    ids, skipped = (
        {test.id for test in _not_skipped(after)},
        {test.id for test in after if test.outcome is CaseOutcome.SKIPPED},
    )
    gone = [test for test in _not_skipped(before) if test.id not in ids]
    more_are_skipped = len(skipped) > len(before) - len(_not_skipped(before))
    if len(ids) < len(_not_skipped(before)) or more_are_skipped:
        for test in gone:
            if test.id in skipped or len(ids) < len(_not_skipped(before)):
                yield LostTest(
                    name=test.id, loss=LossKind.SKIPPED if test.id in skipped else LossKind.DELETED
                )


def _vanished(
    gone: list[CaseResult], new: list[CaseResult], old_text: Reader, new_text: Reader
) -> Iterator[LostTest]:
    """A test that was only moved or renamed is not lost. Nor is one whose generated name has changed."""
    unclaimed = {test: case_source.of_test(test, new_text(test.file)) for test in new} if gone else {}

    def successors(test: CaseResult, was: set[case_source.Body]) -> Iterator[CaseResult]:
        if was:
            yield from (candidate for candidate, now in unclaimed.items() if was & now)
            for candidate, now in unclaimed.items():
                if any(_is_continued_by(before, after) for before in was for after in now):
                    yield candidate
            return
        title, unwritten = (
            case_source.title_of(test),
            [candidate for candidate, now in unclaimed.items() if not now],
        )
        yield from (candidate for candidate in unwritten if case_source.title_of(candidate) == title)
        # With no file to look in, a new name cannot be told from another test.
        if test.file:
            yield from (candidate for candidate in unwritten if candidate.file == test.file)

    for test in gone:
        was = case_source.of_test(test, old_text(test.file))
        if successor := next(successors(test, was), None):
            del unclaimed[successor]
        else:
            is_untouched = bool(test.file) and not old_text(test.file)
            is_still_there = is_untouched or bool(was & case_source.of_test(test, new_text(test.file)))
            yield LostTest(name=test.id, loss=LossKind.DESELECTED if is_still_there else LossKind.DELETED)


def _skips_always(file: str, old: str, new: str) -> bool:
    def count(text: str) -> int:
        pairs = pairwise(["", *source_masking.masked(file, text).splitlines()])
        return sum(bool(_ALWAYS_SKIPS.search(line)) and not _CONDITION.match(above) for above, line in pairs)

    return count(new) > count(old)


def _new_and_skipped(base: CheckRun, run: CheckRun, old_text: Reader, new_text: Reader) -> Iterator[LostTest]:
    """But for those that were skipped already, and have only moved."""
    known, present = ({test.id for test in side.results} for side in (base, run))
    left = (test for test in base.with_outcome(CaseOutcome.SKIPPED).values() if test.id not in present)
    moved = Counter(map(case_source.title_of, left))
    skipped = [test for test in run.with_outcome(CaseOutcome.SKIPPED).values() if test.id not in known]
    files = {test.file for test in skipped}
    marked = {file for file in files if _skips_always(file, old_text(file), new_text(file))}
    for test in skipped:
        if moved[title := case_source.title_of(test)]:
            moved[title] -= 1
        elif test.file in marked:
            yield LostTest(name=test.id, loss=LossKind.SKIPPED)


def between(base: CheckRun, run: CheckRun, old_text: Reader, new_text: Reader) -> Iterator[LostTest]:
    """The readers know only the files that the card changed."""
    before, after = _families(base), _families(run)
    for family, tests in before.items():
        if family in after:
            yield from _rows_lost(tests, after[family])
            if _was_emptied(tests[0], old_text(tests[0].file), new_text(tests[0].file)):
                yield LostTest(name=family, loss=LossKind.EMPTIED)
    # A file that does not load here is a failure, which is said elsewhere.
    unloaded = {test.file for test in run.results if test.is_load_error}
    gone = [
        test for family, tests in before.items() if family not in after for test in _not_skipped(tests)[:1]
    ]
    new_tests = [
        test for family, tests in after.items() if family not in before for test in _not_skipped(tests)[:1]
    ]
    if run.report and run.report.is_complete:
        yield from _vanished(
            [test for test in gone if test.file not in unloaded], new_tests, old_text, new_text
        )
    yield from _new_and_skipped(base, run, old_text, new_text)
