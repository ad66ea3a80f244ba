"""A card, and the part of it that lists and the planner need.

Each field is declared here and nowhere else. Its header key, its form in the journal, the index and the
server's protocol, and its key in a task's JSON follow from its type and its `Stored`.
"""

import os
import re
from collections import namedtuple
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

from kanban_desktop.model import criteria
from kanban_desktop.model.attachments import Attachment
from kanban_desktop.model.by_value import ByValue
from kanban_desktop.model.field_spec import Stored, specs_of
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import (
    AssigneeKind,
    BlockKind,
    ProofKind,
    PullRequestState,
    StopKind,
    TicketLoss,
)

DEFAULT_PRIORITY = 2
PRIORITIES = (Message("urgent"), Message("high"), Message("normal"), Message("low"), Message("lowest"))
# A card whose file names no position sorts below those that do.
UNPLACED = 1e9

_ID = re.compile(r"[^\W_][\w. -]{0,79}")
_ID_ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"
_HUMAN_LABEL = Message("Human")


class Assignee(NamedTuple):
    # An AssigneeKind.
    kind: str
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or ("AI" if self.kind == AssigneeKind.AI else _HUMAN_LABEL)


AI = Assignee(AssigneeKind.AI)
HUMAN = Assignee(AssigneeKind.HUMAN)


# MWNN Kanban knows these too.
_SHARED = Stored(is_own=False)
_SHARED_UNLISTED = Stored(task_key="", is_own=False)
_WITHOUT_KEY = Stored(header_key="", task_key="", is_own=False)


# Only a Card is ever made, and making the methods of these classes would slow every command.
@dataclass(frozen=True, slots=True, init=False, repr=False, eq=False)
class ListedFields(ByValue):
    """The short fields, which both a Card and its Summary have."""

    id: Annotated[str, _SHARED]
    title: Annotated[str, _SHARED]
    column: Annotated[str, _SHARED_UNLISTED] = ""
    position: Annotated[float, _SHARED_UNLISTED] = UNPLACED
    assignee: Annotated[Assignee | None, _SHARED] = None
    created_at: Annotated[int, _SHARED] = 0
    updated_at: Annotated[int, _SHARED] = 0
    depends_on: Annotated[tuple[str, ...], _SHARED] = ()
    priority: int = DEFAULT_PRIORITY
    labels: tuple[str, ...] = ()
    parent: Annotated[str, Stored(task_key="parent_id")] = ""
    cancelled: Annotated[str, Stored(task_key="cancel_reason")] = ""
    # Only model/work_state.py sets the next seven, and `questions`.
    blocked: Annotated[str, Stored(task_key="block_reason")] = ""
    block_kind: BlockKind | None = None
    stopped: Annotated[str, Stored(task_key="stop_reason")] = ""
    stop_kind: StopKind | None = None
    proof: Annotated[str, Stored(task_key="proof_text")] = ""
    proof_kind: ProofKind | None = None
    finished: Annotated[bool, Stored(task_key="")] = False
    # The base branch, for as long as the card has work of its own that has not landed there.
    lands_on: str = ""
    # How many lines its work adds and removes, as the board shows it.
    changed: Annotated[str, Stored(task_key="")] = ""
    # Who put it in Done without the app's checks or a person's review, until a person has seen that.
    forced: Annotated[str, Stored(task_key="forced_by")] = ""
    # The ticket that it mirrors: the link's name, a colon, and the ticket's key.
    link: Annotated[str, Stored(header_key="ticket", task_key="ticket")] = ""
    # On a server's board: the machine on which its work lies.
    machine: Annotated[str, Stored(task_key="")] = ""
    # The loop keeps its hands off it.
    on_hold: bool = False
    ticket_loss: TicketLoss | None = None
    # The keys of the open tickets that block its own, and have no card here.
    ticket_waits_for: tuple[str, ...] = ()
    # The address of its latest pull request. model/pull_request.py reads these two.
    pull_request: Annotated[str, Stored(label=Message("Pull request"))] = ""
    pull_request_state: PullRequestState | None = None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Card(ListedFields):
    """A whole card."""

    # (CLI, value) pairs, with a header key for each. The CLI is "" for a bare `preferredModel`.
    models: Annotated[tuple[tuple[str, str], ...], _WITHOUT_KEY] = ()
    thinking: Annotated[tuple[tuple[str, str], ...], _WITHOUT_KEY] = ()
    questions: Annotated[tuple[str, ...], Stored(task_key="")] = ()
    estimate_ms: Annotated[int, Stored(task_key="")] = 0
    # The percentage that its holder gave. Below 0, the share of ticked criteria counts.
    progress: Annotated[int, Stored(task_key="")] = -1
    # Not under `attachments`, which a card from another tool may have in a form of its own.
    attachments: Annotated[tuple[Attachment, ...], Stored(header_key="attachedFiles", task_key="")] = ()
    description: Annotated[str, _WITHOUT_KEY] = ""
    criteria: Annotated[str, _WITHOUT_KEY] = ""
    activity: Annotated[str, _WITHOUT_KEY] = ""

    @property
    def defined(self) -> bool:
        return bool(self.description) and criteria.has_any(self.criteria)

    @property
    def brief(self) -> tuple[str, str, tuple[str, ...]]:
        """What the card asks for. Changing it lifts a block; ticking a box does not."""
        return self.title, self.description, tuple(item.text for item in criteria.listed(self.criteria))


