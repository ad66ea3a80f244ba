"""Committing the board's files, and nothing else, on the branch where the person is."""

import threading
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from kanban_desktop.delivery import landing
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted, quoted
from kanban_desktop.model.vocabulary import AGENT_STAGES
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history.doctor import Finding, Severity
from kanban_desktop.store.folder import UNFINISHED_GIT
from kanban_desktop.store.store import Store
from kanban_desktop.workspace import git_files, uncommitted
from kanban_desktop.workspace.git import attempt, git, literal
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.repository import Repository

MESSAGE = "Update the board"


class BoardCommit(NamedTuple):
    # Empty if nothing had changed.
    commit: str = ""
    branch: str = ""
    files: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        if not self.commit:
            return Message("The board has no changes to commit.")
        return Message(
            "Committed the board on {branch} as {commit}: {files}.",
            branch=self.branch,
            commit=self.commit[:7],
            files=counted(len(self.files), "file", "files"),
        )


def changed_files(repository: Repository) -> list[str]:
    return uncommitted.paths(repository.top, *repository.board_pathspecs)


def is_in_git(repository: Repository) -> bool:
    """Whether the board has ever been added. One that has not is in no pull's way."""
    return bool(git(repository.top, "ls-files", "--", literal(f"{repository.board}/columns.json")))


def examine(_board: Board, repository: Repository) -> Iterator[Finding]:
    """Only on a branch that has something to pull from."""
    own = git_files.own_folder(repository.top)
    if any((own / name).exists() for name in UNFINISHED_GIT) or not repository.resolve("@{upstream}"):
        return
    if git(repository.top, "status", "--porcelain", "-uno", "--", *repository.board_pathspecs):
        message = Message(
            "The board has uncommitted changes, so `git pull --rebase` refuses. Run `kanban commit`."
        )
        yield Finding(Severity.WARNING, "board_uncommitted", message)


def _branch(repository: Repository) -> str:
    own = git_files.own_folder(repository.top)
    if command := next((command for name, command in UNFINISHED_GIT.items() if (own / name).exists()), None):
        raise BoardError(
            Message(
                "A {command} is in progress. Finish it with `git {command} --continue`, or abort "
                "it, and then commit the board.",
                command=command,
            ),
            reason="git_busy",
        )
    if not (branch := repository.current_branch()):
        raise BoardError(
            Message(
                "The checkout is on no branch (a detached HEAD), where a commit is easily lost. "
                "Switch to a branch, and then commit the board."
            ),
            reason="detached_head",
        )
    return branch


def _refuse_if_unfit(board: Board, store: Store) -> None:
    snapshot = store.snapshot()
    if any(
        one.session == board.actor.session and one.stage in AGENT_STAGES for one in snapshot.leases.values()
    ):
        raise BoardError(
            Message("An agent that the loop started cannot commit the board."), reason="launched_by_loop"
        )
    if card := next((card for card in snapshot if card.is_conflicted), None):
        raise BoardError(
            Message(
                "{title} has a merge conflict. Run `kanban doctor --fix` first.", title=quoted(card.title)
            )
        )
    if waits := store.guard.look().for_run:
        raise BoardError(Message("{waits} Commit the board after that.", waits=waits), reason="put_back")


def commit(board: Board, stop: threading.Event, message: str = "") -> BoardCommit:
    """Blocks while a card lands. What the person has staged elsewhere stays staged."""
    if board.address:
        raise BoardError(Message("This board's files are on its server, so there is nothing to commit here."))
    if not (repository := Repository.of(board.folder.project)):
        raise BoardError(
            Message(
                "{project} is in no git repository. Make one with `git init`.", project=board.folder.project
            )
        )
    top = repository.top
    with landing.turn(board.folder, stop), closing(Store(board.folder)) as store, store.locked():
        branch = _branch(repository)
        _refuse_if_unfit(board, store)
        if not attempt(board.folder.root, "check-ignore", "-q", "columns.json").returncode:
            raise BoardError(
                Message(
                    "Git is told to ignore the board. Take {name} out of the ignore list first.",
                    name=board.folder.name,
                )
            )
        # Git refuses a path in which it has no file.
        if not (paths := [path for path in repository.board_pathspecs if uncommitted.paths(top, path)]):
            return BoardCommit(branch=branch)
        staged = git(top, "diff", "--cached", "--name-only", "--", *paths)
        try:
            git(top, "add", "--all", "--sparse", "--", *paths)
            if not (files := changed_files(repository)):
                return BoardCommit(branch=branch)
            words = ("commit", "--quiet", "--only", "--file=-", "--", *paths)
            git(top, *words, env=repository.identity, stdin=(message.strip() or MESSAGE).encode())
        except GitError as error:
            if not staged:
                attempt(top, "reset", "--quiet", "--", *paths)
            raise BoardError(
                Message("The board was not committed. Mend this, and try again: {error}", error=error)
            ) from error
        return BoardCommit(repository.resolve("HEAD"), branch, tuple(files))
