"""Tests that live inside source files: Rust's, Python's doctests and Vitest's in-source blocks.

A version that lacks the file is the empty text.
"""

import re
from bisect import bisect_right
from pathlib import PurePath
from typing import Protocol

from kanban_desktop.proof.inline import python, rust, vitest
from kanban_desktop.proof.inline.text import TextSpan

_BOM = "\ufeff"
_RUST_TEST_FILE = re.compile(r"(^|/)tests?/|(^|[/_])tests?\.rs$")


class _Language(Protocol):
    def spans(self, text: str) -> list[TextSpan]: ...

    def with_tests_of(self, code: str, tests: str) -> str: ...


_LANGUAGES: dict[str, _Language] = {
    ".py": python,
    ".rs": rust,
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), vitest),
}


def _is_all_tests(path: PurePath, text: str) -> bool:
    """The file of a `#[cfg(test)] mod tests;`, whose helpers and imports carry no mark of their own."""
    return (
        path.suffix == ".rs"
        and bool(_RUST_TEST_FILE.search(path.as_posix()))
        and rust.has_test_functions(text)
    )


def _spans(path: PurePath, text: str) -> list[TextSpan]:
    if path.suffix not in _LANGUAGES or not text:
        return []
    return [TextSpan(0, len(text))] if _is_all_tests(path, text) else _LANGUAGES[path.suffix].spans(text)


def has_tests(path: str | PurePath, text: str) -> bool:
    """`path` is from the project's folder."""
    return bool(_spans(PurePath(path), text.removeprefix(_BOM)))


def test_lines(path: str | PurePath, text: str) -> frozenset[int]:
    """Counted from 1, as git counts them."""
    text = text.removeprefix(_BOM)
    starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
    return frozenset(
        line
        for start, end in _spans(PurePath(path), text)
        for line in range(bisect_right(starts, start), bisect_right(starts, max(start, end - 1)) + 1)
    )


def with_tests_of(path: str | PurePath, code_text: str, tests_text: str) -> str:
    """The code of one version with the tests of the other. With the same tests, that is `code_text`."""
    path, code, tests = PurePath(path), code_text.removeprefix(_BOM), tests_text.removeprefix(_BOM)
    if path.suffix not in _LANGUAGES:
        return code_text
    if _is_all_tests(path, code) or _is_all_tests(path, tests):
        return tests_text
    mixed = _LANGUAGES[path.suffix].with_tests_of(code, tests)
    return _BOM + mixed if code_text.startswith(_BOM) else mixed
