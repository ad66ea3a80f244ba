"""What a window costs while nothing happens."""

import asyncio
from time import process_time

import psutil

from benchmarks.probes.driving import drive, loaded
from kanban_desktop.ui.window import MainWindow

_SECONDS = 30


async def probe(window: MainWindow) -> object:
    await loaded(window)
    await asyncio.sleep(3)
    counters = psutil.Process().io_counters
    used, written = process_time(), counters().write_bytes
    await asyncio.sleep(_SECONDS)
    return {"share": (process_time() - used) / _SECONDS, "written": counters().write_bytes - written}


drive(probe)
