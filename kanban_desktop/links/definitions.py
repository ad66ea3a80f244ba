"""What an agent's definition may do to a ticket that a person wrote, and how long it stands. Pure."""

import re
from collections.abc import Callable, Iterator, Sequence

from kanban_desktop.links.sync_state import Fields
from kanban_desktop.model import criteria
from kanban_desktop.model.card import Card
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.events import Event, in_force
from kanban_desktop.model.vocabulary import ActorKind, Stage

_TICK = re.compile(r"\[[xX]\]")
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


def _meaning(text: str) -> str:
    return " ".join(_TICK.sub("[ ]", text).replace("**", "").split())


def request_of(card: Card) -> tuple[object, ...]:
    """What a card asks for. A tick in its description, bold type and spacing do not change that."""
    title, description, checks = card.brief
    return _meaning(title), _meaning(description), checks


def _texts(section: str | None) -> set[str]:
    return {item.text for item in criteria.listed(section or "")}


def _under_their_description(theirs: str, ours: str) -> str:
    if theirs in ours:
        return ours
    known = set(theirs.split("\n\n"))
    return "\n\n".join([theirs, *(one for one in ours.split("\n\n") if one not in known)])


def under_their_criteria(theirs: str, ours: str) -> str:
    """All of the person's section, and in it the criteria that only ours has, with their ticks."""
    if _texts(theirs) <= _texts(ours) and criteria.remarks(theirs) in ours:
        return ours
    own = [item for item in criteria.listed(ours) if item.text not in _texts(theirs)]
    both = criteria.added(theirs, [item.text for item in own])
    for item in own:
        both = criteria.changed(both, 1, item.text, done=item.done)
    return both


def _theirs(events: Sequence[Event]) -> dict[str, str]:
    """Of each field that a defining agent was the last to change, what it held before any did."""
    before: dict[str, str] = {}
    for event, is_agents in _with_authors(events):
        for name in event.changes.keys() & _KEEPING.keys():
            if is_agents:
                before.setdefault(name, event.changes[name][0] or "")
            else:
                before.pop(name, None)
    return before


_KEEPING: dict[str, Callable[[str, str], str]] = {
    "title": lambda theirs, _: theirs,
    "description": _under_their_description,
    "criteria": under_their_criteria,
}


def with_their_words(card: Card, events: Sequence[Event], agreed: Fields) -> dict[str, str]:
    """The unsent fields in which a defining agent has replaced a person's words, with those put back."""
    mended = {
        name: _KEEPING[name](theirs, getattr(card, name))
        for name, theirs in _theirs(events).items()
        if agreed.get(name, getattr(card, name)) != getattr(card, name)
    }
    return {name: text for name, text in mended.items() if text != getattr(card, name)}


def outdated_criteria(card: Card, events: Sequence[Event]) -> list[str]:
    """Those that an agent wrote before the ticket's title or description last changed.

    Two computers each pull a change, and a journal that git has merged then has it twice. It counts once.
    """
    written, outdated, persons = set[str](), set[str](), set[str]()
    asked: dict[str, str] = {}
    for event, is_agents in _with_authors(events):
        old, new = map(_texts, event.changes.get("criteria", ("", "")))
        if is_agents:
            written |= new - old - persons
        else:
            persons = (persons - (old - new)) | (new - old - written)
        written -= old - new
        outdated -= old - new
        for name in event.changes.keys() & {"title", "description"}:
            before, after = (_meaning(one or "") for one in event.changes[name])
            if event.type == EventType.PULLED and after != asked.get(name, before):
                outdated |= written
            asked[name] = after
    return [item.text for item in criteria.listed(card.criteria) if item.text in outdated]
