"""Keeping a proposed split with its card, and turning it down. `imports/split_operations.py` adds one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kanban_desktop.model import split_proposal, work_state
from kanban_desktop.model.card import Card, Summary, spellings
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.split_proposal import ProposedCard
from kanban_desktop.model.text import block, quoted
from kanban_desktop.model.vocabulary import BlockKind
from kanban_desktop.ops import lease_rules
from kanban_desktop.ops.declarations import writes

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


def parts_of(board: Snapshot, card_id: str) -> list[Summary]:
    """Its children, but for those that were cancelled."""
    return [one for one in board if one.parent and card_id in spellings(one.parent) and not one.cancelled]


def record_proposal(tx: "Transaction", card: Card, cards: Sequence[ProposedCard], reason: str) -> Card:
    split_proposal.check_count(cards)
    data = {"cards": [one.tidied().as_json() for one in cards], "brief": split_proposal.brief_digest(card)}
    if reason := block(reason):
        data["text"] = reason
    return tx.record(EventType.SPLIT_PROPOSED, card, data=data)


def decided(card: Card) -> Card:
    """Any other block is still to be answered."""
    return work_state.with_block(card, None) if card.block_kind is BlockKind.TOO_BIG else card


@writes("split.propose")
def propose(tx: "Transaction", card: str, cards: Sequence[ProposedCard], reason: str = "") -> Card:
    """Keep a proposal in place of the last. It may be half edited, so it is checked only when it is added."""
    lease_rules.refuse_if_launched(tx)
    return record_proposal(tx, tx.card(card), cards, reason)


@writes("split.decline")
def decline(tx: "Transaction", card: str) -> Card:
    """Keep a card whole. If it waited for this decision, the loop may go on with it."""
    lease_rules.refuse_if_launched(tx)
    found = tx.card(card)
    proposal = split_proposal.pending(found, tx.history(found.id))
    if not proposal and found.block_kind is not BlockKind.TOO_BIG:
        raise BoardError(
            Message("No split of {title} is proposed.", title=quoted(found.title)), reason="no_proposal"
        )
    data = {"count": len(proposal.cards) if proposal else 0}
    return tx.record(EventType.SPLIT_DECLINED, decided(found), data=data)
