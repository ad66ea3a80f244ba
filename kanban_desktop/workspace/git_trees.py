"""Reading the files of a git tree, and making a tree that differs from it. No checkout is touched."""

import os
import tempfile
from collections.abc import Collection, Mapping
from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.workspace.git import attempt, entries, failure, git
from kanban_desktop.workspace.repository import Repository

_PLAIN_FILES = ("100644", "100755")


class TreeEntry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        """Not a link or a submodule."""
        return self.mode in _PLAIN_FILES


def files_in(repository: Repository, tree: str) -> dict[str, TreeEntry]:
    """By path from the repository's top."""
    found = {}
    for line in entries(git(repository.top, "ls-tree", "-r", "-z", "--full-tree", tree)):
        facts, path = line.split("\t", 1)
        mode, _, blob = facts.split()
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


def with_files(repository: Repository, tree: str, files: Mapping[str, TreeEntry | None]) -> str:
    """A path with no entry is removed."""
    if not files:
        return repository.tree_of(tree)
    removed = TreeEntry("0", "0" * len(repository.empty_tree))
    # Removals come first, so that a file can take the place of a folder.
    ordered = sorted(files.items(), key=lambda pair: pair[1] is not None)
    lines = "".join(f"{' '.join(entry or removed)}\t{path}\0" for path, entry in ordered)
    with disk.saving(Message("a copy of git's index")), tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        git(repository.top, "read-tree", tree, env=env)
        git(
            repository.top,
            "update-index",
            "--replace",
            "-z",
            "--index-info",
            env=env,
            stdin=os.fsencode(lines),
        )
        return git(repository.top, "write-tree", env=env)


def mentioning(repository: Repository, tree: str, words: Collection[str]) -> set[str]:
    """The text files that have any of these words."""
    patterns = [part for word in words if word for part in ("-e", word)]
    if not patterns:
        return set()
    found = attempt(repository.top, "grep", "--no-color", "-lzIwF", *patterns, tree).stdout
    return {entry.removeprefix(f"{tree}:") for entry in entries(os.fsdecode(found))}
