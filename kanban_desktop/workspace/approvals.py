"""What the person has approved of a board's files. A board arrives with a clone, so they are not trusted."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.settings import declared, user_folders
from kanban_desktop.settings.declared import Setting
from kanban_desktop.settings.files import Settings, SettingScope, key_of
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import repository
from kanban_desktop.workspace.check_profile import CheckCommand, Profile


class ApprovalRequest(NamedTuple):
    """What waits for approval."""

    commands: Sequence[CheckCommand]
    # Set if its criteria or checks are not as the person last approved them.
    profile: Profile | None

    def __bool__(self) -> bool:
        return bool(self.commands or self.profile)


def _folder(folder: BoardFolder) -> Path:
    return user_folders.config_folder() / "approved" / repository.key_of(folder.project)


def _file(folder: BoardFolder, command: CheckCommand) -> Path:
    # With no variables, the text is that under which earlier releases kept their approvals.
    exact = json.dumps([command.words, command.cwd, *([command.env] if command.env else [])])
    return _folder(folder) / f"{hashlib.sha256(exact.encode()).hexdigest()}.txt"


def allows(folder: BoardFolder, command: CheckCommand) -> bool:
    return _file(folder, command).exists()


def knows(folder: BoardFolder, profile: Profile) -> bool:
    """Without this, an agent could map its criteria to an approved check that passes anyway."""
    return (_folder(folder) / f"{profile.digest()}.json").exists()


def is_latest(folder: BoardFolder, profile: Profile) -> bool:
    """Whether it is the one that was approved last. An agent could put back any earlier one."""
    with suppress(FileNotFoundError, UnreadableError):
        return disk.read_text(_folder(folder) / "latest") == profile.digest()
    return False


def _command_of(settings: Settings, setting: Setting[list[str]]) -> CheckCommand | None:
    words = settings.get(setting)
    return CheckCommand.of(key_of(setting)[-1], *words) if words and words[0] else None


def _allows_setting(folder: BoardFolder, settings: Settings, setting: Setting[list[str]]) -> bool:
    command = _command_of(settings, setting)
    return (
        not command or settings.scope_of(key_of(setting)) is not SettingScope.BOARD or allows(folder, command)
    )


def setup_of(settings: Settings) -> CheckCommand | None:
    return _command_of(settings, declared.SETUP)


def allows_setup(folder: BoardFolder, settings: Settings) -> bool:
    return _allows_setting(folder, settings, declared.SETUP)


def run_of(settings: Settings) -> CheckCommand | None:
    return _command_of(settings, declared.RUN)


def allows_run(folder: BoardFolder, settings: Settings) -> bool:
    """Only Try it needs this, so `wanted`, which a loop waits for, leaves the run command out."""
    return _allows_setting(folder, settings, declared.RUN)


def wanted(folder: BoardFolder, profile: Profile | None, settings: Settings) -> ApprovalRequest:
    command = setup_of(settings)
    setup = [command] if command and not allows_setup(folder, settings) else []
    checks = [check for check in profile.to_run() if not allows(folder, check)] if profile else []
    return ApprovalRequest([*setup, *checks], profile if profile and not knows(folder, profile) else None)


def grant(folder: BoardFolder, approved: ApprovalRequest) -> None:
    """Of what was shown, not of what the files say by now."""
    for command in approved.commands:
        disk.replace_text(_file(folder, command), f"{command.text}\n")
    if approved.profile:
        disk.replace_text(_folder(folder) / f"{approved.profile.digest()}.json", approved.profile.as_text())
        disk.replace_text(_folder(folder) / "latest", approved.profile.digest())
