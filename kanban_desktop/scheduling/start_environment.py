"""Gives a run that a scheduler started the environment that the person's own runs have."""

import os
from collections.abc import Mapping
from urllib.parse import quote, unquote

from kanban_desktop.process import environment

_BUS = "DBUS_SESSION_BUS_ADDRESS"
# Places and switches only. Keys and proxies, which may hold a password, come from the login shell each time.
_REMEMBERED = (
    *("HOME", "SHELL", "LANG", "LC_ALL", _BUS, "PYTHON_KEYRING_BACKEND"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP"),
    *("KANBAN_HOME", "KANBAN_AGENT_PATH", "KANBAN_KEEP_AWAKE"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "CLAUDE_CONFIG_DIR", "CODEX_HOME"),
)
# They say where the schedule itself and the settings are, so a profile must not move them.
_FOLDERS = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


def to_remember() -> dict[str, str]:
    """It may wait for the login shell."""
    found = {name: os.environ[name] for name in _REMEMBERED if name in os.environ}
    if found.get("KANBAN_HOME"):
        found["KANBAN_HOME"] = os.path.abspath(found["KANBAN_HOME"])
    return found | {"PATH": environment.of_person()["PATH"]}


def _session_bus(remembered: Mapping[str, str]) -> str:
    """The keyring is on it. Its address may have changed with each login since the schedule was made."""
    if own := os.environ.get(_BUS):
        return own
    address = remembered.get(_BUS, "")
    if address.startswith("unix:path="):
        if os.path.exists(unquote(address.removeprefix("unix:path=").partition(",")[0])):
            return address
        address = ""
    folder = remembered.get("XDG_RUNTIME_DIR")
    if folder and os.path.exists(usual := os.path.join(folder, "bus")):
        return f"unix:path={quote(usual)}"
    return address


def restore(remembered: Mapping[str, str]) -> None:
    """Changes this process's environment."""
    bus = _session_bus(remembered)
    for name in (*_FOLDERS[1:], "KANBAN_HOME"):
        os.environ.pop(name, None)
    os.environ.update({name: value for name, value in remembered.items() if name != _BUS})
    if bus:
        os.environ[_BUS] = bus
    for name, value in environment.of_person().items():
        # The schedule names its board, so of a profile's KANBAN_ variables only the server's token counts.
        is_ours = name.startswith("KANBAN_") and name != "KANBAN_KEY"
        if not is_ours and name not in (*_FOLDERS, _BUS):
            os.environ[name] = value
