"""A task of the user's, in Windows' Task Scheduler."""

from xml.sax.saxutils import escape

from kanban_desktop.model.message import Message
from kanban_desktop.process.start import as_windows_line
from kanban_desktop.scheduling import schedule_files
from kanban_desktop.scheduling.schedule import Schedule
from kanban_desktop.scheduling.system_scheduler import SystemScheduler, entry_name, start_command
from kanban_desktop.scheduling.timetable import Repeat
from kanban_desktop.store import disk

_DAYS = ("", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# By default a task does not start on battery, and is ended after three days.
_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>{trigger}</Triggers>
  <Principals><Principal id="Author"><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>"{program}"</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""


def _trigger(schedule: Schedule) -> str:
    boundary = f"<StartBoundary>{schedule.timetable.first.isoformat()}</StartBoundary>"
    if schedule.timetable.repeat is Repeat.ONCE:
        return f"<TimeTrigger>{boundary}</TimeTrigger>"
    days = "".join(f"<{_DAYS[day]}/>" for day in schedule.timetable.weekdays)
    weekly = f"<DaysOfWeek>{days}</DaysOfWeek><WeeksInterval>1</WeeksInterval>"
    return f"<CalendarTrigger>{boundary}<ScheduleByWeek>{weekly}</ScheduleByWeek></CalendarTrigger>"


class TaskScheduler(SystemScheduler):
    program = "schtasks"

    def install(self, schedule: Schedule) -> None:
        program, *arguments = start_command(schedule)
        task = _TASK.format(
            trigger=_trigger(schedule), program=escape(program), arguments=escape(as_windows_line(arguments))
        )
        path = schedule_files.folder_of(schedule.id) / "task.xml"
        with disk.saving(Message("the schedule")):
            disk.replace_bytes(path, task.encode("utf-16"))
        self._run("/Create", "/TN", entry_name(schedule), "/XML", str(path))

    def remove(self, schedule: Schedule) -> None:
        if self.has(schedule):
            self._run("/Delete", "/TN", entry_name(schedule), "/F")

    def has(self, schedule: Schedule) -> bool:
        return not self._try("/Query", "/TN", entry_name(schedule)).returncode

    def caveat(self) -> str:
        return Message(
            "The computer must be awake then, and you logged in. This has not been tried on Windows."
        )
