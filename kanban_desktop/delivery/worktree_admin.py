"""The project's worktrees: listing, repairing and removing them."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.delivery import branch_sync, card_worktree, content_notices, worktree_setup
from kanban_desktop.delivery.card_workspace import CardWorkspace, holding
from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.delivery.rollback import idle_branch
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.message import Message
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board
from kanban_desktop.projects import copying
from kanban_desktop.sandbox import caches
from kanban_desktop.store import disk
from kanban_desktop.workspace import spare_files, worktree_removal, worktrees
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.repository import Repository


class WorktreeState(StrEnum):
    OPEN = "open"
    LANDED = "landed"
    # Its card's work is open, and its folder is gone.
    MISSING = "missing"


class WorktreeInfo(NamedTuple):
    card: str
    # Empty if the card is not on the board.
    title: str
    branch: str
    path: Path
    size: int
    state: WorktreeState


class RepairedWorktree(NamedTuple):
    folder: Path
    warning: str


def listed(board: Board) -> list[WorktreeInfo]:
    if not (repository := Repository.of(board.folder.project)):
        return []
    found, snapshot = [], board.snapshot()
    for card_id, path in sorted(worktrees.registered(repository).items()):
        branch, card = CardBranch(repository, card_id, ""), snapshot.card(card_id)
        if not branch.is_open():
            state = WorktreeState.LANDED
        else:
            state = WorktreeState.OPEN if branch.has_worktree() else WorktreeState.MISSING
        found.append(
            WorktreeInfo(
                card_id, card.title if card else "", branch.name, path, worktrees.size_of(path), state
            )
        )
    return found


def remove(board: Board, card_id: str, *, if_landed: bool = False) -> None:
    """Only what the app supplied, or a tool can make again, goes with the folder."""
    if repository := Repository.of(board.folder.project):
        with holding(board.folder, card_id, wait_s=5):
            if lease := board.call(queries.held).get(card_id):
                raise ConflictError(
                    Message(
                        "The worktree of {card_id} is in use by {holder}.",
                        card_id=card_id,
                        holder=lease.holder,
                    )
                )
            card = board.snapshot().card(card_id)
            branch = CardBranch(repository, card_id, card.lands_on if card else "")
            if not (if_landed and branch.is_open()):
                content_notices.keep_all(board, branch)
                if branch.has_worktree():
                    worktree_setup.release(repository, branch.path)
                worktree_removal.remove(branch)


def remove_landed(board: Board) -> list[WorktreeInfo]:
    held = board.call(queries.held)
    landed = [one for one in listed(board) if one.state is WorktreeState.LANDED and one.card not in held]
    for one in landed:
        remove(board, one.card, if_landed=True)
    if repository := Repository.of(board.folder.project):
        worktree_setup.clear_stock(repository)
        spare_files.clear(worktrees.spares_of(repository))
    # An agent or a check that is at work is using them.
    if not held:
        with disk.saving(Message("the sandbox's caches")):
            copying.remove(caches.folder_of(board.folder.project))
    return landed


def repair(board: Board, name: str, context: JobContext, *, catch_up: bool = False) -> RepairedWorktree:
    """With `catch_up`, the base branch is merged in, so that a person can resolve its conflicts there."""
    with idle_branch(board, name) as (detail, branch):
        if not detail.card.lands_on:
            raise BoardError(Message("The card has no work of its own that waits to land."))
        branch_sync.bring(board, detail.card, branch)
        branch.unlock()
        card_worktree.restore_worktree(board, branch)
        warning = card_worktree.catch_up(board, branch).warning if catch_up else ""
        if catch_up:
            card_worktree.commit_work(
                board, detail.card, CardWorkspace(board.folder, detail.card), "As it was merged"
            )
        card_worktree.set_up(branch, context)
        return RepairedWorktree(branch.folder, warning)


def include(board: Board, name: str, paths: Sequence[str]) -> None:
    """Count files or folders as the card's work, though they were left out or doubted."""
    with idle_branch(board, name) as (detail, branch):
        if not detail.card.lands_on:
            raise BoardError(Message("The card has no work of its own that waits to land."))
        card_worktree.restore_worktree(board, branch)
        content_notices.count(board, branch, paths)
        card_worktree.commit_work(
            board,
            detail.card,
            CardWorkspace(board.folder, detail.card),
            "With the files that were included",
        )


def folder_of(board: Board, card: Summary) -> Path | None:
    branch = CardWorkspace(board.folder, card).branch
    return branch.folder if branch and branch.has_worktree() else None
