"""What a CLI's final error means, and when a spent allowance comes back.

Only the final error is ever given to this. The rest of the output may quote any words.
"""

import re
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from kanban_desktop.model.vocabulary import Cause

ALLOWANCE: str = Cause.ALLOWANCE
RATE_LIMIT: str = Cause.RATE_LIMIT
SIGN_IN: str = Cause.SIGN_IN
NETWORK: str = Cause.NETWORK
MODEL: str = Cause.MODEL
THINKING: str = Cause.THINKING
ERROR: str = Cause.ERROR


_SPENT = (
    r"you've (?:hit|reached) your (?!rate limit)[\w -]{0,30}limit|you're out of usage"
    r"|you hit your spend cap|the usage limit has been reached"
    r"|weekly usage limit reached|(?<!disk )quota exceeded|(?:402 )?you have no quota"
    r"|(?:you have exceeded|you exceeded) your [\w ]{0,30}(?:allowance|quota)"
    r"|credit balance is too low|your workspace is out of credits"
)
# The first that fits.
_WORDINGS = {
    Cause.THINKING: r"reasoning[ ._-]effort",
    Cause.MODEL: r"is not included in your|cannot use this model|no supported model"
    r"|issue with the selected model"
    r"|\bmodel\b[^\n]{0,220}(?:does not exist|not available|not found|not supported)",
    Cause.ALLOWANCE: _SPENT,
    Cause.SIGN_IN: r"\b401\b|not logged in|no authentication|authentication (?:required|failed)"
    r"|authorization error|access token could not be refreshed",
    Cause.RATE_LIMIT: r"\b429\b|rate limit|resource_exhausted|overloaded|at capacity",
    Cause.NETWORK: r"connection (?:failed|refused|reset)|could not connect|error sending request"
    r"|stream disconnected|high demand|internal server error|econnrefused|enotfound|etimedout",
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_IN = re.compile(r"(?:resets?|try again) in (\d{1,4}) (minute|hour|day)")
_AT = re.compile(
    r"(?:resets?|try again)(?: at| on)? "
    rf"(?:(?P<month>{'|'.join(_MONTHS)})\w* (?P<day>\d\d?)\w*,? (?:(?P<year>\d{{4}}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d))?\s?(?P<half>am|pm)(?: \((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)


def _plain(text: str) -> str:
    return text.replace("’", "'").lower()


def by_wording(error: str) -> Cause:
    text = _plain(error)
    return next((cause for cause, pattern in _WORDINGS.items() if re.search(pattern, text)), Cause.ERROR)


def last_error(stderr: str) -> str:
    """From the last line that calls itself an error, or else the last line. Warnings come before it."""
    lines = stderr.strip().split("\n")
    starts = [number for number, line in enumerate(lines) if re.match(r"\w*error:", line.lower())]
    return "\n".join(lines[starts[-1] if starts else -1 :])


def is_limit_message(text: str) -> bool:
    """Whether this is nothing but a CLI's limit message, as opposed to words about one."""
    return len(text) < 400 and re.match(rf"\s*(?:\w*error: )*(?:{_SPENT})", _plain(text)) is not None


def _zone(name: str | None) -> tzinfo | None:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name) if name else None
    return None


def reset_time(error: str, now: int) -> int | None:
    """A time with no zone is local. One given to the minute counts from that minute's end."""
    if wait := _IN.search(_plain(error)):
        return now + round(timedelta(**{f"{wait[2]}s": int(wait[1])}).total_seconds() * 1000)
    if not (found := _AT.search(error)):
        return None
    today = datetime.fromtimestamp(now / 1000, _zone(found["zone"]))
    hour = int(found["hour"]) % 12
    if found["half"].lower() == "pm":
        hour += 12
    try:
        moment = today.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
        if found["month"]:
            month = _MONTHS.index(found["month"].lower()) + 1
            year = int(found["year"] or (today.year + 1 if month < today.month else today.year))
            moment = moment.replace(year=year, month=month, day=int(found["day"]))
        # A time that has only just passed is a slow reset, not tomorrow's.
        elif moment < today - timedelta(minutes=15):
            moment += timedelta(days=1)
        return round(moment.timestamp() * 1000) + 60_000
    except (ValueError, OverflowError):
        return None
