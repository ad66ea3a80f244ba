"""What every reader gives: cards that belong to no board yet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from kanban_desktop.model.criteria import Criterion
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.split_proposal import ProposedCard
from kanban_desktop.store.scan import MAX_CARDS


class ImportKind(StrEnum):
    # Another board's events. It alone gives no drafts.
    JOURNAL = "journal"
    BACKLOG = "backlog"
    CSV = "csv"
    GITHUB = "github"
    TEXT = "text"
    TRELLO = "trello"
    # These two are told from a table's headings, and their batches are of the kind CSV.
    JIRA = "jira"
    LINEAR = "linear"


TABLE_KINDS = (ImportKind.CSV, ImportKind.JIRA, ImportKind.LINEAR)


class StatusCategory(StrEnum):
    """What a source says of a status, besides the name that a team gave it."""

    UNSTARTED = "unstarted"
    STARTED = "started"
    DONE = "done"
    CANCELLED = "cancelled"


class DraftNote(NamedTuple):
    heading: str
    text: str
    # As the source writes it.
    when: str = ""


@dataclass
class CardDraft:
    """Its values are the source's own words. `CardBuilder` makes a card of them."""

    # The source's id for it, if it has one. `needs` and `parent` name such ids, or titles.
    key: str
    title: str
    description: str = ""
    criteria: list[Criterion] = field(default_factory=list)
    status: str = ""
    priority: str = ""
    labels: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    parent: str = ""
    created: str = ""
    updated: str = ""
    plan: str = ""
    notes: list[DraftNote] = field(default_factory=list)
    # (name, value) for whatever a card has no field for.
    extras: list[tuple[str, str]] = field(default_factory=list)
    category: StatusCategory | None = None
    # Why it was dropped, if its status does not say: “Won't Do”.
    cancelled_as: str = ""
    is_archived: bool = False
    # (name, address) of each attachment.
    links: list[tuple[str, str]] = field(default_factory=list)
    # The keys of issues outside this file that wait for it.
    blocks: list[str] = field(default_factory=list)
    # What else its project's issues call it, such as Jira's numeric id.
    aliases: list[str] = field(default_factory=list)


@dataclass
class ImportBatch:
    kind: ImportKind
    # For people, such as the file's name.
    name: str
    drafts: list[CardDraft]
    # What the keys are unique within. A file cannot say, and is then known by its rows.
    scope: str = ""
    warnings: list[str] = field(default_factory=list)
    # For a table: its headings, and the one that each field was read from.
    headings: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)
    # For a table that Jira or Linear wrote: that one's `ImportKind`.
    tracker: str = ""
    has_ambiguous_dates: bool = False
    # The source's own columns, from the left. Those that fit none of the board's are added to it.
    lists: list[str] = field(default_factory=list)


def of_proposal(cards: Sequence[ProposedCard]) -> list[CardDraft]:
    """Each one's key is its number."""
    return [
        CardDraft(
            str(number),
            card.title,
            card.description,
            [Criterion(text, False) for text in card.acceptance_criteria],
            needs=list(map(str, card.depends_on)),
        )
        for number, card in enumerate(cards, 1)
    ]


def check_count(count: int) -> None:
    if count > MAX_CARDS:
        raise UsageError(Message("The import is over the limit of {count} cards.", count=f"{MAX_CARDS:,}"))


@lru_cache(4096)
def folded(name: str) -> str:
    """So that “To Do”, “to-do” and “TODO” are one name. One made of signs alone stays itself."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def folded_names(names: str) -> tuple[str, ...]:
    """Of a list with commas."""
    return tuple(map(folded, names.split(", ")))
