"""One line in the person's crontab. Every other line stays, byte for byte."""

import os
import re
import shlex

from kanban_desktop.model.message import Message
from kanban_desktop.scheduling.schedule import Schedule
from kanban_desktop.scheduling.system_scheduler import SystemScheduler, entry_name, write_launcher
from kanban_desktop.scheduling.timetable import Repeat

# Vixie's cron and its heirs say the first, and BusyBox the second.
_NO_CRONTAB = re.compile(rb"no crontab for|can't open '[^'/]+': No such file")
# Crons end a command at a %, and disagree on how to escape that and a backslash. So the shell makes both.
_SPECIAL = {"%": "\"$(printf '\\045')\"", "\\": "\"$(printf '\\134')\""}


def _quoted(path: str) -> str:
    return "".join(_SPECIAL.get(part) or shlex.quote(part) for part in re.split(r"([%\\])", path) if part)


def _mark(schedule: Schedule) -> bytes:
    return f" # {entry_name(schedule)}".encode()


def _when(schedule: Schedule) -> str:
    first, days = schedule.timetable.first, schedule.timetable.weekdays
    dates = {
        Repeat.ONCE: f"{first.day} {first.month} *",
        Repeat.WEEKNIGHT: f"* * {days[0]}-{days[-1]}",
        Repeat.NIGHT: "* * *",
    }
    return f"{first.minute} {first.hour} {dates[schedule.timetable.repeat]}"


class Cron(SystemScheduler):
    program = "crontab"

    def _lines(self) -> list[bytes]:
        """Raises unless it is sure, since a crontab that was taken for empty would be overwritten."""
        done = self._try("-l")
        if not done.returncode:
            return re.findall(rb"[^\n]*\n|[^\n]+", done.stdout)
        if _NO_CRONTAB.search(done.stderr):
            return []
        raise self._failure(done.stderr.decode(errors="replace"))

    def install(self, schedule: Schedule) -> None:
        line = os.fsencode(f"{_when(schedule)} /bin/sh {_quoted(write_launcher(schedule))}")
        others = b"".join(self._lines())
        if others and not others.endswith(b"\n"):
            others += b"\n"
        self._run("-", stdin=others + line + _mark(schedule) + b"\n")

    def remove(self, schedule: Schedule) -> None:
        lines = self._lines()
        others = [line for line in lines if not line.rstrip().endswith(_mark(schedule))]
        if others != lines:
            self._run("-", stdin=b"".join(others))

    def has(self, schedule: Schedule) -> bool:
        lines = (line.strip() for line in self._lines())
        return any(line.endswith(_mark(schedule)) and not line.startswith(b"#") for line in lines)

    def caveat(self) -> str:
        return Message("The computer must be awake then, with its cron daemon running.")
