"""Times the window and the command line on a generated board. The one argument is its number of cards."""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from time import perf_counter

import qasync
from PySide6.QtWidgets import QApplication

from kanban_desktop.ui.page import BoardPage
from kanban_desktop.ui.window import MainWindow

ROOT = Path(__file__).parent.parent


async def until(condition: Callable[[], object]) -> None:
    while not condition():  # noqa: ASYNC110 - there is no event for "is on show"
        await asyncio.sleep(0.001)


def show(name: str, seconds: list[float]) -> None:
    print(f"{name:<44}{statistics.median(seconds) * 1000:>8.1f} ms  (slowest {max(seconds) * 1000:.1f})")


async def timed(name: str, window: MainWindow, times: int, step: Callable[[int], Awaitable[object]]) -> None:
    seconds = []
    for number in range(times):
        start = perf_counter()
        await step(number)
        window.repaint()
        seconds.append(perf_counter() - start)
        await asyncio.sleep(0.1)
    show(name, seconds)


async def opening(window: MainWindow, project: Path, name: str) -> BoardPage:
    start, pauses = perf_counter(), [0.0]
    page = await window.open_board(project)
    assert page
    first = None
    while page.session.snapshot.loading or first is None:
        before = perf_counter()
        await asyncio.sleep(0.001)
        pauses.append(perf_counter() - before)
        if first is None and page.session.snapshot.files:
            first = perf_counter() - start
    show(f"{name}: first cards", [first])
    show(f"{name}: all cards", [perf_counter() - start])
    show(f"{name}: longest pause of the window", [max(pauses)])
    return page


async def window_figures(app: QApplication, project: Path) -> None:
    window = MainWindow(app)
    window.resize(1440, 900)
    window.show()
    await opening(window, project, "Open, no index")
    await window.close_board()
    page = await opening(window, project, "Open, index warm")
    done = page.board.columns[-1].cards
    bar = done.verticalScrollBar()

    async def scroll(_number: int) -> None:
        bar.setValue(bar.value() + 72)

    async def jump(number: int) -> None:
        bar.setValue(bar.maximum() * number // 20)

    async def drop(_number: int) -> None:
        card, middle = page.board.columns[0].cards.cards[3], done.cards[len(done.cards) // 2]
        await page.cards.move(
            [card],
            page.board.columns[1].column if card.depends_on else page.board.columns[-1].column,
            middle.id,
        )

    async def keystroke(number: int) -> None:
        page.filter.field.setText("migration billing"[: number + 1])

    async def outside_edit(number: int) -> None:
        card = done.cards[number]
        path = page.session.board.folder.cards / card.file
        path.write_bytes(path.read_bytes().replace(b"title: ", b"title: Edited "))
        await until(lambda: done.cards[number].title != card.title)

    await timed("Scroll, and paint the whole window", window, 20, scroll)
    await timed("Jump with the scroll bar, and paint", window, 20, jump)
    await timed("Drop: write, and paint", window, 20, drop)
    await timed("Outside edit, until painted", window, 10, outside_edit)
    await timed("Filter keystroke, and paint", window, 17, keystroke)
    await window.quit()


async def insights_figures(app: QApplication, project: Path) -> None:
    window = MainWindow(app)
    window.resize(1440, 900)
    window.show()
    await opening(window, project, "With a journal, no index")
    await window.close_board()
    page = await opening(window, project, "With a journal, index warm")
    start, pauses = perf_counter(), [0.0]
    page.show_insights()
    assert page.insights
    while not page.insights.figures:
        before = perf_counter()
        await asyncio.sleep(0.001)
        pauses.append(perf_counter() - before)
    window.repaint()
    events = sum(path.read_bytes().count(b"\n") for path in page.session.board.folder.journals.iterdir())
    show(f"Open Insights, {events:,} events", [perf_counter() - start])
    show("Open Insights: longest pause of the window", [max(pauses)])
    await window.quit()


def command_figures(project: Path) -> None:
    for command in (
        "task show card-gen-7",
        "task note card-gen-7 x",
        "task add x",
        "task list",
        "task search billing",
    ):
        seconds = []
        for _ in range(5):
            start = perf_counter()
            kanban = [sys.executable, "-m", "kanban_desktop.cli", *command.split()]
            subprocess.run(kanban, cwd=project, check=True, capture_output=True)
            seconds.append(perf_counter() - start)
        show(f"kanban {command}", seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        os.environ.update(KANBAN_HOME=folder, KANBAN_AGENT_PATH=folder)
        os.environ.pop("KANBAN_BOARD", None)
        for script, made in (("make_board.py", project), ("make_history.py", Path(folder, "history"))):
            make = [sys.executable, str(ROOT / "tests" / "doubles" / script), str(made)]
            subprocess.run([*make, *(sys.argv[1:2] or ["10000"])], check=True)
        app = QApplication([])
        app.setQuitOnLastWindowClosed(False)
        with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(app)) as runner:
            runner.run(window_figures(app, project))
            runner.run(insights_figures(app, Path(folder, "history")))
        command_figures(project)


if __name__ == "__main__":
    main()
