"""Tells which of a board's files changed, in batches, and sleeps otherwise."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from kanban_desktop.store.folder import BoardFolder

# Long enough to gather the steps of one save, short enough to feel immediate.
_GATHER_S = 0.03
# Opening and reading are left out, or our own reads would wake us.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, folder: BoardFolder, on_change: Callable[[set[Path]], None]) -> None:
        self._folder, self._on_change = folder, on_change
        self._local, self._leases = f"{folder.local}{os.sep}", f"{folder.leases}{os.sep}"
        self._paths: set[Path] = set()
        self._guard = threading.Lock()
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._timer: threading.Timer | None = None
        self._observer = Observer()
        self._thread = threading.Thread(target=self._deliver, name="board-watcher", daemon=True)

    def start(self) -> None:
        self._observer.schedule(self, str(self._folder.root), recursive=True, event_filter=_CHANGES)
        self._observer.start()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()
        self._observer.stop()
        for thread in (self._observer, self._thread):
            if thread.is_alive():
                thread.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        # As text: each write of ours makes dozens of events in `local/`, and a Path is slow to make.
        names = map(os.fsdecode, filter(None, (event.src_path, event.dest_path)))
        self.wake({Path(name) for name in names if self._matters(name)})

    def _matters(self, name: str) -> bool:
        inside = f"{name}{os.sep}".startswith
        return (inside(self._leases) or not inside(self._local)) and not name.endswith(".tmp")

    def wake(self, paths: set[Path]) -> None:
        if paths:
            with self._guard:
                self._paths |= paths
                self._woken.set()

    def wake_later(self, seconds: float) -> None:
        """Even if nothing changes."""
        with self._guard:
            if not self._timer:
                self._timer = threading.Timer(seconds, self._woken.set)
                self._timer.daemon = True
                self._timer.start()

    def _deliver(self) -> None:
        while self._woken.wait() and not self._stopping.wait(_GATHER_S):
            with self._guard:
                if self._timer:
                    self._timer.cancel()
                    self._timer = None
                self._woken.clear()
                paths, self._paths = self._paths, set()
            self._on_change(paths)
            if self._stopping.is_set():
                return
