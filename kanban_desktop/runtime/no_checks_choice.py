"""Remembering that the person chose to run a project with no checks. Both functions block."""

from pathlib import Path

from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder


def _mark(folder: BoardFolder) -> Path:
    return folder.local / "proposal-declined"


def has_declined(folder: BoardFolder) -> bool:
    return _mark(folder).exists()


def decline(folder: BoardFolder) -> None:
    disk.replace_text(_mark(folder), "")
