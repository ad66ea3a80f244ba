"""Reading a project's files. One that is missing or malformed reads as empty."""

import hashlib
import json
import os
import posixpath
import tomllib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from kanban_desktop.projects import git_listings
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.git import attempt, entries, is_short
from kanban_desktop.workspace.git_trees import folders_above

# Installed or built, even where git has not been told to ignore them.
_NOT_SOURCE = frozenset(
    {"node_modules", "site-packages", "__pycache__", ".git", ".mwnn", ".tox", ".nox", ".yarn"}
)


def text(path: Path) -> str:
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError:
        return ""
    # PowerShell's `pip freeze > requirements.txt` writes UTF-16.
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(encoding, "replace").replace("\r\n", "\n")


def table(values: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values if isinstance(values, dict) else {}


def strings(values: object) -> list[str]:
    return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []


def json_of(path: Path) -> dict[str, Any]:
    try:
        return table(json.loads(text(path)))
    except ValueError:
        return {}


def toml_of(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text(path))
    except ValueError:
        return {}


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:20]


def content_digest(root: Path, paths: Iterable[str]) -> str:
    """Empty if none of the files is there."""
    found, present = hashlib.sha256(), sorted(path for path in paths if (root / path).is_file())
    for path in present:
        found.update(os.fsencode(path) + b"\0" + (root / path).read_bytes().replace(b"\r\n", b"\n"))
    return found.hexdigest()[:20] if present else ""


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def modified_ns(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0


def is_within(path: str, folder: str) -> bool:
    """Both are relative, with forward slashes. The empty folder holds everything."""
    return not folder or path == folder or path.startswith(folder + "/")


def ancestors(folder: str) -> list[str]:
    """From the folder itself up to the empty one."""
    return [folder, *ancestors(posixpath.dirname(folder))] if folder else [""]


def _under(paths: list[str], folder: str) -> list[str]:
    """In a sorted list, a folder's files lie between its name with a slash and with the next character."""
    return paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]


@lru_cache(maxsize=4)
def _paths_by_name(_listing: str) -> dict[str, list[str]]:
    """Filled as it is asked. A card's steps look at a dozen trees, most of which list the same files."""
    return {}


class ProjectTree:
    """A folder and its source files: those that git has or would add."""

    def __init__(self, root: Path, *, only_tracked: bool = False) -> None:
        """`only_tracked` spares git a visit to every file, where the caller knows them to be as committed."""
        self.root, self._only_tracked = root, only_tracked

    @cached_property
    def _board(self) -> tuple[str, ...]:
        return BoardFolder(self.root).own_names

    def is_in_board(self, path: str) -> bool:
        return any(is_within(path, name) for name in self._board)

    def _walked(self) -> Iterable[str]:
        for folder, inner, names in os.walk(self.root):
            inner[:] = [] if "pyvenv.cfg" in names else [name for name in inner if name not in _NOT_SOURCE]
            yield from (Path(folder, name).relative_to(self.root).as_posix() for name in names)

    def _ls_files(self, *arguments: str) -> list[str]:
        return git_listings.listed(self.root, *arguments)

    @cached_property
    def _in_index(self) -> list[str]:
        """Git sorts by bytes, which is another order for names that are not UTF-8."""
        return sorted(git_listings.in_index(self.root))

    @cached_property
    def _others(self) -> dict[str, bool]:
        """Each path that git lacks -> whether it is ignored. One visit to every folder tells both."""
        others = git_listings.not_in_index(self.root)
        listed = b"\0".join(os.fsencode(f"./{path.removesuffix('/')}") for path in others)
        found = attempt(self.root, "check-ignore", "--no-index", "-z", "--stdin", stdin=listed).stdout
        ignored = set(entries(os.fsdecode(found)))
        return {path: f"./{path.removesuffix('/')}" in ignored for path in others}

    @cached_property
    def untracked(self) -> list[str]:
        """A folder in which git has nothing is one entry, with a slash. So it is in `ignored`."""
        return [path for path, is_ignored in self._others.items() if not is_ignored]

    def _others_in(self, places: list[str], *flags: str) -> list[str]:
        named = [f":(literal){path.removesuffix('/')}" for path in places] if is_short(places) else []
        return self._ls_files("--others", "--exclude-standard", *flags, "--", *named) if places else []

    @cached_property
    def ignored(self) -> list[str]:
        folders = [path for path in self.untracked if path.endswith("/") and not self.is_in_board(path)]
        outer = (path for path, is_ignored in self._others.items() if is_ignored)
        return sorted({*outer, *self._others_in(folders, "--directory", "--ignored")})

    def _untracked_files(self) -> list[str]:
        if self._only_tracked:
            return []
        places = [path for path in self.untracked if _NOT_SOURCE.isdisjoint(path.split("/"))]
        return self._others_in(places, *(f"--exclude={name}" for name in _NOT_SOURCE))

    @cached_property
    def _listed(self) -> list[str]:
        """Sorted. It has those that were deleted too, since finding them takes a visit to every file."""
        listed = sorted([*self._in_index, *self._untracked_files()] or self._walked())
        text = "\0".join(listed)
        if "/pyvenv.cfg" not in text and "node_modules/" not in text:
            return listed
        environments = tuple(
            path.removesuffix("pyvenv.cfg") for path in listed if path.endswith("/pyvenv.cfg")
        )
        return [path for path in listed if not path.startswith(environments) and "node_modules/" not in path]

    @cached_property
    def _text(self) -> str:
        """Searching one text is many times as fast as a loop over the paths."""
        return "\0".join(["", *self._listed, ""])

    def _ending_in(self, ending: str) -> Iterator[str]:
        """With those that were deleted."""
        text, end = self._text, 0
        while (found := text.find(f"{ending}\0", end)) >= 0:
            end = found + len(ending)
            yield text[text.rfind("\0", 0, end) + 1 : end]

    def _is_there(self, path: str) -> bool:
        return os.path.lexists(self.root / path)

    def has_any(self, suffix: str) -> bool:
        return any(map(self._is_there, self._ending_in(suffix)))

    def has_folder(self, folder: str) -> bool:
        """With a source file in it, or below it."""
        return not folder or any(map(self._is_there, _under(self._listed, folder)))

    @cached_property
    def paths(self) -> list[str]:
        deleted = set() if self._only_tracked else set(self._ls_files("--deleted"))
        # The index has a file in conflict several times.
        return [path for path in dict.fromkeys(self._listed) if path not in deleted]

    @cached_property
    def folders(self) -> set[str]:
        return folders_above(self.paths)

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(self._in_index)

    def tracks(self, path: str) -> bool:
        """A file, or anything in a folder."""
        place = bisect_left(self._in_index, path)
        return not path or path in self._in_index[place : place + 1] or bool(_under(self._in_index, path))

    def under(self, folder: str) -> list[str]:
        return _under(self.paths, folder) if folder else self.paths

    def folders_with(self, *names: str) -> list[str]:
        """Outer ones first."""
        named = _paths_by_name(self._text)
        for name in names:
            if name not in named:
                named[name] = [path for path in self._ending_in(name) if posixpath.basename(path) == name]
        found = (path for name in names for path in named[name] if self._is_there(path))
        return sorted(set(map(posixpath.dirname, found)))
