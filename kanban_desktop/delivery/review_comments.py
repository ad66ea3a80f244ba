"""A reviewer's comments on lines, kept on this machine until they are sent."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.text import block, one_line, shortened
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder


class Comment(NamedTuple):
    path: str
    line: int
    # Whether the line is one that the card removed.
    removed: bool
    code: str
    text: str

    def as_text(self) -> str:
        place = f"{one_line(self.path)}, {'removed line' if self.removed else 'line'} {self.line}"
        return f"{place}:\n    | {shortened(self.code, 200)}\n{block(self.text)}"


def _file(folder: BoardFolder, card_id: str) -> Path:
    return folder.local / "comments" / f"{card_id}.json"


def unsent(folder: BoardFolder, card_id: str) -> list[Comment]:
    with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
        return [Comment(*values) for values in json.loads(disk.read_text(_file(folder, card_id)))]
    return []


def save(folder: BoardFolder, card_id: str, comments: Sequence[Comment]) -> None:
    disk.replace_text(_file(folder, card_id), json.dumps(comments))
