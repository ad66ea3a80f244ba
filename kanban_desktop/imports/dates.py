"""Dates as trackers and spreadsheets write them. The order of day and month is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.model import spaces
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted, some


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"


# How each month's name begins. Jira writes it in the language of whoever exports.
_MONTH_NAMES = (
    "jan ene gen jän sty oca ian янв 一月",
    "feb fev fév lut şub фев 二月",
    "mar mär mrz mrt maa мар 三月",
    "apr abr avr kwi nis апр 四月",
    "may mai mag mei maj май мая 五月",
    "jun juin giu cze haz iun июн 六月",
    "jul juil lug lip tem iul июл 七月",
    "aug ago aoû aou sie ağu авг 八月",
    "sep set wrz eyl сен 九月",
    "oct okt out ott paź eki окт 十月",
    "nov lis kas noi ноя 十一月",
    "dec dez dic déc gru ara дек 十二月",
)
_MONTH_OF = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_LONGEST = 80
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
# A weekday, a zone's name in brackets, and the words between the numbers.
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\(.*\)$|\b(?:at|de|of|um|à)\b|(?<=\d)(?:st|nd|rd|th)\b"
)
_HALF_DAY = re.compile(r"(?<![a-z])(?:(?P<am>a)|p)\.? ?m\b\.?|(?P<early>上午|午前|오전)|下午|午後|오후")
_TIME = re.compile(
    r"t?(?<!\d)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? *(?P<utc>z|utc|gmt)? *(?P<offset>[+-]\d\d:?\d\d)? *$"
)
_NUMBERED_MONTH = re.compile(r"(\d\d?)[月월]")
_PART = re.compile(r"(?:[^\W\d_年日년일])+|\d+")
_SEPARATORS = frozenset(" /.,-年日년일")


class _Time(NamedTuple):
    hour: int = 0
    minute: int = 0
    second: int = 0
    zone: tzinfo | None = None


def _split(text: str) -> tuple[str, _Time]:
    """The text without its time of day, and that time."""
    half = _HALF_DAY.search(text)
    text = _HALF_DAY.sub(" ", text)
    if not (found := _TIME.search(text)):
        return text, _Time()
    hour, zone = int(found[1]), UTC if found["utc"] else None
    if half and hour <= 12:
        hour = hour % 12 + (0 if half["am"] or half["early"] else 12)
    if offset := found["offset"]:
        ahead = timedelta(hours=int(offset[1:3]), minutes=int(offset[-2:]))
        zone = timezone(-ahead if offset[0] == "-" else ahead)
    return text[: found.start()], _Time(hour, int(found[2]), int(found[3] or 0), zone)


def _month(part: str) -> int:
    return int(part) if part.isdecimal() else _MONTH_OF.get(part[:4]) or _MONTH_OF.get(part[:3], 0)


def _moment(year: str, month: str, day: str, time: _Time) -> datetime | None:
    """Without a zone it is on this machine's clock, as an export is on its maker's."""
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    with suppress(ValueError, OverflowError, OSError):
        century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
        moment = datetime(century + int(year), _month(month), int(day), *time[:3], tzinfo=time.zone)
        return moment if time.zone else moment.astimezone()
    return None


class _Written(NamedTuple):
    parts: list[str]
    time: _Time
    has_named_month: bool

    def read(self, order: DateOrder) -> datetime | None:
        first, second, third = self.parts
        if len(first) == 4 or (order is DateOrder.YEAR_FIRST and not self.has_named_month):
            return _moment(first, second, third, self.time)
        if not first.isdecimal() or (order is DateOrder.MONTH_FIRST and not self.has_named_month):
            return _moment(third, first, second, self.time)
        return _moment(third, second, first, self.time)


def _written(text: str) -> _Written | None:
    if len(text) > _LONGEST:
        return None
    try:
        day, time = _split(_FILLER.sub(" ", spaces.plain(text).lower()))
    except ValueError:
        return None
    day, numbered = _NUMBERED_MONTH.subn(r"\1 ", day)
    parts = _PART.findall(day)
    if len(parts) != 3 or not _SEPARATORS.issuperset(_PART.sub("", day)):
        return None
    return _Written(parts, time, bool(numbered) or not all(map(str.isdecimal, parts)))


def _in_numbers(texts: Iterable[str]) -> list[_Written]:
    """The dates whose order is not plain to see."""
    written = filter(None, map(_written, set(texts)))
    return [one for one in written if not one.has_named_month and len(one.parts[0]) < 4]


def _fitting(written: list[_Written], orders: set[DateOrder]) -> set[DateOrder]:
    """The orders in which every one of these dates exists. One that exists in none is no date."""
    fits = ({order for order in orders if one.read(order)} for one in written)
    return orders.intersection(*filter(None, fits))


def _possible_orders(texts: Iterable[str]) -> set[DateOrder]:
    written, orders = _in_numbers(texts), {DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST}
    # 25/03/04 may begin with its year. The sign of that is a last number that varies more than the first.
    if len({one.parts[2] for one in written}) > len({one.parts[0] for one in written}):
        orders.add(DateOrder.YEAR_FIRST)
    return _fitting(written, orders)


def is_date(text: str) -> bool:
    return bool((written := _written(text)) and any(map(written.read, DateOrder)))


class DateReader:
    """Reads one file's dates, all in one order."""

    def __init__(self, needed: Iterable[str], others: Iterable[str], order: str = "") -> None:
        """`others` are the file's remaining cells, which are looked at if the `needed` ones leave it open."""
        self._orders = {DateOrder(order)} if order else _possible_orders(needed)
        self._others = None if order else others
        self._open: list[str] = []

    def _narrow(self) -> None:
        if self._others is not None:
            # 1.13.25 is more likely a version than a date.
            likely = {one for one in self._others if not re.fullmatch(r"\d\d?\.\d\d?\.\d\d", one)}
            self._orders, self._others = _fitting(_in_numbers(likely), self._orders) or self._orders, None

    def _readings(self, written: _Written) -> set[datetime]:
        orders = self._orders or (DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST)
        return set(filter(None, map(written.read, orders)))

    def iso(self, text: str) -> str | None:
        """With its zone. What is no date stays as it is, and None stands for one that could be two days."""
        if _ISO.match(text):
            with suppress(ValueError, OverflowError, OSError):
                moment = datetime.fromisoformat(text)
                return text if moment.tzinfo else moment.astimezone().isoformat()
        if not (written := _written(text)):
            return text
        if len(self._readings(written)) > 1:
            self._narrow()
        if len(readings := self._readings(written)) > 1:
            self._open.append(text)
            return None
        return readings.pop().isoformat() if readings else text

    @property
    def is_unsettled(self) -> bool:
        return bool(self._open)

    def warnings(self) -> list[str]:
        if not self._open:
            return []
        return [
            Message(
                "The file does not settle whether the day or the month comes first in {dates}, so those "
                "dates stay as text in Activity. To have them read, import with an order of dates: "
                "--dates day-first, month-first or year-first.",
                dates=some([quoted(one) for one in dict.fromkeys(self._open)], 3),
            )
        ]
