"""Opening a card's diff in the whole window and scrolling through it, each until it is painted."""

import asyncio
import sys
from time import perf_counter
from typing import TYPE_CHECKING

from benchmarks.probes.driving import drive, loaded, paint, until
from kanban_desktop.ui.window import MainWindow

if TYPE_CHECKING:
    from kanban_desktop.ui.diff.view import DiffView

_FRAME_S = 1 / 60
_SCROLLS = sys.argv[3] == "scroll"


async def frames(diff: "DiffView", times: int, pixels: int) -> list[float]:
    """Always on to lines that have not been painted yet."""
    bar, seconds = diff.verticalScrollBar(), []
    for _ in range(times):
        await asyncio.sleep(_FRAME_S)
        began = perf_counter()
        bar.setValue(bar.value() + pixels)
        paint()
        seconds.append(perf_counter() - began)
    return seconds


async def probe(window: MainWindow) -> object:
    page = await loaded(window)
    [card] = page.session.snapshot
    drawer = page.drawer
    began = perf_counter()
    page.open_card(card.file)
    await until(lambda: drawer.detail and drawer.reviewing.of(drawer.detail, wanted=True))
    reading = perf_counter() - began
    await asyncio.sleep(1)

    diff, began = drawer.changes.diff, perf_counter()
    page.set_wide(True)
    await until(lambda: diff.sections)
    paint()
    opening = perf_counter() - began
    changes = [section.file.change for section in diff.sections]
    lines = sum(change.added + change.removed for change in changes)
    found: dict[str, object] = {"reading": reading, "opening": opening, "files": len(changes), "lines": lines}
    if _SCROLLS:
        await asyncio.sleep(1)
        assert diff.document.shape.is_split, "the window has room for two sides"
        bar = diff.verticalScrollBar()
        found["wheel"] = await frames(diff, 300, 3 * bar.singleStep())
        found["page"] = await frames(diff, 50, bar.pageStep())
        diff.toggle_split()
        found["wheel_unified"] = await frames(diff, 300, 3 * bar.singleStep())
    return found


drive(probe)
