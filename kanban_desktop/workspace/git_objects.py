"""Questions about git's objects. An object never changes, and each step of a card asks again."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.git import git


def _read(top: Path, arguments: tuple[str, ...]) -> str:
    return git(top, *arguments, env=git_files.without_index(top))


_remembered = lru_cache(maxsize=64)(_read)


def ask(top: Path, *arguments: str, about: Iterable[str]) -> str:
    """For a command that reads only `about`. If each of those is an object's id, git is started once.

    A diff of files' contents is no such command: the checkout's attributes say which files are binary.
    """
    read = _remembered if all(map(git_files.OBJECT_ID.fullmatch, about)) else _read
    return read(top, arguments)
