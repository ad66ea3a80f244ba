"""In a large repository, a landed card's worktree gives its files to the next, if nobody has a use for it."""

from contextlib import suppress
from pathlib import Path

import psutil

from kanban_desktop.delivery import worktree_setup
from kanban_desktop.delivery.card_workspace import holding
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board
from kanban_desktop.workspace import (
    left_out_files,
    shared_look,
    spare_files,
    worktree_removal,
    worktree_status,
    worktrees,
)
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.repository import Repository

# Each costs a look at every file, and one that had to stay last time will mostly have to again.
_MOST_TRIED = 2


def _has_a_program_in_it(top: Path) -> bool:
    """Such as a terminal, an editor or Try it."""
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if Path(psutil.Process(pid).cwd()).is_relative_to(top):
                return True
    return False


def _holds_only_what_landed(branch: CardBranch) -> bool:
    status, checkout = worktree_status.of(branch.path), branch.checkout()
    if branch.strayed() or status.has_edits or status.head != branch.tip():
        return False
    left = left_out_files.in_worktree(checkout)
    is_committed = checkout.tree(status.head, with_litter=True) == branch.repository.tree_of(status.head)
    return is_committed and not left.worth_keeping and not left.submodules


def _free(board: Board, repository: Repository, card_id: str) -> bool:
    with holding(board.folder, card_id, wait_s=0), shared_look.block():
        now, branch = board.call(queries.show, card_id), CardBranch(repository, card_id, "")
        is_done = now.columns.showing(now.card.column).acts_as == Role.DONE
        if now.lease or not is_done or branch.is_open() or _has_a_program_in_it(branch.path):
            return False
        if worktree_setup.has_edited_copies(repository, branch.path) or not _holds_only_what_landed(branch):
            return False
        worktree_setup.release(repository, branch.path)
        if is_kept := spare_files.keep(worktrees.spares_of(repository), branch.path):
            worktree_removal.remove(branch)
        return is_kept


def _made_at(top: Path) -> int:
    with suppress(OSError):
        return (top / ".git").stat().st_mtime_ns
    return 0


def free_one(board: Board, repository: Repository) -> None:
    """Before a worktree is made. The latest is tried first, since its files differ least."""
    if not spare_files.has_run_out(worktrees.spares_of(repository)):
        return
    landed = [
        (_made_at(top), card_id)
        for card_id, top in worktrees.registered(repository).items()
        if repository.owns(top) and spare_files.can_keep(top)
        if not CardBranch(repository, card_id, "").is_open()
    ]
    for _, card_id in sorted(landed, reverse=True)[:_MOST_TRIED]:
        with suppress(BoardError):
            if _free(board, repository, card_id):
                return
