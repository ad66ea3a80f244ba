"""A card's past in little room: how it looked at each moment. It is plain JSON, for the index."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from enum import StrEnum
from operator import attrgetter
from typing import Any, NamedTuple

from kanban_desktop.model import criteria, time_spent
from kanban_desktop.model.card import BLANK, KIND_OF_MARK, Summary
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.field_values import encode
from kanban_desktop.model.reducer import WHOLE, with_kinds

_SHOWN = (
    *("title", "column", "position", "assignee", "labels", "priority", "depends_on", "blocked", "cancelled"),
    *("stopped", "finished", "lands_on", "proof", "forced", *KIND_OF_MARK.values()),
)
_BLANK = {name: encode(getattr(BLANK, name)) for name in _SHOWN}
_MARK_LENGTH = 80
_values_of_span = attrgetter(*(one.name for one in fields(time_spent.TimeSpan)))


class StepKind(StrEnum):
    CHANGED = "changed"
    MADE = "made"
    # The card was so by then, and nothing says since when.
    SEEN = "seen"
    GONE = "gone"


class StateHistory(NamedTuple):
    id: str
    # (moment, how, the fields that differ from the step before, or from a blank card).
    steps: Sequence[tuple[int, str, Mapping[str, Any]]]
    # The fields of each `time_spent.TimeSpan`.
    stints: Sequence[Sequence[Any]]


def _shown(values: Mapping[str, Any]) -> dict[str, Any]:
    found = {name: values[name] for name in values if name in _BLANK}
    for name in ("blocked", "cancelled", "stopped", "proof"):
        if name in found:
            found[name] = found[name][:_MARK_LENGTH]
    if "criteria" in values:
        items = criteria.listed(values["criteria"])
        found |= {"criteria": len(items), "ticked": sum(item.done for item in items)}
    return found | ({"described": bool(values["description"])} if "description" in values else {})


def blank() -> dict[str, Any]:
    return _BLANK | {"criteria": 0, "ticked": 0, "described": False}


def without_journal(card: Summary) -> StateHistory:
    shown = _shown({name: encode(getattr(card, name)) for name in _SHOWN})
    shown |= {"criteria": card.criteria, "ticked": card.ticked, "described": card.defined}
    return StateHistory(card.id, [(max(card.updated_at, card.created_at), StepKind.SEEN, shown)], [])


def of(card_id: str, events: Sequence[Event]) -> StateHistory:
    steps: list[tuple[int, str, Mapping[str, Any]]] = []
    for number, event in enumerate(events, 1):
        exists = bool(steps) and steps[-1][1] != StepKind.GONE
        if event.type == EventType.DELETED:
            if exists:
                steps.append((event.at, StepKind.GONE, {}))
        elif event.type in WHOLE and not (exists and event.type == EventType.ADOPTED):
            values, at = event.data["card"], event.at
            if event.type == EventType.ADOPTED:
                # It bears the card's date of birth, but shows the card as it was when last saved.
                at = min(
                    [max(at, values.get("updated_at", 0)), *(one.at for one in events[number : number + 1])]
                )
            steps.append(
                (
                    at,
                    StepKind.MADE if event.type == EventType.CREATED else StepKind.SEEN,
                    _shown(with_kinds(values, event)),
                )
            )
        elif exists and event.changes:
            values = {name: new for name, (_, new) in event.changes.items()}
            if changed := _shown(with_kinds(values, event)):
                steps.append((event.at, StepKind.CHANGED, changed))
    return StateHistory(card_id, steps, list(map(_values_of_span, time_spent.stints(events))))
