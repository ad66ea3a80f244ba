"""Spans of a source text, and edits to it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.token import Comment, String, is_token_subtype


class TextSpan(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


class TextEdit(NamedTuple):
    span: TextSpan
    text: str


def insertion(at: int, text: str) -> TextEdit:
    return TextEdit(TextSpan(at, at), text)


def edited(text: str, edits: Iterable[TextEdit]) -> str:
    """They must not overlap. Insertions at one place keep their order."""
    parts, done = [], 0
    for span, replacement in sorted(edits, key=lambda edit: edit.span):
        parts += [text[done : span.start], replacement]
        done = span.end
    return "".join([*parts, text[done:]])


def masked(text: str, lexer: Lexer, for_strings: str = " ") -> tuple[str, list[TextSpan]]:
    """The text at the same length with its strings and comments blank, and where its doc comments are."""
    parts, docs = [], []
    for start, kind, value in lexer.get_tokens_unprocessed(text + "\n"):
        if is_token_subtype(kind, String.Doc):
            docs.append(TextSpan(start, min(start + len(value), len(text))))
        if is_token_subtype(kind, String):
            value = for_strings * len(value)
        elif is_token_subtype(kind, Comment) and kind is not Comment.Preproc:
            value = " " * len(value)
        parts.append(value)
    return "".join(parts)[: len(text)], docs


_BRACKET = re.compile(r"[()\[\]{}]")


def after_bracket(mask: str, opening: int) -> int:
    """Just past the bracket that closes the one at `opening`. The end, if none does."""
    depth = 0
    for bracket in _BRACKET.finditer(mask, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if not depth:
            return bracket.end()
    return len(mask)
