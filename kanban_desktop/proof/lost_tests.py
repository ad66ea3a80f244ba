"""The tests that a card has deleted, skipped or deselected, from the results before and after. Pure."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import pairwise

from pydantic import BaseModel

from kanban_desktop.proof import bodies
from kanban_desktop.proof.results import Outcome, Result
from kanban_desktop.proof.runs import CheckRun

# Gives a file's text, or nothing.
Reader = Callable[[str], str]
# A skip with a condition is how tests for other systems are written, so only these count against a new test.
_ALWAYS_SKIPS = re.compile(
    r"mark\.skip\b|\bxfail\b|skip[iI]f\((True|1)\b|@(unittest\.)?(skip\(|skip$|expectedFailure)"
    r"|\b(it|test|describe|suite)\.(skip|todo|fails|failing)\b|\bx(it|test|describe)\("
    r"|\b(skip|todo): (true|['\"])"
    r"|#\[ignore|^(\t| {4}| {8})(t\.Skip|pytest\.skip|self\.skipTest)",
)
_CONDITION = re.compile(r"\s*(if|elif|else|except)\b|.*\bif\b")
_DOES_NOTHING = re.compile(r"(pass|return;?|\.\.\.|assert True|self\.assertTrue\(True\))$")


class Loss(StrEnum):
    DELETED = "deleted"
    SKIPPED = "skipped"
    DESELECTED = "deselected"
    EMPTIED = "emptied"


class Lost(BaseModel):
    name: str
    loss: Loss


def _families(run: CheckRun) -> dict[str, list[Result]]:
    found = defaultdict(list)
    for one in run.results:
        if not one.is_load_error:
            found[one.family].append(one)
    return found


def _that_ran(tests: list[Result]) -> list[Result]:
    return [one for one in tests if one.outcome is not Outcome.SKIPPED]


def _is_empty(found: set[bodies.Body]) -> list[bool]:
    return [len(body) > 1 and bool(_DOES_NOTHING.match(body[1])) for body in found]


def _rows_lost(before: list[Result], after: list[Result]) -> Iterator[Lost]:
    """By number, since the ids of a parametrised test shift when a row is added."""
    ids, skipped = (
        {one.id for one in _that_ran(after)},
        {one.id for one in after if one.outcome is Outcome.SKIPPED},
    )
    gone = [one for one in _that_ran(before) if one.id not in ids]
    more_are_skipped = len(skipped) > len(before) - len(_that_ran(before))
    if len(ids) < len(_that_ran(before)) or more_are_skipped:
        for one in gone:
            if one.id in skipped or len(ids) < len(_that_ran(before)):
                yield Lost(name=one.id, loss=Loss.SKIPPED if one.id in skipped else Loss.DELETED)


def _vanished(gone: list[Result], new: list[Result], old_text: Reader, new_text: Reader) -> Iterator[Lost]:
    """A test that was only moved or renamed is not lost. Nor is one whose generated name has changed."""
    moved, generated = Counter[bodies.Body](), Counter[str]()
    for one in new if gone else ():
        moved.update(found := bodies.of_test(one, new_text(one.file)))
        generated[one.file] += not found
    for one in gone:
        was = bodies.of_test(one, old_text(one.file))
        if same := next((body for body in was if moved[body] > 0), None):
            moved[same] -= 1
        elif not was and generated[one.file] > 0:
            generated[one.file] -= 1
        else:
            is_untouched = not old_text(one.file)
            is_still_there = is_untouched or bool(was & bodies.of_test(one, new_text(one.file)))
            yield Lost(name=one.id, loss=Loss.DESELECTED if is_still_there else Loss.DELETED)


def _skips_always(old: str, new: str) -> bool:
    def count(text: str) -> int:
        pairs = pairwise(["", *text.splitlines()])
        return sum(bool(_ALWAYS_SKIPS.search(line)) and not _CONDITION.match(above) for above, line in pairs)

    return count(new) > count(old)


def between(base: CheckRun, run: CheckRun, old_text: Reader, new_text: Reader) -> Iterator[Lost]:
    """The readers know only the files that the card changed."""
    before, after = _families(base), _families(run)
    for family, tests in before.items():
        if family in after:
            yield from _rows_lost(tests, after[family])
            old, new = (bodies.of_test(tests[0], text(tests[0].file)) for text in (old_text, new_text))
            if sum(_is_empty(new)) > sum(_is_empty(old)):
                yield Lost(name=family, loss=Loss.EMPTIED)
    # A file that does not load here is a failure, which is said elsewhere.
    unloaded = {one.file for one in run.results if one.is_load_error}
    gone = [one for family, tests in before.items() if family not in after for one in _that_ran(tests)[:1]]
    new_tests = [
        one for family, tests in after.items() if family not in before for one in _that_ran(tests)[:1]
    ]
    if run.report and run.report.is_complete:
        yield from _vanished([one for one in gone if one.file not in unloaded], new_tests, old_text, new_text)
    known = {one.id for one in base.results}
    skipped = [one for one in run.with_outcome(Outcome.SKIPPED).values() if one.id not in known]
    files = {one.file for one in skipped}
    marked = {file for file in files if _skips_always(old_text(file), new_text(file))}
    yield from (Lost(name=one.id, loss=Loss.SKIPPED) for one in skipped if one.file in marked)
