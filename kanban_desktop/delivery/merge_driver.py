"""Having git merge cards by field. It is set up in the clone's own `.git`, so other clones merge as usual."""

import re
import shlex
from pathlib import Path

from kanban_desktop.bundled import kanban_command
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.git import attempt, git
from kanban_desktop.workspace.repository import Repository

OFFER = Message("Let git merge cards by field, so that two people's changes to one card do not conflict.")
_DRIVER = "kanban-card"


def _command() -> str:
    """After a real clash, or if this copy of the app is gone, git's usual merge marks the conflict."""
    program = shlex.join(Path(word).as_posix() for word in kanban_command()).replace("%", "%%")
    return f"{program} merge-card %O %A %B %P || git merge-file -L ours -L base -L theirs %A %O %B"


def _attributes(repository: Repository) -> Path:
    return repository.common / "info" / "attributes"


def _rule(folder: BoardFolder) -> str:
    """A space would end the pattern, so such characters match as any one."""
    name = re.sub(r'[ *\[\]"#!]', "?", folder.name)
    return f"**/{name}/cards/*.md merge={_DRIVER}"


def _has_rule(repository: Repository, folder: BoardFolder) -> bool:
    path = _attributes(repository)
    return path.is_file() and _rule(folder).encode() in path.read_bytes()


def is_wanted(folder: BoardFolder) -> bool:
    """Whether the board is in a repository that lacks the driver, or names another copy of the app."""
    if not folder.columns.exists() or not (repository := Repository.of(folder.project)):
        return False
    configured = attempt(repository.top, "config", "--local", f"merge.{_DRIVER}.driver").stdout
    return configured.decode(errors="replace").strip() != _command() or not _has_rule(repository, folder)


def install(folder: BoardFolder) -> None:
    if not (repository := Repository.of(folder.project)):
        raise BoardError(
            Message(
                "{project} is in no git repository, so there is nothing to merge.", project=folder.project
            )
        )
    git(repository.top, "config", "--local", f"merge.{_DRIVER}.driver", _command())
    if not _has_rule(repository, folder):
        with disk.saving(Message("git's attributes")):
            disk.append_text(_attributes(repository), f"{_rule(folder)}\n")
