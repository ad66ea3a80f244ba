"""The families of JavaScript tests. Their runners report a table's rows by their finished titles only."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from kanban_desktop.proof.readers.runner_run import RunnerEntry

_BETWEEN_TITLES = " > "
# The first argument of `test(`, `it.skip(` and the like, or of the call that follows a table.
_TITLE = re.compile(
    r"""(?:(?P<table>[)`])|\b(?:test|it|describe|suite|context)(?:\.\w+)*)
    \(\s*(?P<quote>["'`])(?P<title>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)""",
    re.VERBOSE,
)
_OF_A_TABLE = re.compile(r"%[sdifjoOpc#$]|\$\{[^}]*\}|\$[\w#][\w.]*")
_OF_A_LOOP = re.compile(r"\$\{[^}]*\}")


class _Titles:
    def __init__(self, source: str) -> None:
        self._plain, self._templates = set[str](), dict[str, re.Pattern[str]]()
        for match in _TITLE.finditer(source):
            title = re.sub(r"\\(.)", r"\1", match["title"])
            parts = (_OF_A_TABLE if match["table"] else _OF_A_LOOP).split(title)
            if len(parts) == 1:
                self._plain.add(title)
            else:
                self._templates[title] = _pattern(parts)

    def template(self, title: str) -> str:
        if title in self._plain:
            return title
        fitting = [template for template, pattern in self._templates.items() if pattern.fullmatch(title)]
        return max(fitting, key=lambda template: len(_OF_A_TABLE.sub("", template)), default=title)


def _pattern(parts: list[str]) -> re.Pattern[str]:
    first, *middle, last = (re.escape(part.replace("%%", "%")) for part in parts)
    # Atomic, so that a long title that does not fit is refused at once.
    return re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}", re.DOTALL)


def with_families(entries: list[RunnerEntry]) -> list[RunnerEntry]:
    @cache
    def titles_in(file: str) -> _Titles:
        try:
            return _Titles(Path(file).read_text(encoding="utf-8", errors="replace"))
        except OSError:
            return _Titles("")

    def family(entry: RunnerEntry) -> str:
        titles = (entry.family or entry.name).split(_BETWEEN_TITLES)
        return _BETWEEN_TITLES.join(map(titles_in(entry.file).template, titles))

    return [replace(entry, family=family(entry)) if entry.name else entry for entry in entries]
