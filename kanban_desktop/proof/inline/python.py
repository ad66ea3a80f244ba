"""Doctests. By tokens, since the project's Python may have syntax that ours cannot parse."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pygments.lexers.python import PythonLexer

from kanban_desktop.proof.inline.text import TextEdit, TextSpan, after_bracket, edited, insertion, masked

_WORD = re.compile(r"\S")
_DEFINITION = re.compile(r"(?:async\s+)?(def|class)\s+(\w+)")
_LINE_END, _HEADER_END = re.compile(r"[(\[{]|(?<!\\)(?<!\\\r)\n"), re.compile(r"[(\[{:]")
_ONLY_A_STRING = re.compile(r'"+(?=[ \t]*(?:[;\r\n]|\Z))')
# From a prompt to a blank line, with what is expected.
_EXAMPLE = re.compile(
    r"""(?:^|(?<=["']{3}))[ \t]*>>>[ \t].*(?:\n[ \t]*(?!["']{3}\s*\Z)\S.*)*""", re.MULTILINE
)


@dataclass(frozen=True)
class _Docstring:
    # Empty where the owner has none: the place where one would go.
    span: TextSpan
    value: str
    # What must follow one that is put there.
    separator: str

    @property
    def examples(self) -> list[str]:
        return _EXAMPLE.findall(self.value)


def _after(mask: str, start: int, ending: re.Pattern[str]) -> int:
    """Past the first such ending that is in no brackets."""
    while found := ending.search(mask, start):
        if found[0] not in "([{":
            return found.end()
        start = after_bracket(mask, found.start())
    return len(mask)


def _bodies(mask: str) -> Iterator[tuple[str, int]]:
    """Each owner's name and the start of its body. Doctest does not look inside functions."""
    yield "", 0
    around: list[tuple[int, str, str]] = []
    at = 0
    while word := _WORD.search(mask, at):
        indent = word.start() - mask.rfind("\n", 0, word.start())
        around = [owner for owner in around if owner[0] < indent]
        if definition := _DEFINITION.match(mask, word.start()):
            if all(kind == "class" for _, kind, _ in around):
                names = [*(name for _, _, name in around), definition[2]]
                yield ".".join(names), _after(mask, definition.end(), _HEADER_END)
            around.append((indent, definition[1], definition[2]))
        at = _after(mask, word.start(), _LINE_END)


def _docstring(text: str, mask: str, body: int) -> _Docstring:
    start = word.start() if (word := _WORD.search(mask, body)) else body
    if string := _ONLY_A_STRING.match(mask, start):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            if isinstance(value := ast.literal_eval(text[start : string.end()]), str):
                return _Docstring(TextSpan(*string.span()), value, "")
    before = text[text.rfind("\n", 0, start) + 1 : start]
    return _Docstring(TextSpan(start, start), "", "; " if before.strip() else f"\n{before}")


def _docstrings(text: str) -> dict[tuple[str, int], _Docstring]:
    """By the owner's name and how many of that name follow it, since the last definition holds."""
    mask, found, seen = masked(text, PythonLexer(), for_strings='"')[0], {}, Counter[str]()
    for name, body in reversed(list(_bodies(mask))):
        found[name, seen[name]] = _docstring(text, mask, body)
        seen[name] += 1
    return found


def spans(text: str) -> list[TextSpan]:
    docstrings = _docstrings(text) if ">>>" in text else {}
    return [
        TextSpan(docstring.span.start + example.start(), docstring.span.start + example.end())
        for docstring in docstrings.values()
        for example in _EXAMPLE.finditer(docstring.span.of(text))
    ]


def with_tests_of(code: str, tests: str) -> str:
    if ">>>" not in code and ">>>" not in tests:
        return code
    ours, theirs = _docstrings(code), _docstrings(tests)
    edits = []
    for key, old in ours.items():
        new = theirs.get(key)
        if new and new.examples and new.examples != old.examples:
            edits.append(TextEdit(old.span, new.span.of(tests) + old.separator))
        elif old.examples and not (new and new.examples):
            edits.append(TextEdit(old.span, repr(_EXAMPLE.sub("", old.value))))
    # The examples of what this code lacks must run too. The reporters name them as if it were there.
    orphans = {key[0]: new.value for key, new in theirs.items() if new.examples and key not in ours}
    if orphans:
        edits.append(
            insertion(len(code), f'\n__test__ = dict(globals().get("__test__", ()), **{orphans!r})\n')
        )
    return edited(code, edits)
