"""Work that an agent noticed beside its card becomes held cards in Backlog."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kanban_desktop.model.card import Card, short_id
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import is_closed
from kanban_desktop.model.text import block, cut, quoted, shortened
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.ops import placement
from kanban_desktop.ops.declarations import writes
from kanban_desktop.ops.loop_stages import own_lease, record_activity

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

# From one card, over all of its attempts.
MOST_CARDS = 5
_TITLE_LENGTH, _DESCRIPTION_LENGTH = 200, 4000


def _key(title: str) -> str:
    return " ".join(title.casefold().split()).rstrip(".")


def _made_before(tx: "Transaction", card_id: str) -> list[str]:
    """Their titles, from the journal: one that a person has renamed or deleted must not come back."""
    lists = (event.data.get("titles") for event in tx.history(card_id) if event.type == EventType.FOUND_WORK)
    return [str(title) for titles in lists if isinstance(titles, list) for title in titles]


@writes("loop.noticed_work")
def add(tx: "Transaction", card: str, found: Sequence[tuple[str, str]]) -> Card:
    """Add a held card for each (title, description) that is new, as far as the limit."""
    own_lease(tx, card)
    origin, earlier = tx.card(card), _made_before(tx, card)
    open_titles = (one.title for one in tx.store.snapshot() if not is_closed(one, tx.columns))
    known = set(map(_key, (*earlier, *open_titles)))
    column = tx.columns.with_role(Role.BACKLOG) or tx.columns.all[0]
    source = f"Noticed by {tx.actor.name} during the work on {quoted(origin.title)} ({short_id(origin.id)})."
    made: list[Card] = []
    for given_title, description in found:
        title = shortened(given_title, _TITLE_LENGTH)
        if not title or _key(title) in known or len(earlier) + len(made) >= MOST_CARDS:
            continue
        known.add(_key(title))
        new = Card(
            tx.unused_id(),
            title,
            created_at=tx.now,
            updated_at=tx.now,
            on_hold=True,
            description=block(f"{cut(description, _DESCRIPTION_LENGTH)}\n\n{source}"),
        )
        made.append(tx.create(placement.at_end_of(tx, new, column)))
    if not made:
        return origin
    return record_activity(
        tx,
        EventType.FOUND_WORK,
        origin,
        Message("{actor} noticed other work, which now has cards", actor=tx.actor.name),
        "\n".join(f"- {short_id(one.id)}: {one.title}" for one in made),
        cards=[one.id for one in made],
        titles=[one.title for one in made],
    )
