"""A checkout's files as a git tree, read without touching its index or any file."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.store import disk
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.git import entries, git, literal
from kanban_desktop.workspace.repository import Repository

# In place of a blob: whatever the file holds.
_ALWAYS = "*"


def _except(path: str, below: str = "") -> str:
    """As a glob, since `git add` refuses a plain path that is ignored, even to leave it out."""
    return ":(top,exclude,glob)" + re.sub(r"([^/])", r"\\\1", path) + below


def _listed(pathspecs: Iterable[str]) -> bytes:
    return b"\0".join(map(os.fsencode, pathspecs))


@dataclass(frozen=True)
class Checkout:
    """Litter is what setup, checks and verifiers leave. It stays on disk, and is no part of the work."""

    repository: Repository
    top: Path
    # The part that counts, from the top.
    scope: str
    # Holds path -> blob. Once such a file is changed, it counts as work.
    litter_file: Path

    def _litter(self) -> dict[str, str]:
        with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
            return dict(json.loads(disk.read_text(self.litter_file)))
        return {}

    def _add_litter(self, blobs: dict[str, str]) -> None:
        if blobs:
            disk.replace_text(self.litter_file, json.dumps(self._litter() | blobs))

    def never_count(self, paths: Iterable[str]) -> None:
        self._add_litter(dict.fromkeys(paths, _ALWAYS))

    def count_as_litter(self, before: str, after: str, *, edits_too: bool = False) -> list[str]:
        """The files that appeared between two trees."""
        found = diffs.blobs_changed(self.repository, before, after, "AM" if edits_too else "A")
        self._add_litter(found)
        return list(found)

    def tree(self, board_from: str = "") -> str:
        """The board in it is that commit's, or left out."""
        litter, empty = self._litter(), self.repository.empty_tree
        with disk.saving("a copy of git's index"), tempfile.TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}

            def run(*arguments: str, pathspecs: Iterable[str]) -> None:
                from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
                git(self.top, *arguments, *from_stdin, env=env, stdin=_listed(pathspecs))

            # With the index's times, git reads only the files that have changed.
            with suppress(FileNotFoundError):
                shutil.copy2(
                    self.top / git(self.top, "rev-parse", "--git-path", "index"), env["GIT_INDEX_FILE"]
                )
            unread = [_except(path) for path, blob in litter.items() if blob == _ALWAYS]
            run("add", "-A", pathspecs=[literal(self.scope), _except(self.repository.board, "/**"), *unread])
            run("reset", "-q", board_from or empty, pathspecs=[literal(self.repository.board)])
            if litter:
                staged = (one.split("\t", 1) for one in entries(git(self.top, "ls-files", "-sz", env=env)))
                left = [
                    literal(path) for facts, path in staged if litter.get(path) in (_ALWAYS, facts.split()[1])
                ]
                if left:
                    run("reset", "-q", pathspecs=left)
            return git(self.top, "write-tree", env=env)
