"""Finding a reported test in its file's text. Pure."""

import re
from functools import lru_cache
from itertools import takewhile

from kanban_desktop.proof import source_masking
from kanban_desktop.proof.results import CaseResult

Body = tuple[str, ...]


def title_of(test: CaseResult) -> str:
    """Without its file, classes, groups and parameters."""
    if source_masking.is_script(test.file):
        return test.name.rpartition(" > ")[2]
    return test.family.rpartition("::")[2].rpartition(".")[2]


def _heading(test: CaseResult) -> re.Pattern[str]:
    title = re.escape(title_of(test))
    if source_masking.is_script(test.file):
        return re.compile(rf"""\(\s*(['"`]){title}\1""")
    return re.compile(rf"\b(def|fn|func|fun|void) {title}\b")


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


@lru_cache(maxsize=16)
def _without_comments(path: str, text: str) -> list[str]:
    return [
        line.rstrip()
        for line in source_masking.masked(path, text, keep_strings=True).split("\n")
        if line.strip()
    ]


def of_test(test: CaseResult, text: str) -> set[Body]:
    """Its lines, without its name, comments and indentation. Several tests in one file may share a name.

    Empty if the name is not written there, as when a loop makes it.
    """
    heading, lines, found = _heading(test), _without_comments(test.file, text), set()
    for number, line in enumerate(lines):
        if start := heading.search(line):
            depth = _indentation(line)

            def is_inside(later: str, depth: int = depth) -> bool:
                return (
                    _indentation(later) > depth or later.lstrip().startswith(") ") or later.lstrip() == "):"
                )

            inside = [line[start.end() :], *takewhile(is_inside, lines[number + 1 :])]
            found.add(tuple(" ".join(text.split()) for text in inside))
    return found
