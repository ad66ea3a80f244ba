"""One card's branch, its worktree, and the refs that keep its work."""

from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.errors import BoardError
from kanban_desktop.workspace import diffs, git_files, worktrees
from kanban_desktop.workspace.checkout import Checkout
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import attempt, entries, git, literal
from kanban_desktop.workspace.repository import Repository, ref_name

MISSING = "The card's worktree is gone. Its branch and last snapshot keep the work: repair it to go on."


class Checkpoint(NamedTuple):
    commit: str
    # Files of the worktree's copy of the board that had been changed, and were put back.
    dropped: list[str]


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
        # Has the base branch's files, and in its history all that the base branch was ever seen to have.
        self.seen_base = f"refs/kanban/base/{name}"
        self.path = worktrees.of_card(repository, card_id) or worktrees.home_of(repository) / name

    @property
    def folder(self) -> Path:
        """The project's folder in the worktree."""
        return self.path / self.repository.prefix

    def tip(self) -> str:
        """If someone has deleted the branch, where it was."""
        return self.repository.resolve(self.ref) or self.repository.parent_of(self.snapshots)

    def has_worktree(self) -> bool:
        return bool(worktrees.of_card(self.repository, self.card_id)) and self.repository.owns(self.path)

    def is_open(self) -> bool:
        return self.tip() not in ("", self.repository.resolve(self._closed))

    def set_closed(self, closed: bool) -> None:
        self.repository.set_ref(self._closed, self.tip() if closed else "")

    def checkout(self) -> Checkout:
        if not self.has_worktree():
            raise BoardError(MISSING)
        return Checkout(self.repository, self.path, "", git_files.own_folder(self.path) / "kanban-litter")

    def _merging(self) -> str:
        # A file, however the repository keeps its other refs.
        if not (self.has_worktree() and (git_files.own_folder(self.path) / "MERGE_HEAD").exists()):
            return ""
        return attempt(self.path, "rev-parse", "--verify", "--quiet", "MERGE_HEAD").stdout.decode().strip()

    def fork(self) -> str:
        """The latest commit of the base branch that the work has in it, even one since taken off it."""
        if not (tip := self.tip()):
            raise BoardError(f"The card's branch {self.name} is not on this machine.")
        base = self.repository.tip_of(self.base)
        if merging := self._merging():
            return self.repository.merge_base(base, tip, merging)
        seen = self.repository.resolve(self.seen_base)
        return self.repository.merge_base(tip, base, seen or base)

    def note_base(self) -> None:
        repository = self.repository
        base, seen = repository.tip_of(self.base), repository.resolve(self.seen_base)
        if seen and not repository.contains(base, seen):
            base = repository.commit(repository.tree_of(base), [seen, base], f"{self.base}, rewritten")
        repository.set_ref(self.seen_base, base)

    def has_dropped_commits(self) -> bool:
        """Whether the base branch has been reset, amended or rebased under the work."""
        return not self.repository.contains(self.repository.tip_of(self.base), self.fork())

    def onto(self) -> str:
        """The ref to merge the work with, so that commits taken off the base branch do not come back."""
        if not self.has_dropped_commits():
            return f"refs/heads/{self.base}"
        self.note_base()
        return self.seen_base

    def _kept_tree(self) -> str:
        tip, repository = self.tip(), self.repository
        return repository.tree_of(self.snapshots if repository.parent_of(self.snapshots) == tip else tip)

    def span(self) -> Span:
        """With what is uncommitted in the worktree, or was at the last snapshot."""
        fork = self.fork()
        return Span(fork, self.checkout().tree(fork) if self.has_worktree() else self._kept_tree())

    def _keep(self, tree: str) -> None:
        repository, tip, last = self.repository, self.tip(), self.repository.resolve(self.snapshots)
        if not last or (repository.parent_of(last), repository.tree_of(last)) != (tip, tree):
            repository.set_ref(self.snapshots, repository.commit(tree, [tip, last], "Snapshot"))

    def snapshot(self, *, litter_too: bool = False) -> None:
        """Litter is kept before it is removed, since a file saved while the checks ran looks like it."""
        if self.has_worktree() and (tip := self.tip()):
            if litter_too:
                self._keep(self.checkout().tree(tip, with_litter=True))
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
        self.snapshot(litter_too=True)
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
        if (merging := self._merging()) and merging == self.repository.resolve(self.seen_base) != fork:
            # The base branch was rewritten. The work starts anew from it, without the old commits.
            return [fork]
        own = ("rev-list", "--no-merges", "--full-history", "--topo-order", tip, f"^{fork}")
        offenders = git(self.path, *own, "--", board).split()
        if not offenders:
            return [tip, merging]
        before = self.repository.parent_of(offenders[-1])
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

    def unlock(self) -> None:
        """For when nothing runs in the worktree any more. A git that was killed leaves its lock."""
        if self.has_worktree():
            (git_files.own_folder(self.path) / "index.lock").unlink(missing_ok=True)

    def remove_worktree(self) -> None:
        self.snapshot(litter_too=True)
        worktrees.remove(self.repository, self.path)
        if self.has_worktree():
            raise BoardError(f"{self.path} could not be removed. Is it locked, or in use?")
        if self.tip() and not self.is_open() and not self.repository.checkouts_of(self.name):
            self._keep(self._kept_tree())
            self.repository.set_ref(self.ref, "")
