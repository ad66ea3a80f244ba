"""Reading the files of a git tree, and making a tree that differs from it. No checkout is touched."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.workspace import git_objects
from kanban_desktop.workspace.git import attempt, entries, failure, git, is_short, literal
from kanban_desktop.workspace.repository import Repository

_PLAIN_FILES = ("100644", "100755")
_KINDS = {"040000": "tree", "160000": "commit"}


class TreeEntry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """Not a link or a submodule."""
        return self.mode in _PLAIN_FILES


def _listing(top: Path, tree: str, paths: Collection[str], *flags: str) -> list[str]:
    """At least those paths. With none, or too many for a command line, all that the tree has."""
    named = [literal(path) if path else "." for path in paths] if is_short(paths) else []
    # On macOS git would change the accents in an argument, and then miss the folder.
    command = ("-c", "core.precomposeUnicode=false", "ls-tree", "-z", "--full-tree", *flags)
    if named:
        return entries(git_objects.ask(top, *command, tree, *named, about=[tree]))
    return entries(git(top, *command, "-r", tree))


def paths_in(repository: Repository, tree: str) -> list[str]:
    """From the repository's top."""
    return _listing(repository.top, tree, (), "--name-only")


def files_at(repository: Repository, tree: str, paths: Collection[str]) -> dict[str, TreeEntry]:
    """Those of the paths that the tree has as anything but a folder."""
    found = {}
    wanted = {path for path in paths if not {"", ".", ".."}.intersection(path.split("/"))}
    for line in _listing(repository.top, tree, wanted) if wanted else ():
        facts, _, path = line.partition("\t")
        if path in wanted:
            mode, kind, blob = facts.split()
            if kind != "tree":
                found[path] = TreeEntry(mode, blob)
    return found


def text_of(repository: Repository, entry: TreeEntry) -> str:
    """`stored` turns it back into the same bytes, whatever its encoding."""
    if (done := attempt(repository.top, "cat-file", "blob", entry.blob)).returncode:
        raise failure("cat-file", done)
    return done.stdout.decode("utf-8", "surrogateescape")


def stored(repository: Repository, text: str, mode: str = _PLAIN_FILES[0]) -> TreeEntry:
    data = text.encode("utf-8", "surrogateescape")
    return TreeEntry(mode, git(repository.top, "hash-object", "-w", "--stdin", stdin=data))


def folders_above(paths: Collection[str]) -> set[str]:
    """With the top, which is the empty one."""
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def _contents(top: Path, tree: str, folders: set[str]) -> dict[str, dict[str, str]]:
    """Each folder -> each name in it -> its mode, kind and id."""
    contents: dict[str, dict[str, str]] = {folder: {} for folder in folders}
    for line in _listing(top, tree, [folder and f"{folder}/" for folder in folders], "-t"):
        facts, _, path = line.partition("\t")
        folder, _, name = path.rpartition("/")
        if folder in contents:
            contents[folder][name] = facts
    return contents


def _with_files(top: Path, tree: str, files: frozenset[tuple[str, TreeEntry | None]]) -> str:
    contents = _contents(top, tree, folders_above([path for path, _ in files]))
    levels: dict[int, list[str]] = defaultdict(list)
    for folder in contents:
        levels[folder.count("/") + 1 if folder else 0].append(folder)
    for path, entry in files:
        folder, _, name = path.rpartition("/")
        if entry:
            contents[folder][name] = f"{entry.mode} {_KINDS.get(entry.mode, 'blob')} {entry.blob}"
        else:
            contents[folder].pop(name, None)
    placed = {path for path, entry in files if entry}
    for _, level in sorted(levels.items(), reverse=True):
        # Git keeps no empty folder.
        filled = [folder for folder in level if not folder or (contents[folder] and folder not in placed)]
        listed = "".join(
            "".join(f"{facts}\t{name}\0" for name, facts in contents[folder].items()) + "\0"
            for folder in filled
        )
        # With --missing, a partial clone fetches nothing.
        ids = git(top, "mktree", "-z", "--batch", "--missing", stdin=os.fsencode(listed)).split()
        made = dict(zip(filled, ids, strict=True))
        for folder in filter(None, level):
            parent, _, name = folder.rpartition("/")
            if folder in made:
                contents[parent][name] = f"040000 tree {made[folder]}"
            elif folder not in placed and contents[parent].get(name, "").startswith("040000"):
                del contents[parent][name]
    return made[""]


_remembered_with_files = lru_cache(maxsize=16)(_with_files)


def with_files(repository: Repository, tree: str, files: Mapping[str, TreeEntry | None]) -> str:
    """A file or folder with no entry is removed. Only the folders above these paths are read and written."""
    tree = repository.tree_of(tree)
    if not files:
        return tree
    question = (repository.top, tree, frozenset(files.items()))
    known = _remembered_with_files(*question)
    # No ref holds such a tree, so `git gc` may have removed it since it was made.
    is_there = (repository.common / "objects" / known[:2] / known[2:]).exists()
    return known if is_there else _with_files(*question)


def _entries_at(top: Path, tree: str, paths: tuple[str, ...]) -> dict[str, TreeEntry]:
    lines = (line.partition("\t") for line in _listing(top, tree, paths))
    return {path: TreeEntry(*facts.split()[::2]) for facts, _, path in lines if path in paths}


def with_board_of(repository: Repository, tree: str, source: str) -> str:
    """The tree with the board's folders as another tree or commit has them."""
    boards = tuple(path for path in repository.board_folders if not repository.is_in_board(path))
    present, wanted = (_entries_at(repository.top, repository.tree_of(one), boards) for one in (tree, source))
    differing = {path: wanted.get(path) for path in boards if wanted.get(path) != present.get(path)}
    return with_files(repository, tree, differing)


def mentioning(repository: Repository, tree: str, words: Collection[str]) -> set[str]:
    """The text files that have any of these words."""
    patterns = [part for word in words if word for part in ("-e", word)]
    if not patterns:
        return set()
    found = attempt(repository.top, "grep", "--no-color", "-lzIwF", *patterns, tree).stdout
    return {entry.removeprefix(f"{tree}:") for entry in entries(os.fsdecode(found))}
