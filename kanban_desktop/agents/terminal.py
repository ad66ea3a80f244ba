"""Opening an agent CLI in the person's terminal. It is theirs from then on: we neither watch nor end it."""

import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from kanban_desktop.agents.finding import Agent
from kanban_desktop.agents.spawn import path_for
from kanban_desktop.model.errors import BoardError

_TERMINALS = (
    ("x-terminal-emulator", "-e"),
    ("gnome-terminal", "--"),
    ("konsole", "-e"),
    ("xfce4-terminal", "-x"),
    ("kitty",),
    ("alacritty", "-e"),
    ("foot",),
    ("xterm", "-e"),
)


def _terminal(configured: Sequence[str]) -> Sequence[str]:
    if configured:
        return configured
    if sys.platform == "darwin":
        return ("open", "-a", "Terminal")
    for command in ((os.environ.get("TERMINAL", ""), "-e"), *_TERMINALS):
        if shutil.which(command[0]):
            return command
    raise BoardError("No terminal was found. Name yours in the setting `chat.terminal`.")


def _write_script(script: Path, command: Sequence[str], project: Path, path: str) -> None:
    """Terminals differ in how they pass on arguments, folder and environment. All can run one file."""
    script.parent.mkdir(parents=True, exist_ok=True)
    script.unlink(missing_ok=True)
    lines = ["#!/bin/sh", f"cd {shlex.quote(str(project))} || exit", f"export PATH={shlex.quote(path)}"]
    script.write_bytes(os.fsencode("\n".join([*lines, f"exec {shlex.join(command)}\n"])))
    script.chmod(0o700)


def open_in_terminal(
    agent: Agent, arguments: Sequence[str], project: Path, script: Path, terminal: Sequence[str]
) -> None:
    if agent.problem:
        raise BoardError(agent.problem)
    command, quiet = [*agent.command, *arguments], subprocess.DEVNULL
    try:
        if sys.platform == "win32":
            environment = os.environ | {"PATH": path_for(agent)}
            process = subprocess.Popen(
                [*terminal, *command],
                cwd=project,
                env=environment,
                creationflags=subprocess.CREATE_NEW_CONSOLE,
            )
        else:
            _write_script(script, command, project, path_for(agent))
            process = subprocess.Popen(
                [*_terminal(terminal), str(script)],
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                start_new_session=True,
            )
    except OSError as error:
        raise BoardError(f"The terminal could not be opened: {error}.") from error
    threading.Thread(target=process.wait, name="terminal-reaper", daemon=True).start()
