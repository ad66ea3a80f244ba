"""One card's branch, its worktree, and the refs that keep its work."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.errors import BoardError
from kanban_desktop.workspace import diffs, worktrees
from kanban_desktop.workspace.checkout import Checkout
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import attempt, entries, failure, git, literal
from kanban_desktop.workspace.repository import Repository, ref_name

MISSING = "The card's worktree is gone. Its branch and last snapshot keep the work: repair it to go on."


class Checkpoint(NamedTuple):
    commit: str
    # Files of the worktree's copy of the board that had been changed, and were put back.
    dropped: list[str]


def merge(repository: Repository, checkout: Path, *arguments: str) -> list[str]:
    """Merge or revert, without committing. Returns the files in conflict."""
    done = attempt(checkout, *arguments, env=repository.identity)
    conflicts = entries(git(checkout, "diff", "-z", "--name-only", "--diff-filter=U"))
    if done.returncode and not conflicts:
        raise failure(arguments[0], done)
    return conflicts


class CardBranch:
    """Whoever changes it holds the card's lock."""

    def __init__(self, repository: Repository, card_id: str, base: str) -> None:
        self.repository, self.card_id, self.base = repository, card_id, base
        name = ref_name(card_id)
        self.name = f"kanban/{name}"
        self.ref = f"refs/heads/{self.name}"
        # Each snapshot's parents are the branch's tip and the snapshot before, so nothing is ever lost.
        self.snapshots = f"refs/kanban/snapshots/{name}"
        # The tip at which the work was landed or discarded.
        self._closed = f"refs/kanban/closed/{name}"
        self.path = worktrees.registered(repository).get(card_id) or worktrees.home_of(repository) / name

    @property
    def folder(self) -> Path:
        """The project's folder in the worktree."""
        return self.path / self.repository.prefix

    def tip(self) -> str:
        """If someone has deleted the branch, where it was."""
        return self.repository.resolve(self.ref) or self.repository.resolve(f"{self.snapshots}^")

    def has_worktree(self) -> bool:
        return self.card_id in worktrees.registered(self.repository) and self.repository.owns(self.path)

    def is_open(self) -> bool:
        return self.tip() not in ("", self.repository.resolve(self._closed))

    def set_closed(self, closed: bool) -> None:
        self.repository.set_ref(self._closed, self.tip() if closed else "")

    def checkout(self) -> Checkout:
        if not self.has_worktree():
            raise BoardError(MISSING)
        return Checkout(self.repository, self.path, "", worktrees.git_folder(self.path) / "kanban-litter")

    def _merging(self) -> str:
        found = (
            attempt(self.path, "rev-parse", "--verify", "--quiet", "MERGE_HEAD")
            if self.has_worktree()
            else None
        )
        return os.fsdecode(found.stdout).strip() if found else ""

    def fork(self) -> str:
        """The latest commit of the base branch that the work has in it."""
        if not (tip := self.tip()):
            raise BoardError(f"The card's branch {self.name} is not on this machine.")
        base = self.repository.tip_of(self.base)
        return git(self.repository.top, "merge-base", base, tip, *filter(None, [self._merging()]))

    def _kept_tree(self) -> str:
        tip, repository = self.tip(), self.repository
        return repository.tree_of(self.snapshots if repository.resolve(f"{self.snapshots}^") == tip else tip)

    def span(self) -> Span:
        """With what is uncommitted in the worktree, or was at the last snapshot."""
        fork = self.fork()
        return Span(fork, self.checkout().tree(fork) if self.has_worktree() else self._kept_tree())

    def _keep(self, tree: str) -> None:
        repository, tip, last = self.repository, self.tip(), self.repository.resolve(self.snapshots)
        if not last or (repository.resolve(f"{last}^"), repository.tree_of(last)) != (tip, tree):
            repository.set_ref(self.snapshots, repository.commit(tree, [tip, last], "Snapshot"))

    def snapshot(self) -> None:
        if self.has_worktree() and (tip := self.tip()):
            self._keep(self.checkout().tree(tip))

    def _refuse_if_borrowed(self) -> None:
        """Moving a branch under someone's checkout would make their files look changed."""
        for other in self.repository.checkouts_of(self.name):
            if other != self.path:
                raise BoardError(
                    f"The card's branch is checked out in {other}. Switch that to another branch."
                )

    def _point_at(self, commit: str) -> None:
        self._refuse_if_borrowed()
        self.repository.set_ref(self.ref, commit)
        if self.has_worktree():
            # An agent may have left it on another branch.
            git(self.path, "symbolic-ref", "HEAD", self.ref)
            git(self.path, "reset", "--quiet")

    def repair(self) -> None:
        """Make the worktree again, with the last snapshot's uncommitted work."""
        tree = self._kept_tree()
        self._point_at(self.tip())
        worktrees.add(self.repository, self.path, self.card_id, self.name)
        git(self.path, "read-tree", "-u", "--reset", tree)
        git(self.path, "reset", "--quiet")

    def rewind(self, commit: str) -> None:
        """What the worktree held stays in a snapshot."""
        self.snapshot()
        if self.tip() and not self.has_worktree():
            self._keep(self._kept_tree())
        self._point_at(commit)
        if self.has_worktree():
            doomed = diffs.blobs_changed(self.repository, commit, self.checkout().tree(commit), "A")
            git(self.path, "reset", "--hard", "--quiet")
            # One by one, since `git clean` would take the copied files too.
            for path in doomed:
                git(self.path, "clean", "-fq", "--", literal(path))
        self._keep(self.repository.tree_of(commit))
        self.set_closed(False)

    def _parents(self, fork: str) -> list[str]:
        """A commit of an agent's own that changed the board is folded into ours."""
        tip, board = self.tip(), literal(self.repository.board)
        own = ("rev-list", "--no-merges", "--full-history", "--topo-order", tip, f"^{fork}")
        offenders = git(self.path, *own, "--", board).split()
        if not offenders:
            return [tip, self._merging()]
        before = self.repository.resolve(f"{offenders[-1]}^")
        return [before] if self.repository.contains(before, fork) else [before, fork]

    def commit(self, message: str) -> Checkpoint:
        """Commit whatever the worktree holds, but the board. With nothing new, the tip stays."""
        repository, checkout, tip, board = (
            self.repository,
            self.checkout(),
            self.tip(),
            literal(self.repository.board),
        )
        fork = self.fork()
        tree, parents = checkout.tree(fork), list(filter(None, self._parents(fork)))
        dropped = entries(git(self.path, "diff", "-z", "--name-only", "--no-renames", fork, "--", board))
        dropped += entries(git(self.path, "ls-files", "-z", "--others", "--exclude-standard", "--", board))
        is_new = parents != [tip] or tree != repository.tree_of(tip)
        commit = repository.commit(tree, parents, message) if is_new else tip
        self._point_at(commit)
        if dropped:
            git(self.path, "clean", "-fdq", "--", board)
            attempt(self.path, "checkout", "--quiet", "--", board)
        self._keep(tree)
        return Checkpoint(commit, dropped)

    def catch_up(self) -> list[str]:
        """Merge the base branch in. Conflicts are committed as marked, since an agent may have no git."""
        if not self.repository.contains(
            self.commit("Keep uncommitted work").commit, self.repository.tip_of(self.base)
        ):
            git(self.path, "reset", "--hard", "--quiet")
            flags = ("--ff", "--no-commit", "--no-verify-signatures")
            conflicts = merge(self.repository, self.path, "merge", *flags, f"refs/heads/{self.base}")
            self.commit(f"Merge {self.base}")
            return conflicts
        return []

    def unresolved(self, tree: str) -> list[str]:
        """The files that still have a mark of `catch_up`'s."""
        pattern = "^>{7,} refs/heads/" + re.sub(r"[.+(){}|$]", r"\\\g<0>", self.base) + "(:|[[:space:]]*$)"
        found = attempt(self.repository.top, "grep", "--no-color", "-lzIE", pattern, tree).stdout
        return [entry.removeprefix(f"{tree}:") for entry in entries(os.fsdecode(found))]

    def remove_worktree(self) -> None:
        self.snapshot()
        worktrees.remove(self.repository, self.path)
        if self.has_worktree():
            raise BoardError(f"{self.path} could not be removed. Is it locked, or in use?")
        if self.tip() and not self.is_open() and not self.repository.checkouts_of(self.name):
            self._keep(self._kept_tree())
            self.repository.set_ref(self.ref, "")
