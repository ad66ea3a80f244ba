"""The time from one agent's last line to the next agent's first, in a folder with no git and no checks."""

from itertools import pairwise
from time import perf_counter

from benchmarks.probes import scripted
from benchmarks.probes.driving import PROJECT, drive, loaded, until
from kanban_desktop.ui.window import MainWindow

_CARDS, _STOPS = 20, 5
_TIMES, _WAITING = PROJECT / "times", PROJECT / "waiting"
_AGENT = f"""
date +%s.%N >>times; cat >/dev/null
[ "$(wc -l <times)" -gt {2 * _CARDS} ] && touch waiting && exec sleep 60
sleep 0.2; date +%s.%N >>times; echo '{scripted.REPORT}'
"""


async def probe(window: MainWindow) -> object:
    page, stops = await loaded(window), []
    for _ in range(_STOPS):
        page.loop.start()
        await until(_WAITING.exists)
        began = perf_counter()
        page.loop.stop()
        await until(lambda: not page.loop.is_running)
        stops.append(perf_counter() - began)
        _WAITING.unlink()
    times = list(map(float, _TIMES.read_text().split()))[: 2 * _CARDS + 1]
    return {"between": [start - end for end, start in pairwise(times)][1::2], "stop": stops}


scripted.make_project(
    PROJECT, 1000, _CARDS + _STOPS, ["/bin/sh", "-c", _AGENT], {"isolation": "in-place", "parallel": 1}
)
drive(probe)
