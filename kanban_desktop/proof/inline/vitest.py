"""Vitest's `if (import.meta.vitest) { ... }` blocks."""

import re
from itertools import zip_longest

from pygments.lexers.javascript import TypeScriptLexer

from kanban_desktop.proof.inline.text import TextEdit, TextSpan, after_bracket, edited, insertion, masked

_OPENING = re.compile(r"\bif\s*\(\s*import\.meta\.vitest\s*\)\s*(?=\{)")
_AT_THE_MARGIN = re.compile(rf"^{_OPENING.pattern}", re.MULTILINE)


def spans(text: str) -> list[TextSpan]:
    if "import.meta.vitest" not in text:
        return []
    # An apostrophe in JSX text looks like the start of a string, so lexing starts after a component.
    has_markup = re.search(r"</\w|/>", text)
    start = first.start() if has_markup and (first := _AT_THE_MARGIN.search(text)) else 0
    mask = " " * start + masked(text[start:], TypeScriptLexer())[0]
    found: list[TextSpan] = []
    for opening in _OPENING.finditer(mask):
        if not found or opening.start() >= found[-1].end:
            found.append(TextSpan(opening.start(), after_bracket(mask, opening.end())))
    return found


def with_tests_of(code: str, tests: str) -> str:
    edits = []
    for old, new in zip_longest(spans(code), spans(tests)):
        block = new.of(tests) if new else ""
        edits.append(TextEdit(old, block) if old else insertion(len(code), f"\n{block}\n"))
    return edited(code, edits)
