"""Taking a scratch worktree through commits that differ in a few files, without visiting all the others.

A forced checkout would also undo what a program has done to those others. Here such an edit is found
afterwards, and the caller does its work again.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from time import monotonic

from kanban_desktop import held_files
from kanban_desktop.workspace import content_filters, git_files, spare_files, worktree_status
from kanban_desktop.workspace.git import entries, git, is_short, literal
from kanban_desktop.workspace.git_errors import GitError

# So that little is done in vain where every run edits a file.
_LOOK_EVERY_S = 2


class StrayEditError(Exception):
    """A run may have seen a tracked file that was not its commit's."""


def _git_state(top: Path) -> tuple[bytes, str]:
    """The index by its content, since a mere `git status` saves the same content as a new file."""
    index = b""
    with suppress(OSError, GitError):
        index = held_files.read_bytes(git_files.own_folder(top) / "index")
    return index, worktree_status.head_of(top)


class NarrowSwitch:
    def __init__(self, paths: Collection[str]) -> None:
        self._paths = frozenset(paths)
        # A worktree that was switched after the last look at all its files, and how that left git.
        self._unconfirmed: Path | None = None
        self._left = (b"", "")
        self._looked_at = monotonic()

    def _write(self, top: Path, commit: str) -> bool:
        try:
            content_filters.run(top, "checkout", "--quiet", commit, "--", *map(literal, self._paths))
            git(top, "update-ref", "--no-deref", "HEAD", commit)
        except GitError:
            return False
        return True

    def _refuse_if_git_was_used(self) -> None:
        """A run that restores a file with git leaves no trace of the edit but this."""
        if self._unconfirmed and _git_state(self._unconfirmed) != self._left:
            raise StrayEditError

    def to(self, top: Path, commit: str, changed: Collection[str]) -> bool:
        """False if it takes a forced checkout. `changed` has the paths in which that commit differs."""
        self._refuse_if_git_was_used()
        if monotonic() > self._looked_at + _LOOK_EVERY_S:
            self.confirm()
        is_narrow = self._paths.issuperset(changed) and is_short(self._paths)
        if is_narrow and spare_files.can_keep(top) and self._write(top, commit):
            self._unconfirmed, self._left = top, _git_state(top)
            return True
        self.confirm()
        return False

    def confirm(self) -> None:
        """Raises StrayEditError."""
        self._refuse_if_git_was_used()
        top, self._unconfirmed = self._unconfirmed, None
        if top:
            # Unlike `git status`, this goes by times, so an edit shows though a later run undid it.
            command = ("diff-index", "--name-only", "-z", "--ignore-submodules=dirty", "HEAD", "--")
            if not self._paths.issuperset(entries(content_filters.run(top, *spare_files.STRICT, *command))):
                raise StrayEditError
        self._looked_at = monotonic()
