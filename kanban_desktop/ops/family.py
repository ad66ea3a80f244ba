"""A card's parent and children as the files have them, and the rule that no two wait for each other."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from kanban_desktop.model.card import Card, short_id, spellings
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

if TYPE_CHECKING:
    from kanban_desktop.store.store import Store
    from kanban_desktop.store.transaction import Transaction

_ANCESTORS_READ = 3


def ancestors(store: "Store", card: Card) -> tuple[Card, ...]:
    """The nearest few, its parent first, without their Activity."""
    found, name = [card], card.parent
    with suppress(UnreadableError):
        while name and len(found) <= _ANCESTORS_READ:
            stored = next(filter(None, map(store.with_id, spellings(name))), None)
            if not stored or any(stored.card.id == one.id for one in found):
                break
            found.append(replace(stored.card, activity=""))
            name = stored.card.parent
    return tuple(found[1:])


def child_ids(tx: "Transaction", card_id: str) -> set[str]:
    """As this transaction has left them so far."""
    names, changed = (card_id, short_id(card_id)), tx.changed_cards()
    indexed = {one.id for one in tx.store.index.with_parent(names)} - {one.id for one in changed}
    return (indexed | {one.id for one in changed if one.parent in names}) - {card_id}


def _waited_for(tx: "Transaction", changed: Card, card_id: str) -> Iterator[str]:
    """A card waits for its dependencies and for its children. `changed` is not recorded yet."""
    if card := changed if card_id == changed.id else tx.maybe(card_id):
        yield from (one for name in card.depends_on for one in spellings(name))
        yield from child_ids(tx, card_id) - {changed.id}
        if changed.parent and card_id in spellings(changed.parent):
            yield changed.id


def _waits_for(tx: "Transaction", changed: Card, first: str, last: str) -> bool:
    seen, ahead = {first}, [first]
    while ahead and last not in seen:
        further = set(_waited_for(tx, changed, ahead.pop())) - seen
        seen |= further
        ahead += further
    return last in seen


def refuse_cycles(tx: "Transaction", old: Card, new: Card) -> None:
    """Only for what `new` adds, so that a cycle which came by hand or by a merge can still be taken apart."""
    if new.parent != old.parent and (parent := tx.maybe(new.parent) if new.parent else None):
        if parent.id == new.id:
            raise BoardError(Message("A card cannot be its own parent."), reason="parent_cycle")
        if _waits_for(tx, new, new.id, parent.id):
            message = Message(
                "{title} cannot be part of {parent}: it contains that card or waits for it, "
                "and a parent waits for its children.",
                title=quoted(new.title),
                parent=quoted(parent.title),
            )
            raise BoardError(message, reason="parent_cycle")
    for needed in filter(None, map(tx.maybe, set(new.depends_on) - set(old.depends_on))):
        if _waits_for(tx, new, needed.id, new.id):
            message = Message(
                "{title} cannot wait for {other_title}: a parent waits for its children, "
                "so neither could ever finish.",
                title=quoted(new.title),
                other_title=quoted(needed.title),
            )
            raise BoardError(message, reason="dependency_cycle")
