"""What `kanban doctor` finds of agents' doings outside their worktrees."""

from collections.abc import Iterator
from functools import partial

from kanban_desktop.delivery.outside_worktree_watch import (
    AGENTS_STASH,
    OutsideWatch,
    cleaned,
    doubts_of,
    watches,
    words_for,
)
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import first_line, quoted
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history.doctor import Finding, Severity
from kanban_desktop.process.process_tree import ProcessTree, marks
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.repository import Repository, lock_file, ref_name


def _is_loop_running(board: Board) -> bool:
    try:
        with lock_file(board.folder.root, "loop").acquire(timeout=0):
            return False
    except TimeoutError:
        return True


def _of_watch(board: Board, repository: Repository, watch: OutsideWatch) -> Iterator[Finding]:
    record, title = watch.record, quoted(watch.record.title)
    # Of any other ref, the card's own doubt tells for as long as that is news.
    bases = {f"refs/heads/{name}" for name in (repository.current_branch(), record.base)}
    for move in (one for one in watch.moves() if one.ref in bases and one.stands(repository)):
        yield Finding(Severity.WARNING, "ref_moved_by_agent", words_for(record, move), record.card)
    if record.is_settled and record.verdict:
        doubts = doubts_of(board, record.card)
        for doubt in (first_line(cleaned(remark.text)) for remark in record.verdict.remarks):
            if doubt in doubts:
                yield Finding(Severity.WARNING, "changed_outside", f"{title}: " + doubt, record.card)
    elif not _is_loop_running(board):
        message = Message(
            "The app ended while the agent of {title} ran, and has yet to see what it did to "
            "your checkout and your stash. The next run does that.",
            title=title,
        )
        yield Finding(
            Severity.WARNING, "watch_unfinished", message, record.card, partial(_finish, board, watch)
        )


def _finish(board: Board, watch: OutsideWatch) -> None:
    for lease in board.call(queries.held).values():
        if lease.card == watch.record.card and lease.machine == board.machine:
            ProcessTree(marks(board.folder.root, lease.session)).end()
    watch.settle(board)


def examine(board: Board, repository: Repository) -> Iterator[Finding]:
    for watch in watches(repository):
        if watch.record.board == str(board.folder.root):
            yield from _of_watch(board, repository, watch)
    if refs := git(repository.top, "for-each-ref", "--format=%(refname)", AGENTS_STASH).split():
        snapshot = board.snapshot()
        open_cards = {
            ref_name(card.id): card
            for card in snapshot
            if not snapshot.columns.is_at_rest(snapshot.column_of(card))
        }
        for ref in refs:
            if card := open_cards.get(ref.split("/")[3]):
                message = Message(
                    "The agent of {title} left work in a stash, which is kept as {ref}.",
                    title=quoted(card.title),
                    ref=ref,
                )
                yield Finding(Severity.WARNING, "work_in_stash", message, card.id)
