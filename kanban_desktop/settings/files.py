"""Reading the user's and the board's settings files."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from kanban_desktop.model.lease import STAGES
from kanban_desktop.settings import declared
from kanban_desktop.settings.declared import Setting, T
from kanban_desktop.settings.places import user_settings_file

Key = tuple[str, ...]


def key_of(setting: Setting[Any], **names: str) -> Key:
    return tuple(
        names.get(part.strip("{}"), part) if part.startswith("{") else part for part in setting.key.split(".")
    )


def setting_at(key: Key) -> Setting[Any] | None:
    def fits(pattern: str, part: str) -> bool:
        return pattern in (part, "{agent}") or (pattern == "{stage}" and part in STAGES)

    for setting in declared.ALL:
        pattern = setting.key.split(".")
        if len(pattern) == len(key) and all(map(fits, pattern, key)):
            return setting
    return None


@dataclass(frozen=True)
class Settings:
    user: Mapping[Key, Any] = field(default_factory=dict)
    board: Mapping[Key, Any] = field(default_factory=dict)
    # Each names its file and key. The value is ignored, and the rest still applies.
    problems: tuple[str, ...] = ()

    def get(self, setting: Setting[T], **names: str) -> T:
        key = key_of(setting, **names)
        return cast(T, self.board.get(key, self.user.get(key, setting.default)))

    def custom_agents(self) -> list[str]:
        return [key[1] for key, value in self.user.items() if setting_at(key) is declared.COMMAND and value]


def _leaves(table: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*above, name))
        else:
            yield (*above, name), value


def _read(path: Path, problems: list[str], *, is_users: bool) -> dict[Key, Any]:
    try:
        leaves = list(_leaves(tomllib.loads(path.read_text(encoding="utf-8-sig")))) if path.is_file() else []
    except (OSError, ValueError, RecursionError) as error:
        problems.append(f"{path} cannot be read: {error}.")
        return {}
    values = {}
    for key, value in leaves:
        where, setting = f"{path}: `{'.'.join(key)}`", setting_at(key)
        if not setting:
            problems.append(f"{where} is not a setting.")
        elif setting.user_only and not is_users:
            problems.append(f"{where} counts only in your own settings, not in a board's.")
        elif not setting.kind.accepts(value):
            problems.append(f"{where} must be {setting.kind.wanted}.")
        else:
            values[key] = value
    return values


def load(board_file: Path | None = None) -> Settings:
    problems: list[str] = []
    user = _read(user_settings_file(), problems, is_users=True)
    board = _read(board_file, problems, is_users=False) if board_file else {}
    return Settings(user, board, tuple(problems))
