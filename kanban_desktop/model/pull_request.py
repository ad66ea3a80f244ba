"""What a card and its journal say of its pull request. Pure."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kanban_desktop.model.card import Card, ListedFields, Summary
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.events import Event
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import ActorKind, AssigneeKind, PullRequestState

FOLLOW_EVERY_S = 60.0
_ADDRESS = r"https://(\w[\w.-]*)/(\w[\w.-]*)/([\w.-]+)/pull/([0-9]{1,9})"
_OFFERS = (EventType.PULL_REQUEST, EventType.PULL_REQUEST_UPDATED)


class PullAddress(NamedTuple):
    host: str
    owner: str
    name: str
    number: int

    @classmethod
    def of(cls, url: str) -> "PullAddress | None":
        found = re.fullmatch(_ADDRESS, url)
        return cls(found[1].lower(), found[2], found[3], int(found[4])) if found else None


class OfferedWork(NamedTuple):
    """One accept, as the journal has it."""

    url: str
    # The branch that was pushed, and its tip.
    branch: str
    head: str
    # The card's own commit, and where that left its base.
    work: str
    work_base: str


def label_of(card: ListedFields) -> str:
    return f"#{card.pull_request.rpartition('/')[2]}"


def is_followed(card: ListedFields) -> bool:
    """Also a closed one, which may be reopened."""
    is_unmerged = card.pull_request_state not in (None, PullRequestState.MERGED)
    return bool(is_unmerged and card.lands_on and not card.cancelled)


def followed_in(board: Snapshot) -> list[Summary]:
    """Only the machine that has a card's work follows it."""
    cards = (card for card in board.files.values() if card.pull_request_state and is_followed(card))
    return [card for card in cards if not card.broken and card.machine in ("", board.machine)]


def is_open(card: ListedFields) -> bool:
    return is_followed(card) and card.pull_request_state is not PullRequestState.CLOSED


def waits(card: ListedFields) -> bool:
    """Its pull request has all of its work, and the next move is GitHub's."""
    for_ai = card.assignee is not None and card.assignee.kind == AssigneeKind.AI
    return is_followed(card) and card.pull_request_state is PullRequestState.OPEN and not for_ai


def outdate(card: Card) -> Card:
    """Its work goes on, so the pull request needs another accept."""
    is_current = card.pull_request_state is PullRequestState.OPEN
    return replace(card, pull_request_state=PullRequestState.OUTDATED) if is_current else card


def since_last_landing(events: Sequence[Event]) -> Sequence[Event]:
    ends = (EventType.LANDED, EventType.PULL_REQUEST_MERGED_IN_PART)
    places = (place for place, event in enumerate(events, 1) if event.type in ends)
    return events[max(places, default=0) :]


def merge_count(events: Sequence[Event]) -> int:
    return sum(
        event.type == EventType.PULL_REQUEST_MERGED_IN_PART
        or (event.type == EventType.LANDED and was_merged(event))
        for event in events
    )


def last_offer(events: Sequence[Event]) -> OfferedWork | None:
    for event in reversed(since_last_landing(events)):
        if event.type in _OFFERS and event.data.get("work"):
            return OfferedWork(*(str(event.data.get(key, "")) for key in OfferedWork._fields))
    return None


def heads_taken_in(events: Sequence[Event]) -> list[str]:
    """The pull request's tips that have been merged into the card's work since its last offer."""
    heads: list[str] = []
    for event in since_last_landing(events):
        if event.type == EventType.PULL_REQUEST_TAKEN_IN:
            heads.append(str(event.data.get("head", "")))
        elif event.type in (*_OFFERS, *types_with(Trait.DROPS_WORK)):
            heads = []
    return heads


def heard_in(events: Sequence[Event]) -> set[str]:
    """The keys of the comments and failures that the card has been told of."""
    lists = (event.data.get("keys") for event in events if event.type == EventType.PULL_REQUEST_HEARD)
    return {str(key) for keys in lists if isinstance(keys, list) for key in keys}


def unattended_returns(events: Sequence[Event], *, despite_reviewers: bool = False) -> int:
    """How many offers in a row have come back with no word from a person, here or on GitHub."""
    offers, accepts = set[int](), 0
    for event in events:
        if event.type in _OFFERS:
            accepts += 1
        is_return = event.type == EventType.PULL_REQUEST_HEARD and event.data.get("offer")
        is_reviewed = is_return and event.data.get("from_person") and not despite_reviewers
        if event.actor.kind == ActorKind.PERSON or is_reviewed:
            offers = set()
        elif is_return:
            # By accept and not by commit, since an accept may have nothing new to push.
            offers.add(accepts)
    return len(offers)


def was_merged(landing: Event) -> bool:
    """On GitHub, and not landed here."""
    return bool(landing.data.get("pull_request"))
