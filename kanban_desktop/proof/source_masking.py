"""Source text in any language, without what only looks like code."""

import re

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype

from kanban_desktop.proof import lexers

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_NOT_A_BREAK = re.compile(r"[^\r\n]")


def is_script(path: str) -> bool:
    """JavaScript or TypeScript."""
    return bool(_SCRIPT.search(path))


def masked(path: str, text: str, *, keep_strings: bool = False) -> str:
    """Of the same length and lines. Comments have become spaces, and strings have become quotation marks."""
    if not (lexer := get_lexer_by_name("typescript") if is_script(path) else lexers.for_file(path)):
        return text
    parts = []
    # A line comment needs its line break.
    for _, kind, value in lexer.get_tokens_unprocessed(f"{text}\n"):
        is_comment = is_token_subtype(kind, Comment) and not is_token_subtype(kind, Comment.Preproc)
        if is_comment or is_token_subtype(kind, String.Doc):
            value = _NOT_A_BREAK.sub(" ", value)
        elif is_token_subtype(kind, String) and not keep_strings:
            value = _NOT_A_BREAK.sub('"', value)
        parts.append(value)
    whole = "".join(parts)[:-1]
    return whole if len(whole) == len(text) else text


def lines_of(text: str) -> list[str]:
    """With their breaks, and numbered as git numbers them."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
