"""The project's git remote, and commands that reach it."""

import os

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import printable, shortened
from kanban_desktop.process import environment, start
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.workspace import git
from kanban_desktop.workspace.repository import Repository

_TIMEOUT_S = 300


def remote_of(repository: Repository, base: str) -> str:
    remotes = git.git(repository.top, "remote").split()
    own = os.fsdecode(git.attempt(repository.top, "config", f"branch.{base}.remote").stdout).strip()
    for name in (own, "origin", *remotes):
        if name in remotes:
            return name
    raise BoardError(Message("The project has no git remote to push the branch to."))


def run_as_person(repository: Repository, *command: str, stdin: str = "") -> str:
    """As the person would run it, with their hooks: git-lfs uploads in one."""
    try:
        done = start.run(
            command,
            cwd=repository.top,
            variables={"GIT_TERMINAL_PROMPT": "0", "GH_PROMPT_DISABLED": "1"},
            stdin=stdin.encode(),
            timeout_s=_TIMEOUT_S,
        )
    except OSError as error:
        raise BoardError(
            Message("{command} could not run: {error}.", command=command[0], error=error)
        ) from error
    output = Redactor(environment.of_person())(
        printable((done.stderr if done.returncode else done.stdout).decode("utf-8", "replace"))
    )
    if done.returncode:
        raise BoardError(
            Message(
                "{program} {command} failed: {output}",
                program=os.path.basename(command[0]),
                command=command[1],
                output=shortened(output, 600),
            )
        )
    return output.strip()
