"""What the person has opened to the sandbox: everywhere, for one agent, or in one project.

A project's are kept with the approvals, since a board arrives with a clone and can open nothing.
"""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from kanban_desktop.model.errors import UnreadableError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.sandboxing import Opening, OpeningKind
from kanban_desktop.process.bubblewrap import real_path
from kanban_desktop.sandbox import git_mounts, system_folders
from kanban_desktop.settings import declared, user_folders
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.repository import key_of

EVERYWHERE = {
    OpeningKind.READ: declared.SANDBOX_READ,
    OpeningKind.WRITE: declared.SANDBOX_WRITE,
    OpeningKind.VARIABLE: declared.SANDBOX_VARIABLES,
}
FOR_AN_AGENT = {
    OpeningKind.READ: declared.AGENT_SANDBOX_READ,
    OpeningKind.WRITE: declared.AGENT_SANDBOX_WRITE,
    OpeningKind.VARIABLE: declared.AGENT_SANDBOX_VARIABLES,
}


def path_of(opening: Opening) -> Path | None:
    is_path = opening.kind in (OpeningKind.READ, OpeningKind.WRITE)
    return Path(os.path.expanduser(opening.name)) if is_path else None


def _file(project: Path) -> Path:
    return user_folders.config_folder() / "sandbox" / f"{key_of(project)}.json"


def of_project(project: Path) -> list[Opening]:
    try:
        return [
            Opening(OpeningKind(one["kind"]), one["name"])
            for one in json.loads(disk.read_text(_file(project)))
        ]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadableError(
            Message("{path} cannot be read. Delete it, and allow its paths again.", path=_file(project))
        ) from error


def in_settings(settings: Settings, agent: str = "") -> list[Opening]:
    """Those of that agent alone, or with none, those for everything."""
    lists = FOR_AN_AGENT if agent else EVERYWHERE
    return [
        Opening(kind, name) for kind, setting in lists.items() for name in settings.get(setting, agent=agent)
    ]


def in_force(settings: Settings, project: Path | None, agent: str = "") -> list[Opening]:
    own = [*(in_settings(settings, agent) if agent else ()), *(of_project(project) if project else ())]
    return [*in_settings(settings), *own]


def is_forbidden(opening: Opening, project: Path | None) -> bool:
    """With one of these, a program could open the rest, or get out."""
    if not (path := path_of(opening)):
        return False
    closed = system_folders.app_folders()
    if project and opening.kind is OpeningKind.WRITE:
        top = git_mounts.top_of(project)
        closed += [project / name for name in BoardFolder(project).own_names]
        closed += filter(None, [top and git_files.common_folder(top)])
    return any(real_path(path).is_relative_to(real_path(folder)) for folder in closed)


def refuse_forbidden(wanted: Iterable[Opening], project: Path | None) -> None:
    for opening in wanted:
        if is_forbidden(opening, project):
            raise UsageError(
                Message(
                    "The sandbox never allows {what}: that is the board's, git's or the app's own.",
                    what=opening.words,
                )
            )


def _save(project: Path, openings: Iterable[Opening]) -> None:
    disk.replace_text(_file(project), json.dumps([asdict(one) for one in sorted(set(openings))], indent=2))


def allow(project: Path, wanted: list[Opening]) -> None:
    refuse_forbidden(wanted, project)
    _save(project, [*of_project(project), *wanted])


def revoke(project: Path, unwanted: Iterable[Opening]) -> None:
    _save(project, set(of_project(project)).difference(unwanted))
