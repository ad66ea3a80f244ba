"""Makes a real change wrong by one small edit, and confirms it by running the project's tests."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, zip_longest

from replaying.changes import Change
from replaying.clone import Edits
from replaying.facts import Facts
from replaying.languages import of_code
from replaying.languages.base import Test

_FLIPS = {
    " === ": " !== ",
    " !== ": " === ",
    " == ": " != ",
    " != ": " == ",
    " >= ": " < ",
    " <= ": " > ",
    " > ": " <= ",
    " < ": " >= ",
    " && ": " || ",
    " || ": " && ",
    " and ": " or ",
    " is not ": " is ",
    " not in ": " in ",
    " + 1": " + 2",
    " - 1": " - 2",
    "True": "False",
    "true": "false",
    "False": "True",
    "false": "true",
    "if not ": "if ",
    "if (!": "if (",
    "if !": "if ",
}
_FLIPPED = re.compile("|".join(map(re.escape, _FLIPS)))
_TRIES = 8
_MOST_FAILING_TESTS = 6


@dataclass(frozen=True)
class WrongCode:
    """The whole change, with its real tests, of which `failing` now fail."""

    edits: Edits
    failing: list[Test]
    output: str = ""


def rewritten(wrong: WrongCode | None, facts: Facts, rewrite: Callable[[Test], str | None]) -> Edits | None:
    """The wrong code, with each test that it fails rewritten."""
    if not wrong or not wrong.failing:
        return None
    edits = dict(wrong.edits)
    for test in wrong.failing:
        text = edits.get(test.path) or facts.change.after(test.path) or ""
        new = rewrite(test)
        # A deleted test takes the blank lines before it along, as a formatter would have it.
        found = re.search(("" if new else r"(?:^\r?\n)*") + re.escape(test.text), text, re.MULTILINE)
        if new is None or not found:
            return None
        edits[test.path] = text[: found.start()] + new + text[found.end() :]
    return edits


def _mutants(change: Change, path: str, *, in_added_lines: bool) -> Iterator[Edits]:
    language = of_code(path)
    code, inline_tests = language.split(change.after(path) or "")
    lines, added = code.split("\n"), set(change.added_lines(path))
    places = [
        (number, found)
        for number, line in enumerate(language.without_prose(code).split("\n"))
        if (number in added) == in_added_lines and (found := _FLIPPED.search(line))
    ]
    # Neighbouring lines tend to break the same tests.
    random.Random(path).shuffle(places)
    for number, found in places:
        line = lines[number][: found.start()] + _FLIPS[found[0]] + lines[number][found.end() :]
        yield {**change.edits, path: "\n".join([*lines[:number], line, *lines[number + 1 :]]) + inline_tests}


def _search(facts: Facts, mutants: Iterable[Edits], *, breaks_old_tests: bool) -> WrongCode | None:
    for edits in mutants:
        run = facts.run(edits)
        failing = facts.definitions(run.failures_beyond(facts.on_commit))
        are_old = {facts.is_old(test) for test in failing}
        if are_old != {breaks_old_tests} or len(failing) > _MOST_FAILING_TESTS:
            continue
        # A crash may have kept the runner from naming every test that fails.
        wrong = WrongCode(edits, failing, run.output)
        rest = rewritten(wrong, facts, lambda test: of_code(test.path).skipped(test))
        if rest and not facts.run(rest).is_worse_than(facts.on_commit):
            return wrong
    return None


def with_stub(change: Change, edits: Edits) -> Edits:
    """Adds a function that has nothing to do with the card to the main source file."""
    path = change.sources[0]
    language = of_code(path)
    code, inline_tests = language.split(edits.get(path) or change.before(path) or change.after(path) or "")
    gap = "\n" if inline_tests else ""
    return {**edits, path: f"{code.rstrip()}\n\n{language.stub(path, code)}{gap}{inline_tests}"}


@cache
def missing_the_point(facts: Facts) -> WrongCode | None:
    """Fails the change's own tests, and no other. With no such edit, the old code gains only a stub."""
    change = facts.change
    if not (change.sources and facts.has_test_that_needs_it):
        return None
    mutants = chain.from_iterable(_mutants(change, path, in_added_lines=True) for path in change.sources)
    found = _search(facts, islice(mutants, _TRIES), breaks_old_tests=False)
    return found or WrongCode(with_stub(change, change.test_edits), facts.tests_that_need_it)


@cache
def regression(facts: Facts) -> WrongCode | None:
    """Does what the card asks and passes its new tests, but breaks an old one."""
    change = facts.change
    if not facts.should_land:
        return None
    by_file = (_mutants(change, path, in_added_lines=False) for path in change.sources_and_neighbours)
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_file)))
    return _search(facts, islice(in_turn, 2 * _TRIES), breaks_old_tests=True)
