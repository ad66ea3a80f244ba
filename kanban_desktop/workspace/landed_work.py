"""Whether a branch still has a commit's work, whatever has been done to its history."""

import os
import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.workspace.git import attempt, entries, git
from kanban_desktop.workspace.repository import Repository

# Work that landed longer ago than this many commits is taken to be there.
_COMMITS_READ = 1000
_CARD = re.compile(r"^\s*Card: (.+)$", re.MULTILINE)
_WORD = re.compile(rb"\w|[\x80-\xff]")
_DIFF = ("diff-tree", "-r", "--no-ext-diff", "--no-textconv")
# Each is a path, a sign and a line.
_Edits = Counter[tuple[bytes, bytes, bytes]]


class _Commit(NamedTuple):
    id: str
    message: str
    paths: frozenset[str]


class BranchHistory:
    def __init__(self, repository: Repository, tip: str) -> None:
        self._repository, self._tip = repository, tip

    def _of_work(self, paths: list[str]) -> frozenset[str]:
        return frozenset(path for path in paths if not self._repository.is_in_board(path))

    @cached_property
    def _commits(self) -> list[_Commit]:
        """Latest first. One call serves every card."""
        flags = ["--format=%x00%x00%H%x00%B", "--name-only", "--no-renames", "--no-relative", "--topo-order"]
        flags += ["--no-show-signature", "-z", f"--max-count={_COMMITS_READ}"]
        found = []
        log = git(self._repository.top, "log", *flags, self._tip, "--")
        for commit, rest in re.findall(
            r"\0\0([0-9a-f]{40,64})\0(.*?)(?=\0\0[0-9a-f]{40,64}\0|\Z)", log, re.S
        ):
            message, _, names = rest.partition("\0")
            found.append(_Commit(commit, message, self._of_work(entries(names.removeprefix("\n")))))
        return found

    @cached_property
    def _places(self) -> dict[str, int]:
        return {commit.id: place for place, commit in enumerate(self._commits)}

    def _edits(self, before: str, after: str) -> _Edits:
        """Without their places, their spacing and the lines that are only brackets."""
        patch = attempt(
            self._repository.top,
            *_DIFF,
            "-U0",
            "--full-index",
            before,
            after,
            "--",
            *self._repository.without_board,
        ).stdout
        found: _Edits = Counter()
        for part in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
            head, _, hunks = part.partition(b"\n@@")
            path, _, facts = head.partition(b"\n")
            lines = [(line[:1], b"".join(line[1:].split())) for line in hunks.split(b"\n")[1:]]
            changed = [
                (path, sign, text) for sign, text in lines if sign in (b"+", b"-") and _WORD.search(text)
            ]
            # A binary or empty file, or a new mode, counts as one line.
            found.update(changed or [(path, b"", facts)])
        return found

    def _has_edits_of(self, commit: str, work: str) -> bool:
        """Whether `commit` has most of the edits that `work` made, in the same files or in renamed ones."""
        before = self._repository.parent_of(work)
        wanted, there = self._edits(before, work), self._edits(before, commit)
        if 2 * (wanted & there).total() > wanted.total():
            return True
        renames = entries(
            git(self._repository.top, *_DIFF, "-z", "-M", "--name-status", "--diff-filter=R", work, commit)
        )
        return bool(renames) and self._paths(work) <= set(renames[1::3])

    def _paths(self, commit: str) -> frozenset[str]:
        if commit in self._places:
            return self._commits[self._places[commit]].paths
        return self._of_work(
            entries(git(self._repository.top, *_DIFF, "-z", "--name-only", f"{commit}^", commit))
        )

    def _successor(self, work: str, card_id: str, since: int) -> int | None:
        """The place of the commit that has the work after an amend, a rebase, a squash or a cherry-pick."""
        paths = self._paths(work)
        places = [place for place in range(since) if self._commits[place].paths & paths]
        for place in places:
            if card_id in _CARD.findall(self._commits[place].message):
                return place
        return next(
            (place for place in reversed(places) if self._has_edits_of(self._commits[place].id, work)), None
        )

    def _undoes(self, later: _Commit, work: str, carrier: str) -> bool:
        # A card that replaces another's work was itself reviewed.
        if _CARD.search(later.message) and not later.message.startswith("Revert"):
            return False
        if any(f"This reverts commit {commit}" in later.message for commit in (work, carrier)):
            return True
        if later.paths != self._paths(work):
            return False
        parent_of = self._repository.parent_of
        return self._edits(later.id, parent_of(later.id)) == self._edits(parent_of(work), work)

    def loss_of(self, work: str, card_id: str) -> str:
        """What became of a card's landing, in words. Nothing if the branch has its work."""
        if (place := self._places.get(work)) is None:
            fork = os.fsdecode(attempt(self._repository.top, "merge-base", work, self._tip).stdout).strip()
            if len(self._commits) == _COMMITS_READ and fork not in self._places:
                return ""
            place = self._successor(work, card_id, self._places.get(fork, len(self._commits)))
        if place is None:
            if self._has_edits_of(self._tip, work):
                return ""
            return Message("was taken off it, as by a reset or a rebase")
        paths, carrier = self._paths(work), self._commits[place].id
        for later in self._commits[:place]:
            if later.paths & paths and self._undoes(later, work, carrier):
                if self._has_edits_of(self._tip, work):
                    return ""
                return Message("was reverted by {commit}", commit=later.id[:7])
        return ""
