"""`kanban init`."""

from argparse import Namespace
from pathlib import Path

from kanban_desktop.cli import board_lookup, output
from kanban_desktop.model.clock import duration
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import one_line
from kanban_desktop.ops import task_json
from kanban_desktop.settings import declared, files
from kanban_desktop.store.folder import BoardFolder


def _settings(options: Namespace) -> dict[files.Key, object]:
    spans = {declared.LEASE_MINUTES: options.ttl, declared.GRACE_MINUTES: options.grace}
    values: dict[files.Key, object] = {
        files.key_of(setting): duration(text) / 60_000 for setting, text in spans.items() if text is not None
    }
    if options.name:
        values[files.key_of(declared.PROJECT_NAME)] = one_line(options.name)
    return {key: files.checked(key, value, files.SettingScope.BOARD) for key, value in values.items()}


def run(options: Namespace) -> None:
    folder = board_lookup.named_folder(options) or BoardFolder.at(Path.cwd())
    if address := board_lookup.address_of(options, folder):
        raise BoardError(
            f"{folder.project} works on {address.project} at {address.server}, and would not use a board of "
            "its own. First run `kanban remote disconnect`, or unset KANBAN_SERVER."
        )
    values = _settings(options)
    if options.force and folder.columns.exists():
        text = f"Kept the board in {folder.root}, with its cards"
    else:
        folder.create()
        text = f"Made a board in {folder.root}"
    if values:
        from kanban_desktop.settings import editing

        editing.change(folder.settings, values)
    output.emit(options, {"board": str(folder.root), "project": task_json.project_name(folder)}, text)
