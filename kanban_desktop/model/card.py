"""A card, and the part of it that lists and the planner need."""

import re
import secrets
from dataclasses import dataclass
from typing import NamedTuple

from kanban_desktop.model import criteria
from kanban_desktop.model.message import Message

DEFAULT_PRIORITY = 2
PRIORITIES = ("urgent", "high", "normal", "low", "lowest")
# A card whose file names no position sorts below those that do.
UNPLACED = 1e9

_ID = re.compile(r"[^\W_][\w. -]{0,79}")
_ID_ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"


class Assignee(NamedTuple):
    kind: str
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or ("AI" if self.kind == "ai" else Message("Human"))


AI = Assignee("ai")
HUMAN = Assignee("human")


@dataclass(frozen=True, slots=True)
class Card:
    id: str
    title: str
    column: str = ""
    position: float = UNPLACED
    assignee: Assignee | None = None
    # (CLI, value) pairs. The CLI is "" for a bare `preferredModel`.
    models: tuple[tuple[str, str], ...] = ()
    thinking: tuple[tuple[str, str], ...] = ()
    created_at: int = 0
    updated_at: int = 0
    depends_on: tuple[str, ...] = ()
    priority: int = DEFAULT_PRIORITY
    labels: tuple[str, ...] = ()
    parent: str = ""
    estimate_ms: int = 0
    blocked: str = ""
    questions: tuple[str, ...] = ()
    cancelled: str = ""
    # Why the last attempt ended early. Unlike `blocked`, it does not keep the next run away.
    stopped: str = ""
    # The agent has done this column's stage. What is left is the app's: checks, and moving it on.
    finished: bool = False
    # The base branch, for as long as the card has work of its own that has not landed there.
    lands_on: str = ""
    # What the app's checks showed, in the words of `model.proof`.
    proof: str = ""
    # How many lines its work adds and removes, as the board shows it.
    changed: str = ""
    # The percentage that its holder gave. Below 0, the share of ticked criteria counts.
    progress: int = -1
    # Who put it in Done without the app's checks or a person's review, until a person has seen that.
    forced: str = ""
    # The ticket that it mirrors: the link's name, a colon, and the ticket's key.
    link: str = ""
    # On a server's board: the machine on which its work lies.
    machine: str = ""
    description: str = ""
    criteria: str = ""
    activity: str = ""

    @property
    def defined(self) -> bool:
        return bool(self.description) and criteria.has_any(self.criteria)

    @property
    def brief(self) -> tuple[str, str, tuple[str, ...]]:
        """What the card asks for. Changing it lifts a block; ticking a box does not."""
        return self.title, self.description, tuple(item.text for item in criteria.listed(self.criteria))


# MWNN Kanban drops these whenever it saves, so the journal keeps them too.
OWN_FIELDS = (
    "priority",
    "labels",
    "parent",
    "estimate_ms",
    "blocked",
    "questions",
    "cancelled",
    "stopped",
    "finished",
    "lands_on",
    "proof",
    "changed",
    "progress",
    "forced",
    "link",
    "machine",
)
BLANK = Card("", "")


class Summary(NamedTuple):
    """A card without its long texts. A tuple, because a board holds up to 100,000 of them."""

    file: str
    # Changes whenever the card's file or journal does.
    revision: int
    id: str
    title: str
    column: str
    position: float
    assignee: Assignee | None = None
    depends_on: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    priority: int = DEFAULT_PRIORITY
    parent: str = ""
    blocked: str = ""
    cancelled: str = ""
    stopped: str = ""
    finished: bool = False
    lands_on: str = ""
    proof: str = ""
    changed: str = ""
    defined: bool = False
    ticked: int = 0
    criteria: int = 0
    created_at: int = 0
    updated_at: int = 0
    # Why the file cannot be read.
    broken: str = ""
    progress: int = 0
    forced: str = ""
    has_unread_handoff: bool = False
    has_plan: bool = False
    link: str = ""
    machine: str = ""

    @property
    def held_elsewhere(self) -> str:
        """Who works on its ticket at the source."""
        return self.assignee.name if self.link and self.assignee and self.for_ai else ""

    @property
    def for_ai(self) -> bool:
        return self.assignee is not None and self.assignee.kind == "ai"

    @property
    def for_human(self) -> bool:
        return self.assignee is not None and self.assignee.kind == "human"


def summarize(card: Card, file: str, revision: int = 0) -> Summary:
    items = criteria.listed(card.criteria)
    ticked = sum(item.done for item in items)
    return Summary(
        file=file,
        revision=revision,
        id=card.id,
        title=card.title,
        column=card.column,
        position=card.position,
        assignee=card.assignee,
        depends_on=card.depends_on,
        labels=card.labels,
        priority=card.priority,
        parent=card.parent,
        blocked=card.blocked,
        cancelled=card.cancelled,
        stopped=card.stopped,
        finished=card.finished,
        lands_on=card.lands_on,
        proof=card.proof,
        changed=card.changed,
        defined=bool(card.description and items) or card.defined,
        ticked=ticked,
        progress=card.progress if card.progress >= 0 else round(100 * ticked / (len(items) or 1)),
        forced=card.forced,
        link=card.link,
        machine=card.machine,
        criteria=len(items),
        created_at=card.created_at,
        updated_at=card.updated_at,
    )


def owner_of_id(files: list[Summary]) -> Summary:
    """Of several files that carry one id, the one that the id names."""
    return min(files, key=lambda card: (card.file != f"{card.id}.md", card.file))


def is_id(text: str) -> bool:
    """An id becomes part of file names, so it can hold no path."""
    return _ID.fullmatch(text) is not None


def new_id(prefix: str) -> str:
    return f"{prefix}-" + "".join(secrets.choice(_ID_ALPHABET) for _ in range(6))


def short_id(card_id: str) -> str:
    return card_id.removeprefix("card-")


def spellings(name: str) -> tuple[str, str]:
    """The ids that a dependency may mean: people type the short one that they see."""
    return name, f"card-{name}"
