"""The time from one agent's last line to the next agent's first, and that which Stop takes."""

import asyncio
from contextlib import closing
from itertools import pairwise
from time import perf_counter

from benchmarks.probes import scripted
from benchmarks.probes.driving import PROJECT, drive, loaded, until
from kanban_desktop.ops import cards
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.ui.window import MainWindow

_CARDS, _STOPS = 12, 5
_TIMES, _WAITING, _GO = PROJECT / "times", PROJECT / "waiting", PROJECT / "go"
_AGENT = """
began=$(date +%s.%N); cat >/dev/null
[ -e go ] || { touch waiting; exec sleep 60; }
sleep 0.2
case $KANBAN_STAGE in
  definition) echo '{"description":"Do.","acceptance_criteria":["A"]}' ;;
  triage) echo '{"assignee":"human","reason":"It is."}' ;;
  *) echo '{"decision":"completed","solution_summary":"Done.","completed_steps":["All"],"evidence":["No"]}' ;;
esac
echo "$KANBAN_STAGE $began $(date +%s.%N)" >>times
"""


async def probe(window: MainWindow) -> object:
    page, found = await loaded(window), {"stop": [], "dispatch": [], "card": []}
    for _ in range(_STOPS):
        page.loop.start()
        await until(_WAITING.exists)
        began = perf_counter()
        page.loop.stop()
        await until(lambda: not page.loop.is_running)
        found["stop"].append(perf_counter() - began)
        _WAITING.unlink()
    _GO.touch()
    page.loop.ended.connect((ended := asyncio.Event()).set)
    page.loop.start()
    await ended.wait()
    for (stage, _, end), (_, start, _) in pairwise(map(str.split, _TIMES.read_text().splitlines())):
        # Only an implementation is followed by checks, and by moves from column to column.
        found["card" if stage == "implementation" else "dispatch"].append(float(start) - float(end))
    return found


scripted.make_project(
    PROJECT, 1000, _CARDS, ["/bin/sh", "-c", _AGENT], {"isolation": "in-place", "parallel": 1}
)
with closing(LocalBoard(PROJECT)) as board:
    for number in range(_CARDS):
        board.call(cards.add, f"Idea {number}")
drive(probe)
