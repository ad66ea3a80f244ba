"""When a template recurs: the rule as people type it, and the days on which it falls."""

import re
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple, assert_never

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

_DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKLY_IN_WORDS = (
    Message("Every Monday"),
    Message("Every Tuesday"),
    Message("Every Wednesday"),
    Message("Every Thursday"),
    Message("Every Friday"),
    Message("Every Saturday"),
    Message("Every Sunday"),
)
_FILLER = ("every", "each", "on", "the", "of")
_DAY = timedelta(days=1)
# A shorter month has it on its last day.
LAST_DAY = 31


class RepeatPeriod(StrEnum):
    DAILY = "daily"
    WEEKDAYS = "weekdays"
    WEEKLY = "weekly"
    MONTHLY = "monthly"


class Recurrence(NamedTuple):
    period: RepeatPeriod
    # Of the week, where Monday is 0, or of the month.
    day: int = 0

    @property
    def rule(self) -> str:
        """As a template's file has it."""
        if self.period is RepeatPeriod.WEEKLY:
            return f"weekly on {_DAY_NAMES[self.day]}"
        return f"monthly on {self.day}" if self.period is RepeatPeriod.MONTHLY else self.period.value

    @property
    def in_words(self) -> str:
        match self.period:
            case RepeatPeriod.DAILY:
                return Message("Every day")
            case RepeatPeriod.WEEKDAYS:
                return Message("On weekdays")
            case RepeatPeriod.WEEKLY:
                return _WEEKLY_IN_WORDS[self.day]
            case RepeatPeriod.MONTHLY if self.day == LAST_DAY:
                return Message("Monthly, on the last day")
            case RepeatPeriod.MONTHLY:
                return Message("Monthly, on day {day}", day=self.day)
            case _:
                assert_never(self.period)

    def falls_on(self, day: date) -> bool:
        match self.period:
            case RepeatPeriod.DAILY:
                return True
            case RepeatPeriod.WEEKDAYS:
                return day.weekday() < 5
            case RepeatPeriod.WEEKLY:
                return day.weekday() == self.day
            case RepeatPeriod.MONTHLY:
                return day.day == self.day or (day.day < self.day and (day + _DAY).day == 1)
            case _:
                assert_never(self.period)

    def last_until(self, day: date) -> date:
        while not self.falls_on(day):
            day -= _DAY
        return day

    def first_from(self, day: date) -> date:
        while not self.falls_on(day):
            day += _DAY
        return day


def _weekday(word: str) -> int | None:
    stem = word.removesuffix("s")
    return next((n for n, name in enumerate(_DAY_NAMES) if len(stem) > 2 and name.startswith(stem)), None)


def read_recurrence(text: str) -> Recurrence | None:
    """None for a template that does not recur."""
    match [word for word in re.split(r"[\s,:]+", text.lower()) if word and word not in _FILLER]:
        case [] if not text.strip():
            return None
        case ["never" | "no" | "none" | "off"]:
            return None
        case ["daily" | "day"]:
            return Recurrence(RepeatPeriod.DAILY)
        case ["weekdays" | "weekday"]:
            return Recurrence(RepeatPeriod.WEEKDAYS)
        case ["weekly" | "week"]:
            return Recurrence(RepeatPeriod.WEEKLY, 0)
        case ["monthly" | "month"]:
            return Recurrence(RepeatPeriod.MONTHLY, 1)
        case ["monthly" | "month", "last"] | ["monthly" | "month", "last", "day"]:
            return Recurrence(RepeatPeriod.MONTHLY, LAST_DAY)
        case ["monthly" | "month", word] | ["monthly" | "month", "day", word]:
            if number := re.fullmatch(r"(0?[1-9]|[12][0-9]|3[01])(?:st|nd|rd|th|\.)?", word):
                return Recurrence(RepeatPeriod.MONTHLY, int(number[1]))
        case ["weekly" | "week", word] | [word] if (weekday := _weekday(word)) is not None:
            return Recurrence(RepeatPeriod.WEEKLY, weekday)
    raise UsageError(
        Message(
            "{text} is not a rule such as daily, weekdays, weekly on monday or monthly on 15.",
            text=quoted(text),
        )
    )


def read_day(text: str) -> date:
    """Only year first, since 01/02 is another day in another country."""
    if found := re.fullmatch(r"(2[0-9]{3})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})", text.strip()):
        try:
            return date(*map(int, found.groups()))
        except ValueError:
            pass
    raise UsageError(Message("{text} is not a date such as 2026-12-25.", text=quoted(text)))
