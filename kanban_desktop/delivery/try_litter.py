"""Keeping the files that a tried program makes out of the card's work.

A person may be editing in the same worktree, and to lose a file of theirs is worse than to show one of the
program's. So a new file is the program's only if it came during the start, or the program is writing to it.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.store import disk
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.card_branch import CardBranch


class TryLitter:
    """Make it before the program starts. Its methods block."""

    def __init__(self, branch: CardBranch, context: JobContext) -> None:
        self._branch, self._context = branch, context
        self._checkout = checkout = branch.checkout()
        self._before = checkout.tree()
        self._record = checkout.litter_file.with_name("kanban-tried")
        self._own: set[str] = set()
        self._seen_open: set[Path] = set()
        # What an earlier try made, such as a database, this one will change.
        if earlier := self._recorded():
            self._claim(self._added(checkout.with_files(self._before, earlier)))

    def _recorded(self) -> list[str]:
        with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
            return list(map(str, json.loads(disk.read_text(self._record))))
        return []

    def _added(self, tree: str) -> set[str]:
        """Without what was committed meanwhile, as when the base is merged in."""
        repository = self._branch.repository
        uncommitted = diffs.blobs_changed(repository, repository.tree_of(self._branch.tip()), tree, "A")
        return uncommitted.keys() & diffs.blobs_changed(repository, self._before, tree, "A").keys()

    def _claim(self, paths: set[str]) -> None:
        if new := sorted(paths - self._own):
            self._own.update(new)
            # Whatever they hold, for as long as the program goes on changing them.
            self._checkout.never_count(new)
            disk.replace_text(self._record, json.dumps(sorted(self._own)))
            self._context.note(
                Message("Made by the program, and left out of the card: {files}.", files=some(new))
            )

    def claim_all_new(self) -> None:
        self._claim(self._added(self._checkout.tree()))

    def claim_written(self, open_files: Iterable[Path]) -> None:
        top = self._checkout.top.resolve()
        if fresh := {path for path in open_files if path.is_relative_to(top)} - self._seen_open:
            self._seen_open |= fresh
            self._claim(
                self._added(self._checkout.tree()) & {path.relative_to(top).as_posix() for path in fresh}
            )

    def settle(self) -> None:
        """Once the program has ended. From here on, a change to one of its files is work."""
        if not self._own or not self._branch.has_worktree():
            return
        # Without the card's lock, which checks can hold for many minutes. No file or ref of the card changes.
        with suppress(BoardError):
            tree = self._checkout.tree()
            self._checkout.count_as_litter(tree, self._checkout.with_files(tree, self._own))
