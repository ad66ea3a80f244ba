"""The commits of a pull request: the card's own changes on GitHub's base, and what others have added.

The card's branch itself is never pushed. Its commits are not signed, and it may stand on commits of the
person's that are not meant to be published.
"""

from collections.abc import Sequence
from typing import NamedTuple

from kanban_desktop.delivery import upstream_base
from kanban_desktop.model import pull_request
from kanban_desktop.model.card import Card
from kanban_desktop.model.events import APP, Actor, Event
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import pull_requests, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.workspace import branch_commits, diffs, fast_forward
from kanban_desktop.workspace.base_merge import MergeConflictError
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.carried_changes import carry
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import git


class NextHead(NamedTuple):
    commit: str
    # GitHub's base, and a commit on it with what merging would give.
    merged: Span


def _last_in_common(branch: CardBranch, events: Sequence[Event], head: str, upstream: str) -> Span:
    """The changes that both the pull request and the card's work have had. The rest of `head` is others'."""
    repository, offer = branch.repository, pull_request.last_offer(events)
    taken = filter(None, map(repository.known_commit, reversed(pull_request.heads_taken_in(events))))
    if not (shared := next(taken, "")):
        if offer and all(map(repository.known_commit, (offer.work_base, offer.work))):
            return Span(offer.work_base, offer.work)
        # The journal lacks it after a kill. Or the card's branch was pushed as it is, as by a person.
        search = ("rev-list", "-1", "--fixed-strings", f"--grep=Card: {branch.card_id}", head, f"^{upstream}")
        shared = git(repository.top, *search) or repository.merge_base(head, branch.tip())
    return Span(repository.merge_base(shared, upstream), shared)


def _changes_of_others(branch: CardBranch, events: Sequence[Event], head: str, upstream: str) -> Span:
    """It goes by content, so it holds when the pull request was rebased, or had its base merged in."""
    shared = _last_in_common(branch, events, head, upstream)
    on_its_base = carry(branch, shared, branch.repository.merge_base(head, upstream))
    # Then someone has resolved that conflict on GitHub, which is one of their changes.
    return Span(shared.work if on_its_base.conflicts else on_its_base.tree, head)


def next_head(
    branch: CardBranch, card: Card, events: Sequence[Event], work: Span, head: str, upstream: str
) -> NextHead:
    """`head` is the pull request's tip, if it has one. The result only ever adds to that."""
    repository = branch.repository
    others = _changes_of_others(branch, events, head, upstream) if head else Span(upstream, upstream)
    own = carry(branch, work, upstream)
    if own.conflicts:
        text = Message(
            "It conflicts with {base} on GitHub in {conflicts}.",
            base=branch.base,
            conflicts=some(own.conflicts),
        )
        if not repository.contains(upstream, work.base) and repository.contains(
            repository.tip_of(branch.base), work.base
        ):
            text += Message(" It builds on commits that only your {base} has.", base=branch.base)
        raise MergeConflictError(text)
    merged = carry(branch, others, own.tree)
    if merged.conflicts:
        raise MergeConflictError(
            Message(
                "It conflicts with what others pushed to its pull request, in {conflicts}.",
                conflicts=some(merged.conflicts),
            )
        )
    tree, parents = merged.tree, [head or upstream]
    if head and (fork := repository.merge_base(head, upstream)) != upstream:
        # The base is merged in only if it must be, since GitHub cannot rebase such a pull request.
        own = carry(branch, work, fork)
        in_line = carry(branch, others, own.tree)
        if own.conflicts or in_line.conflicts:
            parents.append(upstream)
        else:
            tree = in_line.tree
    if len(parents) == 1 and tree == repository.tree_of(parents[0]):
        commit = parents[0]
    else:
        subject = f"Update: {card.title}" if head else card.title
        commit = fast_forward.commit_for_base(repository, tree, parents, f"{subject}\n\nCard: {card.id}")
    return NextHead(commit, Span(upstream, repository.commit(merged.tree, [upstream], card.title)))


def take_in(board: Board, branch: CardBranch) -> None:
    """Merge what others pushed, as last fetched, into the card's work. The caller holds the card's lock."""
    repository = branch.repository
    if not (head := repository.resolve(branch.pull_head)):
        return
    detail, upstream = (
        board.call(queries.show, branch.card_id),
        upstream_base.fetched(repository, branch.base),
    )
    if not upstream or head in pull_request.heads_taken_in(detail.events):
        return
    offer = pull_request.last_offer(detail.events)
    # GitHub may still have shown an earlier tip, which would look like someone's undoing the last update.
    if offer and repository.contains(offer.head, head) and head != offer.head:
        return
    before = branch_commits.commit_all(branch, "Keep uncommitted work").commit
    carried = carry(branch, _changes_of_others(branch, detail.events, head, upstream), before)
    if not (paths := diffs.paths_changed(repository, Span(before, carried.tree))):
        return
    branch_commits.rewind(
        branch, repository.commit(carried.tree, [before], "Take in what others pushed to the pull request")
    )
    text = Message("Others have changed {paths} there. Its work now has that too.", paths=some(paths))
    if carried.conflicts:
        text += Message(" Both sides changed {conflicts}.", conflicts=some(carried.conflicts))
    board.acting_as(Actor(ActorKind.LOOP, APP)).call(pull_requests.taken_in, branch.card_id, head, text)
