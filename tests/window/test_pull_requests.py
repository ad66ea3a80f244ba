"""Pull requests from the window, through the real gh."""

import asyncio

import pytest
from PySide6.QtWidgets import QPushButton

from kanban_desktop.model import pull_request
from tests.helpers import add_for_ai, configure, read, titles, until
from tests.pull_requests.steps import MARKS, protect
from tests.window.test_loop import ended
from tests.window.test_review import shows
from tests.window.test_review_page import at_the_end, sees

pytestmark = MARKS


@pytest.fixture
def origin(github, shop, monkeypatch):
    monkeypatch.setattr(pull_request, "FOLLOW_EVERY_S", 1)
    return protect(github, shop)


async def build(user, board, title):
    card_id = add_for_ai(board, title)
    await user.find(title)
    await user.click("Start loop")
    await ended(user)
    return card_id


async def test_an_accepted_card_waits_for_its_pull_request_and_follows_it(origin, user, board):
    await build(user, board, "A")
    user.press("Ctrl+Shift+R")
    await sees(user, "A")
    user.press("A")
    await at_the_end(user, "1 on GitHub")
    await asyncio.to_thread(origin.pulls[0].merge)
    await at_the_end(user, "1 done")


async def test_one_is_opened_from_the_menu_and_its_review_comes_back(origin, user, board):
    configure("worktrees.pull_requests", False)
    card_id = await build(user, board, "A")
    await user.open("A")
    await until(lambda: user.page.work.pull_requests.has_gh)
    user.drawer.run("card.pull_request")
    await user.dialog()
    await user.click("Push and open")
    await shows(user.drawer.callout, "Pull request #1")
    buttons = [one.text() for one in user.drawer.findChildren(QPushButton) if one.isVisible()]
    assert "Request changes…" in buttons
    assert "Accept" not in buttons
    origin.pulls[0].review("bob", "CHANGES_REQUESTED", "Too terse.")
    await until(lambda: titles(board, "ready") == ["A"])
    assert "Too terse." in read(board, card_id).activity
