"""What a person can say of a card, so that its proof need not show it."""

from collections.abc import Sequence
from enum import StrEnum

from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event, in_force
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import ActorKind


class Waiver(StrEnum):
    # No test need fail without the change. The checks must notice a canary in its files instead.
    BEHAVIOUR_STAYS = "behaviour_stays"
    # Old tests may be deleted, or expect something else.
    TESTS_MAY_CHANGE = "tests_may_change"


WORDS = {
    Waiver.BEHAVIOUR_STAYS: Message("Behaviour is meant to stay."),
    Waiver.TESTS_MAY_CHANGE: Message("Old tests may change."),
}


def given_in(events: Sequence[Event]) -> frozenset[Waiver]:
    """From the journal, since the card's file is easy for an agent to write."""
    waived = [
        one for one in in_force(events) if one.type == EventType.WAIVED and one.actor.kind == ActorKind.PERSON
    ]
    names = waived[-1].data.get("waivers", ()) if waived else ()
    return frozenset(waiver for waiver in Waiver if waiver.value in names)
