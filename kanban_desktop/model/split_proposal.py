"""The cards into which a card might be split. A proposal lives in the card's journal until it is decided."""

from collections.abc import Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event, id_from, in_force
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import block, one_line, printable, quoted

MOST_CARDS = 30
TOO_BIG = Message("This card looks too big to do in one go. Split it, or keep it as one card.")
_DECIDING = (EventType.SPLIT_PROPOSED, EventType.SPLIT, EventType.SPLIT_DECLINED)


class ProposedCard(NamedTuple):
    title: str
    description: str = ""
    acceptance_criteria: tuple[str, ...] = ()
    # Places in the proposal, from 1.
    depends_on: tuple[int, ...] = ()

    def tidied(self) -> "ProposedCard":
        lines = (one_line(printable(one_line(text))) for text in self.acceptance_criteria)
        return ProposedCard(
            one_line(printable(one_line(self.title))),
            block(printable(block(self.description))),
            tuple(filter(None, lines)),
            tuple(sorted(set(self.depends_on))),
        )

    def as_json(self) -> dict[str, Any]:
        lists = {"acceptance_criteria": list(self.acceptance_criteria), "depends_on": list(self.depends_on)}
        return self._asdict() | lists


class SplitProposal(NamedTuple):
    cards: tuple[ProposedCard, ...]
    # Why, in the agent's words, if it found the card too big by itself.
    reason: str = ""
    # The card has been reworded since.
    is_outdated: bool = False


def brief_digest(card: Card) -> str:
    return id_from(card.brief)


def check_count(cards: Sequence[object]) -> None:
    if not 0 < len(cards) <= MOST_CARDS:
        raise UsageError(
            Message("A split has 1 to {most} cards, not {count}.", most=MOST_CARDS, count=len(cards))
        )


def check(cards: Sequence[ProposedCard]) -> None:
    """Refuses cards that cannot be added as they are. The error's `number` is the first at fault."""
    check_count(cards)
    for number, card in enumerate(cards, 1):
        if not card.title.strip():
            raise UsageError(Message("Card {number} needs a title.", number=number), number=number)
        if unknown := [other for other in card.depends_on if not 0 < other <= len(cards)]:
            words = Message("{title} waits for card {other}, which is not in the proposal.")
            raise UsageError(words.format(title=quoted(card.title), other=unknown[0]), number=number)
    try:
        TopologicalSorter({number: card.depends_on for number, card in enumerate(cards, 1)}).prepare()
    except CycleError as cycle:
        numbers = cycle.args[1][::-1]
        titles = joined(" → ", [quoted(cards[number - 1].title) for number in numbers])
        raise UsageError(
            Message("These cards wait for each other, so none could start: {titles}.", titles=titles),
            number=numbers[0],
        ) from None


def without(cards: Sequence[ProposedCard], number: int) -> list[ProposedCard]:
    """Whatever waited for the card that is dropped waits for what that one did, so a chain stays a chain."""
    inherited, kept = set(cards[number - 1].depends_on), []
    for own, card in enumerate(cards, 1):
        if own != number:
            needs = set(card.depends_on) | (inherited if number in card.depends_on else set())
            places = (other - 1 if other > number else other for other in needs - {number, own})
            kept.append(card._replace(depends_on=tuple(sorted(places))))
    return kept


def _cards_in(event: Event) -> tuple[ProposedCard, ...]:
    """None, if the journal was edited into another shape."""
    with suppress(KeyError, TypeError, ValueError):
        return tuple(
            ProposedCard(
                str(one["title"]),
                str(one["description"]),
                tuple(map(str, one["acceptance_criteria"])),
                tuple(map(int, one["depends_on"])),
            )
            for one in event.data["cards"]
        )
    return ()


def pending(card: Card, events: Sequence[Event]) -> SplitProposal | None:
    last = next((event for event in reversed(in_force(events)) if event.type in _DECIDING), None)
    if not last or last.type != EventType.SPLIT_PROPOSED or not (cards := _cards_in(last)):
        return None
    return SplitProposal(cards, str(last.data.get("text", "")), last.data.get("brief") != brief_digest(card))
