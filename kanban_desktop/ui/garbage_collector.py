"""Collects Python's garbage on the UI thread only.

Left to itself, Python collects on whichever thread happens to allocate. A Qt object that is destroyed on a
worker thread cannot stop its timers, and the next one to fire crashes the process.
"""

import gc

from PySide6.QtCore import QObject, QTimer

# Collections of each generation that make one of the next due. A full one is rare, as it pauses the window.
_DUE_AFTER = (5000, 10, 30)


def _collect() -> None:
    due = [generation for generation, count in enumerate(gc.get_count()) if count > _DUE_AFTER[generation]]
    if due:
        gc.collect(due[-1])


def collect_here(owner: QObject) -> None:
    """For as long as `owner` lives."""
    gc.disable()
    timer = QTimer(owner, interval=1000)
    timer.timeout.connect(_collect)
    timer.start()
