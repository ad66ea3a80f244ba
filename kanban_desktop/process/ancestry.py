"""Which agent or check a process descends from, whatever it has done to its own environment.

Every card command asks, so on Linux this reads /proc and leaves psutil unloaded.
"""

import os
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

if sys.platform == "linux":
    import resource

IS_CHEAP = sys.platform == "linux"
# Linux has not enforced this limit since 2.4. Its value is still inherited through `env -i`, `setsid` and a
# double fork, and so serves as a tag.
_RLIMIT_LOCKS = 10
_TAGGED = 1 << 62


class LaunchIdentity(NamedTuple):
    """An agent or a check that the app started."""

    board: str
    session: str
    is_check: bool = False
    server: str = ""
    project: str = ""

    @property
    def tag(self) -> int:
        own = zlib.crc32(os.fsencode(self.session)) & ~1 | self.is_check
        return _TAGGED | (zlib.crc32(os.fsencode(self.board)) >> 2) << 32 | own


def launched_with(environment: Mapping[str, str]) -> LaunchIdentity | None:
    if check := environment.get("KANBAN_CHECK"):
        session, _, board = check.partition(" ")
        return LaunchIdentity(board, session, is_check=True)
    board, session = environment.get("KANBAN_BOARD", ""), environment.get("KANBAN_SESSION", "")
    server, project = environment.get("KANBAN_SERVER", ""), environment.get("KANBAN_PROJECT", "")
    return LaunchIdentity(board, session, False, server, project) if board and session else None


def _can_tag() -> bool:
    return sys.platform == "linux" and resource.getrlimit(_RLIMIT_LOCKS)[1] == resource.RLIM_INFINITY


def tagging(environment: Mapping[str, str]) -> Callable[[], None] | None:
    """For a child to call before its program starts. It runs no Python code, so it waits for no lock."""
    if sys.platform == "linux" and (launched := launched_with(environment)) and _can_tag():
        return partial(resource.setrlimit, _RLIMIT_LOCKS, (launched.tag, resource.RLIM_INFINITY))
    return None


def tag_of(pid: int) -> int | None:
    if sys.platform == "linux":
        with suppress(OSError):
            if (soft := resource.prlimit(pid, _RLIMIT_LOCKS)[0]) >= _TAGGED:
                return soft
    return None


def is_tag_of_board(tag: int, board: str) -> bool:
    return tag >> 32 == LaunchIdentity(board, "").tag >> 32


def ancestors() -> list[int]:
    """This process, then its parent, and so on."""
    found = [os.getpid()]
    if not IS_CHEAP:
        import psutil

        return found + [parent.pid for parent in psutil.Process().parents()]
    with suppress(OSError, ValueError, IndexError):
        # The program's name comes before the last bracket, and may hold anything.
        while parent := int(Path(f"/proc/{found[-1]}/stat").read_bytes().rpartition(b")")[2].split()[1]):
            found.append(parent)
    return found


def _environment_of(pid: int) -> Mapping[str, str]:
    """As it was when its program started."""
    if not IS_CHEAP:
        import psutil

        with suppress(psutil.Error, OSError):
            return psutil.Process(pid).environ()
        return {}
    with suppress(OSError):
        entries = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
        return dict(
            os.fsdecode(entry).partition("=")[::2] for entry in entries if entry.startswith(b"KANBAN_")
        )
    return {}


def launches() -> Iterator[LaunchIdentity]:
    """Those that this process descends from, the outermost first: an inner one may be made up."""
    tag, is_explained = tag_of(os.getpid()), False
    for pid in reversed(ancestors()):
        launched = launched_with(_environment_of(pid))
        # A person may set the same variables, but where there are tags their shell has none.
        if launched and (tag_of(pid) == launched.tag or not _can_tag()):
            is_explained |= launched.tag == tag
            yield launched
    if tag and not is_explained:
        # It is an orphan. Another process with its tag still has the variables.
        kin = (int(name) for name in os.listdir("/proc") if name.isdecimal() and tag_of(int(name)) == tag)
        for pid in kin:
            if (launched := launched_with(_environment_of(pid))) and launched.tag == tag:
                yield launched
