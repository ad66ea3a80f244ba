"""One card's branch, its worktree, and the refs that keep its work."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop import held_files
from kanban_desktop.model.card import new_id
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.workspace import (
    content_filters,
    diffs,
    git_files,
    left_out_files,
    off_branch,
    shared_look,
    sparse_checkout,
    submodule_work,
    worktree_status,
    worktrees,
)
from kanban_desktop.workspace.checkout_tree import Checkout
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.excluded_files import FileClassifier
from kanban_desktop.workspace.git import attempt, entries, git, is_short, literal
from kanban_desktop.workspace.left_out_files import Leftovers
from kanban_desktop.workspace.off_branch import OffBranch, OffBranchKind
from kanban_desktop.workspace.repository import Repository, git_is_older_than, ref_name
from kanban_desktop.workspace.worktree_status import WorktreeStatus

MISSING = Message(
    "The card's worktree is gone. Its branch and last snapshot keep the work: repair it to go on."
)
# The first git with `reset --no-refresh`.
_NO_REFRESH_SINCE = (2, 36)
_MIDWAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG", "MERGE_MSG", "sequencer")


class Checkpoint(NamedTuple):
    commit: str
    # Files of the worktree's copy of the board that had been changed, and were put back.
    dropped: list[str]


class SetAside(NamedTuple):
    stray: OffBranch
    # Has the files that the worktree held.
    commit: str
    # Those that differed from what was checked out, or were committed on no branch.
    files: list[str]


class KeptFiles(NamedTuple):
    """Where that which is no part of the work went, before its worktree was removed."""

    aside: SetAside | None = None
    # A place, in words -> the paths that it has.
    places: tuple[tuple[str, list[str]], ...] = ()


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

    def _position(self) -> tuple[str, OffBranch | None]:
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
        return self._position()[1]

    def has_edits_beyond(self, commit: str) -> bool:
        """Whether the worktree has work that differs from that commit's."""
        if not self.has_worktree() or self.strayed():
            return False
        return self.checkout().tree(commit) != self.repository.tree_of(commit)

    def _start(self, tip: str) -> str:
        with suppress(BoardError):
            return self._fork_of(tip)
        with suppress(BoardError):
            return self.repository.merge_base(tip, *self._bases())
        return tip

    def _checkout(self, start: str) -> Checkout:
        litter_file = git_files.own_folder(self.path) / "kanban-litter"
        return Checkout(self.repository, self.path, "", litter_file, start, self.counted())

    def checkout(self) -> Checkout:
        if not self.has_worktree():
            raise BoardError(MISSING)
        return self._checkout(self._start(self.tip()))

    def _merging(self) -> str:
        # A file, however the repository keeps its other refs.
        if not (self.has_worktree() and (git_files.own_folder(self.path) / "MERGE_HEAD").exists()):
            return ""
        if self.strayed():
            return ""
        return attempt(self.path, "rev-parse", "--verify", "--quiet", "MERGE_HEAD").stdout.decode().strip()

    def _fork_of(self, tip: str) -> str:
        if not tip:
            raise BoardError(Message("The card's branch {name} is not on this machine.", name=self.name))
        if merging := self._merging():
            return self.repository.merge_base(self.base_tip(), tip, merging)
        return self.fork_at(tip)

    def fork_at(self, commit: str) -> str:
        """The latest commit of the base that `commit` has in it, even one since taken off it."""
        base = self.base_tip()
        return self.repository.merge_base(commit, base, self.repository.resolve(self.seen_base) or base)

    def fork(self) -> str:
        """The latest commit of the base branch that the work has in it, even one since taken off it."""
        return self._fork_of(self.tip())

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

    def _commits_with_excluded_files(self, tip: str, start: str) -> list[str]:
        """The commits since `start` that add something which is no work, the newest first."""
        repository = self.repository
        if tip == start or not (commits := git(repository.top, "rev-list", "--topo-order", tip, f"^{start}")):
            return []
        supplied = self._checkout(start).supplied() if self.has_worktree() else []
        classifier = FileClassifier(repository.top, self.path, start, supplied, self.counted())
        flags = ("--stdin", "-r", "-z", "-c", "--root", "--name-status", "--diff-filter=A")
        parts = iter(entries(git(repository.top, "diff-tree", *flags, stdin=f"{commits}\n".encode())))
        found, commit = list[str](), ""
        for part in parts:
            if git_files.OBJECT_ID.fullmatch(part):
                commit = part
                continue
            path = next(parts)
            if (
                found[-1:] != [commit]
                and classifier.of_file(path)
                and not repository.resolve(f"{start}:{path}")
            ):
                found.append(commit)
        return found

    def _safe_parent(self, tip: str) -> str:
        """A snapshot lasts, so it must not lead to a secret that an agent has committed."""
        if tip == self.repository.parent_of(self.snapshots):
            return tip
        start = self._start(tip)
        offenders = self._commits_with_excluded_files(tip, start)
        return (self.repository.parent_of(offenders[-1]) or start) if offenders else tip

    def _last_saved_tree(self) -> str:
        tip, repository = self.tip(), self.repository
        is_current = repository.parent_of(self.snapshots) == self._safe_parent(tip)
        return repository.tree_of(self.snapshots if is_current else tip)

    def span(self) -> Span:
        """With what is uncommitted in the worktree, or was at the last snapshot."""
        tip, stray = self._position()
        fork = self._fork_of(tip)
        if stray:
            return Span(fork, self.repository.tree_of(tip))
        return Span(fork, self._checkout(fork).tree(fork) if self.has_worktree() else self._last_saved_tree())

    def _save_snapshot(self, tree: str, parent: str = "") -> str:
        repository, last = self.repository, self.repository.resolve(self.snapshots)
        parent = parent or self._safe_parent(self.tip())
        if not last or (repository.parent_of(last), repository.tree_of(last)) != (parent, tree):
            repository.set_ref(self.snapshots, last := repository.commit(tree, [parent, last], "Snapshot"))
        return last

    def _set_aside(self, tip: str, stray: OffBranch) -> SetAside:
        repository, head = self.repository, stray.head or tip
        checkout, last = self._checkout(self._start(head)), repository.resolve(self.aside)
        tree = checkout.tree(head, with_litter=True)
        parent = self._safe_parent(head)
        if not last or (repository.parent_of(last), repository.tree_of(last)) != (parent, tree):
            last = repository.commit(tree, [parent, last], f"Set aside: the worktree was {stray.text}")
            repository.set_ref(self.aside, last)
        since = self._start(head) if stray.kind is not OffBranchKind.BRANCH else head
        return SetAside(stray, last, diffs.paths_changed(repository, Span(since, tree)))

    def return_to_branch(self) -> SetAside | None:
        """If the worktree has strayed, keep what it holds, and give it the card's files again."""
        tip, stray = self._position()
        if not stray:
            if tip and self.has_worktree() and off_branch.away_from(self.path, self.ref):
                self._refuse_if_checked_out_elsewhere()
                self.repository.set_ref(self.ref, tip)
                git(self.path, "symbolic-ref", "HEAD", self.ref)
            return None
        self._refuse_if_checked_out_elsewhere()
        aside = self._set_aside(tip, stray)
        # The files come before HEAD: after a kill, the worktree must still count as strayed.
        git(self.path, "read-tree", "--reset", aside.commit)
        content_filters.run(self.path, "read-tree", "--reset", "-u", tip)
        off_branch.end_what_is_under_way(self.path)
        self._point_at(tip)
        # Not the tip's own tree, in which an agent may have committed a secret.
        self._save_snapshot(self.checkout().tree(tip))
        return aside

    def snapshot(self, *, litter_too: bool = False) -> None:
        """Litter is kept before it is removed, since a file saved while the checks ran looks like it."""
        tip, stray = self._position()
        if not (tip and self.has_worktree()):
            return
        if stray:
            self._set_aside(tip, stray)
        elif litter_too:
            self.keep_leftovers(left_out_files.in_worktree(self._checkout(self._start(tip))))
        else:
            tree = self._checkout(self._start(tip)).tree(tip)
            # Someone may have switched branches while the files were read.
            if self._position() == (tip, None):
                self._save_snapshot(tree, self._safe_parent(tip))

    @property
    def _rescue_folder(self) -> Path:
        return worktrees.home_of(self.repository) / ".kept" / ref_name(self.card_id)

    @shared_look.block()
    def keep_leftovers(self, left: Leftovers) -> list[tuple[str, list[str]]]:
        """In a snapshot, below one of the work alone. Returns each place, in words, with what it has."""
        tip = self._position()[0]
        checkout, parent = self._checkout(self._start(tip)), self._safe_parent(tip)
        whole = self._save_snapshot(
            checkout.with_files(checkout.tree(tip, with_litter=True), left.for_snapshot), parent
        )
        self._save_snapshot(checkout.tree(tip), parent)
        places: list[tuple[str, list[str]]] = []
        if left.for_snapshot:
            places.append((Message("the snapshot {commit}", commit=whole[:7]), left.for_snapshot))
        for submodule in left.submodules:
            name, top = ref_name(self.card_id), self.repository.top
            place = submodule_work.keep_commits(top, self.path, submodule, name, self._rescue_folder)
            commits: list[str] = [
                Message("commit {commit} of {path}", commit=commit[:7], path=submodule.path)
                for commit in submodule.commits
            ]
            places.append((place, commits))
        return places

    def _refuse_if_checked_out_elsewhere(self) -> None:
        """Moving a branch under someone's checkout would make their files look changed."""
        for other in self.repository.checkouts_of(self.name):
            if other != self.path:
                raise BoardError(
                    Message(
                        "The card's branch is checked out in {path}. Switch that to another branch.",
                        path=other,
                    )
                )

    def _point_at(self, commit: str, edited: list[str] | None = None) -> None:
        """With `edited`, git brings only those files' times in its index up to date."""
        self._refuse_if_checked_out_elsewhere()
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

    def _point_at_new(self, commit: str, before: WorktreeStatus) -> None:
        """At a commit of the files as `before` saw them."""
        if not git_files.OBJECT_ID.fullmatch(before.head):
            self._point_at(commit)
            return
        changed = diffs.entries_changed(self.repository, Span(before.head, commit))
        self._point_at(commit, [path for path, (_, now) in changed.items() if now])
        worktree_status.note_new_head(self.path, before, changed)

    def repair(self) -> None:
        """Make the worktree again, with the last snapshot's uncommitted work."""
        tree = self._last_saved_tree()
        self._point_at(self.tip())
        worktrees.add(self.repository, self.path, self.card_id, self.name)
        if tree != self.repository.tree_of(self.tip()):
            content_filters.run(self.path, "read-tree", "-u", "--reset", tree)
            git(self.path, "reset", "--quiet")
        else:
            worktree_status.note_fresh(self.path)

    def _widen(self, tip: str) -> None:
        if sparse_checkout.is_used(self.repository):
            sparse_checkout.remember(self.repository, Span(self._start(tip), tip))
            if self.has_worktree():
                sparse_checkout.fill(self.repository, self.path)

    def rewind(self, commit: str) -> None:
        """What the worktree held stays in a snapshot."""
        self.return_to_branch()
        self.snapshot(litter_too=True)
        if self.tip() and not self.has_worktree():
            self._save_snapshot(self._last_saved_tree())
        self._point_at(commit)
        if self.has_worktree():
            doomed = diffs.blobs_changed(self.repository, commit, self.checkout().tree(commit), "A")
            content_filters.run(self.path, "reset", "--hard", "--quiet")
            # One by one, since `git clean` would take the copied files too.
            for path in doomed:
                git(self.path, "clean", "-fq", "--", literal(path))
        self._widen(commit)
        self._save_snapshot(self.repository.tree_of(commit))
        self.set_closed(False)

    def _parents(self, fork: str) -> list[str]:
        """A commit of an agent's own that changed the board, or has what is no work, is folded into ours."""
        tip, board = self.tip(), self.repository.board_pathspecs
        if (merging := self._merging()) and merging == self.repository.resolve(self.seen_base) != fork:
            # The base branch was rewritten. The work starts anew from it, without the old commits.
            return [fork]
        own = ("rev-list", "--no-merges", "--full-history", "--topo-order", tip, f"^{fork}")
        offenders = git(self.path, *own, "--", *board).split()
        before = self._safe_parent(self.repository.parent_of(offenders[-1]) if offenders else tip)
        if before == tip:
            return [tip, merging]
        return [before] if self.repository.contains(before, fork) else [before, fork]

    def _board_edits(self, fork: str, status: WorktreeStatus) -> list[str]:
        repository, board = self.repository, self.repository.board_pathspecs
        # With no edits, two commits tell the same as the files.
        sides = [fork] if status.has_edits else [fork, status.head]
        found = entries(git(self.path, "diff", "-z", "--name-only", "--no-renames", *sides, "--", *board))
        if status.has_edits or any(
            repository.is_in_board(path) or folder.startswith(path)
            for path in status.untracked
            for folder in repository.board_folders
        ):
            found += entries(git(self.path, "ls-files", "-z", "--others", "--exclude-standard", "--", *board))
        return found

    def _is_midway(self) -> bool:
        """A reset ends each of these."""
        own = git_files.own_folder(self.path)
        return (
            any((own / name).exists() for name in _MIDWAY) or (self.repository.common / "reftable").exists()
        )

    @shared_look.block()
    def commit(self, message: str) -> Checkpoint:
        """Commit whatever the worktree holds, but the board. With nothing new, the tip stays."""
        self.return_to_branch()
        repository, checkout, tip = self.repository, self.checkout(), self.tip()
        board = repository.board_pathspecs
        fork, status = self.fork(), worktree_status.of(self.path)
        tree, parents = checkout.tree(fork), list(filter(None, self._parents(fork)))
        dropped = self._board_edits(fork, status)
        is_new = parents != [tip] or tree != repository.tree_of(tip)
        commit = repository.commit(tree, parents, message) if is_new else tip
        if commit != status.head or status.has_edits or self._is_midway():
            self._point_at_new(commit, status)
        if dropped:
            git(self.path, "clean", "-fdq", "--", *board)
            # One by one, since git checks out nothing if it lacks one of them.
            for pathspec in board:
                attempt(self.path, "checkout", "--quiet", "--", pathspec)
        self._widen(commit)
        self._save_snapshot(tree, commit)
        return Checkpoint(commit, dropped)

    def unlock(self) -> None:
        """For when nothing runs in the worktree any more. A git that was killed leaves its lock."""
        if self.has_worktree():
            held_files.remove(git_files.own_folder(self.path) / "index.lock", missing_ok=True)
            submodule_work.drop_sandbox_repositories(self.path)

    def _move_out(self, paths: list[str]) -> Path:
        folder = self._rescue_folder / new_id("files")
        with disk.saving(Message("the files that git does not keep")):
            for path in paths:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(self.path / path, folder / path)
        shared_look.forget()
        return folder

    @shared_look.block()
    def keep_all(self) -> KeptFiles:
        """Before the worktree is removed. Secrets and what is too big for git are moved out of it."""
        if not (self.has_worktree() and self.tip()):
            return KeptFiles()
        aside = self.return_to_branch()
        places = self.keep_leftovers(left := left_out_files.in_worktree(self.checkout()))
        rest = sorted(set(left.worth_keeping).difference(left.for_snapshot))
        if rest := [path for path in rest if (self.path / path).exists()]:
            places.append((str(self._move_out(rest)), rest))
        return KeptFiles(aside, tuple(places))

    def remove_worktree(self) -> None:
        """`keep_all` comes first."""
        worktrees.remove_at_once(self.repository, self.path)
        if self.has_worktree():
            raise BoardError(Message("{path} could not be removed. Is it locked, or in use?", path=self.path))
        if self.tip() and not self.is_open() and not self.repository.checkouts_of(self.name):
            self._save_snapshot(self._last_saved_tree())
            self.repository.set_ref(self.ref, "")
