"""Telling from a program's output what the sandbox refused it. Bubblewrap itself keeps no record."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

import psutil

from kanban_desktop.model.sandboxing import NETWORK, Opening, OpeningKind, SandboxRefusal
from kanban_desktop.process.bubblewrap import MountKind, Sandbox, real_path
from kanban_desktop.sandbox import offers, system_folders
from kanban_desktop.sandbox.confinement import Confinement, SandboxSpec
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
_MAKING = re.compile(r"creat|touch|mkdir|for writing", re.IGNORECASE)
_NO_MODULE = re.compile(r"No module named|Cannot find (?:module|package)|Failed to resolve")
_LOCAL_ADDRESS = re.compile(r"(?:localhost|127\.0\.0\.1|::1|port)\W{1,5}(\d{2,5})\b", re.IGNORECASE)


def _paths_in(line: str, places: Places) -> Iterator[Path]:
    for found in _PATH.finditer(line):
        name = next(filter(None, found.groups())).rstrip(".")
        yield Path(os.path.normpath(places.home / name[2:] if name.startswith("~") else name))


def _to_write(path: Path, places: Places) -> Path:
    """What to open: the path if it is there, else its folder, else the first step that is missing."""
    if os.path.exists(path):
        return path
    missing = [
        step for step in (path, *path.parents) if not os.path.exists(step) and not places.is_too_wide(step)
    ]
    if len(missing) == 1 and not places.is_too_wide(path.parent):
        return path.parent
    return missing[-1] if missing else path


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
    is_own = mount and mount.kind is MountKind.WRITE
    could_be_made = os.path.isdir(path.parent) and not places.is_too_wide(path.parent) and not is_own
    return Opening(OpeningKind.WRITE, str(path.parent)) if could_be_made and _MAKING.search(line) else None


def _names_a_local_service(output: str) -> bool:
    """Such as a database, on the machine's own loopback."""
    with suppress(psutil.Error, OSError):
        listening = (one for one in psutil.net_connections("tcp") if one.status == psutil.CONN_LISTEN)
        ports = {str(one.laddr.port) for one in listening if one.laddr}
        return not ports.isdisjoint(_LOCAL_ADDRESS.findall(output))
    return False


def _linked_packages(spec: SandboxSpec) -> Iterator[Path]:
    """The folders of other projects that the person has installed with `pip install -e` or `npm link`."""
    for python in spec.programs:
        for record in python.parent.parent.glob("lib/*/site-packages/*.dist-info/direct_url.json"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                if (origin := json.loads(record.read_bytes()))["dir_info"]["editable"]:
                    yield Path(unquote(origin["url"].removeprefix("file://")))
    if project := spec.project:
        packages = (*project.glob("node_modules/*"), *project.glob("node_modules/@*/*"))
        yield from map(real_path, filter(Path.is_symlink, packages))


def _variables_in(line: str, confinement: Confinement) -> list[Opening]:
    names = confinement.withheld.intersection(re.findall(r"\w+", line))
    return [Opening(OpeningKind.VARIABLE, name) for name in sorted(names)]


def _behind_failure(output: str, confinement: Confinement, places: Places) -> Iterator[Opening]:
    """The last come first, since a program goes on after those that do no harm."""
    sandbox = confinement.sandbox
    for line in dict.fromkeys(line[:_LONGEST_LINE] for line in reversed(output.splitlines())):
        if _UNSET.search(line):
            yield from _variables_in(line, confinement)
        if sandbox and (_READ_ONLY.search(line) or _NOT_THERE.search(line)):
            yield from filter(
                None, (_of_path(path, line, sandbox, places) for path in _paths_in(line, places))
            )
    if sandbox and confinement.spec and _NO_MODULE.search(output):
        hidden = (path for path in _linked_packages(confinement.spec) if not sandbox.shows(path))
        yield from (Opening(OpeningKind.READ, str(path)) for path in hidden if os.path.exists(path))
    is_offline = sandbox and not sandbox.has_network
    if is_offline and (
        _NO_NETWORK.search(output) or (_NO_LISTENER.search(output) and _names_a_local_service(output))
    ):
        yield NETWORK


def _behind_skip(reason: str, confinement: Confinement, places: Places) -> Iterator[Opening]:
    yield from _variables_in(reason, confinement)
    if sandbox := confinement.sandbox:
        yield from filter(None, (_of_path(path, "", sandbox, places) for path in _paths_in(reason, places)))


def _as_refusals(wanted: Iterable[Opening], spec: SandboxSpec, places: Places) -> list[SandboxRefusal]:
    first = islice(dict.fromkeys(wanted), _MOST)
    return [SandboxRefusal(one, offers.can_allow(one, spec.project, places)) for one in first]


def found_in(output: str, confinement: Confinement) -> list[SandboxRefusal]:
    """For a launch that failed."""
    if not confinement.spec:
        return []
    places = Places()
    return _as_refusals(_behind_failure(output, confinement, places), confinement.spec, places)


def behind_skips(reasons: Iterable[str], confinement: Confinement) -> list[SandboxRefusal]:
    """What tests name as their reason for being skipped, where the sandbox keeps that from them."""
    if not confinement.spec:
        return []
    places = Places()
    wanted = (one for reason in dict.fromkeys(reasons) for one in _behind_skip(reason, confinement, places))
    return _as_refusals(wanted, confinement.spec, places)
