"""When a schedule starts, and which starts were missed.

Moments are as the local clock shows them, as a scheduler's are. So a start in the hour that summer time
skips or repeats is still one start.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.model.message import Message

# A start that comes later, as when a laptop is opened in the morning, would work while its owner does.
LATEST = timedelta(hours=2)
_DAY = timedelta(days=1)
# An earlier hour belongs to the night that began the day before.
_MORNING = 6


class Repeat(StrEnum):
    ONCE = "once"
    WEEKNIGHT = "weeknight"
    NIGHT = "night"


class Timetable(NamedTuple):
    # No start is before this, and each is at its time of day.
    first: datetime
    repeat: Repeat

    @property
    def weekdays(self) -> range:
        """Monday is 1 and Sunday 7."""
        if self.repeat is not Repeat.WEEKNIGHT:
            return range(1, 8)
        return range(2, 7) if self.first.hour < _MORNING else range(1, 6)

    def starts_after(self, moment: datetime) -> Iterator[datetime]:
        """Endless, unless it is for once."""
        if self.repeat is Repeat.ONCE:
            if self.first > moment:
                yield self.first
            return
        start = max(self.first, datetime.combine(moment.date(), self.first.time()))
        while True:
            if start > moment and start.isoweekday() in self.weekdays:
                yield start
            start += _DAY

    def starts_between(self, after: datetime, until: datetime) -> list[datetime]:
        found = []
        for start in self.starts_after(after):
            if start > until:
                break
            found.append(start)
        return found

    def in_words(self) -> str:
        time = f"{self.first:%H:%M}"
        if self.repeat is Repeat.ONCE:
            return Message("Once, on {date} at {time}", date=f"{self.first:%Y-%m-%d}", time=time)
        if self.repeat is Repeat.NIGHT:
            return Message("Every night at {time}", time=time)
        if self.first.hour < _MORNING:
            return Message("Every weeknight at {time}, early on Tuesday to Saturday", time=time)
        return Message("Every weeknight at {time}, Monday to Friday", time=time)


def shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
