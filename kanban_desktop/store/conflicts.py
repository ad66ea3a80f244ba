"""A card file that git could not merge: its two sides, and the file that has the changes of both."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from kanban_desktop.model import card_merge, old_marks, three_way
from kanban_desktop.model.card import Card
from kanban_desktop.model.card_merge import FieldConflict, Side
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.events import Event
from kanban_desktop.model.reducer import replay
from kanban_desktop.store import card_file

# In place of a field's name: unknown keys, comments, and the text above the first heading.
OTHER_TEXT = "other"
_CONFLICT = re.compile(
    r"^<{7} [^\n]*\n(?P<ours>.*?)(?:^\|{7}[^\n]*\n(?P<base>.*?))?^={7}\n(?P<theirs>.*?)^>{7} [^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


class Versions(NamedTuple):
    # Empty where it is not known.
    base: str
    ours: str
    theirs: str


class MergedCard(NamedTuple):
    text: str
    card: Card
    clashes: list[FieldConflict]


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").removeprefix("\ufeff")


def versions_in(source: str) -> Versions:
    """From the marks, not from git's stages, so that what was edited in the file since then stays."""
    text = _plain(source)
    has_base = all(found["base"] is not None for found in _CONFLICT.finditer(text))
    base, ours, theirs = (_CONFLICT.sub(rf"\g<{side}>", text) for side in Versions._fields)
    return Versions(base if has_base else "", ours, theirs)


def _only_in(text: str, other: str) -> str:
    shared = set(other.split("\n"))
    return "\n".join(line for line in text.split("\n") if line not in shared)


def merge(
    versions: Versions, file: str, events: Sequence[Event], choices: Mapping[str, Side], *, like: str
) -> MergedCard:
    """`like` lends its line endings and BOM. Raises UnreadableError if a side is no card."""
    known = replay(events)

    def read(text: str) -> Card:
        parsed = card_file.parse(text, file)
        return old_marks.as_meant(parsed.completed(known) if known else parsed.card, known)

    def rewritten(text: str) -> str:
        return card_file.render(text, card_file.parse(text, file).card, card)

    base_text, our_text, their_text = map(_plain, versions)
    ours, theirs = read(our_text), read(their_text)
    try:
        base = card_file.parse(base_text, file).card
    except UnreadableError:
        base, base_text = card_merge.base_in(events, ours, theirs), ""
    card, clashes = card_merge.merged(base, ours, theirs, choices)

    # With the fields made alike, what still differs is the text that belongs to no field.
    our_text, their_text = rewritten(our_text), rewritten(their_text)
    their_lines = set(their_text.split("\n"))
    shared = "\n".join(line for line in our_text.split("\n") if line in their_lines)
    text = their_text if choices.get(OTHER_TEXT) == Side.THEIRS else our_text
    try:
        both = three_way.text(rewritten(base_text) if base_text else shared, our_text, their_text)
        with suppress(UnreadableError):
            text = both if card_file.parse(both, file).card == card else text
        if text != both:
            raise three_way.ClashError
    except three_way.ClashError:
        clashes.append(
            FieldConflict(OTHER_TEXT, _only_in(our_text, their_text), _only_in(their_text, our_text))
        )
    if like.count("\r\n") * 2 > like.count("\n"):
        text = text.replace("\n", "\r\n")
    if like.startswith("\ufeff"):
        text = f"\ufeff{text}"
    return MergedCard(text, card_file.parse(text, file).card, clashes)
