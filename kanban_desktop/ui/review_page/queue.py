"""The cards of one sitting. Each keeps its place once it is listed, whatever becomes of it."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from kanban_desktop.model import stacks
from kanban_desktop.model.card import Summary
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.status_line import NEEDS_A_PERSON, CardStatusLine, status_line_of
from kanban_desktop.model.vocabulary import CardState, ProofKind, Stage, Tone

# A card that is a person's to do has nothing to decide.
_TO_DECIDE = frozenset(NEEDS_A_PERSON) - {CardState.YOURS}
_PROVEN = (CardState.REVIEW, Tone.GOOD, ProofKind.PASSED)


class ReviewState(Enum):
    OPEN = auto()
    SKIPPED = auto()
    CHECKING = auto()
    LANDING = auto()
    PULL_REQUEST = auto()
    DONE = auto()
    # Sent back, answered, dismissed or cancelled.
    PASSED_ON = auto()


class QueueEntry(NamedTuple):
    card: Summary
    status: CardStatusLine
    review_state: ReviewState

    @property
    def is_undecided(self) -> bool:
        return self.review_state in (ReviewState.OPEN, ReviewState.SKIPPED, ReviewState.CHECKING)

    @property
    def is_proven(self) -> bool:
        return (self.status.state, self.status.tone, self.card.proof_kind) == _PROVEN


def to_decide(needs_you: Sequence[tuple[Summary, CardStatusLine]]) -> list[Summary]:
    return stacks.prerequisites_first([card for card, status in needs_you if status.state in _TO_DECIDE])


class ReviewQueue:
    """Cards go by their files, since an unreadable one has no id."""

    def __init__(self) -> None:
        self.entries: dict[str, QueueEntry] = {}
        # The state in which each was skipped. In another, it is news again.
        self._skipped: dict[str, CardState] = {}

    def _entry(self, board: Snapshot, card: Summary) -> QueueEntry:
        status = status_line_of(board, card)
        stage = lease.stage if (lease := board.leases.get(card.id)) else None
        if status.state in _TO_DECIDE:
            review_state = (
                ReviewState.SKIPPED if self._skipped.get(card.file) is status.state else ReviewState.OPEN
            )
        elif stage == Stage.CHECKS and not card.for_ai:
            review_state = ReviewState.CHECKING
        elif stage in (Stage.ACCEPTED, Stage.LANDING):
            review_state = ReviewState.LANDING
        elif status.state is CardState.PULL_REQUEST:
            review_state = ReviewState.PULL_REQUEST
        else:
            review_state = ReviewState.DONE if status.state is CardState.DONE else ReviewState.PASSED_ON
        return QueueEntry(card, status, review_state)

    def follow(self, board: Snapshot, waiting: Sequence[Summary]) -> None:
        """Cards that have come to need the person go to the end."""
        files = dict.fromkeys([*self.entries, *(card.file for card in waiting)])
        self.entries = {file: self._entry(board, board.files[file]) for file in files if file in board.files}
        self._skipped = {
            file: one.status.state
            for file, one in self.entries.items()
            if one.review_state is ReviewState.SKIPPED
        }

    def resume(self, board: Snapshot, waiting: Sequence[Summary]) -> None:
        """A sitting that had reached its end starts afresh."""
        self.follow(board, ())
        if not any(
            one.review_state in (ReviewState.OPEN, ReviewState.LANDING) for one in self.entries.values()
        ):
            self.entries, self._skipped = {}, {}
        self.follow(board, waiting)

    def skip(self, file: str) -> None:
        if (entry := self.entries.get(file)) and entry.review_state is ReviewState.OPEN:
            self._skipped[file] = entry.status.state
            self.entries[file] = entry._replace(review_state=ReviewState.SKIPPED)

    def place_of(self, file: str) -> int:
        """Past the last, for a card that is not listed."""
        return list(self.entries).index(file) if file in self.entries else len(self.entries)

    def after(self, file: str, *, with_skipped: bool = False) -> str:
        """The next to decide, or "" at the end. A card that was skipped never comes round again."""
        entries, place = list(self.entries.values()), self.place_of(file)
        wanted = (ReviewState.OPEN, ReviewState.SKIPPED) if with_skipped else (ReviewState.OPEN,)
        onward = (one for one in entries[place + 1 :] if one.review_state in wanted)
        missed = (one for one in entries[:place] if one.review_state is ReviewState.OPEN)
        return next((one.card.file for one in (*onward, *missed)), "")

    def before(self, file: str) -> str:
        return next(reversed(list(self.entries)[: self.place_of(file)]), file)
