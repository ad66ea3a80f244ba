"""What a reviewer sees of a card: its changes and its evidence."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.delivery import (
    branch_sync,
    card_checks,
    card_worktree,
    receipts,
    review_rounds,
    reviewed_commit,
    stale_results,
)
from kanban_desktop.delivery.card_workspace import CardWorkspace, holding
from kanban_desktop.delivery.receipts import CheckInputs, Receipt, ReceiptFile
from kanban_desktop.model import pull_request, stacks
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError, BusyError
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.recorded_work import layers_of
from kanban_desktop.model.rework import standing_landing
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import quoted, some
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.workspace import branch_snapshots, diffs
from kanban_desktop.workspace.diffs import FileChange, Span
from kanban_desktop.workspace.repository import Repository


class Review(NamedTuple):
    card: str
    inputs: CheckInputs
    receipt: Receipt | None
    # Of the last attempt to land it.
    landing: Receipt | None
    repository: Repository | None = None
    span: Span | None = None
    changes: Sequence[FileChange] = ()
    # Where the work is, in words.
    place: str = ""
    # Its worktree's, while that is there.
    folder: Path | None = None
    is_missing: bool = False
    # Other open cards' titles, each with the files that it changes too.
    overlaps: Sequence[tuple[str, list[str]]] = ()
    # How its worktree differs from the commit that was last recorded.
    drift: reviewed_commit.WorktreeDrift | None = None
    stale: str = ""
    problem: str = ""
    history: review_rounds.ReviewHistory = review_rounds.NO_HISTORY
    conflicts_with_base: bool = False


def _span(workspace: CardWorkspace, drift: reviewed_commit.WorktreeDrift | None) -> Span | None:
    """A worktree that has strayed holds something else than the card's work, which is what lands."""
    if (
        (branch := workspace.branch)
        and drift
        and (drift.has_strayed or drift.tree == branch.repository.tree_of(drift.recorded))
    ):
        return Span(branch.fork_at(drift.recorded), branch.repository.tree_of(drift.recorded))
    return workspace.span()


def span_under_review(board: Board, detail: CardDetail) -> Span | None:
    """What a reviewer who sends the card back has before them. None if git cannot say."""
    with suppress(BoardError):
        workspace = CardWorkspace(board.folder, detail.card)
        drift = reviewed_commit.drift_of(workspace.branch, detail.events) if workspace.branch else None
        return _span(workspace, drift)
    return None


def _with_stack(board: Snapshot, card: Summary, review: Review) -> Review:
    under = [
        quoted(one.title) for layer in layers_of(card) if (one := board.card(layer.card)) and one.lands_on
    ]
    place = Message("On top of {titles}", titles=some(under[::-1], 2)) if under else review.place
    return review._replace(place=place, stale=review.stale or stacks.why_outdated(board, card))


def _with_work(board: Board, detail: CardDetail, review: Review) -> Review:
    workspace = CardWorkspace(board.folder, detail.card)
    if not (repository := workspace.repository):
        return review._replace(
            problem=Message("The project is not in a git repository, so its changes are not known.")
        )
    with suppress(BusyError), holding(board.folder, review.card, wait_s=0):
        branch_sync.bring(board, detail.card, workspace.branch)
    landed = not workspace.branch and standing_landing(detail.events)
    if landed and (commit := repository.known_commit(str(landed.data["landed"]))):
        span: Span | None = Span(f"{commit}^", commit)
        # A pull request that was rebased is several commits, and GitHub names only the last.
        offered = [repository.known_commit(str(landed.data.get(key))) for key in ("work_base", "work")]
        span = Span(*offered) if all(offered) else span
        place: str = Message("Landed on {base} as {commit}", base=landed.data.get("base"), commit=commit[:7])
    else:
        if workspace.branch and (not detail.lease or detail.lease.is_queued):
            review = review._replace(drift=reviewed_commit.drift_of(workspace.branch, detail.events))
        span = _span(workspace, review.drift)
        place = (
            f"{workspace.branch.name} → {workspace.branch.base}"
            if workspace.branch
            else Message("In the project's folder")
        )
        if pull_request.is_open(detail.card):
            number = pull_request.label_of(detail.card)
            place = joined(" · ", [place, Message("Pull request {number}", number=number)])
        if review.receipt:
            tree = span.work if span and workspace.branch else workspace.tree()
            review = review._replace(
                stale=card_checks.why_stale(board.folder, detail.card, review.receipt, tree)
            )
    changes = diffs.changes(repository, span) if span else []
    history = review_rounds.history_of(board.folder, workspace, detail)
    review = review._replace(repository=repository, span=span, changes=changes, place=place, history=history)
    if not (branch := workspace.branch):
        return review
    # A person's own edits there get a snapshot too.
    with suppress(BusyError), holding(board.folder, review.card, wait_s=0):
        branch_snapshots.take(branch)
    if detail.summary.stacked_on:
        review = _with_stack(board.snapshot(), detail.summary, review)
    conflict = stale_results.conflict_of(workspace)
    review = review._replace(stale=review.stale or conflict, conflicts_with_base=bool(conflict))
    shared = list(card_worktree.overlaps(board, branch, {one.path for one in changes}).items())
    is_there = branch.has_worktree()
    return review._replace(
        folder=branch.folder if is_there else None, is_missing=not is_there, overlaps=shared
    )


def look(board: Board, detail: CardDetail) -> Review:
    card, folder = detail.card, board.folder
    found = (
        receipts.load(folder, card.id, kind, Receipt) for kind in (ReceiptFile.CHECKS, ReceiptFile.LANDING)
    )
    review = Review(card.id, receipts.freeze(folder, card), next(found), next(found))
    try:
        return _with_work(board, detail, review)
    except BoardError as error:
        return review._replace(problem=str(error))
