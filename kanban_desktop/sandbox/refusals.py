"""Telling from a program's output what the sandbox refused it. Bubblewrap itself keeps no record."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil

from kanban_desktop.model.sandboxing import NETWORK, Opening, OpeningKind, SandboxRefusal
from kanban_desktop.process.bubblewrap import MountKind, Sandbox, real_path
from kanban_desktop.sandbox import git_mounts, openings, system_folders, toolchains, variables
from kanban_desktop.sandbox.confinement import Confinement
from kanban_desktop.sandbox.places import Places

_MOST, _LONGEST_LINE = 5, 2000
_READ_ONLY = re.compile(r"read-only file ?system|EROFS", re.IGNORECASE)
_NOT_THERE = re.compile(
    r"no such file|ENOENT|not found|not exist|nonexistent|cannot (?:find|open|access)|can't (?:open|cd)"
    r"|could not (?:find|open|read)|failed to read|permission denied|EACCES",
    re.IGNORECASE,
)
_NO_NETWORK = re.compile(
    r"network is unreachable|ENETUNREACH|EAI_AGAIN|\bENOTFOUND|failure in name resolution"
    r"|name or service not known|(?:could not|couldn't) resolve (?:host|proxy)|failed to lookup address"
    r"|dial tcp: lookup|UnknownHostException",
    re.IGNORECASE,
)
_NO_LISTENER = re.compile(
    r"connection refused|ECONNREFUSED|(?:failed to|could not|couldn't) connect", re.IGNORECASE
)
_UNSET = re.compile(
    r"not (?:set|defined|found|present)|unset|missing|required|must be|KeyError|undefined|unbound|empty|need",
    re.IGNORECASE,
)
# In quotes; between a program's name and the error; or bare.
_PATH = re.compile(r"""['"‘“`](~?/[^'"’”`]+)['"’”`]|(?:^|\s)(~?/[^:]+):\s|(?<![\w/:.])(~?/[^\s'"’”`:,;)]+)""")
# What is written there, the person's desktop runs.
_RUN_AT_LOGIN = (
    "$XDG_CONFIG_HOME/autostart",
    "$XDG_CONFIG_HOME/systemd",
    "$XDG_CONFIG_HOME/fish",
    "$XDG_CONFIG_HOME/git",
)
_AGENTS_LOGINS = (
    "$CLAUDE_CONFIG_DIR",
    "$CODEX_HOME",
    "$COPILOT_HOME",
    "$QWEN_HOME",
    "$HOME/.gemini",
    "$HOME/.cursor",
)


def _paths_in(line: str, places: Places) -> Iterator[Path]:
    for found in _PATH.finditer(line):
        name = next(filter(None, found.groups())).rstrip(".")
        yield Path(os.path.normpath(places.home / name[2:] if name.startswith("~") else name))


def _to_write(path: Path, places: Places) -> Path:
    """What to open: the path if it is there, else its folder, else the first step that is missing."""
    if os.path.exists(path):
        return path
    missing = next(step for step in (path, *path.parents) if os.path.exists(step.parent))
    return missing if missing != path or places.is_too_wide(path.parent) else path.parent


def _of_path(path: Path, line: str, sandbox: Sandbox, places: Places) -> Opening | None:
    mount = sandbox.mount_of(path)
    if path.parts[1:2] in (("dev",), ("proc",)) or path.is_relative_to(system_folders.RUN_FOLDER):
        return None
    if _READ_ONLY.search(line):
        is_writable = mount and mount.kind in (MountKind.WRITE, MountKind.TEMPORARY)
        # The line may begin with the name of the program that complains.
        is_program = os.path.isfile(path) and os.access(path, os.X_OK) and sandbox.shows(path)
        return None if is_writable or is_program else Opening(OpeningKind.WRITE, str(_to_write(path, places)))
    if sandbox.shows(path) or (mount and mount.kind is MountKind.READ):
        return None
    if os.path.exists(path):
        return None if places.is_too_wide(path) else Opening(OpeningKind.READ, str(path))
    # It is missing outside too, so the sandbox can only have kept it from being made.
    is_own = mount and mount.kind is MountKind.WRITE
    could_be_made = os.path.isdir(path.parent) and not places.is_too_wide(path.parent) and not is_own
    return Opening(OpeningKind.WRITE, str(path.parent)) if could_be_made else None


def _names_a_local_service(line: str) -> bool:
    """Such as a database, on the machine's own loopback."""
    with suppress(psutil.Error, OSError):
        listening = (one for one in psutil.net_connections("tcp") if one.status == psutil.CONN_LISTEN)
        ports = {str(one.laddr.port) for one in listening if one.laddr}
        named = re.findall(r"(?::|port[ =]|, )(\d{2,5})\b", line, re.IGNORECASE)
        # Python's own error names no port.
        return not ports.isdisjoint(named) if named else bool(ports)
    return False


def _wanted_in(line: str, confinement: Confinement, places: Places) -> Iterator[Opening]:
    if _UNSET.search(line):
        names = confinement.withheld.intersection(re.findall(r"\w+", line))
        yield from (Opening(OpeningKind.VARIABLE, name) for name in sorted(names))
    if not (sandbox := confinement.sandbox):
        return
    if _READ_ONLY.search(line) or _NOT_THERE.search(line):
        yield from filter(None, (_of_path(path, line, sandbox, places) for path in _paths_in(line, places)))
    if not sandbox.has_network and (
        _NO_NETWORK.search(line) or (_NO_LISTENER.search(line) and _names_a_local_service(line))
    ):
        yield NETWORK


def can_allow(opening: Opening, project: Path | None) -> bool:
    """With a button. A person who means it can still open most of the rest by a command or a setting."""
    if not (path := openings.path_of(opening)):
        return opening.name not in variables.OF_THE_DESKTOP
    places, path = Places(), real_path(path)
    protected = [*system_folders.keys(places), *places.all(_AGENTS_LOGINS)]
    if opening.kind is OpeningKind.WRITE:
        protected += [*system_folders.SYSTEM, *toolchains.found(places), *places.all(_RUN_AT_LOGIN)]
        protected += filter(None, [project and (git_mounts.top_of(project) or project)])
    folders = [folder for folder in map(real_path, protected) if not places.is_too_wide(folder)]
    overlaps = any(path.is_relative_to(folder) or folder.is_relative_to(path) for folder in folders)
    # Such as a shell's start-up file, or its history.
    is_dotfile = path.parent == real_path(places.home) and path.name.startswith(".") and not path.is_dir()
    is_sensitive = is_dotfile and (
        path.exists() or path.name.endswith(("rc", "profile", "env", "login", "aliases"))
    )
    is_socket = path.is_socket()
    return not (
        overlaps
        or is_sensitive
        or is_socket
        or places.is_too_wide(path)
        or openings.is_forbidden(opening, project)
    )


def found_in(output: str, confinement: Confinement) -> list[SandboxRefusal]:
    """For a launch that failed. The last come first, since a program goes on after those that do no harm."""
    if not (confinement.sandbox or confinement.withheld):
        return []
    places, lines = Places(), dict.fromkeys(line[:_LONGEST_LINE] for line in reversed(output.splitlines()))
    wanted = dict.fromkeys(opening for line in lines for opening in _wanted_in(line, confinement, places))
    return [SandboxRefusal(one, can_allow(one, confinement.project)) for one in islice(wanted, _MOST)]
