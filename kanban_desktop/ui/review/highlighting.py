"""Syntax colours for a diff's lines. It blocks."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from pygments.lexers import get_lexer_for_filename
from pygments.token import Token, is_token_subtype
from pygments.util import ClassNotFound

from kanban_desktop.workspace.diffs import DiffLine, DiffLineKind

# (text, ink)
Runs = list[tuple[str, str]]
# A lexer's regular expressions hold Python's lock, so generated files stay plain.
_MOST_LINES, _LONGEST = 3000, 400
_SIDES = (DiffLineKind.REMOVED, DiffLineKind.ADDED)
_INKS = (
    (Token.Comment, "muted"),
    (Token.Keyword, "accent"),
    (Token.Operator.Word, "accent"),
    (Token.Name.Tag, "accent"),
    (Token.String, "good"),
    (Token.Number, "warning"),
    (Token.Name.Builtin, "warning"),
)


def highlighted(path: str, lines: Sequence[DiffLine]) -> list[Runs]:
    found: list[Runs] = [[(line.text.expandtabs(4), "text")] for line in lines]
    try:
        lexer = get_lexer_for_filename(PurePosixPath(path).name, stripnl=False)
    except ClassNotFound:
        return found
    # Each side of each hunk by itself: a string that opens in one must not run on into the other.
    groups: dict[tuple[int, str], list[int]] = {}
    hunk = 0
    for number, line in enumerate(lines[:_MOST_LINES]):
        hunk += line.kind is DiffLineKind.HUNK_HEADING
        for side in _SIDES if len(line.text) < _LONGEST and "\r" not in line.text else ():
            if line.kind in (side, DiffLineKind.CONTEXT):
                groups.setdefault((hunk, side), []).append(number)
    for numbers in groups.values():
        runs: list[Runs] = [[]]
        for token, text in lexer.get_tokens(
            "".join(f"{lines[number].text.expandtabs(4)}\n" for number in numbers)
        ):
            ink = next((ink for kind, ink in _INKS if is_token_subtype(token, kind)), "text")
            first, *rest = text.split("\n")
            runs[-1].append((first, ink))
            runs += [[(part, ink)] for part in rest]
        for number, one in zip(numbers, runs, strict=False):
            found[number] = one
    return found
