"""How much of a subscription is left, as its CLI tells it."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple


class Usage(NamedTuple):
    # Percent.
    remaining: float
    resets_at: int | None = None

    @classmethod
    def after(cls, used_percent: float, resets_at_s: float | None) -> "Usage":
        remaining = max(0.0, min(100.0, round(100 - float(used_percent), 1)))
        return cls(remaining, round(resets_at_s * 1000) if resets_at_s else None)


def epoch_seconds(iso: str | None) -> float | None:
    return datetime.fromisoformat(iso).timestamp() if iso else None


def binding(windows: Iterable[Usage]) -> Usage | None:
    """Of a 5-hour and a weekly limit, the one with least left. Of two spent ones, the later to reset."""
    return min(
        windows, key=lambda window: (window.remaining, -(window.resets_at or float("inf"))), default=None
    )
