"""Opening a card's worktree in the person's own programs. Those are never sandboxed."""

from pathlib import Path

from kanban_desktop.agents import terminal
from kanban_desktop.delivery import worktree_admin
from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.ops.board import Board
from kanban_desktop.process import editors, environment
from kanban_desktop.projects import worktree_variables
from kanban_desktop.settings import declared, files, user_folders
from kanban_desktop.workspace.repository import key_of


def folder_of(board: Board, card: Summary) -> Path:
    """The project's own, for work that was done in place or has landed."""
    if not card.lands_on:
        return board.folder.project
    if not (folder := worktree_admin.folder_of(board, card)):
        raise BoardError(Message("The card's worktree is not on this machine."))
    return folder


def _file_in(board: Board, card: Summary, path: str) -> Path:
    workspace = CardWorkspace(board.folder, card)
    if workspace.branch:
        top = workspace.branch.path
    else:
        top = workspace.repository.top if workspace.repository else workspace.folder
    file = top / path
    # Through a link, a person who meant to edit the card's file would be editing one of their own.
    if not (file.is_file() and file.resolve().is_relative_to(top.resolve())):
        raise BoardError(Message("The card's folder has no file {path}.", path=quoted(path)))
    return file


def open_editor(board: Board, card: Summary, path: str = "", line: int = 0) -> None:
    """`path` is from the top of the repository, as in a diff."""
    folder = folder_of(board, card)
    file = _file_in(board, card, path) if path else None
    editors.open_in(files.load().get(declared.EDITOR), folder, file, line)


def open_terminal(board: Board, card: Summary) -> None:
    folder = folder_of(board, card)
    variables = worktree_variables.for_worktree(
        board.folder.project, folder, environment.for_programs(), for_agent=False
    )
    # Not among the board's files, which an agent can write.
    script = user_folders.data_folder() / "terminals" / f"{key_of(folder)}.command"
    terminal.open_shell(folder, variables, script, files.load().get(declared.TERMINAL))
