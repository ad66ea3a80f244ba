"""The filter box's language: words, and `assignee:`, `label:` and `state:` terms."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from kanban_desktop.model.card import Summary
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot, status_of
from kanban_desktop.model.status_line import NEEDS_A_PERSON, status_line_of
from kanban_desktop.model.vocabulary import CardState

_TERM = re.compile(r'(?:(assignee|label|state):)?(?:"([^"]*)"?|(\S*))')
STATES: dict[str, str] = {
    "needs-you": Message("Needs you"),
    CardState.RUNNING: Message("Running"),
    CardState.BLOCKED: Message("Blocked"),
    CardState.FAILED: Message("Attempt failed"),
    CardState.WAITING: Message("Waits for another card"),
    CardState.UNDEFINED: Message("Needs definition"),
    CardState.REVIEW: Message("Ready for review"),
}


def term(key: str, value: str) -> str:
    return f'{key}:"{value}"' if " " in value else f"{key}:{value}"


class CardFilter(NamedTuple):
    """A card must have every word, and one of the values given for each key."""

    words: tuple[str, ...] = ()
    assignees: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()
    states: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, text: str) -> "CardFilter":
        terms = [(key, inner or bare) for key, inner, bare in _TERM.findall(text.casefold()) if inner or bare]

        def values(wanted: str) -> frozenset[str]:
            return frozenset(value for key, value in terms if key == wanted)

        words = tuple(value for key, value in terms if not key)
        return cls(words, values("assignee"), values("label"), values("state"))

    def __bool__(self) -> bool:
        return any(self)

    def has_words(self, card: Summary) -> bool:
        """In what shows on the board. The index knows the longer texts."""
        text = f"{card.title}\n{card.id}\n{' '.join(card.labels)}".casefold()
        return all(word in text for word in self.words)

    def _has_state(self, board: Snapshot, card: Summary) -> bool:
        state = status_line_of(board, card).state
        names = [state, status_of(card, board.columns), "needs-you" if state in NEEDS_A_PERSON else ""]
        names += [CardState.RUNNING] if state is CardState.ASKS else []
        return not self.states.isdisjoint(names)

    def among(
        self, board: Snapshot, cards: Sequence[Summary], with_words: Set[str] = frozenset()
    ) -> Sequence[Summary]:
        """`with_words` holds the files that have the words."""
        if self.words:
            cards = [card for card in cards if card.file in with_words]
        if self.labels:
            cards = [card for card in cards if not self.labels.isdisjoint(map(str.casefold, card.labels))]
        if self.assignees:
            kinds = {card.assignee for card in cards}
            wanted = {
                one for one in kinds if not self.assignees.isdisjoint(map(str.casefold, one or ("none",)))
            }
            cards = [card for card in cards if card.assignee in wanted]
        return [card for card in cards if self._has_state(board, card)] if self.states else cards
