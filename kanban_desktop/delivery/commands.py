"""Running one of the project's commands: a check, or a worktree's setup."""

import os
import re
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import IO

from kanban_desktop.agents.adapter import Line
from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.delivery.receipts import Ran
from kanban_desktop.model.text import counted, printable
from kanban_desktop.process import environment, start
from kanban_desktop.process.lines import Lines
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.process.tree import ProcessTree
from kanban_desktop.settings import declared, withheld
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import git
from kanban_desktop.workspace.profile import Command

_LINES_KEPT, _LINE_LENGTH, _OUTPUT_KEPT = 300, 2000, 30_000
_TICK_S = 0.2
# unittest and Node's runner exit 0 on finding no tests.
_NO_TESTS = re.compile(r"^(Ran 0 tests in |(#|ℹ) pass 0$)", re.MULTILINE)


class StoppedError(Exception):
    """Someone asked for the work to stop."""


def marks(folder: BoardFolder, session: str) -> dict[str, str]:
    """Not an agent's: with `KANBAN_BOARD`, a project's tests that run `kanban` would reach the real board."""
    return {"KANBAN_CHECK": f"{session} {folder.root}"}


@dataclass
class Shift:
    """What one stretch of the app's own work runs under."""

    folder: BoardFolder
    settings: Settings
    session: str
    transcript: Transcript
    stop: threading.Event = field(default_factory=threading.Event)
    # Told what is being done, in a few words. Called on the working thread.
    doing: Callable[[str], object] = lambda _words: None

    def write(self, kind: str, *texts: str) -> None:
        with disk.saving("the transcript"):
            self.transcript.write(Line(kind, text) for text in texts)

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError


def _pump(stream: IO[bytes], shift: Shift, tail: deque[str]) -> None:
    lines = Lines()
    with stream:
        while True:
            texts = lines.feed(chunk := stream.read(64 * 1024))
            # At a space, so that no secret is cut to a part that redaction would miss.
            tail.extend(
                text if len(text) < _LINE_LENGTH else text[:_LINE_LENGTH].rpartition(" ")[0] + " …"
                for text in texts[-_LINES_KEPT:]
            )
            # The result does not depend on the transcript.
            with suppress(OSError):
                shift.transcript.write(Line("output", text) for text in texts)
            if not chunk:
                return


def _program(command: Command, cwd: Path, project: Path) -> str:
    if not os.path.dirname(command.command) or (cwd / command.command).exists():
        return command.command
    at_home = project / command.cwd / command.command
    is_ignored = at_home.exists() and not git.attempt(project, "check-ignore", "-q", str(at_home)).returncode
    return str(at_home) if is_ignored else command.command


def _wait(process: start.Running, tree: ProcessTree, shift: Shift) -> str:
    minutes = shift.settings.get(declared.CHECK_MINUTES)
    deadline = monotonic() + minutes * 60
    while monotonic() < deadline:
        with suppress(start.StillRunning):
            process.wait(_TICK_S)
            return ""
        shift.check_stop()
        tree.look()
    return f"It was still running after {counted(minutes, 'minute')}."


def run(command: Command, folder: Path, shift: Shift) -> Ran:
    """It must have been approved. When this returns or raises, nothing that it started is left."""
    shift.check_stop()
    shift.write("run", command.text)
    ran, cwd, started = Ran(id=command.id, command=command.text), folder / command.cwd, monotonic()
    own = marks(shift.folder, shift.session)
    inherited = environment.for_programs(withheld.variables())
    try:
        words = [_program(command, cwd, shift.folder.project), *command.args]
        process = start.begin(start.prepare(words, cwd, {"CI": "true", **command.env, **own}, inherited))
    except (OSError, ValueError) as error:
        shift.write("error", problem := f"It could not be started: {error}.")
        return ran.model_copy(update={"problem": problem, "started": False})
    tree, tail = ProcessTree(own, process.pid), deque[str](maxlen=_LINES_KEPT)
    pump = threading.Thread(
        target=_pump, args=(process.stdout, shift, tail), name="check-output", daemon=True
    )
    pump.start()
    try:
        problem = _wait(process, tree, shift)
        duration_ms = round((monotonic() - started) * 1000)
    finally:
        tree.end()
        process.wait()
        pump.join(2)
    output = Redactor(os.environ)(printable("\n".join(tail.copy()))).rstrip()[-_OUTPUT_KEPT:]
    code = None if problem else process.returncode
    problem = problem or ("It ran no tests." if code == 0 and _NO_TESTS.search(output) else "")
    ran = ran.model_copy(
        update={"exit_code": code, "duration_ms": duration_ms, "output": output, "problem": problem}
    )
    shift.write("note" if ran.passed else "error", f"{ran.id}: {ran.verdict}")
    return ran
