"""Finding one of the project's files from a few of its letters."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.git import entries, git
from kanban_desktop.workspace.git_errors import GitError

# A board with no repository may lie in a home folder.
_MOST_WALKED = 50_000
_NOT_WALKED = re.compile(r"\..*|node_modules|__pycache__")
_MOST_COMPARED = 500
# A long path has the letters of almost any word, if they may lie further apart than this.
_MOST_SPREAD = 4


def _walked(project: Path) -> Iterator[str]:
    for folder, inner, names in os.walk(project):
        if "pyvenv.cfg" in names:
            inner.clear()
            continue
        inner[:] = [name for name in inner if not _NOT_WALKED.fullmatch(name)]
        above = Path(folder).relative_to(project)
        yield from ((above / name).as_posix() for name in names)


def _listed(project: Path) -> Iterable[str]:
    with suppress(GitError):
        paths = entries(git(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        deleted = entries(git(project, "ls-files", "-z", "--deleted"))
        # A repository inside this one is listed with a slash.
        return {path.removesuffix("/") for path in paths}.difference(deleted)
    return islice(_walked(project), _MOST_WALKED)


class FileFinder:
    def __init__(self, paths: Iterable[str] = ()) -> None:
        # Among equal matches, a file near the top is the likelier one.
        self._paths = sorted(paths, key=lambda path: (path[0] == ".", path.count("/"), path.casefold()))
        self._folded = [path.casefold() for path in self._paths]
        self._names = [path.rpartition("/")[2] for path in self._folded]

    @classmethod
    def of(cls, project: Path) -> "FileFinder":
        """Blocks. The files that git has or would add, but for the board's."""
        board = tuple(f"{name}/" for name in BoardFolder(project).own_names)
        return cls(path for path in _listed(project) if path.isprintable() and not path.startswith(board))

    def _scattered(self, query: str, texts: list[str]) -> Iterator[int]:
        """Those with the letters in that order, where they lie closest together first."""
        steps = [f"[^{letter}]*+{letter}" for letter in map(re.escape, query)]
        has_letters = re.compile("".join(steps)).match
        stretch = re.compile(f"(?=({re.escape(query[0])}{''.join(steps[1:])}))").findall
        found = islice((at for at, text in enumerate(texts) if has_letters(text)), _MOST_COMPARED)
        spreads = sorted((min(map(len, stretch(texts[at]))), at) for at in found)
        yield from (at for spread, at in spreads if spread <= _MOST_SPREAD * len(query))

    def matching(self, query: str, most: int) -> list[str]:
        """The best first: by name, then by path, and then with letters left out."""
        if not (query := query.casefold().replace("\\", "/").removeprefix("./")):
            return self._paths[:most]
        names, paths, stem = self._names, self._folded, f"{query}."
        has_parts = re.compile("".join(f"(?>.*?{re.escape(part)})" for part in query.split("/"))).match
        ranked = chain(
            (at for at, name in enumerate(names) if name == query or name.startswith(stem)),
            (at for at, name in enumerate(names) if name.startswith(query)),
            (at for at, name in enumerate(names) if query in name),
            (at for at, path in enumerate(paths) if query in path),
            (at for at, path in enumerate(paths if "/" in query else ()) if has_parts(path)),
            self._scattered(query, names),
            self._scattered(query, paths),
        )
        found: dict[int, str] = {}
        for at in ranked:
            found[at] = self._paths[at]
            if len(found) == most:
                break
        return list(found.values())
