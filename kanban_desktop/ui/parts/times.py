"""Times as people say them."""

from datetime import date

from kanban_desktop.model.clock import local


def exact(moment: int) -> str:
    return local(moment).strftime("%d %b %Y, %H:%M").lstrip("0")


def day_of(day: date) -> str:
    return day.strftime("%d %b" if day.year == date.today().year else "%d %b %Y").lstrip("0")


def ago(moment: int, now: int) -> str:
    minutes, days = (now - moment) // 60_000, (local(now).date() - local(moment).date()).days
    if minutes < 60:
        return f"{minutes} min" if minutes >= 1 else "now"
    if days <= 1:
        return "Yesterday " * days + local(moment).strftime("%H:%M")
    return exact(moment).partition(",")[0]


def elapsed(since: int, now: int) -> str:
    minutes, seconds = divmod(max(0, now - since) // 1000, 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
