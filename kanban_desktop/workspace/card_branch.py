"""One card's branch, its refs, and where it and its worktree stand."""

import json
from contextlib import suppress
from pathlib import Path

from kanban_desktop import held_files
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.workspace import (
    git_files,
    off_branch,
    submodule_work,
    worktrees,
)
from kanban_desktop.workspace.checkout_tree import Checkout
from kanban_desktop.workspace.git import attempt, git, is_short, literal
from kanban_desktop.workspace.off_branch import OffBranch, OffBranchKind
from kanban_desktop.workspace.repository import Repository, git_is_older_than, ref_name

MISSING = Message(
    "The card's worktree is gone. Its branch and last snapshot keep the work: repair it to go on."
)
# The first git with `reset --no-refresh`.
_NO_REFRESH_SINCE = (2, 36)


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
        # While it is there, it stands in for the base branch's tip. See stacked_base.py.
        self.stack = f"refs/kanban/stack/{name}"
        # Its pull request's tip, as last pushed or fetched.
        self.pull_head = f"refs/kanban/pull-request/{name}"
        # Changes that are being merged into its work. See carried_changes.py.
        self.incoming = f"refs/kanban/incoming/{name}"
        # What the worktree held while it was not on the branch.
        self.aside = f"refs/kanban/aside/{name}"
        self._counted_file = repository.common / "kanban-counted" / f"{name}.json"
        self.path = worktrees.of_card(repository, card_id) or worktrees.home_of(repository) / name

    @property
    def folder(self) -> Path:
        """The project's folder in the worktree."""
        return self.path / self.repository.prefix

    def tip(self) -> str:
        """If someone has deleted the branch, where it was."""
        return self.repository.resolve(self.ref) or self.repository.parent_of(self.snapshots)

    def base_tip(self) -> str:
        """What the work is meant to stand on."""
        tip = self.repository.tip_of(self.base)
        return self.repository.resolve(self.stack) or tip

    def has_worktree(self) -> bool:
        return bool(worktrees.of_card(self.repository, self.card_id)) and self.repository.owns(self.path)

    def is_open(self) -> bool:
        return self.tip() not in ("", self.repository.resolve(self._closed))

    def set_closed(self, closed: bool) -> None:
        self.repository.set_ref(self._closed, self.tip() if closed else "")

    def counted(self) -> tuple[str, ...]:
        """The paths that a person wants as work, whatever they look like."""
        with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
            return tuple(json.loads(disk.read_text(self._counted_file)))
        return ()

    def count(self, paths: list[str]) -> None:
        with disk.saving(Message("the paths that count as work")):
            self._counted_file.parent.mkdir(exist_ok=True)
        disk.replace_text(self._counted_file, json.dumps(sorted({*self.counted(), *paths})))

    def _bases(self) -> list[str]:
        """For callers that know no base, or whose base is gone."""
        refs = [f"refs/heads/{self.base}", self.seen_base] if self.base else [self.seen_base]
        return list(filter(None, map(self.repository.resolve, refs)))

    def position(self) -> tuple[str, OffBranch | None]:
        """The work's last commit, which may be on a branch that an agent made from the card's."""
        if not (tip := self.tip()) or not self.has_worktree():
            return tip, None
        if away := off_branch.away_from(self.path, self.ref):
            goes_on = off_branch.only_goes_on(self.path, away, tip, self._bases())
            return (away.head, None) if goes_on else (tip, away)
        last = self.repository.parent_of(self.snapshots)
        if last not in ("", tip) and off_branch.was_reset(self.path, tip, [last, *self._bases()]):
            return last, OffBranch(OffBranchKind.RESET, tip, self.name)
        return tip, None

    def strayed(self) -> OffBranch | None:
        """Where the worktree is, if its files are not the card's work."""
        return self.position()[1]

    def has_edits_beyond(self, commit: str) -> bool:
        """Whether the worktree has work that differs from that commit's."""
        if not self.has_worktree() or self.strayed():
            return False
        return self.checkout().tree(commit) != self.repository.tree_of(commit)

    def start_of(self, tip: str) -> str:
        with suppress(BoardError):
            return self.fork_of(tip)
        with suppress(BoardError):
            return self.repository.merge_base(tip, *self._bases())
        return tip

    def checkout_since(self, start: str) -> Checkout:
        litter_file = git_files.own_folder(self.path) / "kanban-litter"
        return Checkout(self.repository, self.path, "", litter_file, start, self.counted())

    def checkout(self) -> Checkout:
        if not self.has_worktree():
            raise BoardError(MISSING)
        return self.checkout_since(self.start_of(self.tip()))

    def merging(self) -> str:
        # A file, however the repository keeps its other refs.
        if not (self.has_worktree() and (git_files.own_folder(self.path) / "MERGE_HEAD").exists()):
            return ""
        if self.strayed():
            return ""
        return attempt(self.path, "rev-parse", "--verify", "--quiet", "MERGE_HEAD").stdout.decode().strip()

    def fork_of(self, tip: str) -> str:
        if not tip:
            raise BoardError(Message("The card's branch {name} is not on this machine.", name=self.name))
        if merging := self.merging():
            return self.repository.merge_base(self.base_tip(), tip, merging)
        return self.fork_at(tip)

    def fork_at(self, commit: str) -> str:
        """The latest commit of the base that `commit` has in it, even one since taken off it."""
        base = self.base_tip()
        return self.repository.merge_base(commit, base, self.repository.resolve(self.seen_base) or base)

    def fork(self) -> str:
        """The latest commit of the base branch that the work has in it, even one since taken off it."""
        return self.fork_of(self.tip())

    def note_base(self) -> None:
        repository = self.repository
        base, seen = self.base_tip(), repository.resolve(self.seen_base)
        if seen and not repository.contains(base, seen):
            base = repository.commit(repository.tree_of(base), [seen, base], f"{self.base}, rewritten")
        repository.set_ref(self.seen_base, base)

    def has_dropped_commits(self) -> bool:
        """Whether the base branch has been reset, amended or rebased under the work."""
        return not self.repository.contains(self.base_tip(), self.fork())

    def onto(self) -> str:
        """The ref to merge the work with, so that commits taken off the base branch do not come back."""
        if not self.has_dropped_commits():
            return self.stack if self.repository.resolve(self.stack) else f"refs/heads/{self.base}"
        self.note_base()
        return self.seen_base

    def refuse_if_checked_out_elsewhere(self) -> None:
        """Moving a branch under someone's checkout would make their files look changed."""
        for other in self.repository.checkouts_of(self.name):
            if other != self.path:
                raise BoardError(
                    Message(
                        "The card's branch is checked out in {path}. Switch that to another branch.",
                        path=other,
                    )
                )

    def point_at(self, commit: str, edited: list[str] | None = None) -> None:
        """With `edited`, git brings only those files' times in its index up to date."""
        self.refuse_if_checked_out_elsewhere()
        self.repository.set_ref(self.ref, commit)
        if self.has_worktree():
            # An agent may have left it on another branch.
            git(self.path, "symbolic-ref", "HEAD", self.ref)
            if edited and is_short(edited) and not git_is_older_than(_NO_REFRESH_SINCE):
                # A plain reset visits every file. A path that this misses is only read again at each look.
                git(self.path, "reset", "--quiet", "--no-refresh")
                attempt(self.path, "add", "--refresh", "--", *map(literal, edited))
            else:
                git(self.path, "reset", "--quiet")

    def unlock(self) -> None:
        """For when nothing runs in the worktree any more. A git that was killed leaves its lock."""
        if self.has_worktree():
            held_files.remove(git_files.own_folder(self.path) / "index.lock", missing_ok=True)
            submodule_work.drop_sandbox_repositories(self.path)
