"""Collects Python's garbage on the UI thread only.

Left to itself, Python collects on whichever thread happens to allocate. A Qt object that is destroyed on a
worker thread cannot stop its timers, and the next one to fire crashes the process.
"""

import asyncio
import ctypes
import gc
import sys
from typing import Any

from PySide6.QtCore import QObject, QTimer

# New objects that make a collection of the youngest generation due, and those that make one of the next due.
_NEW_OBJECTS, _YOUNG_COLLECTIONS = 5000, 10
# A full collection is rare, as it pauses the window. It is due when the oldest generation has grown so often.
_ADDITIONS = 30
# To look through more would take over a frame. So many at once are a board or its history, not garbage.
_MOST_LOOKED_AT = 40_000
_GIVE_BACK_EVERY_MS = 10_000


def _objects_up_to(generation: int) -> int:
    """Python subtracts freed objects from its own count, which is low when one history replaces another."""
    # With no Python code in between, since a thread that is filling a tuple must be alone in holding it.
    return sum(map(len, map(gc.get_objects, range(generation + 1))))


class _Collector(QTimer):
    def __init__(self, owner: QObject) -> None:
        super().__init__(owner, interval=1000)
        self._additions = 0
        self.timeout.connect(self._collect)

    def _collect(self) -> None:
        new, young_collections, _ = gc.get_count()
        if new <= _NEW_OBJECTS:
            return
        generation = 1 if young_collections > _YOUNG_COLLECTIONS else 0
        if self._additions > _ADDITIONS:
            gc.collect()
            self._additions = 0
        elif new > _MOST_LOOKED_AT or _objects_up_to(generation) > _MOST_LOOKED_AT:
            # Together these move every object to the oldest generation, in no time.
            gc.freeze()
            gc.unfreeze()
            self._additions += 1
        else:
            gc.collect(generation)
            self._additions += generation


def collect_here(owner: QObject) -> None:
    """For as long as `owner` lives."""
    gc.disable()
    _Collector(owner).start()
    # glibc keeps what each thread has freed, which over a night's large outputs comes to tens of megabytes.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        giving_back = QTimer(owner, interval=_GIVE_BACK_EVERY_MS)
        giving_back.timeout.connect(lambda: trim(ctypes.c_size_t(0)))
        giving_back.start()


async def free_gradually(last_references: list[Any]) -> None:
    """Empties the list. Freed in one go, a large board's history would hold the interpreter for too long."""

    def empty() -> None:
        while last_references:
            last_references.pop()

    await asyncio.to_thread(empty)
