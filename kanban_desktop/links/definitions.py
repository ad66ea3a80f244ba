"""What an agent's definition may do to a ticket that a person wrote, and how long it stands. Pure."""

from collections.abc import Iterator, Sequence

from kanban_desktop.model import criteria
from kanban_desktop.model.card import Card
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.events import Event, in_force
from kanban_desktop.model.vocabulary import ActorKind, Stage

_STARTS = types_with(Trait.STARTS_ATTEMPT)
_ENDS = (*types_with(Trait.ENDS_ATTEMPT), EventType.DEFINED)


def _with_authors(events: Sequence[Event]) -> Iterator[tuple[Event, bool]]:
    """Each with whether it is a defining agent's, which may report, use a command or edit the card's file."""
    is_defining = False
    for event in in_force(events):
        if event.type in _STARTS:
            is_defining = event.data.get("stage") == Stage.DEFINITION
        is_persons = event.actor.kind == ActorKind.PERSON or event.type == EventType.PULLED
        yield event, event.type == EventType.DEFINED or (is_defining and not is_persons)
        is_defining &= event.type not in _ENDS


def is_description_an_agents(events: Sequence[Event]) -> bool:
    authors = [is_agents for event, is_agents in _with_authors(events) if "description" in event.changes]
    return bool(authors) and authors[-1]


def under_their_words(theirs: str, ours: str) -> str:
    """All of the person's description, and after it the paragraphs that the agent has added."""
    known = set(theirs.split("\n\n"))
    return "\n\n".join([theirs, *(one for one in ours.split("\n\n") if one not in known)])


def _texts(section: str | None) -> set[str]:
    return {item.text for item in criteria.listed(section or "")}


def outdated_criteria(card: Card, events: Sequence[Event]) -> list[str]:
    """Those that an agent wrote before the ticket's title or description last changed."""
    written, outdated = set[str](), set[str]()
    for event, is_agents in _with_authors(events):
        old, new = map(_texts, event.changes.get("criteria", ("", "")))
        outdated -= new - old
        written = written | (new - old) if is_agents else written - (new - old)
        if event.type == EventType.PULLED and event.changes.keys() & {"title", "description"}:
            outdated |= written
    return [item.text for item in criteria.listed(card.criteria) if item.text in outdated]