FIELDS, LISTED_FIELDS = specs_of(Card), specs_of(ListedFields)
OWN_FIELDS = tuple(name for name, spec in FIELDS.items() if spec.is_own)
# A mark is a sentence and its kind, which always change together.
KIND_OF_MARK = {"blocked": "block_kind", "stopped": "stop_kind", "proof": "proof_kind"}
BLANK = Card("", "")


@dataclass(frozen=True, init=False, repr=False, eq=False)
class _Source:
    """Where a Summary comes from."""

    file: str
    # Changes whenever the card's file or journal does.
    revision: int


@dataclass(frozen=True, init=False, repr=False, eq=False)
class _Derived:
    """What a Summary has in place of the card's long texts and its journal."""

    defined: bool = False
    ticked: int = 0
    criteria: int = 0
    progress: int = 0
    has_unread_handoff: bool = False
    has_plan: bool = False
    # When it came to its column, or without a journal to say so, when it was last saved.
    moved_at: int = 0
    # Why the file cannot be read.
    broken: str = ""
    # It is broken by git's conflict marks.
    is_conflicted: bool = False
    # The last that the journal records of its branch.
    commit: str = ""
    # The work of other cards that lies under its own. `recorded_work.layers_of` reads it.
    stacked_on: tuple[str, ...] = ()


SUMMARY_FIELDS = specs_of(_Source) | LISTED_FIELDS | specs_of(_Derived)

if TYPE_CHECKING:
    # A named tuple cannot inherit fields, so type checkers are shown a dataclass with the same ones.
    @dataclass(frozen=True)
    class _SummaryTuple(_Derived, ListedFields, _Source):
        def _replace(self, **values: Any) -> Self: ...

        @classmethod
        def _make(cls, values: Iterable[Any]) -> Self: ...

        _fields = ("",)

else:
    _SummaryTuple = namedtuple(
        "_SummaryTuple",
        SUMMARY_FIELDS,
        defaults=[spec.default for spec in SUMMARY_FIELDS.values() if not spec.is_required],
    )
    _SummaryTuple.__annotations__ = {name: spec.type for name, spec in SUMMARY_FIELDS.items()}


class Summary(_SummaryTuple):
    """A card without its long texts. A tuple, because a board holds up to 100,000 of them."""

    __slots__ = ()

    @property
    def held_elsewhere(self) -> str:
        """Who works on its ticket at the source."""
        return self.assignee.name if self.link and self.assignee and self.for_ai else ""

    @property
    def for_ai(self) -> bool:
        return self.assignee is not None and self.assignee.kind == AssigneeKind.AI

    @property
    def for_human(self) -> bool:
        return self.assignee is not None and self.assignee.kind == AssigneeKind.HUMAN


_listed_values = attrgetter(*LISTED_FIELDS)


def summarize(card: Card, file: str, revision: int = 0) -> Summary:
    ticked, count = criteria.tally(card.criteria)
    derived: dict[str, Any] = {
        "defined": bool(card.description and count) or card.defined,
        "ticked": ticked,
        "moved_at": card.updated_at or card.created_at,
        "criteria": count,
        "progress": card.progress if card.progress >= 0 else round(100 * ticked / (count or 1)),
    }
    return Summary(file, revision, *_listed_values(card), **derived)


def labelled_values(card: Card) -> list[tuple[str, str]]:
    """The label and the text of each field that is declared with a label, and is set."""

    def as_text(value: object) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(str, value))
        return Message("Yes") if value is True else str(value)

    labelled = ((spec, getattr(card, name)) for name, spec in FIELDS.items() if spec.label)
    return [(spec.label, as_text(value)) for spec, value in labelled if value != spec.default]


def without_ticket(card: Card) -> Card:
    return replace(card, link="", ticket_loss=None, ticket_waits_for=())


def owner_of_id(files: list[Summary]) -> Summary:
    """Of several files that carry one id, the one that the id names."""
    return min(files, key=lambda card: (card.file != f"{card.id}.md", card.file))


def is_id(text: str) -> bool:
    """An id becomes part of file names, so it can hold no path."""
    return _ID.fullmatch(text) is not None


def new_id(prefix: str) -> str:
    # Not `secrets`, which takes a twentieth of a command's time to import.
    numbers = (int.from_bytes(os.urandom(4)) for _ in range(6))
    return f"{prefix}-" + "".join(_ID_ALPHABET[number % len(_ID_ALPHABET)] for number in numbers)


def short_id(card_id: str) -> str:
    return card_id.removeprefix("card-")


def spellings(name: str) -> tuple[str, str]:
    """The ids that a dependency may mean: people type the short one that they see."""
    return name, f"card-{name}"
