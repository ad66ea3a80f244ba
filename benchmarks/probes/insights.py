"""The first look at Insights, which also loads the charts' library."""

from time import perf_counter

from benchmarks.probes.driving import drive, loaded, paint, until
from kanban_desktop.ui.window import MainWindow


async def probe(window: MainWindow) -> object:
    page = await loaded(window)
    began = perf_counter()
    page.show_insights()
    pause = max(perf_counter() - began, await until(lambda: page.insights and page.insights.figures))
    paint()
    seconds, journals = perf_counter() - began, page.session.board.folder.journals
    events = sum(path.read_bytes().count(b"\n") for path in journals.iterdir())
    return {"seconds": seconds, "longest_pause": pause, "events": events}


drive(probe)
