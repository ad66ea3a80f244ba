"""A card's Activity as the drawer shows it: with local times, and the app's own headings translated."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from kanban_desktop.model import activity
from kanban_desktop.model.card import Card
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.ui.language import translate
from kanban_desktop.ui.old_journal_text import translate_old
from kanban_desktop.ui.parts import times

_MOST_SHOWN = 40_000


def _local_time(when: str) -> str:
    with suppress(ValueError, OverflowError, OSError):
        if "T" in when:
            return times.exact(round(datetime.fromisoformat(when).timestamp() * 1000))
    return when


def activity_markdown(card: Card, events: Sequence[Event]) -> str:
    # The file has only the English. The event that added an entry says whose words they are.
    added_by = {
        event.appended.lstrip("\n").partition("\n")[0]: event
        for event in events
        if event.heading and event.type != EventType.OUTSIDE
    }

    def shown(found: re.Match[str]) -> str:
        heading = found["heading"].strip()
        if event := added_by.get(found[0]):
            heading = translate_old(heading) if event.predates_messages else translate(event.heading)
        return f"\n#### {heading}\n*{_local_time(found['when'])}*\n"

    return activity.HEADING.sub(shown, card.activity[-_MOST_SHOWN:])
