"""`kanban config`."""

import json
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from kanban_desktop.cli import board_lookup, output
from kanban_desktop.model.errors import NoBoardError, UsageError
from kanban_desktop.settings import declared, editing, files, user_folders, vscode_import
from kanban_desktop.settings.files import Key, Settings, SettingScope
from kanban_desktop.store.folder import BoardFolder


def _folder_if_any(options: Namespace) -> BoardFolder | None:
    with suppress(NoBoardError):
        if (folder := board_lookup.board_folder(options)).exists():
            return folder
    return None


def _paths(folder: BoardFolder | None) -> dict[str, Path]:
    return {SettingScope.USER: user_folders.user_settings_file()} | (
        {SettingScope.BOARD: folder.settings} if folder else {}
    )


def _board(folder: BoardFolder | None) -> BoardFolder:
    if not folder:
        raise NoBoardError("There is no board here, so there are only your own settings.")
    return folder


def _entry(key: Key, settings: Settings, folder: BoardFolder | None) -> dict[str, Any]:
    setting, scope = files.setting_at(key), settings.scope_of(key)
    if not setting:
        raise UsageError(f"`{'.'.join(key)}` is not a setting. `kanban config show` lists them.")
    value, file = {**settings.user, **settings.board}.get(key, setting.default), _paths(folder).get(scope)
    return {"key": ".".join(key), "value": value, "source": scope, "file": str(file) if file else None}


def _print(options: Namespace, entries: list[dict[str, Any]]) -> None:
    lines = [
        f"{one['key']} = {json.dumps(one['value'], ensure_ascii=False)}  # {one['source']}" for one in entries
    ]
    output.emit(options, entries, "\n".join(lines))


def show(options: Namespace) -> None:
    folder = _folder_if_any(options)
    settings = files.load(folder.settings if folder else None)
    for problem in settings.problems:
        output.warn(problem)
    plain = [files.key_of(setting) for setting in declared.ALL if "{" not in setting.key]
    keys = list(dict.fromkeys([*plain, *sorted({*settings.user, *settings.board})]))
    if wanted := tuple(filter(None, (options.key or "").split("."))):
        keys = [key for key in keys if key[: len(wanted)] == wanted] or [wanted]
    _print(options, [_entry(key, settings, folder) for key in keys])


def change(options: Namespace) -> None:
    folder = _folder_if_any(options)
    key, scope = tuple(options.key.split(".")), SettingScope(options.scope)
    path = _board(folder).settings if scope == SettingScope.BOARD else user_folders.user_settings_file()
    settings = files.load(folder.settings if folder else None)
    _entry(key, settings, folder)
    editing.put(
        path, key, files.from_text(key, options.value, scope, settings) if "value" in options else None
    )
    entry = _entry(key, files.load(folder.settings if folder else None), folder)
    _print(options, [entry])
    if scope == SettingScope.USER and entry["source"] == SettingScope.BOARD:
        output.warn("This board's own value wins over yours. `--scope board` changes that one.")


def show_paths(options: Namespace) -> None:
    folder = _folder_if_any(options)
    paths = {scope: str(path) for scope, path in _paths(folder).items()}
    output.emit(options, paths, "\n".join(f"{scope:<6}{path}" for scope, path in paths.items()))


def import_from_vscode(options: Namespace) -> None:
    folder = _board(_folder_if_any(options))
    settings = files.load(folder.settings)
    offer = vscode_import.offer(folder.project, settings)
    for line in offer.left_out if offer.values or offer.left_out else ["There is nothing to import."]:
        output.warn(line)
    if not options.dry_run:
        editing.change(folder.settings, offer.values)
    _print(
        options,
        [_entry(key, settings.with_values(SettingScope.BOARD, offer.values), folder) for key in offer.values],
    )
