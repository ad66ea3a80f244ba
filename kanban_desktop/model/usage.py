"""How much of a subscription is left, as its CLI tells it."""

from collections.abc import Iterable
from typing import NamedTuple


class Usage(NamedTuple):
    # Percent.
    remaining: float
    resets_at: int | None = None


def binding(windows: Iterable[Usage]) -> Usage | None:
    """Of a 5-hour and a weekly limit, the one with least left. Of two spent ones, the later to reset."""
    return min(
        windows, key=lambda window: (window.remaining, -(window.resets_at or float("inf"))), default=None
    )
