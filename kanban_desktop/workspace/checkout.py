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

from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.text import some
from kanban_desktop.store import disk
from kanban_desktop.workspace import diffs, git_files
from kanban_desktop.workspace.git import attempt, entries, git, literal
from kanban_desktop.workspace.repository import Repository

# In place of a blob: whatever the file holds.
_ALWAYS = "*"
# The mode of a submodule's entry.
_LINK = "160000"
_MOST_REMEMBERED = 256
_TREES_WHEN_CLEAN: dict[object, str] = {}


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
        """Files or folders."""
        self._add_litter(dict.fromkeys(paths, _ALWAYS))

    @property
    def _expected(self) -> Path:
        return self.litter_file.with_suffix(".expected")

    def expect_litter(self, session: str, before: str, *, edits_too: bool = False) -> None:
        """In case the app is killed before it can call `count_as_litter`."""
        disk.replace_text(self._expected, json.dumps([session, before, edits_too]))

    def count_expected_litter(self, session: str) -> None:
        """For a session that was killed, once all that it started has ended."""
        with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
            whose, before, edits_too = json.loads(disk.read_text(self._expected))
            if whose == session and (tree := self.repository.tree_of(before)):
                self.count_as_litter(tree, self.tree(), edits_too=edits_too)

    def count_as_litter(self, before: str, after: str, *, edits_too: bool = False) -> list[str]:
        """The files that appeared between two trees."""
        found = diffs.blobs_changed(self.repository, before, after, "AM" if edits_too else "A")
        self._add_litter(found)
        with disk.saving(self._expected.name):
            self._expected.unlink(missing_ok=True)
        return list(found)

    def _nested(self, env: dict[str, str]) -> list[str]:
        """The repositories inside this one that git does not know of."""
        others = ("ls-files", "-z", "--others", "--exclude-standard", "--", literal(self.scope))
        return [path for path in entries(git(self.top, *others, env=env)) if path.endswith("/")]

    def _open_nested(self, env: dict[str, str]) -> None:
        """Of a repository that an agent's scaffolding made, git would keep a link and no file."""
        staged = (one.split("\t", 1) for one in entries(git(self.top, "ls-files", "-sz", env=env)))
        for path in (path for facts, path in staged if facts.startswith(_LINK)):
            declared = ("config", "--file", ".gitmodules", "--fixed-value", "--get-regexp", r"\.path$", path)
            if (self.top / path / ".git").exists() and attempt(self.top, *declared).returncode:
                git(self.top, "update-index", "--force-remove", "--", path, env=env)
        while folders := self._nested(env):
            # Git looks into any folder in which its index has a file.
            blob = git(self.top, "hash-object", "-w", "--stdin")
            stand_ins = _listed(f"100644 {blob}\t{folder}.kanban-stand-in" for folder in folders) + b"\0"
            git(self.top, "update-index", "--add", "-z", "--index-info", env=env, stdin=stand_ins)
            if self._nested(env) == folders:
                raise BoardError(f"git cannot read the repository in {some(folders)}.")

    def _clean_head(self) -> str:
        """The commit that is checked out, if no file differs from it."""
        flags = ("--porcelain=v2", "--branch", "-z", "--untracked-files=normal", "--ignore-submodules=none")
        lines = entries(git(self.top, "status", *flags))
        return lines[0].split()[-1] if all(line.startswith("# ") for line in lines) else ""

    def tree(self, board_from: str = "", *, with_litter: bool = False) -> str:
        """The board in it is that commit's, or left out."""
        # One card asks some twenty times, mostly between a commit and the next change.
        if self.top == self.repository.top or not (head := self._clean_head()):
            return self._read_tree(board_from, with_litter=with_litter)
        key = (self.top, head, board_from, tuple(self._litter().items()), with_litter)
        if known := _TREES_WHEN_CLEAN.get(key):
            return known
        tree = self._read_tree(board_from, with_litter=with_litter)
        if len(_TREES_WHEN_CLEAN) >= _MOST_REMEMBERED:
            _TREES_WHEN_CLEAN.clear()
        # An agent may have changed a file meanwhile.
        if self._clean_head() == head:
            _TREES_WHEN_CLEAN[key] = tree
        return tree

    def _read_tree(self, board_from: str, *, with_litter: bool) -> str:
        litter, board_from = self._litter(), board_from or self.repository.empty_tree
        if with_litter:
            litter = {path: blob for path, blob in litter.items() if blob == _ALWAYS}
        with disk.saving("a copy of git's index"), tempfile.TemporaryDirectory() as scratch:
            env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}

            def run(*arguments: str, pathspecs: Iterable[str]) -> None:
                from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
                git(self.top, *arguments, *from_stdin, env=env, stdin=_listed(pathspecs))

            # With the index's times, git reads only the files that have changed.
            with suppress(FileNotFoundError):
                shutil.copy2(git_files.own_folder(self.top) / "index", env["GIT_INDEX_FILE"])
            always = [path for path, blob in litter.items() if blob == _ALWAYS]
            unread = [_except(path, below) for path in always for below in ("", "/**")]
            if self.top == self.repository.top:
                unread += [f":(top,exclude,literal){folder}" for folder in self._nested(env)]
            else:
                self._open_nested(env)
            run("add", "-A", pathspecs=[literal(self.scope), _except(self.repository.board, "/**"), *unread])
            run("reset", "-q", board_from, pathspecs=[literal(self.repository.board)])
            if litter:
                staged = (one.split("\t", 1) for one in entries(git(self.top, "ls-files", "-sz", env=env)))
                left = [literal(path) for facts, path in staged if litter.get(path) == facts.split()[1]]
                if left := [*left, *map(literal, always)]:
                    run("reset", "-q", pathspecs=left)
            return git(self.top, "write-tree", env=env)
