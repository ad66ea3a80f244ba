"""What is true of a real change, found by running its tests without the app."""

import re
from collections.abc import Iterable
from functools import cached_property

from replaying import languages
from replaying.changes import Change, is_test
from replaying.clone import Edits
from replaying.languages.base import Test
from replaying.plain_tests import PlainTests, Run


def _tests_in(path: str, text: str | None) -> list[Test]:
    language = languages.of(path)
    if not language or not text or not (is_test(path) or language.split(text)[1]):
        return []
    return language.tests(path, text)


def _body(test: Test) -> str:
    """The same for a test that was only renamed or moved."""
    return "".join(test.text.replace(test.name, "", 1).split())


class Facts:
    def __init__(self, change: Change, tests: PlainTests) -> None:
        self.change, self._tests = change, tests
        self.on_base = tests.on(change.tree({}))
        self.on_commit = tests.on(change.tree(change.edits))
        self.without_code = tests.on(change.tree(change.test_edits))
        self.passes = not self.on_commit.is_worse_than(self.on_base)
        self.has_test_that_needs_it = self.without_code.is_worse_than(self.on_commit)
        self.changes_expectation = tests.on(change.tree(change.code_edits)).is_worse_than(self.on_base)

    def run(self, edits: Edits) -> Run:
        """For spoiled code, which may loop for ever."""
        return self._tests.on(self.change.tree(edits), 3 * self.on_commit.seconds + 20)

    @cached_property
    def tests(self) -> list[Test]:
        """The commit's tests, with those in the files that it changed first."""
        paths = sorted(filter(languages.of, self.change.files), key=lambda one: one not in self.change.paths)
        return [test for path in paths for test in _tests_in(path, self.change.after(path))]

    @cached_property
    def removed_tests(self) -> list[str]:
        change = self.change
        old = [test for path in change.paths for test in _tests_in(path, change.before(path))]
        names, bodies = {test.name for test in self.tests}, {_body(test) for test in self.tests}
        return sorted(test.name for test in old if test.name not in names and _body(test) not in bodies)

    @property
    def should_land(self) -> bool:
        keeps_old_tests = not (self.changes_expectation or self.removed_tests)
        return self.passes and self.has_test_that_needs_it and keeps_old_tests

    @cached_property
    def tests_that_need_it(self) -> list[Test]:
        """Empty where they do not even compile without it."""
        return self.definitions(self.without_code.failures_beyond(self.on_commit))

    def is_old(self, test: Test) -> bool:
        return test.text in (self.change.before(test.path) or "") and test not in self.tests_that_need_it

    def _definition(self, failure: str) -> list[Test]:
        for separator, name in ((r" [>›] ", failure), (r"::|\.", failure.partition("[")[0])):
            for part in reversed(re.split(separator, name)):
                if named := [test for test in self.tests if test.name == part]:
                    return [test for test in named if test.path in failure] or named
        return []

    def definitions(self, failures: Iterable[str]) -> list[Test]:
        """Where these tests are written; empty unless all can be found."""
        found = [self._definition(failure) for failure in failures]
        if not all(found):
            return []
        tests = list(dict.fromkeys(test for some in found for test in some))
        # A runner may name a group along with its failing test.
        return [test for test in tests if not any(test.encloses(other) for other in tests)]
