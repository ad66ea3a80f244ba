"""What has been set up in one worktree. It is kept in git's folder for that worktree, and goes with it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.projects import files
from kanban_desktop.store import disk
from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.git_errors import GitError

_NAME = "kanban-environment.json"


class DependencyCopy(NamedTuple):
    """A set of dependencies as the app left it, by which it can tell later whether anything changed it."""

    key: str
    paths: list[str]
    listing: str
    finished_ns: int


@dataclass
class SetupRecord:
    is_automatic: bool = False
    # Each step that is done -> the digest of its inputs.
    done: dict[str, str] = field(default_factory=dict)
    # A folder, from the top -> the Python environment of commands that run in it, from the top.
    pythons: dict[str, str] = field(default_factory=dict)
    # The prefix of each of the person's Python environments -> the worktree's stand-in, from the top.
    stand_ins: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    # What was put there and must not be committed, from the top.
    placed: list[str] = field(default_factory=list)
    # What installs and the setup left. It counts as work once it is changed.
    litter: list[str] = field(default_factory=list)
    # The sets of dependencies that were there last time.
    present: list[str] = field(default_factory=list)
    copies: dict[str, DependencyCopy] = field(default_factory=dict)
    # A key of the dependency cache -> a build cache, from the top, that the next worktree can start from.
    caches: dict[str, str] = field(default_factory=dict)
    # Each generated file that was copied -> its time in the checkout.
    generated: dict[str, int] = field(default_factory=dict)


def read(top: Path) -> SetupRecord:
    try:
        found = SetupRecord(**files.json_of(git_files.own_folder(top) / _NAME))
        found.copies = {name: DependencyCopy(*values) for name, values in found.copies.items()}
    except (GitError, TypeError):
        return SetupRecord()
    return found


def write(top: Path, record: SetupRecord) -> None:
    if record != read(top):
        disk.replace_text(git_files.own_folder(top) / _NAME, json.dumps(asdict(record)))
