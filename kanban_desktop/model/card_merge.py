"""Two versions of a card, merged field by field."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from typing import Any, NamedTuple

from kanban_desktop.model import three_way
from kanban_desktop.model.card import BLANK, KIND_OF_MARK, Assignee, Card
from kanban_desktop.model.events import Event
from kanban_desktop.model.field_values import decode
from kanban_desktop.model.reducer import CARD_FIELDS, WHOLE, apply
from kanban_desktop.model.text import trimmed

# The app's bookkeeping, about which nobody should be asked.
_LATER_WINS: tuple[str, ...] = (
    "position",
    "created_at",
    "updated_at",
    "proof",
    "changed",
    "progress",
    "stopped",
    "machine",
)
_LATER_WINS += ("pull_request", "pull_request_state")
_ENTRY = re.compile(r"\n+(?=### \d{4}-\d\d-\d\dT\S+ - )")


class Side(StrEnum):
    """As git names them: ours is the upper half of a conflict."""

    OURS = "ours"
    THEIRS = "theirs"


class FieldConflict(NamedTuple):
    field: str
    ours: str
    theirs: str


def _in_words(value: Any) -> str:
    if isinstance(value, Assignee):
        return value.label
    if isinstance(value, tuple):
        return ", ".join(": ".join(one) if isinstance(one, tuple) else one for one in value)
    return "" if value is None else str(value)


def _entries(activity: str) -> dict[tuple[str, int], str]:
    """By heading, which begins with the time. Text above the first has none."""
    entries: dict[tuple[str, int], str] = {}
    seen: Counter[str] = Counter()
    for entry in filter(None, _ENTRY.split(activity)):
        heading = entry.partition("\n")[0] if _ENTRY.match(f"\n{entry}") else ""
        seen[heading] += 1
        entries[heading, seen[heading]] = entry
    return entries


def _activity(base: str, first: str, second: str) -> str:
    """Every entry of both, by time, less those that one side took back or archived."""
    with suppress(three_way.ClashError):
        return three_way.value(base, first, second)
    old, own, other = map(_entries, (base, first, second))
    entries = []
    for key in sorted({**own, **other}, key=lambda key: key[0].partition(" - ")[0]):
        try:
            entries.append(three_way.text(*(side.get(key, "") for side in (old, own, other)), is_list=True))
        except three_way.ClashError:
            entries += [own.get(key, ""), other.get(key, "")]
    return trimmed("\n\n".join(filter(None, entries)))


def _earlier_values(name: str, latest: Any, events: Sequence[Event]) -> list[Any]:
    values = [latest]
    for event in reversed(events):
        if name in event.changes and decode(name, event.changes[name][1]) == values[-1]:
            values.append(decode(name, event.changes[name][0]))
    return values


def base_in(events: Sequence[Event], ours: Card, theirs: Card) -> Card:
    """What both sides began with, as far as their joined journals tell."""
    base = next((apply(None, event) for event in events if event.type in WHOLE), None) or BLANK
    for name in CARD_FIELDS:
        own, other = (_earlier_values(name, getattr(card, name), events) for card in (ours, theirs))
        if own[0] in other and other[0] in own:
            # It was changed and changed back, so the last change tells which side has the news.
            shared = [decode(name, one.changes[name][0]) for one in events if name in one.changes][-1:]
        else:
            shared = [value for value in own if value in other]
        if shared:
            base = replace(base, **{name: shared[0]})
    return base


def merged(
    base: Card, ours: Card, theirs: Card, choices: Mapping[str, Side]
) -> tuple[Card, list[FieldConflict]]:
    """Also gives every clash. One that `choices` does not settle has our value."""
    first, second = sorted((ours, theirs), key=lambda card: card.updated_at)
    values: dict[str, Any] = {"activity": _activity(base.activity, first.activity, second.activity)}
    clashes = []
    for name in (name for name in CARD_FIELDS if name not in ("activity", *KIND_OF_MARK.values())):
        try:
            values[name] = three_way.field(name, *(getattr(card, name) for card in (base, first, second)))
        except three_way.ClashError:
            chosen = theirs if choices.get(name) == Side.THEIRS else ours
            values[name] = getattr(second if name in _LATER_WINS else chosen, name)
            if name not in _LATER_WINS:
                clashes.append(
                    FieldConflict(name, _in_words(getattr(ours, name)), _in_words(getattr(theirs, name)))
                )
    for mark, kind in KIND_OF_MARK.items():
        values[kind] = getattr(second if getattr(second, mark) == values[mark] else first, kind)
    return Card(**values), clashes
