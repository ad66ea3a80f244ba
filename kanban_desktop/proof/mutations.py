"""Small changes to a card's added lines, each of which its tests ought to notice. Pure."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from kanban_desktop.proof import source_masking
from kanban_desktop.workspace.diffs import Hunk

_OPPOSITES = {
    "===": "!==",
    "!==": "===",
    "==": "!=",
    "!=": "==",
    "<=": ">",
    ">=": "<",
    "<": ">=",
    ">": "<=",
    "&&": "||",
    "||": "&&",
    "and": "or",
    "or": "and",
    "not ": "",
    "+=": "-=",
    "-=": "+=",
    "+": "-",
    "-": "+",
    "*": "+",
    "/": "*",
    "//": "*",
    "%": "*",
    "True": "False",
    "False": "True",
    "true": "false",
    "false": "true",
}
_OPERAND_END, _OPERAND_START = r"[\w)\]\"]", r"[\w(\[\"]"
_FLIPPED = re.compile(
    r"(?<![=!<>+\-*/%|&])(?:[=!]==?|[<>+-]=)(?![=>])"
    r"|\b(?:and|or|[Tt]rue|[Ff]alse)\b|\bnot "
    # Without spaces, these two are the brackets of a type or a tag.
    rf"|(?<={_OPERAND_END} )(?:[<>]|&&|\|\|)(?=\s)"
    rf"|(?<={_OPERAND_END} )(?://|[-+*/%])(?= )|(?<={_OPERAND_END})[-+*/%](?={_OPERAND_START})"
    r"|(?<![\w.#$])\d+(?:\.\d+)?(?![\w.])"
)
_IMPORT = re.compile(r"\s*(import|from|use|pub use|export (\*|\{|type)|#include|package|type|interface)\b")
_DEFINITION = re.compile(r"\b(def|class|fn|func|function)\b")
_STATEMENT = re.compile(r"(\s+)(return |raise |throw |await |[\w.\[\]\"]+\(|[\w.\[\]\"]+ [-+|]?= )")
_FLIPS_IN_A_LINE = 3


class MutationKind(IntEnum):
    """In the order that they are tried."""

    UNDO = 1
    FLIP = 2
    DROP = 3


class Mutation(NamedTuple):
    kind: MutationKind
    path: str
    # The card's lines that it is about, from 1.
    lines: tuple[int, ...]
    # It puts `text` in place of the lines that these two indexes slice.
    start: int
    stop: int
    text: str

    def applied_to(self, source: str) -> str:
        lines = source_masking.lines_of(source)
        return "".join([*lines[: self.start], self.text, *lines[self.stop :]])


def _flipped(word: str) -> str:
    if word in _OPPOSITES:
        return _OPPOSITES[word]
    whole, point, fraction = word.partition(".")
    return f"{int(whole) + 1}{point}{fraction}"


def _is_balanced(code: str) -> bool:
    return all(code.count(opening) == code.count(closing) for opening, closing in ("()", "[]", "{}"))


def _dropped(path: str, line: str, code: str) -> str | None:
    """In a language that is compiled, leaving a statement out seldom compiles."""
    if not (found := _STATEMENT.match(code)) or not _is_balanced(code) or code.rstrip()[-1] in ",:\\+|&=(":
        return None
    if path.endswith(".py"):
        return f"{found[1]}pass\n"
    return f"{found[1]};\n" if source_masking.is_script(path) else None


def _in_line(path: str, index: int, line: str, code: str) -> Iterator[Mutation]:
    if _IMPORT.match(code):
        return
    for found in list(_FLIPPED.finditer(code))[:_FLIPS_IN_A_LINE]:
        text = line[: found.start()] + _flipped(found[0]) + line[found.end() :]
        yield Mutation(MutationKind.FLIP, path, (index + 1,), index, index + 1, text)
    if dropped := _dropped(path, line, code):
        yield Mutation(MutationKind.DROP, path, (index + 1,), index, index + 1, dropped)


def of_file(
    path: str, before: str, after: str, hunks: Sequence[Hunk], test_lines: Collection[int]
) -> Iterator[Mutation]:
    """`test_lines` are those of tests inside the file, which stay as they are."""
    old, new = source_masking.lines_of(before), source_masking.lines_of(after)
    old_words, new_words = (
        source_masking.lines_of(source_masking.masked(path, text, keep_strings=True))
        for text in (before, after)
    )
    code = source_masking.lines_of(source_masking.masked(path, after))
    for hunk in hunks:
        indexes = [index for index in hunk.new if index + 1 not in test_lines and new_words[index].strip()]
        was = "".join(old_words[index] for index in hunk.old)
        now = "".join(new_words[index] for index in hunk.new)
        if was.split() == now.split():
            continue
        # That a test needs a new name or import to be there says nothing of what the lines do.
        is_only_a_name = len(_DEFINITION.findall(now)) > len(_DEFINITION.findall(was)) or (
            bool(indexes) and all(_IMPORT.match(code[index]) for index in indexes)
        )
        has_tests = any(index + 1 in test_lines for index in hunk.new)
        if before and not is_only_a_name and not has_tests:
            lines, text = tuple(index + 1 for index in indexes), "".join(old[index] for index in hunk.old)
            yield Mutation(MutationKind.UNDO, path, lines, hunk.new.start, hunk.new.stop, text)
        for index in indexes:
            yield from _in_line(path, index, new[index], code[index])
