"""Times as people say them."""

from datetime import date

from PySide6.QtCore import QDate

from kanban_desktop.model.clock import local
from kanban_desktop.ui.language import date_in, tr


def _with_year(day: date) -> str:
    return date_in(QDate(day.year, day.month, day.day), year=True)


def exact(moment: int) -> str:
    return tr(
        "{with_year}, {strftime}",
        with_year=_with_year(local(moment)),
        strftime=local(moment).strftime("%H:%M"),
    )


def day_of(day: date) -> str:
    return date_in(QDate(day.year, day.month, day.day), year=day.year != date.today().year)


def ago(moment: int, now: int) -> str:
    minutes, days = (now - moment) // 60_000, (local(now).date() - local(moment).date()).days
    if minutes < 60:
        return tr("{minutes} min", minutes=minutes) if minutes >= 1 else tr("now")
    if days <= 1:
        clock = local(moment).strftime("%H:%M")
        return tr("Yesterday {clock}", clock=clock) if days > 0 else clock
    return _with_year(local(moment))


def elapsed(since: int, now: int) -> str:
    minutes, seconds = divmod(max(0, now - since) // 1000, 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
