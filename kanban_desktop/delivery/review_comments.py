"""A reviewer's unsent comments, and the files that they have ticked as viewed. Both stay on this machine."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.text import block, cut, one_line, printable
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder

_LINES_QUOTED, _QUOTE_WIDTH = 12, 200


class Comment(NamedTuple):
    """Saved as a list, which has only the first five values in an older file."""

    path: str
    # The last of its lines, or 0 if it is about the whole file.
    line: int
    # Whether the line is one that the card removed.
    removed: bool
    code: str
    text: str
    # Where its range starts, or 0 if it has one line.
    first: int = 0
    first_removed: bool = False
    # The version of the file in which `line` counts.
    blob: str = ""

    @property
    def key(self) -> tuple[str, int, bool, str]:
        """No two unsent comments of a card share it."""
        return self.path, self.line, self.removed, self.blob

    def _place(self) -> str:
        if not self.line:
            return "the whole file"
        word = "removed line" if self.removed else "line"
        if not self.first:
            return f"{word} {self.line}"
        if self.first_removed == self.removed:
            return f"{word}s {self.first} to {self.line}"
        return f"{'removed line' if self.first_removed else 'line'} {self.first} to {word} {self.line}"

    def as_text(self, number: int) -> str:
        """For the agent, which replies by that number."""
        quote = [f"    | {line}" for line in self.code.split("\n")] if self.line else []
        return "\n".join(
            [f"Comment {number}, on {one_line(self.path)}, {self._place()}:", *quote, block(self.text)]
        )


def quote_of(lines: Sequence[str]) -> str:
    """A comment's `code`. Of a long range, it has the two ends."""
    if len(lines) > _LINES_QUOTED:
        lines = [*lines[: _LINES_QUOTED // 2], "…", *lines[-_LINES_QUOTED // 2 :]]
    return "\n".join(printable(cut(line, _QUOTE_WIDTH)) for line in lines)


def comments_from(saved: Any) -> list[Comment]:
    """Raises TypeError if that is not how comments are saved."""
    comments = [Comment(*values) for values in saved]
    if any(tuple(map(type, one)) != tuple(Comment.__annotations__.values()) for one in comments):
        raise TypeError("a comment has a value of the wrong type")
    return comments


def _file(folder: BoardFolder, topic: str, card_id: str) -> Path:
    return folder.local / topic / f"{card_id}.json"


def unsent(folder: BoardFolder, card_id: str) -> list[Comment]:
    with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
        return comments_from(json.loads(disk.read_text(_file(folder, "comments", card_id))))
    return []


def save(folder: BoardFolder, card_id: str, comments: Sequence[Comment]) -> None:
    disk.replace_text(_file(folder, "comments", card_id), json.dumps(comments))


def viewed(folder: BoardFolder, card_id: str) -> dict[str, str]:
    """By path, the version that was ticked."""
    with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
        return dict(json.loads(disk.read_text(_file(folder, "viewed", card_id))))
    return {}


def save_viewed(folder: BoardFolder, card_id: str, versions: Mapping[str, str]) -> None:
    disk.replace_text(_file(folder, "viewed", card_id), json.dumps(versions))
