"""Which of Pygments' lexers reads a file."""

import posixpath

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.util import ClassNotFound

# Asked by a file's name, Pygments first compiles the patterns of all its languages: a quarter of a second.
# Each of these endings is also the name of its lexer.
_COMMON = frozenset({".py", ".js", ".ts", ".go", ".rs", ".java", ".json", ".md", ".toml", ".yaml", ".css"})


def for_file(path: str) -> Lexer | None:
    """Blocks, since it may import one and compile its patterns."""
    ending = posixpath.splitext(path)[1]
    try:
        return get_lexer_by_name(ending[1:]) if ending in _COMMON else get_lexer_for_filename(path)
    except ClassNotFound:
        return None
