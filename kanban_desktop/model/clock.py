"""Moments as the local clock shows them, and durations as people type them."""

import re
import time
from datetime import UTC, datetime, timedelta

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

_TIME = r"(\d\d?)(?:[:.](\d\d))?\s*([ap]m)?"
HOUR_MS, DAY_MS = 3_600_000, 86_400_000
_UNIT_MS = {"s": 1000, "m": 60_000, "h": HOUR_MS, "d": DAY_MS}
_SPAN = r"(\d{1,6}(?:\.\d+)?)\s*([smhd])\s*"


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def duration(text: str) -> int:
    if not re.fullmatch(f"(?:{_SPAN}){{0,4}}", text := text.strip().lower()):
        raise UsageError(Message("{text} is not a duration such as 30m, 2h or 1h30m.", text=quoted(text)))
    return round(sum(float(number) * _UNIT_MS[unit] for number, unit in re.findall(_SPAN, text)))


def read_moment(text: str) -> int:
    """Epoch milliseconds, or an ISO date, which is in UTC unless it says otherwise."""
    try:
        if re.fullmatch(r"\d{1,15}(\.\d+)?", text := text.strip()):
            return int(float(text))
        moment = datetime.fromisoformat(text)
        return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise UsageError(
            Message("{text} is not epoch milliseconds, or a date such as 2026-12-25.", text=quoted(text))
        ) from None


def in_words(ms: int) -> str:
    minutes = round(max(ms, 0) / 60_000)
    if ms < 60_000:
        return Message("{count} s", count=max(ms, 0) // 1000)
    if minutes < 120:
        return Message("{minutes} min", minutes=minutes)
    return (
        Message("{count} h", count=f"{round(minutes / 60, 1):g}")
        if minutes < 48 * 60
        else Message("{count} days", count=f"{round(minutes / 1440, 1):g}")
    )


def local(moment: int) -> datetime:
    return datetime.fromtimestamp(moment / 1000)


def time_of_day(moment: int, now: int) -> str:
    """With the date, unless it is within a day."""
    return local(moment).strftime("%H:%M" if abs(moment - now) < 20 * HOUR_MS else "%d %b %H:%M")


def next_time(text: str, now: int) -> int:
    """When the clock next shows `text`, such as 07:00 or 7am."""
    found = re.fullmatch(_TIME, text.strip().lower())
    hour, minute, half = (int(found[1]), int(found[2] or 0), found[3]) if found else (24, 0, None)
    if hour > (12 if half else 23) or minute > 59:
        raise UsageError(Message("{text} is not a time of day such as 07:00 or 7am.", text=quoted(text)))
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    moment = local(now).replace(hour=hour, minute=minute, second=0, microsecond=0)
    return round((moment if moment > local(now) else moment + timedelta(days=1)).timestamp() * 1000)
