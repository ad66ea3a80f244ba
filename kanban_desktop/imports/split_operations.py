"""The operations that add a split's cards under their parent, and take them back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kanban_desktop.imports import drafts
from kanban_desktop.imports.card_builder import CardBuilder
from kanban_desktop.model import split_proposal
from kanban_desktop.model.card import Assignee, Card, short_id
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.errors import BoardError, ConflictError, UsageError
from kanban_desktop.model.event_text import who
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import in_force
from kanban_desktop.model.message import Message
from kanban_desktop.model.split_proposal import ProposedCard
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import AssigneeKind, Role
from kanban_desktop.ops import lease_rules, placement, split_proposals, undo
from kanban_desktop.ops.declarations import writes
from kanban_desktop.ops.loop_stages import record_activity

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


def _column_for(parent: Card, columns: Columns) -> Column:
    """Beside their parent, unless that has been started: they have not."""
    here = columns.showing(parent.column)
    return (columns.with_role(Role.READY) or columns.all[0]) if columns.past_ready(here) else here


def _assignee_for(parent: Card, columns: Columns) -> Assignee | None:
    """A card in review is a person's only to look at, and an AI's name is a ticket's holder."""
    if not parent.assignee or columns.showing(parent.column).acts_as in (Role.VERIFY, Role.DONE):
        return None
    return Assignee(AssigneeKind.AI) if parent.assignee.kind == AssigneeKind.AI else parent.assignee


def _refuse_repeats(tx: "Transaction", parent: Card, cards: Sequence[ProposedCard]) -> None:
    """As when two people add the same proposal."""
    present = {one.title.casefold() for one in split_proposals.parts_of(tx.store.snapshot(), parent.id)}
    for number, card in enumerate(cards, 1):
        if card.title.casefold() in present:
            words = Message("{title} is a part of {parent} already. Drop it, or give it another title.")
            raise UsageError(
                words.format(title=quoted(card.title), parent=quoted(parent.title)), number=number
            )


@writes("split.add")
def add(tx: "Transaction", card: str, cards: Sequence[ProposedCard]) -> Card:
    """Add these cards as the card's children."""
    lease_rules.refuse_if_launched(tx)
    parent, cards = tx.card(card), tuple(one.tidied() for one in cards)
    split_proposal.check(cards)
    if (lease := tx.lease(parent.id)) and not lease.is_of(tx.actor):
        words = Message("{title} is held by {holder}. Stop that first, or let it end.")
        raise ConflictError(words.format(title=quoted(parent.title), holder=lease.holder))
    _refuse_repeats(tx, parent, cards)
    proposal = split_proposal.pending(parent, tx.history(parent.id))
    if not proposal or proposal.cards != cards:
        # So that an undo comes back to the proposal as it was edited.
        parent = split_proposals.record_proposal(tx, parent, cards, proposal.reason if proposal else "")

    column, ids = _column_for(parent, tx.columns), [tx.unused_id() for _ in cards]
    origin = f"Split from {quoted(parent.title)} ({short_id(parent.id)})"
    builder = CardBuilder(tx.columns, parent.title, tx.now, origin)
    places = placement.positions(tx, column, len(cards))
    for draft, card_id, position in zip(drafts.of_proposal(cards), ids, places, strict=True):
        needs = tuple(ids[int(number) - 1] for number in draft.needs)
        child = replace(
            builder.shape(replace(draft, key=""), card_id, []).card,
            column=column.id,
            position=position,
            parent=parent.id,
            # The first of a chain wait for what the whole waited for.
            depends_on=needs or parent.depends_on,
            assignee=_assignee_for(parent, tx.columns),
            priority=parent.priority,
            labels=parent.labels,
        )
        tx.create(child)
    listed = "\n".join(f"- {short_id(card_id)}: {one.title}" for card_id, one in zip(ids, cards, strict=True))
    heading = Message("{who} split the card", who=who(tx.actor))
    return record_activity(
        tx, EventType.SPLIT, split_proposals.decided(parent), heading, listed, children=ids
    )


@writes("split.undo")
def take_back(tx: "Transaction", card: str) -> Card:
    """Delete the cards of a card's last split, unless one of them has been changed since."""
    lease_rules.refuse_if_launched(tx)
    parent = tx.card(card)
    splits = [event for event in in_force(tx.history(parent.id)) if event.type == EventType.SPLIT]
    if not splits:
        raise BoardError(
            Message("{title} has no split to take back.", title=quoted(parent.title)), reason="no_split"
        )
    steps = []
    for child in filter(None, (tx.maybe(str(one)) for one in splits[-1].data.get("children", ()))):
        if not (made := [event.id for event in tx.history(child.id) if event.type == EventType.CREATED]):
            raise ConflictError(
                Message("The journal no longer has that change. Was another branch checked out?")
            )
        steps.append((child.id, made[-1]))
    try:
        undo.undo.function(tx, [*steps, (parent.id, splits[-1].id)])
    except ConflictError as error:
        raise ConflictError(Message("The split was not taken back. {error}", error=error)) from error
    return tx.card(parent.id)
