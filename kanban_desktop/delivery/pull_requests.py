"""Opening a pull request with GitHub's `gh`. Nothing else pushes, and only a person asks for this."""

import os
import shutil
import subprocess

from kanban_desktop.agents.finding import search_folders
from kanban_desktop.agents.redaction import Redactor
from kanban_desktop.delivery import preparing
from kanban_desktop.delivery.bench import Bench
from kanban_desktop.delivery.going_back import idle_branch
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import printable, shortened
from kanban_desktop.ops import work
from kanban_desktop.ops.board import Board
from kanban_desktop.workspace import git
from kanban_desktop.workspace.repository import Repository

_TIMEOUT_S = 300


def find_gh() -> str | None:
    return shutil.which("gh", path=os.pathsep.join(search_folders(os.environ)))


def remote_of(repository: Repository, base: str) -> str:
    remotes = git.git(repository.top, "remote").split()
    own = os.fsdecode(git.attempt(repository.top, "config", f"branch.{base}.remote").stdout).strip()
    for name in (name for name in (own, "origin", *remotes) if name in remotes):
        return name
    raise BoardError("The project has no git remote to push the branch to.")


def _run(repository: Repository, *command: str, stdin: str = "") -> str:
    """As the person would run it, with their hooks: git-lfs uploads in one."""
    try:
        done = subprocess.run(
            command,
            cwd=repository.top,
            env={**git.environment(), "GIT_TERMINAL_PROMPT": "0", "GH_PROMPT_DISABLED": "1"},
            input=stdin.encode(),
            capture_output=True,
            timeout=_TIMEOUT_S,
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BoardError(f"{command[0]} could not run: {error}.") from error
    said = Redactor(os.environ)(
        printable((done.stderr if done.returncode else done.stdout).decode("utf-8", "replace"))
    )
    if done.returncode:
        raise BoardError(f"{os.path.basename(command[0])} {command[1]} failed: {shortened(said, 600)}")
    return said.strip()


def open_one(board: Board, name: str) -> str:
    """Pushes the card's branch, and returns the pull request's address."""
    if not (gh := find_gh()):
        raise BoardError("GitHub's `gh` was not found.")
    with idle_branch(board, name) as (detail, branch):
        card, repository = detail.card, branch.repository
        if not card.lands_on:
            raise BoardError("The card has no work of its own that waits to land.")
        if branch.has_worktree():
            preparing.keep(board, card, Bench(board.folder, card), "For a pull request")
        if branch.has_dropped_commits():
            raise BoardError(
                f"Its branch has commits that you took off {branch.base}. "
                f"Run `kanban worktree repair {card.id} --merge` first."
            )
        _run(
            repository,
            "git",
            "push",
            "--",
            remote_of(repository, branch.base),
            f"{branch.tip()}:{branch.ref}",
        )
        flags = (f"--head={branch.name}", f"--base={branch.base}", f"--title={card.title}", "--body-file=-")
        body = "\n\n".join(filter(None, (card.description, card.criteria, card.proof)))
        address = _run(repository, gh, "pr", "create", *flags, stdin=body).rpartition("\n")[2]
        board.call(work.remark, card.id, "pull_request", "Pull request opened", address)
        return address
