"""What only a card's events tell: who ticked what, and when the work began and ended."""

from collections.abc import Sequence
from typing import Any

from kanban_desktop.model import criteria, plans, spending, time_spent
from kanban_desktop.model.card import Card
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.handoff import TAKINGS
from kanban_desktop.model.vocabulary import Stage


def ticks(card: Card, events: Sequence[Event]) -> dict[str, Event]:
    """A ticked criterion's text -> the event that last ticked it."""
    found: dict[str, Event] = {}
    wanted = {item.text for item in criteria.listed(card.criteria) if item.done}
    for event in reversed(events):
        if wanted and "criteria" in event.changes:
            before, after = (dict(criteria.listed(str(side))) for side in event.changes["criteria"])
            found |= {text: event for text in wanted if after.get(text) and not before.get(text)}
            wanted -= found.keys()
    return found


def moved_at(events: Sequence[Event]) -> int | None:
    """When the card entered its column. For one that was imported there, its last change in the source."""
    for event in reversed(events):
        if "column" in event.changes:
            return event.at
        if event.type == EventType.CREATED:
            return int(event.data["card"].get("updated_at", 0)) or None
    return None


def of(card: Card, events: Sequence[Event]) -> dict[str, Any]:
    """As keys of the task record."""
    ticked, plan = ticks(card, events), plans.attached(events)
    creator = next((event.actor for event in events if event.type == EventType.CREATED), None)
    begun = (
        event
        for event in events
        if event.type in TAKINGS and event.data.get("stage", Stage.IMPLEMENTATION) == Stage.IMPLEMENTATION
    )

    def item(text: str, done: bool) -> dict[str, Any]:
        by = tick.actor if (tick := ticked.get(text)) else None
        names = {"by": by and (by.session or by.name or None), "by_name": by and (by.name or None)}
        return {"text": text, "done": done, "done_at": tick and tick.at, **names}

    return {
        "body": card.description,
        "checklist": [item(*one) for one in criteria.listed(card.criteria)],
        "plan_id": plan and plan.id,
        "created_by": creator and (creator.session or creator.name),
        "started_at": next((event.at for event in begun), None),
        "moved_at": moved_at(events),
        "estimate_ms": card.estimate_ms or None,
        "spent_ms": sum(one.end - one.start for one in time_spent.stints(events)),
        **spending.spent_in(events)._asdict(),
    }
