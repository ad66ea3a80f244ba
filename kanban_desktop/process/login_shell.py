"""The variables that the person's shell sets when a terminal opens."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from functools import lru_cache

_TIMEOUT_S = 10
# The first NUL ends whatever the shell's profile has printed.
_PRINT_VARIABLES = r"printf '\0'; /usr/bin/env -0"
_OF_THE_SHELL_ITSELF = ("_", "SHLVL", "PWD", "OLDPWD", "PS1")
_asking = threading.Lock()


@lru_cache(maxsize=4)
def _ask(given: tuple[tuple[str, str], ...]) -> Mapping[str, str]:
    environment = dict(given)
    # A file, not a pipe: a daemon that the shell's profile starts would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            subprocess.run(
                # Version managers are set up in the files that only an interactive login shell reads.
                [environment.get("SHELL") or "/bin/sh", "-i", "-l", "-c", _PRINT_VARIABLES],
                # Not the current folder, whose .envrc or .nvmrc may be another project's.
                cwd="/",
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                timeout=_TIMEOUT_S,
            )
        except (OSError, subprocess.TimeoutExpired):
            return {}
        output.seek(0)
        entries = (os.fsdecode(entry).partition("=") for entry in output.read().split(b"\0")[1:-1])
        return {name: value for name, _, value in entries if name and name not in _OF_THE_SHELL_ITSELF}


def variables(environment: Mapping[str, str]) -> Mapping[str, str]:
    """Empty if the shell does not answer. Only the first call waits for it."""
    with _asking:
        return _ask(tuple(environment.items()))
