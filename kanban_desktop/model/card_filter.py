"""The filter box's language: words, and terms such as `label:`, `parent:`, `file:` and `since:`."""

import re
import time
from collections.abc import Iterator, Sequence, Set
from datetime import date, datetime, timedelta
from typing import NamedTuple

from kanban_desktop.model import changed_files
from kanban_desktop.model.card import Summary
from kanban_desktop.model.clock import DAY_MS, HOUR_MS
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot, status_of
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import CardState

_TERM = r'(?:(assignee|label|parent|state|file|since|before):)?(?:"([^"]*)"?|(\S*))'
_SPAN = r"(\d{1,4})([hdw])"
_SPAN_MS = {"h": HOUR_MS, "d": DAY_MS, "w": 7 * DAY_MS}
_DAYS_AGO = {"today": 0, "yesterday": 1}
STATES: dict[str, str] = {
    "needs-you": Message("Needs you"),
    CardState.RUNNING: Message("Running"),
    CardState.BLOCKED: Message("Blocked"),
    CardState.FAILED: Message("Attempt failed"),
    CardState.WAITING: Message("Waits for another card"),
    CardState.PARENT: Message("Waits for its children"),
    CardState.ON_HOLD: Message("On hold"),
    CardState.UNDEFINED: Message("Needs definition"),
    CardState.REVIEW: Message("Ready for review"),
    CardState.PULL_REQUEST: Message("Waits for its pull request"),
}
_NO_DAY = Message(
    "{text} is not a day such as 2026-12-25, today or yesterday, or a span such as 12h, 7d or 2w."
)


def term(key: str, value: str) -> str:
    return f'{key}:"{value}"' if " " in value else f"{key}:{value}"


def _start_of(text: str) -> int | None:
    """The local midnight that begins a day, or the moment so long ago."""
    if span := re.fullmatch(_SPAN, text):
        return round(time.time() * 1000) - int(span[1]) * _SPAN_MS[span[2]]
    try:
        day = date.today() - timedelta(_DAYS_AGO[text]) if text in _DAYS_AGO else date.fromisoformat(text)
        return round(datetime.combine(day, datetime.min.time()).timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        return None


class CardFilter(NamedTuple):
    """A card must have every word, and one of the values given for each key."""

    words: tuple[str, ...] = ()
    assignees: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()
    states: frozenset[str] = frozenset()
    # Limits on when a card came to its column.
    since: int | None = None
    before: int | None = None
    # What is wrong with a term, which then limits nothing.
    fault: str = ""
    # Each is the end of a parent's id, its whole title, or "none".
    parents: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, text: str) -> "CardFilter":
        found = re.findall(_TERM, text.casefold())
        terms = [(key, inner or bare) for key, inner, bare in found if inner or bare]

        def values(wanted: str) -> frozenset[str]:
            return frozenset(value for key, value in terms if key == wanted)

        def moments(wanted: str) -> list[int]:
            return [moment for moment in map(_start_of, values(wanted)) if moment is not None]

        words = [value for key, value in terms if not key]
        words += [changed_files.search_word(value) for key, value in terms if key == "file"]
        no_days = [value for key, value in terms if key in ("since", "before") and _start_of(value) is None]
        return cls(
            tuple(words),
            values("assignee"),
            values("label"),
            values("state"),
            since=max(moments("since"), default=None),
            before=min(moments("before"), default=None),
            fault=_NO_DAY.format(text=quoted(no_days[0])) if no_days else "",
            parents=values("parent"),
        )

    def __bool__(self) -> bool:
        return self != CardFilter()

    def has_words(self, card: Summary) -> bool:
        """In what shows on the board. The index knows the longer texts."""
        text = f"{card.title}\n{card.id}\n{' '.join(card.labels)}".casefold()
        return all(word in text for word in self.words)

    def _in_states(self, board: Snapshot, cards: Sequence[Summary]) -> Iterator[Summary]:
        # Imported here: every list goes through a filter, and few name a state.
        from kanban_desktop.model.status_line import NEEDS_A_PERSON, status_line_of

        for card in cards:
            state = status_line_of(board, card).state
            names = [state, status_of(card, board.columns), "needs-you" if state in NEEDS_A_PERSON else ""]
            names += [CardState.RUNNING] if state is CardState.ASKS else []
            names += [CardState.ON_HOLD] if card.on_hold else []
            if not self.states.isdisjoint(names):
                yield card

    def _has_parent(self, board: Snapshot, name: str) -> bool:
        if not name:
            return "none" in self.parents
        parent = board.needed(name)
        if parent and parent.title.casefold() in self.parents:
            return True
        return (parent.id if parent else name).casefold().endswith(tuple(self.parents))

    def among(
        self, board: Snapshot, cards: Sequence[Summary], with_words: Set[str] = frozenset()
    ) -> Sequence[Summary]:
        """`with_words` holds the files that have the words."""
        if self.words:
            cards = [card for card in cards if card.file in with_words]
        if self.since is not None:
            cards = [card for card in cards if card.moved_at >= self.since]
        if self.before is not None:
            cards = [card for card in cards if 0 < card.moved_at < self.before]
        if self.labels:
            cards = [card for card in cards if not self.labels.isdisjoint(map(str.casefold, card.labels))]
        if self.parents:
            names = {name for name in {card.parent for card in cards} if self._has_parent(board, name)}
            cards = [card for card in cards if card.parent in names]
        if self.assignees:
            kinds = {card.assignee for card in cards}
            wanted = {
                one for one in kinds if not self.assignees.isdisjoint(map(str.casefold, one or ("none",)))
            }
            cards = [card for card in cards if card.assignee in wanted]
        return list(self._in_states(board, cards)) if self.states else cards
