"""What a round did, for whoever reports it."""

from enum import StrEnum
from typing import NamedTuple


class SyncActionKind(StrEnum):
    # A ticket became a card.
    ADDED = "added"
    PULLED = "pulled"
    # Both sides changed a field, and the source's value was taken.
    CLASH = "clash"
    PUSHED = "pushed"
    POSTED = "posted"
    REPLIED = "replied"
    # A card became a ticket.
    CREATED = "created"
    VANISHED = "vanished"
    FAILED = "failed"
    # The ticket was closed as done, and the card's work is not on its base.
    UNLANDED = "unlanded"


class SyncAction(NamedTuple):
    # A `SyncActionKind`.
    what: str
    card: str
    ticket: str
    detail: str = ""
