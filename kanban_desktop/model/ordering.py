"""Positions for cards that enter a column, changing as few other cards as possible."""

from collections.abc import Iterable

STEP = 1000
_SMALLEST_GAP = 0.001
# Cards that must shift anyway leave this much, or the very next drop there would shift them again.
_ROOMY_GAP = 8


def _between(above: float, below: float, count: int) -> list[float]:
    gap = (below - above) / (count + 1)
    digits = 0 if gap >= 2 else 6
    return [float(round(above + gap * number, digits)) for number in range(1, count + 1)]


def place(count: int, above: float | None, below: Iterable[float]) -> list[float]:
    """Positions for `count` cards that go under `above` and over the cards at `below`.

    Where the gap is used up, the result is longer than `count`: the rest are new positions for the
    first cards of `below`.
    """
    needed: float = _SMALLEST_GAP
    for position in below:
        if above is None:
            return [position - STEP * number for number in range(count, 0, -1)]
        if (position - above) / (count + 1) >= needed:
            return _between(above, position, count)
        count, needed = count + 1, _ROOMY_GAP
    return [float((above or 0) + STEP * number) for number in range(1, count + 1)]
