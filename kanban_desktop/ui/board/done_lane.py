"""Done as a history: the newest card first, and what is old folded away."""

from bisect import bisect_left
from collections.abc import Sequence

from kanban_desktop.model.card import Summary
from kanban_desktop.model.clock import DAY_MS
from kanban_desktop.model.snapshot import rank

_RECENT_MS = 14 * DAY_MS
# So that a board which has rested for a month does not look as if nothing was ever done.
_ALWAYS_SHOWN = 10


def newest_first(card: Summary) -> tuple[int, tuple[float, str, str]]:
    return -card.moved_at, rank(card)


class DoneLane:
    def __init__(self) -> None:
        self.is_unfolded = False
        self._given: Sequence[Summary] = ()
        self._ordered: Sequence[Summary] = ()

    def ordered(self, cards: Sequence[Summary]) -> Sequence[Summary]:
        """Most changes to the board leave Done as it was, and then it is not sorted again."""
        if cards is not self._given:
            # They come by rank, which a stable sort keeps among cards of one moment.
            self._given, self._ordered = cards, sorted(cards, key=lambda card: -card.moved_at)
        return self._ordered

    def count_recent(self, now: int) -> int:
        """How many of the ordered cards are too new to fold."""
        newer = bisect_left(self._ordered, _RECENT_MS - now, key=lambda card: -card.moved_at)
        return min(len(self._ordered), max(newer, _ALWAYS_SHOWN))
