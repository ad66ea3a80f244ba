"""Moves a card's branch: to a commit of its worktree's files, or back to an earlier one.

The caller holds the card's lock.
"""

from typing import NamedTuple

from kanban_desktop.workspace import (
    branch_snapshots,
    content_filters,
    diffs,
    git_files,
    git_objects,
    shared_look,
    sparse_checkout,
    worktree_status,
    worktrees,
)
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import attempt, entries, git, literal
from kanban_desktop.workspace.worktree_status import WorktreeStatus

_MIDWAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG", "MERGE_MSG", "sequencer")


class Checkpoint(NamedTuple):
    commit: str
    # Files of the worktree's copy of the board that had been changed, and were put back.
    dropped: list[str]


def _point_at_new(branch: CardBranch, commit: str, before: WorktreeStatus) -> None:
    """At a commit of the files as `before` saw them."""
    if not git_files.OBJECT_ID.fullmatch(before.head):
        branch.point_at(commit)
        return
    changed = diffs.entries_changed(branch.repository, Span(before.head, commit))
    branch.point_at(commit, [path for path, (_, now) in changed.items() if now])
    worktree_status.note_new_head(branch.path, before, changed)


def _widen(branch: CardBranch, tip: str) -> None:
    if sparse_checkout.is_used(branch.repository):
        sparse_checkout.remember(branch.repository, Span(branch.start_of(tip), tip))
        if branch.has_worktree():
            sparse_checkout.fill(branch.repository, branch.path)


def _parents(branch: CardBranch, fork: str) -> list[str]:
    """A commit of an agent's own that changed the board, or has what is no work, is folded into ours."""
    tip, board = branch.tip(), branch.repository.board_pathspecs
    if (merging := branch.merging()) and merging == branch.repository.resolve(branch.seen_base) != fork:
        # The base branch was rewritten. The work starts anew from it, without the old commits.
        return [fork]
    own = ("rev-list", "--no-merges", "--full-history", "--topo-order", tip, f"^{fork}")
    offenders = git_objects.ask(branch.path, *own, "--", *board, about=(tip, fork)).split()
    before = branch_snapshots.safe_parent(
        branch, branch.repository.parent_of(offenders[-1]) if offenders else tip
    )
    if before == tip:
        return [tip, merging]
    return [before] if branch.repository.contains(before, fork) else [before, fork]


def _board_edits(branch: CardBranch, fork: str, status: WorktreeStatus) -> list[str]:
    repository, board = branch.repository, branch.repository.board_pathspecs
    if status.has_edits:
        found = entries(git(branch.path, "diff", "-z", "--name-only", "--no-renames", fork, "--", *board))
    else:
        # With no edits, two commits tell the same as the files.
        changed = diffs.paths_changed(repository, Span(fork, status.head))
        found = [path for path in changed if repository.is_in_board(f"{path}/")]
    if status.has_edits or any(
        repository.is_in_board(path) or folder.startswith(path)
        for path in status.untracked
        for folder in repository.board_folders
    ):
        found += entries(git(branch.path, "ls-files", "-z", "--others", "--exclude-standard", "--", *board))
    return found


def _is_midway(branch: CardBranch) -> bool:
    """A reset ends each of these."""
    own = git_files.own_folder(branch.path)
    return any((own / name).exists() for name in _MIDWAY) or (branch.repository.common / "reftable").exists()


@shared_look.block()
def commit_all(branch: CardBranch, message: str) -> Checkpoint:
    """Commit whatever the worktree holds, but the board. With nothing new, the tip stays."""
    branch_snapshots.return_to_branch(branch)
    repository, checkout, tip = branch.repository, branch.checkout(), branch.tip()
    board = repository.board_pathspecs
    fork, status = branch.fork(), worktree_status.of(branch.path)
    tree, parents = checkout.tree(fork), list(filter(None, _parents(branch, fork)))
    dropped = _board_edits(branch, fork, status)
    is_new = parents != [tip] or tree != repository.tree_of(tip)
    commit = repository.commit(tree, parents, message) if is_new else tip
    if commit != status.head or status.has_edits or _is_midway(branch):
        _point_at_new(branch, commit, status)
    if dropped:
        git(branch.path, "clean", "-fdq", "--", *board)
        # One by one, since git checks out nothing if it lacks one of them.
        for pathspec in board:
            attempt(branch.path, "checkout", "--quiet", "--", pathspec)
    _widen(branch, commit)
    branch_snapshots.save(branch, tree, commit)
    return Checkpoint(commit, dropped)


def rewind(branch: CardBranch, commit: str) -> None:
    """What the worktree held stays in a snapshot."""
    branch_snapshots.return_to_branch(branch)
    branch_snapshots.take(branch, litter_too=True)
    if branch.tip() and not branch.has_worktree():
        branch_snapshots.save(branch, branch_snapshots.last_saved_tree(branch))
    branch.point_at(commit)
    if branch.has_worktree():
        doomed = diffs.blobs_changed(branch.repository, commit, branch.checkout().tree(commit), "A")
        content_filters.run(branch.path, "reset", "--hard", "--quiet")
        # One by one, since `git clean` would take the copied files too.
        for path in doomed:
            git(branch.path, "clean", "-fq", "--", literal(path))
    _widen(branch, commit)
    branch_snapshots.save(branch, branch.repository.tree_of(commit))
    branch.set_closed(False)


def repair(branch: CardBranch) -> None:
    """Make the worktree again, with the last snapshot's uncommitted work."""
    tree = branch_snapshots.last_saved_tree(branch)
    branch.point_at(branch.tip())
    worktrees.add(branch.repository, branch.path, branch.card_id, branch.name)
    if tree != branch.repository.tree_of(branch.tip()):
        content_filters.run(branch.path, "read-tree", "-u", "--reset", tree)
        git(branch.path, "reset", "--quiet")
    else:
        worktree_status.note_fresh(branch.path)
