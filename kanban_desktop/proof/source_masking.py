"""Source text in any language, without what only looks like code."""

import re
from posixpath import splitext

from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, String, is_token_subtype
from pygments.util import ClassNotFound

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_NOT_A_BREAK = re.compile(r"[^\r\n]")
# Asked by a file's name, Pygments first compiles the patterns of all its languages: a quarter of a second.
_LEXER_OF_SUFFIX = {"py": "python", "go": "go", "rs": "rust", "java": "java"}


def is_script(path: str) -> bool:
    """JavaScript or TypeScript."""
    return bool(_SCRIPT.search(path))


def masked(path: str, text: str, *, keep_strings: bool = False) -> str:
    """Of the same length and lines. Comments have become spaces, and strings have become quotation marks."""
    name = "typescript" if is_script(path) else _LEXER_OF_SUFFIX.get(splitext(path)[1][1:])
    try:
        lexer = get_lexer_by_name(name) if name else get_lexer_for_filename(path)
    except ClassNotFound:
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
