"""Moments as the local clock shows them."""

import re
from datetime import datetime, timedelta

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.text import quoted

_TIME = re.compile(r"(\d\d?)(?:[:.](\d\d))?\s*([ap]m)?")


def local(moment: int) -> datetime:
    return datetime.fromtimestamp(moment / 1000)


def time_of_day(moment: int, now: int) -> str:
    """With the date, unless it is within a day."""
    return local(moment).strftime("%H:%M" if abs(moment - now) < 20 * 3_600_000 else "%d %b %H:%M")


def next_time(text: str, now: int) -> int:
    """When the clock next shows `text`, such as 07:00 or 7am."""
    found = _TIME.fullmatch(text.strip().lower())
    hour, minute, half = (int(found[1]), int(found[2] or 0), found[3]) if found else (24, 0, None)
    if hour > (12 if half else 23) or minute > 59:
        raise UsageError(f"{quoted(text)} is not a time of day such as 07:00 or 7am.")
    hour = hour % 12 + 12 * (half == "pm") if half else hour
    moment = local(now).replace(hour=hour, minute=minute, second=0, microsecond=0)
    return round((moment if moment > local(now) else moment + timedelta(days=1)).timestamp() * 1000)
