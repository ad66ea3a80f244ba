"""One board as the Portfolio shows it."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.insights import board_history, figures, timekeeping
from kanban_desktop.insights.card_lifecycle import lifecycles_of
from kanban_desktop.insights.timekeeping import TimesheetEntry
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError, NoBoardError
from kanban_desktop.model.status_line import CardStatusLine, needs_you
from kanban_desktop.remote import connections
from kanban_desktop.remote.open_board import open_saved
from kanban_desktop.store.folder import BoardFolder

WEEK = 7


class BoardOverview(NamedTuple):
    project: Path
    # The server that has its board, if one does.
    server: str = ""
    is_missing: bool = False
    # Why it cannot be read.
    problem: str = ""
    in_progress: int = 0
    # These two are of the last WEEK days.
    finished: int = 0
    agent_ms: int = 0
    oldest_ms: int | None = None
    needs_you: tuple[tuple[Summary, CardStatusLine], ...] = ()
    time: tuple[TimesheetEntry, ...] = ()


def glance_at(project: Path) -> BoardOverview:
    """Blocks."""
    server = ""
    try:
        folder = BoardFolder.at(project)
        server = address.server if (address := connections.saved(folder)) else ""
        with closing(open_saved(folder)) as board:
            history = board.call(board_history.read)
    except NoBoardError:
        return BoardOverview(project, server, is_missing=True)
    except (BoardError, OSError) as error:
        return BoardOverview(project, server, problem=str(error))
    lifecycles, week, time = (
        lifecycles_of(history),
        figures.Period(history, WEEK),
        timekeeping.entries_of(project, history),
    )
    ages = figures.ageing(lifecycles, history.now)
    return BoardOverview(
        project,
        server,
        in_progress=len(ages),
        finished=figures.throughput(lifecycles, week)["total"],
        agent_ms=timekeeping.total_ms(timekeeping.since(time, week.start), by_timer=False),
        oldest_ms=ages[0]["age_ms"] if ages else None,
        needs_you=tuple(needs_you(history.board)),
        time=tuple(time),
    )
