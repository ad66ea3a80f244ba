"""A ticket's blockers and parent, as its card's dependencies and parent."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from kanban_desktop.links.ticket import TicketRelations
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.ops import family, placement
from kanban_desktop.ops.declarations import writes
from kanban_desktop.ops.loop_stages import record_activity

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


class CardRelations(NamedTuple):
    # The blockers that have cards here.
    needs: Sequence[str]
    # The keys of the open ones that have none.
    waits_for: Sequence[str]
    parent: str
    # The key and title of a parent that has no card.
    part_of: str
    # Of `needs`, those whose tickets are closed.
    closed: Sequence[str]

    @classmethod
    def read(cls, stored: Sequence[Any]) -> "CardRelations":
        return cls(*stored) if stored else cls([], [], "", "", [])


def in_cards(relations: TicketRelations, card_of: Callable[[str], str]) -> CardRelations:
    """`card_of` gives a ticket's card, if it has one that follows it."""
    needs = sorted(filter(None, (card_of(one.id) for one in relations.blockers)))
    waits_for = sorted({one.key for one in relations.blockers if one.is_open and not card_of(one.id)})
    closed = sorted(filter(None, (card_of(one.id) for one in relations.blockers if not one.is_open)))
    parent = relations.parent
    card = card_of(parent.id) if parent else ""
    part_of = f"{parent.key}: {parent.title}" if parent and parent.title and not card else ""
    return CardRelations(needs, waits_for, card, part_of, closed)


@writes("link.relate")
def relate(tx: "Transaction", card: str, old: CardRelations, new: CardRelations) -> Card:
    """Only what has changed at the source, so that what a person has set or lifted here stays so."""
    found = tx.card(card)
    kept = (one for one in found.depends_on if one in new.needs or one not in old.needs)
    changed = replace(found, depends_on=tuple(kept))
    waits_for = [one for one in new.waits_for if one in found.ticket_waits_for or one not in old.waits_for]
    for needed in filter(None, map(tx.maybe, new.needs)):
        key = needed.link.partition(":")[2]
        if needed.id in changed.depends_on or (needed.id in old.needs and key not in found.ticket_waits_for):
            continue
        wanted = replace(changed, depends_on=(*changed.depends_on, needed.id))
        try:
            placement.check_dependencies(tx, changed, [needed.id])
            family.refuse_cycles(tx, changed, wanted)
            changed = wanted
        except BoardError:
            # The source allows a circle, which a board does not. The card waits all the same.
            if needed.id not in new.closed:
                waits_for.append(key)
    if new.parent != old.parent and (new.parent or found.parent == old.parent):
        with suppress(BoardError):
            family.refuse_cycles(tx, changed, wanted := replace(changed, parent=new.parent))
            changed = wanted
    changed = replace(changed, ticket_waits_for=tuple(waits_for))
    if new.part_of and new.part_of != old.part_of:
        return record_activity(tx, EventType.PULLED, changed, Message("Its ticket is part of"), new.part_of)
    return tx.record(EventType.PULLED, changed)
