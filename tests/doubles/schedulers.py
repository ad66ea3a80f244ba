"""Stand-ins for the schedulers' programs, where the app looks for them."""

import os
from pathlib import Path


def _script(name, text):
    path = Path(os.environ["KANBAN_AGENT_PATH"], name)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def crontab():
    """Returns the file that it keeps the crontab in."""
    program = _script(
        "crontab",
        """
        if [ -e "$0.broken" ]; then echo 'crontab: Permission denied' >&2; exit 1; fi
        if [ "$1" = - ]; then exec cat >"$0.table"; fi
        if [ -e "$0.table" ]; then exec cat "$0.table"; fi
        echo 'no crontab for ada' >&2; exit 1
        """,
    )
    return program.with_suffix(".table")


def agreeing(name):
    """A program that always succeeds. Returns the file that has a line for each call."""
    return _script(name, 'echo "$@" >>"$0.calls"').with_suffix(".calls")
