"""Adds later events to a journal's facts, so that a write's cost does not grow with the card's past."""

from collections.abc import Iterator, Sequence
from typing import Any

from kanban_desktop.model import changed_files, criteria, handoff, plans, recorded_work, rework, time_spent
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.journal_facts import JournalFacts, Tick
from kanban_desktop.model.reducer import WHOLE
from kanban_desktop.model.spending import spent_in
from kanban_desktop.model.vocabulary import Stage

_BUILDING = Stage.IMPLEMENTATION


def _changes_of(name: str, events: Sequence[Event]) -> Iterator[tuple[Event, Any, Any]]:
    """With the old value and the new. The reducer passes over those of a whole card and of a deletion."""
    for event in events:
        if name in event.changes and event.type not in WHOLE and event.type != EventType.DELETED:
            old, new = event.changes[name]
            yield event, old, new


def tickings(events: Sequence[Event]) -> dict[str, Event]:
    """A criterion's text -> the event that last ticked it."""
    found: dict[str, Event] = {}
    for event, old, new in _changes_of("criteria", events):
        before, after = dict(criteria.listed(str(old))), dict(criteria.listed(str(new)))
        found |= {text: event for text, done in after.items() if done and not before.get(text)}
    return found


def _moved_at(events: Sequence[Event], before: int | None) -> int | None:
    for event in reversed(events):
        if "column" in event.changes:
            return event.at
        if event.type == EventType.CREATED:
            return int(event.data["card"].get("updated_at", 0)) or None
    return before


def _first_start(events: Sequence[Event]) -> int | None:
    takings = (event for event in events if event.type in handoff.TAKINGS)
    return next((one.at for one in takings if one.data.get("stage", _BUILDING) == _BUILDING), None)


def _creator(events: Sequence[Event]) -> str | None:
    return next(
        (one.actor.session or one.actor.name for one in events if one.type == EventType.CREATED), None
    )


def _first_needs(events: Sequence[Event]) -> dict[str, int]:
    changes = reversed(list(_changes_of("depends_on", events)))
    return {str(name): event.at for event, _, new in changes for name in new}


def after(before: JournalFacts, events: Sequence[Event]) -> JournalFacts:
    """`events` come after all that `before` was made of, and undo none of those."""
    saved = [*before.plans, *(event.id for event in events if event.type == EventType.PLAN)]
    ticks = {text: Tick(one.at, one.actor.session, one.actor.name) for text, one in tickings(events).items()}
    layers, before_landing = recorded_work.layers_in(events, before.layers, before.layers_before_landing)
    return JournalFacts(
        created_by=_creator(events) if before.created_by is None else before.created_by,
        started_at=_first_start(events) if before.started_at is None else before.started_at,
        moved_at=_moved_at(events, before.moved_at),
        ticks=before.ticks | ticks,
        needed_since=_first_needs(events) | before.needed_since,
        plans=saved,
        unread_handoffs=handoff.unread(events, before.unread_handoffs),
        plan=plans.version_in_force(events, saved) or before.plan,
        commit=recorded_work.commit_in(events, before.commit),
        layers=layers,
        layers_before_landing=before_landing,
        files=changed_files.changed_in(events, before.files),
        refusals=rework.refusals(events, before.refusals),
        time=time_spent.tally(events, before.time),
        spent=spent_in(events, before.spent),
    )
