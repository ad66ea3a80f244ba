"""A run's patience while git has put the board back, and the board's commit at the run's end."""

import threading
from contextlib import closing, suppress

from kanban_desktop.delivery import board_commit
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.ops.board import Board
from kanban_desktop.store import board_git, card_restore
from kanban_desktop.store.store import Store
from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.repository import Repository

# Where a person sees what the run waits for, and where a script waits for the run.
GIT_WAIT_S, SCRIPT_GIT_WAIT_S = 30 * 60, 30
# Long enough for a script that discards the changes and applies them again.
DISCARDED_WAIT_S = 5
UNCOMMITTED = Message("The board has uncommitted changes. `kanban commit` commits them, and nothing else.")


def bring_back(board: Board) -> None:
    """What git has discarded. If that fails, the wait goes on to its end."""
    if not board.address:
        with suppress(BoardError), closing(Store(board.folder)) as store:
            card_restore.bring_back(store, board.clock())


def begin(board: Board) -> Repository | None:
    """Guard the board's cards. Nothing for a board that git cannot reach."""
    try:
        repository = None if board.address else Repository.of(board.folder.project)
    except BoardError:
        # Whatever needs the repository says why it cannot be used.
        return None
    if repository:
        changed = board_git.ask(
            board.folder, "diff", "--name-only", "--relative", "-z", "HEAD", "--", "cards"
        )
        cards = (board.snapshot().files.get(path.removeprefix("cards/")) for path in changed.split("\0"))
        with closing(Store(board.folder)) as store, store.locked():
            store.guard.begin(
                git_files.own_folder(repository.top),
                [(card.id, card.file) for card in cards if card and not card.broken],
                is_tracked=board_commit.is_in_git(repository),
            )
    return repository


def at_the_end(board: Board, repository: Repository, *, commits: bool) -> str:
    """What to tell the person of the board's files."""
    try:
        if not board_commit.changed_files(repository):
            return ""
        if commits:
            return board_commit.commit(board, threading.Event()).words
        return UNCOMMITTED if board_commit.is_in_git(repository) else ""
    except BoardError as error:
        return Message("The board's changes are not committed. {error}", error=error) if commits else ""
