"""Putting the difference between two trees onto a third, whatever their histories are."""

from typing import NamedTuple

from kanban_desktop.workspace import worktrees
from kanban_desktop.workspace.base_merge import merge, with_marks
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import attempt, git, literal
from kanban_desktop.workspace.repository import ref_name


class CarriedTree(NamedTuple):
    # Conflicts are marked in it. Where they cannot be, it has the side that was carried.
    tree: str
    conflicts: list[str]


def carry(branch: CardBranch, changes: Span, onto: str) -> CarriedTree:
    """Each is a tree or a commit. The caller holds the card's lock."""
    repository = branch.repository
    before, after, target = map(repository.tree_of, (*changes, onto))
    if after in (before, target):
        return CarriedTree(target, [])
    if before == target:
        return CarriedTree(after, [])
    root = repository.commit(before, [], "Before the changes")
    ours = repository.commit(target, [root], "What the changes are put on")
    # Merged by this name, which the conflict marks then have.
    repository.set_ref(branch.incoming, repository.commit(after, [root], "The changes"))
    with worktrees.scratch(repository, f"carry-{ref_name(branch.card_id)}", ours) as top:
        conflicts = merge(
            repository, top, "merge", "--squash", "--ff", "--no-verify-signatures", branch.incoming
        )
        marked = with_marks(branch, top) if conflicts else []
        for path in conflicts:
            if path in marked or not attempt(top, "checkout", "--theirs", "--", literal(path)).returncode:
                git(top, "add", "--force", "--sparse", "--", literal(path))
            else:
                git(top, "rm", "-fq", "--sparse", "--", literal(path))
        return CarriedTree(git(top, "write-tree"), conflicts)
