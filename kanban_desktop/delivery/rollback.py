"""Taking work back: rewinding a branch, discarding it, reverting a landing. None of it is lost."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from kanban_desktop.delivery import branching, content_notices, landing, receipts, stacking
from kanban_desktop.delivery.card_workspace import holding
from kanban_desktop.delivery.receipts import ReceiptFile
from kanban_desktop.model import pull_request
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.message import Message
from kanban_desktop.model.rework import standing_landing
from kanban_desktop.model.text import quoted, some
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import delivery, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.workspace import (
    branch_commits,
    branch_snapshots,
    diffs,
    fast_forward,
    worktree_removal,
    worktrees,
)
from kanban_desktop.workspace.base_merge import merge
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.repository import Repository


@contextmanager
def idle_branch(board: Board, name: str) -> Iterator[tuple[CardDetail, CardBranch]]:
    """A card that nobody is working on, with its lock held."""
    if board.actor.kind != ActorKind.PERSON:
        raise BoardError(Message("Only a person can do that."))
    if not (repository := Repository.of(board.folder.project)):
        raise BoardError(Message("The project is not in a git repository."))
    with holding(board.folder, card_id := board.call(queries.show, name).card.id, wait_s=5):
        if (detail := board.call(queries.show, card_id)).lease:
            raise ConflictError(
                Message(
                    "{title} is held by {holder}. Stop that first.",
                    title=quoted(detail.card.title),
                    holder=detail.lease.holder,
                )
            )
        base = detail.card.lands_on or branching.branch_of_person(board.folder, repository)
        yield detail, CardBranch(repository, card_id, base)


def _forget_receipts(board: Board, card_id: str) -> None:
    for kind in ReceiptFile:
        receipts.save(board.folder, card_id, kind, None)


def rewind(board: Board, name: str, commit: str, *, retry: bool = False) -> None:
    """With `retry`, the card also goes back to AI."""
    with idle_branch(board, name) as (detail, branch):
        repository = branch.repository
        if standing_landing(detail.events) and not detail.card.lands_on:
            raise BoardError(Message("Its work has landed. Revert that first."))
        if not ((found := repository.known_commit(commit)) and repository.contains(branch.snapshots, found)):
            raise BoardError(
                Message("{commit} is not a commit of this card's on this machine.", commit=quoted(commit))
            )
        repository.tip_of(branch.base)
        content_notices.return_to_branch(board, branch, holds=False)
        branch_commits.rewind(branch, found)
        _forget_receipts(board, branch.card_id)
        changed = diffs.tally(diffs.changes(repository, branch_snapshots.span(branch)))
        board.call(delivery.rewound, branch.card_id, branch.base, found, changed, retry)


def discard(board: Board, name: str) -> None:
    with idle_branch(board, name) as (detail, branch):
        # Work with no branch ties its card to a machine too, and that machine may be gone for good.
        if not detail.card.lands_on and detail.card.machine in ("", board.machine):
            raise BoardError(
                Message("{title} has no branch of its own with work on it.", title=quoted(detail.card.title))
            )
        text = Message("Its branch is not on this machine.")
        if branch.tip():
            content_notices.keep_all(board, branch)
            branch.set_closed(True)
            worktree_removal.remove(branch)
            for ref in (branch.stack, branch.pull_head):
                branch.repository.set_ref(ref, "")
            text = Message(
                "Git's {snapshots} keeps it, and the timeline can rewind to it.", snapshots=branch.snapshots
            )
        _forget_receipts(board, branch.card_id)
        board.call(delivery.discarded, branch.card_id, text)


def revert(board: Board, name: str) -> str:
    """With a new commit. No check runs: this is the way out when the base branch is broken."""
    with landing.turn(board.folder, threading.Event()), idle_branch(board, name) as (detail, branch):
        if not (landed := standing_landing(detail.events)):
            raise BoardError(Message("{title} has no landing to revert.", title=quoted(detail.card.title)))
        if pull_request.was_merged(landed):
            raise BoardError(
                Message("It was merged on GitHub, so revert it there: {url}", url=landed.data["pull_request"])
            )
        repository, base = branch.repository, str(landed.data.get("base"))
        tip, commit = repository.tip_of(base), repository.known_commit(str(landed.data["landed"]))
        if not (commit and repository.contains(tip, commit)):
            raise BoardError(
                Message(
                    "{base} does not have the commit that it landed as. Was it rebased or reset?", base=base
                )
            )
        with worktrees.scratch(repository, "landing", tip) as top:
            if conflicts := merge(repository, top, "revert", "--no-commit", commit):
                raise BoardError(
                    Message(
                        "Later commits conflict in {conflicts}. Revert {commit} by hand.",
                        conflicts=some(conflicts),
                        commit=commit[:7],
                    )
                )
            message = f'Revert "{detail.card.title}"\n\nThis reverts commit {commit}.'
            if (tree := git(top, "write-tree")) == repository.tree_of(tip):
                # It is off the base already, as after a revert that was killed before it told the card.
                search = ("rev-list", "-1", f"--grep=This reverts commit {commit}", f"{commit}..{tip}")
                undone = git(top, *search) or tip
            else:
                undone = fast_forward.commit_for_base(repository, tree, [tip], message)
        if not repository.contains(tip, undone) and not fast_forward.advance(
            repository, base, Span(tip, undone)
        ):
            raise BoardError(Message("{base} moved just now. Try again.", base=base))
        branch.set_closed(False)
        text = Message(
            "{revert} takes {commit} off {base}. The card's branch still has the work.",
            revert=undone[:7],
            commit=commit[:7],
            base=base,
        )
        board.call(delivery.reverted, branch.card_id, base, text, {"revert": undone})
        stacking.after_revert(board, repository, branch.card_id)
        return text
