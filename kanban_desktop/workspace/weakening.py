"""What in a card's changes weakens the proof that its checks give."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kanban_desktop.model.text import some
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.diffs import FileChange, Span
from kanban_desktop.workspace.profile import Command
from kanban_desktop.workspace.repository import Repository

NO_CHANGE = "Nothing was changed."
_TEST_FILE = re.compile(
    r"(^|/)((tests?|specs?|__tests__|testdata)/|tests?\.\w+$|test_[^/]*$)"
    r"|[._](tests?|spec)\.\w+$|[a-z]Tests?\.\w+$"
)
_CONFIGURATION = re.compile(
    r"(^|/)(conftest\.py|sitecustomize\.py|noxfile\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml"
    r"|\.?(ruff\.toml|mypy\.ini)|package\.json|\.npmrc|tsconfig[^/]*\.json|\.(eslint|mocha)rc[^/]*"
    r"|(jest|vitest|vite|eslint|playwright|karma)\.conf(ig)?\.\w+|(GNUm|M|m)akefile|Cargo\.toml|go\.mod"
    r"|AGENTS\.md|CLAUDE\.md|copilot-instructions\.md)$"
)
_INTERPRETER = re.compile(r"(python[\d.]*|node|(ba|z)?sh|ruby|perl|pwsh)(\.exe)?")
_STARTS_A_TEST = re.compile(
    r"(async )?def test|class |(it|test|describe)(\.each)?\(|func Test|#\[(\w+::)?test|@Test|\[(Fact|Test)"
)
_MAY_PRECEDE = re.compile(r"import |from \S+ import |use |using |@pytest\.mark\.parametrize|#( |$)|//")
_SWITCHES_OFF = re.compile(
    r"(?i)\bx(it|describe|fail)\b|\bskip|\.(only|todo)\b|#\[ignore|@(Disabled|Ignore)|_?exit\("
)


class Findings(NamedTuple):
    doubts: list[str]
    # The test files that are new, or have only gained tests.
    new_tests: list[str]
    only_tests: bool


def _scripts(repository: Repository, commands: Sequence[Command]) -> Iterator[str]:
    """The project's own files that the commands run, as against those that they look at."""
    for one in commands:
        words = one.words[:1]
        if _INTERPRETER.fullmatch(posixpath.basename(one.command)) and not {"-c", "-m", "-e"} & {*one.args}:
            words += [word for word in one.args if not word.startswith("-")][:1]
        yield from (posixpath.normpath(posixpath.join(repository.prefix, one.cwd, word)) for word in words)


def _only_gains_tests(repository: Repository, span: Span, change: FileChange) -> bool:
    """A line added inside an old test, such as an early return, weakens it as much as a line taken out."""
    if change.status != "M" or change.removed or change.binary:
        return False
    lines = diffs.lines(repository, span, change, context=diffs.MAX_LINES)
    old = {line.text for line in lines if line.kind == " "}
    for kind, group in groupby(lines, key=lambda line: line.kind):
        added = [line.text for line in group if line.text.strip()] if kind == "+" else []
        first = next((text for text in added if not _MAY_PRECEDE.match(text.strip())), None)
        # A second test of the same name replaces the first.
        replaces = any(text in old and text.lstrip().startswith(("def test", "class ")) for text in added)
        if kind == "!" or replaces or any(map(_SWITCHES_OFF.search, added)):
            return False
        if first and not _STARTS_A_TEST.match(first.strip()):
            return False
    return True


def look_at(repository: Repository, span: Span, commands: Sequence[Command]) -> Findings:
    if not (changes := diffs.changes(repository, span)):
        return Findings([NO_CHANGE], [], False)
    scripts = set(_scripts(repository, commands))
    found: dict[str, list[str]] = {"configuration": [], "deleted": [], "edited": [], "new": []}
    for change in changes:
        was_test, is_test = (
            _TEST_FILE.search(path.removeprefix(repository.prefix)) for path in (change.old_path, change.path)
        )
        paths = {change.old_path, change.path}
        if any(map(_CONFIGURATION.search, paths)) or (paths & scripts and not was_test):
            found["configuration"].append(change.path)
        elif is_test and (
            change.status == "A" or not was_test or _only_gains_tests(repository, span, change)
        ):
            found["new"].append(change.path)
        elif was_test:
            found["deleted" if change.status == "D" or not is_test else "edited"].append(change.old_path)
    sentences = {
        "deleted": "Existing tests were deleted",
        "edited": "Existing tests were edited",
        "configuration": "The checks' configuration was changed",
    }
    doubts = [f"{words}: {some(found[kind])}." for kind, words in sentences.items() if found[kind]]
    return Findings(doubts, found["new"], len(found["new"]) == len(changes))
