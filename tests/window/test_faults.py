import asyncio
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from kanban_desktop.ui import error_handler
from tests.helpers import add, until


def fail():
    raise ValueError("<b>Odd</b> hunter2-hunter2")


async def fail_later():
    fail()


PLACES = {
    "a slot": lambda window: QTimer.singleShot(0, window, fail),
    "a task": lambda window: window.tasks.spawn(fail_later()),
    "a callback": lambda _window: asyncio.get_running_loop().call_soon(fail),
    "a thread": lambda _window: threading.Thread(target=fail).start(),
}


@pytest.mark.parametrize("place", PLACES)
async def test_an_unexpected_error_is_logged_and_shown_and_the_window_lives_on(
    user, board, place, monkeypatch, caplog
):
    monkeypatch.setenv("SOME_TOKEN", "hunter2-hunter2")
    with error_handler.reported_to(user.window.tasks.report):
        PLACES[place](user.window)
        await until(lambda: user.notice == "Something went wrong: ValueError('<b>Odd</b> [redacted]')")
    await user.click("Copy details")
    copied, logged = QApplication.clipboard().text(), error_handler.log_file().read_text()
    assert copied.startswith("kanban-desktop/")
    for text in (copied, logged):
        assert "in fail" in text and "Odd" in text and "hunter2" not in text
    add(board, "Still here")
    await user.sees("backlog", ["Still here"])
    caplog.clear()
