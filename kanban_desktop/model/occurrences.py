"""The cards of a recurring template. Each follows wholly from the template and its day.

So two clones write the same bytes, which git merges into one card. And a journal's name alone says that the
card of that day was made, even after it has been deleted.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from kanban_desktop.model.card_template import CardTemplate
from kanban_desktop.model.clock import HOUR_MS
from kanban_desktop.model.columns import Column
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor, Event, id_from
from kanban_desktop.model.reducer import whole
from kanban_desktop.model.vocabulary import ActorKind

_FILE = re.compile(r"card-(.+)-(2[0-9]{7})\.(?:md|jsonl)")
# A day begins this long before UTC's in the earliest time zone.
_EARLIEST_ZONE_MS = 14 * HOUR_MS
_FOLLOWS = "follows"


def occurrence_id(name: str, day: date) -> str:
    return f"card-{name}-{day:%Y%m%d}"


def days_made(files: Iterable[str]) -> dict[str, list[date]]:
    """By template, oldest first, from the names of cards' files and journals."""
    days: dict[str, set[date]] = {}
    for found in filter(None, map(_FILE.fullmatch, files)):
        with suppress(ValueError):
            day = date.fromisoformat(found[2])
            days.setdefault(found[1], set()).add(day)
    return {name: sorted(made) for name, made in days.items()}


def next_day(template: CardTemplate, made: Iterable[date], today: date) -> date | None:
    """The day of its next card. If that has come, it is the latest that has: missed days are not made up."""
    if not template.repeat:
        return None
    # One that a wrong clock made must not silence the template until then. Tomorrow's is another time zone's.
    after = [day + timedelta(days=1) for day in made if day <= today + timedelta(days=1)]
    earliest = max([template.repeat.last_until(today), template.starts or date.min, *after])
    return template.repeat.first_from(earliest)


def creation(template: CardTemplate, day: date, column: Column, follows: date | None) -> Event:
    """`follows` is the day of the latest card that this clone knows of."""
    card_id = occurrence_id(template.name, day)
    # Replay goes by time, so this must come before anything that any clone does to the card.
    at = round(datetime.combine(day, time(), UTC).timestamp() * 1000) - _EARLIEST_ZONE_MS
    # Where its column ends differs between clones. The time in seconds is past any usual position.
    place = float(at // 1000)
    card = replace(
        template.card(card_id, day), column=column.id, position=place, created_at=at, updated_at=at
    )
    data = {"card": whole(card), "template": template.name, _FOLLOWS: follows.isoformat() if follows else ""}
    return Event(card_id, EventType.CREATED, at, Actor(ActorKind.LOOP, APP), data=data, id=id_from(card_id))


def was_made_unaware_of(created: Event, earlier: date) -> bool:
    """Whether the clone that made this card had not yet heard of the one for that day."""
    return _FOLLOWS in created.data and str(created.data[_FOLLOWS]) < earlier.isoformat()
