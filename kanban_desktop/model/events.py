"""The journal's events, and who causes them. `reducer.py` has what they do to a card."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kanban_desktop.model.by_value import ByValue
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import ActorKind

BOARD = "_board"


class Actor(NamedTuple):
    # An ActorKind, or a word of a later version's.
    kind: str
    name: str = ""
    session: str = ""


OUTSIDE = Actor(ActorKind.OUTSIDE)
# The name under which the app acts by itself.
APP = Message("The app")


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Event(ByValue):
    """One recorded change of a card."""

    card: str
    # An EventType, or a word of a later version's.
    type: str
    at: int
    actor: Actor
    # field -> (old, new), as JSON values.
    changes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # Activity only grows at its end, so events hold the difference instead of two copies.
    appended: str = ""
    retracted: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    # Of the entry in `appended`. It is a Message if the app worded it.
    heading: str = field(default="", compare=False)
    # The app's words in it are plain English, like anybody else's.
    predates_messages: bool = field(default=False, compare=False)


def id_from(*content: object) -> str:
    """For an event that two clones, or two imports, must arrive at alike."""
    # Imported here: it loads OpenSSL, which most commands have no use for.
    import hashlib

    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def in_force(events: Sequence[Event]) -> list[Event]:
    """The events that have not been undone. A redo is the undoing of an undo."""
    undone: set[str] = set()
    for event in reversed(events):
        if "undoes" in event.data and event.id not in undone:
            undone.add(str(event.data["undoes"]))
    return [event for event in events if event.id not in undone] if undone else list(events)
