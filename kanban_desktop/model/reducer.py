"""What events do to a card: the one reducer that both live code and replay use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import attrgetter
from typing import Any

from kanban_desktop.model import old_marks, three_way
from kanban_desktop.model.card import BLANK, FIELDS, KIND_OF_MARK, Card
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.events import OUTSIDE, Event, id_from
from kanban_desktop.model.field_values import decode, encode
from kanban_desktop.model.text import trimmed
from kanban_desktop.model.work_state import Block

CARD_FIELDS = tuple(FIELDS)
WHOLE = types_with(Trait.WHOLE_CARD)
# A card's fields by name. A replay changes these in place, since making a Card costs more than an event does.
_Fields = dict[str, Any]
_values_of = attrgetter(*CARD_FIELDS)
_BLANK: _Fields = dict(zip(CARD_FIELDS, _values_of(BLANK), strict=True))


def whole(card: Card) -> dict[str, Any]:
    return {name: encode(new) for name, (_, new) in differences(BLANK, card).items()}


def differences(old: Card, new: Card) -> dict[str, tuple[Any, Any]]:
    if old is new:
        return {}
    fields = zip(CARD_FIELDS, _values_of(old), _values_of(new), strict=True)
    return {name: (before, after) for name, before, after in fields if before != after}


def changes_between(old: Card, new: Card) -> dict[str, Sequence[Any]]:
    changes = differences(old, new)
    for mark, kind in KIND_OF_MARK.items():
        # Even a kind that stays is named, or a reader would have to infer it from the sentence.
        if mark in changes:
            changes[kind] = getattr(old, kind), getattr(new, kind)
    return {name: encode(pair) for name, pair in changes.items()}


def with_kinds(values: Mapping[str, Any], event: Event) -> dict[str, Any]:
    """The values that this event sets, with the kinds that an earlier release left out."""
    return old_marks.with_kinds(values, event.type, event.actor.kind)


def outside_edit(known: Card, found: Card, at: int, after: str = "") -> Event | None:
    """What someone did to the file behind our back, since the event whose id is `after`."""
    changes = changes_between(known, found)
    if not changes:
        return None
    appended = ""
    if "activity" in changes and found.activity.startswith(known.activity):
        appended = found.activity[len(known.activity) :]
        del changes["activity"]
    return Event(
        found.id, EventType.OUTSIDE, at, OUTSIDE, changes, appended, id=id_from(after, changes, appended)
    )


def _changed(card: _Fields, name: str, old: Any, new: Any) -> Any:
    """An event from another clone was made on another value. Both changes count, unless they clash."""
    if name in three_way.DIVISIBLE:
        with suppress(three_way.ClashError, TypeError, ValueError, KeyError, AttributeError):
            return three_way.field(name, decode(name, old), card[name], decode(name, new))
    return decode(name, new)


def _applied(card: _Fields | None, event: Event) -> _Fields | None:
    if event.type in WHOLE:
        stored = event.data["card"]
        values = {name: decode(name, stored[name]) for name in stored if name in FIELDS}
        return _BLANK | with_kinds(values, event)
    if card is None or event.type == EventType.DELETED:
        return None
    values = {}
    if event.changes:
        values = {name: _changed(card, name, *pair) for name, pair in event.changes.items() if name in FIELDS}
        values = with_kinds(values, event)
    if event.appended or event.retracted:
        activity = card["activity"]
        if event.retracted:
            head, _, tail = activity.rpartition(event.retracted)
            activity = head + tail
        elif event.type != EventType.OUTSIDE and event.appended.startswith("### "):
            # It was the first entry in its own clone.
            activity += "\n\n"
        values["activity"] = trimmed(activity + event.appended)
    if values and event.type != EventType.OUTSIDE:
        values["updated_at"] = event.at
    card |= values
    return card


def _fields_of(card: Card | None) -> _Fields | None:
    return dict(zip(CARD_FIELDS, _values_of(card), strict=True)) if card else None


def _card_of(fields: _Fields | None) -> Card | None:
    return Card(*fields.values()) if fields else None


def apply(card: Card | None, event: Event) -> Card | None:
    """The card after the event. An event of an unknown type still applies its changes."""
    return _card_of(_applied(_fields_of(card), event))


def check(event: Event) -> None:
    """Raises what `apply` would for an event of another shape."""
    if event.type in WHOLE:
        _applied(None, event)
    elif event.type != EventType.DELETED:
        for name in event.changes.keys() & FIELDS.keys():
            _, new = event.changes[name]
            decode(name, new)


def _step(card: _Fields | None, event: Event) -> _Fields | None:
    # Two clones may each have adopted the card. After a merge the second must not undo the first's work.
    return card if card and event.type == EventType.ADOPTED else _applied(card, event)


def replay(events: Iterable[Event], before: Card | None = None) -> Card | None:
    return _card_of(reduce(_step, events, _fields_of(before)))


def last_state(events: Iterable[Event]) -> Card | None:
    """The card as it was when it last existed."""
    card = last = None
    for event in events:
        card = _step(card, event)
        last = card or last
    return _card_of(last)


def blocks_in(events: Iterable[Event]) -> Iterator[Block]:
    """The card's block after each event that left it with one."""
    fields = None
    for event in events:
        fields = _step(fields, event)
        if fields and fields["blocked"] and (card := _card_of(fields)) and (block := Block.of(card)):
            yield block
