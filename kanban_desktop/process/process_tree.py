"""Finding and ending everything that an agent or a check started.

The CLIs run commands in sessions of their own, so the process group is not enough, and a command whose
parent has exited is nobody's descendant. What it still has is the environment that it inherited, and on
Linux its tag.
"""

import os
import signal
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from kanban_desktop.process import ancestry, bubblewrap

GRACE_S = 3.0
_FORCED_ROUNDS = 20


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error, OSError):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _is_the_kernels(pid: int) -> bool:
    """Linux lists its own threads too, often more of them than there are processes."""
    return sys.platform == "linux" and os.getsid(pid) == 0 and not os.path.exists(f"/proc/{pid}/exe")


def marks(board: os.PathLike[str], session: str) -> dict[str, str]:
    """The board counts too: a copy of a project has the same leases, but not the same agents."""
    return {"KANBAN_BOARD": os.fspath(board), "KANBAN_SESSION": session}


class ProcessTree:
    """Its methods block."""

    def __init__(self, marked_with: Mapping[str, str], leader: int | None = None) -> None:
        self._marks, self._leader = marked_with, leader
        self._launched = ancestry.launched_with(marked_with)
        self._seen: set[psutil.Process] = set()
        if leader:
            with suppress(psutil.Error, OSError):
                self._seen.add(psutil.Process(leader))

    def look(self) -> None:
        """Note the descendants of today, which may be orphans with a cleared environment tomorrow."""
        self._seen = set(filter(_alive, self._seen))
        covered: set[psutil.Process] = set()
        for process in sorted(self._seen, key=lambda process: process.pid):
            if process not in covered:
                with suppress(psutil.Error, OSError):
                    covered.update(process.children(recursive=True))
        self._seen |= set(filter(_alive, covered))

    def listening(self) -> dict[int, str]:
        """The TCP ports of those that `look` has seen, each with the IP address that it is bound to."""
        found = {}
        for process in self._seen:
            with suppress(psutil.Error, OSError):
                for connection in process.net_connections("tcp"):
                    if connection.status == psutil.CONN_LISTEN and connection.laddr:
                        found[connection.laddr.port] = connection.laddr.ip
        return found

    def files_being_written(self) -> set[Path]:
        """By those that `look` has seen. None but on Linux, which alone tells how a file was opened."""
        found: set[Path] = set()
        for process in self._seen if sys.platform == "linux" else ():
            with suppress(psutil.Error, OSError):
                found.update(
                    Path(file.path) for file in process.open_files() if getattr(file, "mode", "r") != "r"
                )
        return found

    def _is_member(self, process: psutil.Process) -> bool:
        if self._launched and ancestry.tag_of(process.pid) == self._launched.tag:
            return True
        with suppress(psutil.Error, OSError):
            if sys.platform != "win32" and self._leader and os.getsid(process.pid) == self._leader:
                return True
            return self._marks.items() <= process.environ().items()
        return False

    def _members(self) -> set[psutil.Process]:
        us = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
        for pid in set(psutil.pids()) - us:
            with suppress(psutil.Error, OSError):
                if not _is_the_kernels(pid) and self._is_member(process := psutil.Process(pid)):
                    self._seen.add(process)
        self.look()
        return self._seen

    def end(self, grace_s: float = GRACE_S) -> int:
        """Ask, wait, then force. Returns how many processes there were."""
        members = self._members()
        for process in members:
            with suppress(psutil.Error, OSError):
                # A sandbox would kill what is in it at once. It ends by itself when that has.
                if sys.platform != "linux" or process.name() != bubblewrap.PROGRAM:
                    process.send_signal(signal.SIGTERM)
        count, deadline = len(members), time.monotonic() + grace_s
        while any(map(_alive, members)) and time.monotonic() < deadline:
            time.sleep(0.02)
        # Looked for again each round: a process may fork as it is told to go.
        for _ in range(_FORCED_ROUNDS if count else 0):
            if not (members := self._members()):
                break
            for process in members:
                with suppress(psutil.Error, OSError):
                    process.kill()
            time.sleep(0.02)
        return count
