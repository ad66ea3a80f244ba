"""The versions of a card's plan, or of the project's. Each is an event, so none is ever overwritten."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import BOARD, Event

DIFF_LINES = 400
_ID = r"(?i)PL-(?:(.+)-)?(\d{1,9})"


class Plan(NamedTuple):
    event: Event
    version: int
    is_latest: bool

    @property
    def card(self) -> str:
        """Empty for the project's."""
        return "" if self.event.card == BOARD else self.event.card

    @property
    def id(self) -> str:
        return id_of(self.card, self.version)

    @property
    def title(self) -> str:
        return str(self.event.data.get("title", ""))

    @property
    def body(self) -> str:
        return str(self.event.data.get("body", ""))


def id_of(card_id: str, version: int) -> str:
    return f"PL-{card_id}-{version:02}" if card_id else f"PL-{version:04}"


def parse_id(text: str) -> tuple[str, int] | None:
    """The card, which is empty for the project, and the version."""
    found = re.fullmatch(_ID, text.strip())
    return (found[1] or "", int(found[2])) if found else None


def versions(events: Sequence[Event]) -> list[Plan]:
    saved = [event for event in events if event.type == EventType.PLAN]
    return [Plan(event, number, number == len(saved)) for number, event in enumerate(saved, 1)]


def version_in_force(events: Sequence[Event], saved: Sequence[str]) -> int:
    """0 if these events choose none. `saved` has the id of each version's event."""
    numbers = {event_id: number for number, event_id in enumerate(saved, 1)}
    for event in reversed(events if saved else ()):
        named = event.data.get("plan") if event.type == EventType.PLAN_ATTACHED else event.id
        if (number := numbers.get(str(named))) and not event.data.get("unattached"):
            return number
    return 0


def attached(events: Sequence[Event]) -> Plan | None:
    """The version that is in force."""
    saved = versions(events)
    number = version_in_force(events, [plan.event.id for plan in saved])
    return saved[number - 1] if number else None


def difference(old: Plan, new: Plan) -> list[str]:
    """As a unified diff."""
    import difflib

    return list(difflib.unified_diff(old.body.split("\n"), new.body.split("\n"), old.id, new.id, lineterm=""))
