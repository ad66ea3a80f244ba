"""Four agents print 5 MB a second in all, with the dock showing one of them."""

import sys
from time import perf_counter

from benchmarks.probes import scripted
from benchmarks.probes.driving import PROJECT, drive, loaded, until
from benchmarks.probes.memory import megabytes
from kanban_desktop.ui.window import MainWindow

_AGENT = """
import itertools, sys, time
sys.stdin.read()
began = time.monotonic()
for tick in itertools.count():
    lines = (f"{tick:6} {line:3} " + "compiling café 数据 module " * 8 for line in range(100))
    sys.stdout.buffer.write("".join(f"{line:.<209}\\n" for line in lines).encode())
    sys.stdout.flush()
    time.sleep(max(0, began + tick * 0.02 - time.monotonic()))
"""


async def probe(window: MainWindow) -> object:
    page = await loaded(window)
    page.loop.start()
    await until(
        lambda: page.loop.status and len(page.loop.status.launches) + len(page.loop.status.working) >= 4
    )
    assert page.loop.status, "the loop is running"
    logs = [one.log for one in page.loop.status.working]
    await until(lambda: all(log.exists() and log.stat().st_size for log in logs))
    began = perf_counter()
    pause = await until(lambda: perf_counter() > began + 5)
    early, printed = megabytes(), sum(log.stat().st_size for log in logs)
    pause = max(pause, await until(lambda: perf_counter() > began + 25))
    rate = (sum(log.stat().st_size for log in logs) - printed) / 20e6
    return {"megabytes_a_second": rate, "longest_pause": pause, "grown_megabytes": megabytes() - early}


scripted.make_project(
    PROJECT, 1000, 4, [sys.executable, "-c", _AGENT], {"isolation": "worktree", "parallel": 4}
)
scripted.commit(PROJECT)
drive(probe)
