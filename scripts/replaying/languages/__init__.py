"""How tests are written, and weakened, in each language."""

from pathlib import PurePosixPath

from replaying.languages.base import Language
from replaying.languages.go import Go
from replaying.languages.javascript import JavaScript
from replaying.languages.python import Python
from replaying.languages.rust import Rust

_BY_SUFFIX = {suffix: one for one in (Python(), JavaScript(), Rust(), Go()) for suffix in one.suffixes}


def of(path: str) -> Language | None:
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)


def of_code(path: str) -> Language:
    """For a path that is known to be code."""
    return _BY_SUFFIX[PurePosixPath(path).suffix]
