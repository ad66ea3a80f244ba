"""The pictures that go to a model with a message, and which of them a conversation has had."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kanban_desktop.model.pictures import PictureHeader

# Claude Code echoes a message on one line, and a line is cut at 16 MB.
_MOST_BYTES_AT_ONCE = 10_000_000
_MOST_AT_ONCE = 10


@dataclass(frozen=True)
class Picture:
    path: Path
    sha256: str
    header: PictureHeader
    content: bytes = field(repr=False)

    @property
    def base64(self) -> str:
        return base64.b64encode(self.content).decode()


def caption(pictures: Sequence[Picture]) -> str:
    """Most CLIs give the model a picture without its name."""
    names = ", ".join(f"`{picture.path.name}`" for picture in pictures)
    return f"The pictures with this message are, in this order: {names}."


def at_once(pictures: Iterable[Picture]) -> list[Picture]:
    """As many of the first as one message takes. The agent can still open the others."""
    taken: list[Picture] = []
    room = _MOST_BYTES_AT_ONCE
    for picture in pictures:
        # Several CLIs decode a picture to make it smaller.
        if not picture.header.is_too_large and len(picture.content) <= room:
            taken.append(picture)
            room -= len(picture.content)
        if len(taken) == _MOST_AT_ONCE:
            break
    return taken


class PictureQueue:
    """So that a conversation is sent each picture once, and pays for it once."""

    def __init__(self) -> None:
        # These three hold SHA-256s. The last two are of the turn that is under way.
        self.seen: set[str] = set()
        self._with_prompt: set[str] = set()
        self._with_notes: set[str] = set()
        self._offered: dict[str, Picture] = {}

    def offer(self, pictures: Sequence[Picture]) -> None:
        self._offered = {picture.sha256: picture for picture in pictures} | self._offered

    def _take(self, sent: set[str]) -> list[Picture]:
        had = self.seen | self._with_prompt | self._with_notes
        taken = at_once(picture for sha256, picture in self._offered.items() if sha256 not in had)
        sent.update(picture.sha256 for picture in taken)
        return taken

    def for_prompt(self) -> list[Picture]:
        """Begins a turn."""
        self._with_prompt, self._with_notes = set(), set()
        return self._take(self._with_prompt)

    def for_note(self) -> list[Picture]:
        return self._take(self._with_notes)

    def note_delivery(self, *, of_notes_too: bool) -> None:
        self.seen |= self._with_prompt | (self._with_notes if of_notes_too else set())

    def withdraw(self) -> bool:
        """Whether the last prompt had any. If so, none of those that were offered is sent again."""
        if had_some := bool(self._with_prompt):
            self._offered, self._with_prompt = {}, set()
        return had_some
