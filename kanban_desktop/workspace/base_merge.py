"""Merging, and bringing the base branch's new commits into a card's worktree."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from kanban_desktop import held_files
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.workspace import (
    branch_commits,
    branch_snapshots,
    content_filters,
    diffs,
    git_files,
    git_trees,
    shared_look,
    worktree_status,
)
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import attempt, entries, failure, git, literal
from kanban_desktop.workspace.git_trees import TreeEntry
from kanban_desktop.workspace.repository import Repository


class MergeConflictError(BoardError):
    pass


class BaseMerge(NamedTuple):
    marked: list[str]
    # Conflicts that cannot be marked, as in a binary or deleted file. The base branch's side was taken.
    overruled: list[str]
    # The commit that has the card's side of them.
    before: str


def merge(repository: Repository, checkout: Path, *arguments: str) -> list[str]:
    """Merge or revert, without committing. Returns the files in conflict."""
    if not (done := attempt(checkout, *arguments, env=repository.identity)).returncode:
        return []
    conflicts = entries(git(checkout, "diff", "-z", "--name-only", "--diff-filter=U"))
    if not conflicts:
        raise failure(arguments[0], done)
    return conflicts


def with_marks(branch: CardBranch, folder: Path, *tree: str) -> list[str]:
    base = re.sub(r"[.+(){}|$]", r"\\\g<0>", branch.base)
    pattern = (
        f"^>{{7,}} (refs/heads/{base}|{branch.seen_base}|{branch.stack}|{branch.incoming})(:|[[:space:]]*$)"
    )
    return entries(os.fsdecode(attempt(folder, "grep", "--no-color", "-lzIE", pattern, *tree).stdout))


def unresolved(branch: CardBranch, tree: str) -> list[str]:
    """The files that still have a mark of `catch_up`'s. One that is as the base branch has it has none."""
    repository = branch.repository
    if base := repository.resolve(f"refs/heads/{branch.base}"):
        changed = diffs.entries_changed(repository, Span(base, tree))
        if not (files := {path: new for path, (_, new) in changed.items() if new}):
            return []
        tree = git_trees.with_files(repository, repository.empty_tree, files)
    return [entry.removeprefix(f"{tree}:") for entry in with_marks(branch, repository.top, tree)]


def conflicts_with_base(branch: CardBranch) -> list[str]:
    """The files in which the committed work would conflict. No checkout is touched."""
    repository, tip, fork = branch.repository, branch.tip(), branch.fork()
    if fork == (base := branch.base_tip()):
        return []
    shared = set(diffs.paths_changed(repository, Span(fork, tip)))
    shared &= set(diffs.paths_changed(repository, Span(fork, base)))
    if not shared:
        return []
    sides = [git_trees.files_at(repository, commit, shared) for commit in (tip, fork, base)]
    return [path for path in sorted(shared) if _clashes(repository, *(side.get(path) for side in sides))]


def _clashes(
    repository: Repository, ours: TreeEntry | None, before: TreeEntry | None, theirs: TreeEntry | None
) -> bool:
    if ours == theirs:
        return False
    if not (ours and ours.is_file and theirs and theirs.is_file):
        return True
    # `merge-tree --write-tree` would need git 2.38.
    with disk.saving(Message("a trial merge")), held_files.scratch_folder() as scratch:
        files = [Path(scratch, name) for name in ("ours", "before", "theirs")]
        for file, entry in zip(files, (ours, before, theirs), strict=True):
            file.write_bytes(attempt(repository.top, "cat-file", "blob", entry.blob).stdout if entry else b"")
        return bool(attempt(repository.top, "merge-file", "--quiet", *map(str, files)).returncode)


def _clear_litter_in_the_way(branch: CardBranch, before: str, onto: str) -> None:
    added = diffs.blobs_changed(branch.repository, before, onto, "A")
    for path in (path for path in added if os.path.lexists(branch.path / path)):
        git(branch.path, "clean", "-fxq", "--", literal(path))


def _take_side_of(branch: CardBranch, onto: str, conflict: str) -> str:
    # Where a file meets a folder, git puts the file aside under its side's name.
    path = conflict.removesuffix("~HEAD").removesuffix(f"~{onto.replace('/', '_')}")
    git(branch.path, "rm", "-rfq", "--sparse", "--ignore-unmatch", "--", literal(conflict), literal(path))
    if branch.repository.resolve(f"{onto}:{path}"):
        git(branch.path, "checkout", "--quiet", onto, "--", literal(path))
    return path


def _merge_in(branch: CardBranch, before: str, onto: str) -> BaseMerge:
    if (status := worktree_status.of(branch.path)).has_edits:
        content_filters.run(branch.path, "reset", "--hard", "--quiet")
    _clear_litter_in_the_way(branch, before, onto)
    flags = ("--no-ff" if onto == branch.seen_base else "--ff", "--no-commit", "--no-verify-signatures")
    conflicts = merge(branch.repository, branch.path, "merge", *flags, onto)
    marked = set(conflicts).intersection(with_marks(branch, branch.path) if conflicts else ())
    overruled = {_take_side_of(branch, onto, path) for path in conflicts if path not in marked}
    if status.is_as_committed and not status.ignored and branch.tip() == branch.repository.resolve(onto):
        worktree_status.note_fresh(branch.path)
    branch_commits.commit_all(branch, f"Merge {branch.base}")
    return BaseMerge(sorted(marked), sorted(overruled), before)


def _merging_mark(branch: CardBranch) -> Path:
    return git_files.own_folder(branch.path) / "kanban-merging"


def take_back(branch: CardBranch) -> None:
    """A `catch_up` that was killed. Half of a merge would otherwise be committed as the card's work."""
    if branch.has_worktree() and (mark := _merging_mark(branch)).exists():
        branch_snapshots.take(branch, litter_too=True)
        git(branch.path, "reset", "--hard", "--quiet")
        _clear_litter_in_the_way(branch, branch.tip(), disk.read_text(mark))
        branch_snapshots.take(branch)
        held_files.remove(mark)


@shared_look.block()
def catch_up(branch: CardBranch) -> BaseMerge:
    """Merge the base branch in. Conflicts are committed as marked, since an agent may have no git."""
    before, onto = branch_commits.commit_all(branch, "Keep uncommitted work").commit, branch.onto()
    if branch.repository.contains(before, onto):
        return BaseMerge([], [], before)
    if onto != branch.seen_base:
        branch.note_base()
    branch_snapshots.take(branch, litter_too=True)
    disk.replace_text(mark := _merging_mark(branch), branch.repository.resolve(onto))
    try:
        return _merge_in(branch, before, onto)
    finally:
        held_files.remove(mark, missing_ok=True)
