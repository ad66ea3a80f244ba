"""A run's dealings with the board's files in git: guarding them, bringing them back, and committing them."""

import threading
from contextlib import closing, suppress
from typing import NamedTuple

from kanban_desktop.delivery import board_commit
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.ops.board import Board
from kanban_desktop.store import card_restore, git_queries
from kanban_desktop.store.store import Store
from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.repository import Repository

# Long enough for a script that discards the changes and applies them again.
DISCARDED_WAIT_S = 5
UNCOMMITTED = Message("The board has uncommitted changes. `kanban commit` commits them, and nothing else.")


class BoardNote(NamedTuple):
    text: str = ""
    is_uncommitted: bool = False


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
        changed = git_queries.ask(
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


def at_the_end(board: Board, repository: Repository, *, commits: bool) -> BoardNote:
    """What to tell the person of the board's files."""
    try:
        if not board_commit.changed_files(repository):
            return BoardNote()
        if commits:
            return BoardNote(board_commit.commit(board, threading.Event()).words)
        if board_commit.is_in_git(repository):
            return BoardNote(UNCOMMITTED, is_uncommitted=True)
    except BoardError as error:
        if commits:
            return BoardNote(Message("The board's changes are not committed. {error}", error=error))
    return BoardNote()
