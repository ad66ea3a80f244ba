"""Sets up the demo as a user could by hand: a git project, a board, and a custom agent in the settings."""

import itertools
import json
import shutil
from contextlib import closing
from pathlib import Path

from kanban_desktop.bundled import RESOURCES, python_command, resource_text
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.ops import cards, columns
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.settings import declared, editing, user_folders
from kanban_desktop.settings.files import key_of
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals, check_profile
from kanban_desktop.workspace.check_profile import CheckCommand, CriterionMapping, Profile
from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.repository import Repository

AGENT = "demo-script"


def _unused_folder() -> Path:
    names = itertools.chain(["corner-shop"], (f"corner-shop-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := user_folders.data_folder() / "demos" / name).exists())


def _add_cards(project: Path) -> None:
    with closing(LocalBoard(project)) as board:
        # With the usual minimum, refilling Ready would take the place of the third card.
        board.call(columns.edit, "ready", "Ready", "ready", None, 1)
        ids: dict[str, str] = {}
        for card in json.loads(resource_text("demo/cards.json")):
            needs = [ids[card.pop("waits_for")]] if "waits_for" in card else []
            ids[card["title"]] = board.call(cards.add, **card, blocked_by=needs).card.id


def _add_checks(folder: BoardFolder) -> None:
    tests = CheckCommand.of("tests", *python_command(), "-m", "unittest")
    by_eye = CriterionMapping(text="The receipt reads well", human=True)
    check_profile.write(
        folder, checks := Profile(commands=[tests], default_checks=[tests.id], criteria=[by_eye])
    )
    approvals.grant(folder, approvals.ApprovalRequest([tests], checks))


def _commit(project: Path) -> None:
    try:
        git(project, "init", "--initial-branch=main")
        git(project, "add", ".")
        if repository := Repository.of(project):
            repository.set_ref("HEAD", repository.commit(git(project, "write-tree"), [], "Open the shop"))
    except GitError as error:
        raise BoardError(Message("The demo needs git, which did not work: {error}", error=error)) from error


def create(project: Path | None = None) -> Path:
    folder = BoardFolder.at(project or _unused_folder())
    project = folder.project
    with disk.saving(Message("the demo")):
        if project.exists() and any(project.iterdir()):
            raise BoardError(
                Message("The demo needs a new or empty folder, and {project} is not empty.", project=project)
            )
        project.mkdir(parents=True, exist_ok=True)
        for source in filter(Path.is_file, (RESOURCES / "demo" / "project").iterdir()):
            shutil.copyfile(source, project / source.name.replace("gitignore", ".gitignore"))
    folder.create()
    _add_cards(project)
    _add_checks(folder)
    values = {
        key_of(declared.AGENT): AGENT,
        key_of(declared.PARALLEL): 3,
        key_of(declared.VERIFY_CARDS): True,
    }
    editing.change(folder.settings, values)
    command = [*python_command(), str(RESOURCES / "demo" / "agent.py")]
    editing.put(user_folders.user_settings_file(), key_of(declared.COMMAND, agent=AGENT), command)
    _commit(project)
    return project
