"""The commit that a stacked card starts from: its base branch, with other cards' work on top.

It has their files and none of their commits. When it is replaced, or they land, git sees a base that was
rewritten, so only the card's own changes ever move on.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted, some
from kanban_desktop.workspace import worktrees
from kanban_desktop.workspace.base_merge import merge
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.repository import ref_name


class StackedWork(NamedTuple):
    title: str
    # From the commit that it began at, to its own.
    span: Span


class StackConflictError(BoardError):
    pass


def _with(branch: CardBranch, onto: str, work: StackedWork) -> str:
    """The tree of `onto` with that work."""
    repository, tree = branch.repository, branch.repository.tree_of(onto)
    if tree == repository.tree_of(work.span.base):
        return repository.tree_of(work.span.work)
    # With this parent, the merge takes only what the work changed since it began.
    ours = repository.commit(tree, [work.span.base], "What the work is put on")
    with worktrees.scratch(repository, f"stack-{ref_name(branch.card_id)}", ours) as top:
        if conflicts := merge(
            repository, top, "merge", "--squash", "--ff", "--no-verify-signatures", work.span.work
        ):
            raise StackConflictError(
                Message(
                    "It cannot build on {title}, which conflicts with {base} or another prerequisite in "
                    "{conflicts}.",
                    title=quoted(work.title),
                    base=branch.base,
                    conflicts=some(conflicts),
                )
            )
        return git(top, "write-tree")


def _with_upstream(branch: CardBranch, upstream: str) -> str:
    """The base branch as a pull would leave it."""
    repository, tip = branch.repository, branch.repository.tip_of(branch.base)
    if not repository.contains(upstream, tip):
        missing = Span(repository.merge_base(tip, upstream), upstream)
        # In a conflict the person's own commits give way, since no pull request will have them.
        with suppress(StackConflictError):
            tree = _with(branch, tip, StackedWork(branch.base, missing))
            return repository.commit(tree, [tip, upstream], f"{branch.base}, with what it has on GitHub")
    return upstream


def build(branch: CardBranch, works: Sequence[StackedWork], upstream: str = "") -> None:
    """`upstream` is a remote's tip of the base, which the person has not pulled.

    With neither, the card stands on its base branch again. The caller holds the card's lock.
    """
    repository, top = branch.repository, upstream and _with_upstream(branch, upstream)
    for work in works:
        onto = top or repository.tip_of(branch.base)
        top = repository.commit(_with(branch, onto, work), [onto], f"{work.title}\n\nNot landed yet.")
    before = repository.resolve(branch.stack)
    if not (top and before and repository.tree_of(before) == repository.tree_of(top)):
        repository.set_ref(branch.stack, top)
