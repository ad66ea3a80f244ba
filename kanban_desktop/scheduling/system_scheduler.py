"""What the systems' schedulers have in common."""

import os
import shlex
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from kanban_desktop import bundled
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import shortened
from kanban_desktop.process import environment, program_lookup, start
from kanban_desktop.scheduling import schedule_files
from kanban_desktop.scheduling.schedule import Schedule
from kanban_desktop.store import disk

_ANSWER_S = 20


def entry_name(schedule: Schedule) -> str:
    return f"kanban-desktop-{schedule.id}"


def start_command(schedule: Schedule) -> list[str]:
    return [*bundled.kanban_command(), "schedule", "start", str(schedule_files.file_of(schedule.id))]


def write_launcher(schedule: Schedule) -> str:
    """A script for /bin/sh, so that a scheduler's own rules of quoting apply to one path only."""
    path = schedule_files.folder_of(schedule.id) / "start.sh"
    if not str(path).isprintable():
        raise BoardError(Message("A scheduler cannot be given the path {path}.", path=repr(str(path))))
    lines = []
    if (modules := os.environ.get("PYTHONPATH")) and not bundled.IS_FROZEN:
        lines.append(f"export PYTHONPATH={shlex.quote(modules)}")
    log = shlex.quote(str(schedule_files.log_of(schedule.id)))
    lines.append(f"exec {shlex.join(start_command(schedule))} </dev/null >>{log} 2>&1\n")
    with disk.saving(Message("the schedule")):
        disk.replace_bytes(path, os.fsencode("\n".join(lines)))
    return str(path)


class SystemScheduler(ABC):
    """Its methods block. Each touches only the entry that has the schedule's id in its name."""

    program: ClassVar[str]

    @abstractmethod
    def install(self, schedule: Schedule) -> None: ...

    @abstractmethod
    def remove(self, schedule: Schedule) -> None:
        """An entry that is gone already is no error."""

    @abstractmethod
    def has(self, schedule: Schedule) -> bool: ...

    @abstractmethod
    def caveat(self) -> str:
        """What the person must know for a start to happen."""

    def is_usable(self) -> bool:
        return self._find() is not None

    def _find(self) -> str | None:
        """Where agent CLIs are looked for, so that what hides those from a trial run hides this too."""
        variables = environment.of_person()
        return program_lookup.find(self.program, variables.get("KANBAN_AGENT_PATH", variables["PATH"]))

    def _try(self, *words: str, stdin: bytes = b"") -> start.Completed:
        if not (program := self._find()):
            raise BoardError(Message("{program} was not found.", program=self.program))
        try:
            return start.run(
                [program, *words],
                cwd=Path(os.path.abspath(os.sep)),
                variables={"LC_ALL": "C"},
                stdin=stdin,
                timeout_s=_ANSWER_S,
            )
        except OSError as error:
            raise self._failure(str(error)) from None

    def _run(self, *words: str, stdin: bytes = b"") -> None:
        if (done := self._try(*words, stdin=stdin)).returncode:
            raise self._failure((done.stderr or done.stdout).decode(errors="replace"))

    def _failure(self, cause: str) -> BoardError:
        return BoardError(
            Message("{program} failed: {cause}", program=self.program, cause=shortened(cause, 300))
        )
