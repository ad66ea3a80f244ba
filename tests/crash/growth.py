"""What the window's process holds at a moment, and how much more it may hold later."""

import abc
import asyncio
import gc
import statistics

import psutil
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

# The run's history and the board's snapshot have an entry for each step, so they grow with the cards.
_ALLOWED_A_CARD = {"Python objects": 40, "memory in KB": 40}
# An allocator's high-water mark moves by itself. Nothing else has any slack.
_ALLOWED = {"Python objects": 1000, "memory in KB": 16 * 1024}


def _forget_instance_checks():
    """Each abstract class remembers the types that it was asked about, so more imports look like a leak."""
    seen, ahead = set(), [object]
    while ahead:
        if id(kind := ahead.pop()) not in seen:
            seen.add(id(kind))
            ahead += type.__subclasses__(kind)
            if isinstance(kind, abc.ABCMeta):
                abc.ABCMeta._abc_caches_clear(kind)


def _once():
    application, process = QApplication.instance(), psutil.Process()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    tops = [application, *(one for one in application.topLevelWidgets() if not one.parent())]
    counts = {
        "file handles": process.num_fds(),
        "threads": process.num_threads(),
        "QObjects": sum(1 + len(top.findChildren(QObject)) for top in tops),
        "processes": len(process.children(recursive=True)),
        "tasks": len(asyncio.all_tasks()),
    }
    _forget_instance_checks()
    gc.collect()
    return counts | {
        "Python objects": len(gc.get_objects()),
        "memory in KB": process.memory_info().rss // 1024,
    }


async def _look():
    await asyncio.sleep(0.1)
    return _once()


async def held():
    """The middle of three looks, since a transcript or a snapshot may be in mid-write at one of them."""
    looks = [await _look() for _ in range(3)]
    return {name: statistics.median(look[name] for look in looks) for name in looks[0]}


async def refuse_more_than(early, cards):
    """What it holds, so many cards later. Only what stays counts as growth."""
    most = {
        name: early[name] + _ALLOWED.get(name, 0) + cards * _ALLOWED_A_CARD.get(name, 0) for name in early
    }
    for _ in range(120):
        late = await _look()
        if not (grown := {name: (early[name], late[name]) for name in early if late[name] > most[name]}):
            return late
    raise AssertionError(f"these have grown: {grown}")
