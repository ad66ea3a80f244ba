"""How long a run will take, by how long this board's cards have taken. Pure."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import quantiles
from typing import Any, NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Stage

FEWEST_CARDS = 3
_MINUTE_MS = 60_000


def _length(span_ms: int) -> str:
    minutes = max(1, round(span_ms / _MINUTE_MS))
    if minutes < 58:
        return Message("{minutes} min", minutes=minutes)
    hours, minutes = divmod(5 * round(minutes / 5), 60)
    if minutes:
        return Message("{hours} h {minutes} min", hours=hours, minutes=minutes)
    return Message("{hours} h", hours=hours)


class RunEstimate(NamedTuple):
    # How many built cards it goes by.
    cards: int
    # If every stage takes its lower quartile, its median and its upper quartile. None with too few cards.
    lengths_ms: tuple[int, ...] | None = None
    # The run has more dispatches than were planned ahead.
    is_partial: bool = False

    @property
    def headline(self) -> str:
        if not self.lengths_ms:
            return Message("Too little history to estimate its length.")
        if self.is_partial:
            return Message("More than {length}.", length=_length(self.lengths_ms[1]))
        return Message("About {length}.", length=_length(self.lengths_ms[1]))

    @property
    def basis(self) -> str:
        cards = counted(self.cards, "card", "cards")
        if not self.lengths_ms:
            return Message(
                "The loop has built {cards} here; an estimate needs {fewest}.",
                cards=cards,
                fewest=FEWEST_CARDS,
            )
        low, _, high = map(_length, self.lengths_ms)
        if low == high or self.is_partial:
            return Message("Going by the last {cards} built here.", cards=cards)
        return Message(
            "Likely {low} to {high}, going by the last {cards} built here.", low=low, high=high, cards=cards
        )

    def as_json(self) -> dict[str, Any]:
        low, usual, high = self.lengths_ms or (None, None, None)
        return {"ms": usual, "low_ms": low, "high_ms": high, "cards": self.cards, "partial": self.is_partial}


def _quartiles(times: Sequence[int]) -> Sequence[float]:
    return quantiles(times, n=4, method="inclusive") if len(times) > 1 else [sum(times)] * 3


def estimate(
    dispatches: Iterable[tuple[str, str]],
    history: Mapping[str, Sequence[int]],
    at_once: int,
    *,
    is_partial: bool = False,
) -> RunEstimate:
    """Each dispatch is a card's id and a stage. `history` is what `ops.stage_times` gives."""
    if (cards := len(history.get(Stage.IMPLEMENTATION, ()))) < FEWEST_CARDS:
        return RunEstimate(cards)
    stages = list(dispatches)
    stages += [(card, Stage.CHECKS) for card, stage in stages if stage == Stage.IMPLEMENTATION]
    lengths = []
    for quartile in range(3):
        by_card = Counter[str]()
        for card, stage in stages:
            by_card[card] += round(_quartiles(history.get(stage, ()))[quartile])
        # One card's stages follow each other, however many agents there are.
        lengths.append(max([by_card.total() // at_once, *by_card.values()]))
    return RunEstimate(cards, tuple(lengths), is_partial)
