"""Results that are kept, in the user's data folder, for as long as their tree and inputs hold."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from kanban_desktop import held_files
from kanban_desktop.model.errors import BoardError
from kanban_desktop.process import program_lookup
from kanban_desktop.projects import install_digest
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.proof import shown_text
from kanban_desktop.sandbox import availability, openings
from kanban_desktop.settings import declared, user_folders
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals, git_trees
from kanban_desktop.workspace.check_profile import CheckCommand
from kanban_desktop.workspace.repository import Repository, key_of

M = TypeVar("M", bound=BaseModel)
_MOST_KEPT = 400


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def code_in(repository: Repository, tree: str) -> str:
    """The same for two trees that differ only in the board."""
    return git_trees.with_board_of(repository, tree, repository.empty_tree)


def _copied_files(project: Path, settings: Settings) -> list[tuple[str, int]]:
    found = []
    for pattern in settings.get(declared.COPIED):
        with suppress(ValueError, IndexError, OSError):
            found += [(str(path), path.stat().st_mtime_ns) for path in sorted(project.glob(pattern))]
    return found


def _sandbox(folder: BoardFolder, settings: Settings) -> list[object]:
    """Nothing while it is off, so that the digests which cards have waited on still hold."""
    if not availability.is_on(settings):
        return []
    return [declared.ON, [[one.kind, one.name] for one in openings.in_force(settings, folder.project)]]


def surroundings(
    folder: BoardFolder,
    settings: Settings,
    checks: Sequence[CheckCommand],
    persons: ProjectTree | None = None,
) -> str:
    """All that a result depends on, but for the code and the commands."""
    return digest(
        install_digest.of_checkout(folder.project, checks, persons),
        settings.get(declared.SETUP),
        approvals.allows_setup(folder, settings),
        _copied_files(folder.project, settings),
        sorted({program_lookup.find(one.command) or "" for one in checks}),
        *_sandbox(folder, settings),
    )


def _folder(folder: BoardFolder) -> Path:
    return user_folders.data_folder() / "results" / key_of(folder.project)


def age_s(folder: BoardFolder, key: str) -> float:
    with suppress(OSError):
        return time.time() - (_folder(folder) / f"{key}.json").stat().st_mtime
    return float("inf")


def load(folder: BoardFolder, key: str, model: type[M]) -> M | None:
    with suppress(OSError, ValueError):
        return shown_text.load(model, (_folder(folder) / f"{key}.json").read_text(encoding="utf-8"))
    return None


def save(folder: BoardFolder, key: str, value: BaseModel | None) -> None:
    """With no value, what was kept is forgotten. A result that cannot be kept is only made again."""
    file = _folder(folder) / f"{key}.json"
    with suppress(OSError, BoardError):
        if value is None:
            held_files.remove(file, missing_ok=True)
            return
        disk.replace_text(file, shown_text.dump(value))
        for old in sorted(file.parent.glob("*.json"), key=os.path.getmtime)[:-_MOST_KEPT]:
            held_files.remove(old)
