"""One schedule: what it starts, when, and how its starts went."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Self

from kanban_desktop.model.address import Address
from kanban_desktop.model.clock import local, next_time
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.spending import dollars
from kanban_desktop.model.text import counted
from kanban_desktop.scheduling.timetable import LATEST, Timetable, shown

# A scheduler may fire a moment early, and the program takes a while to start.
_EARLIEST, _ON_ITS_WAY = timedelta(seconds=30), timedelta(minutes=3)


class SchedulerKind(StrEnum):
    SYSTEMD = "systemd"
    CRON = "cron"
    LAUNCHD = "launchd"
    TASK_SCHEDULER = "task-scheduler"


class ScheduledOptions(NamedTuple):
    """As `kanban loop run` takes them. What is left out is read from the settings at each start."""

    until: str = ""
    agent: str = ""
    max_dispatches: int | None = None
    max_cost: float | None = None

    def as_flags(self) -> list[str]:
        given = {name: value for name, value in self._asdict().items() if value not in ("", None)}
        return [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]

    def in_words(self) -> str:
        until = Message("until {time_of_day}", time_of_day=self.until) if self.until else ""
        dispatches = counted(self.max_dispatches, "dispatch", "dispatches") if self.max_dispatches else ""
        return joined(" · ", [until, self.agent, dispatches, dollars(self.max_cost) if self.max_cost else ""])


class MissedStarts(NamedTuple):
    number: int
    latest: datetime

    def in_words(self) -> str:
        if self.number == 1:
            return Message(
                "The scheduled start of {moment} was missed, and is not made up.", moment=shown(self.latest)
            )
        return Message(
            "{count} scheduled starts were missed, the last on {moment}. They are not made up.",
            count=self.number,
            moment=shown(self.latest),
        )


@dataclass(frozen=True)
class Schedule:
    id: str
    project: Path
    timetable: Timetable
    scheduler: SchedulerKind
    # Every start up to here has been made, or counted as missed.
    settled_until: datetime
    options: ScheduledOptions = field(default_factory=ScheduledOptions)
    server: Address | None = None
    # What a scheduler's bare environment lacks. None is a secret.
    variables: Mapping[str, str] = field(default_factory=dict)
    last_start: datetime | None = None
    # Why the last start led to no run, or to one that failed.
    problem: str = ""
    # Those just before the last start, or since it.
    missed: MissedStarts | None = None

    def next_start(self, now: datetime) -> datetime | None:
        return next(self.timetable.starts_after(max(now - _ON_ITS_WAY, self.settled_until)), None)

    def _with_missed(self, starts: list[datetime]) -> MissedStarts | None:
        """Counted since the last start that was made."""
        is_since = self.missed and (not self.last_start or self.missed.latest > self.last_start)
        earlier = self.missed if is_since else None
        if not starts:
            return earlier
        return MissedStarts(len(starts) + (earlier.number if earlier else 0), starts[-1])

    def missed_by(self, now: datetime) -> MissedStarts | None:
        """It needs no word from the scheduler, which may be what is broken."""
        starts = self.timetable.starts_between(self.settled_until, now - _ON_ITS_WAY)
        return self._with_missed(starts) or self.missed

    def _latest_for(self, start: datetime) -> datetime:
        if not self.options.until:
            return start + LATEST
        return min(start + LATEST, local(next_time(self.options.until, round(start.timestamp() * 1000))))

    def fired(self, now: datetime) -> tuple[Self, bool]:
        """Its next state, and whether a run starts. However many are owed, there is one run at most."""
        if not (owed := self.timetable.starts_between(self.settled_until, now + _EARLIEST)):
            return self, False
        settled = replace(self, settled_until=owed[-1])
        if now >= self._latest_for(owed[-1]):
            return replace(settled, missed=self._with_missed(owed)), False
        return replace(settled, missed=self._with_missed(owed[:-1]), last_start=now, problem=""), True
