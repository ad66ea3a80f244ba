import asyncio
import threading
from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtGui import QGuiApplication
from shiboken6 import isValid

from kanban_desktop.insights.portfolio import glance_at
from kanban_desktop.ops import queries
from kanban_desktop.remote.client import Client
from kanban_desktop.server import operations
from kanban_desktop.ui.settings.pages import SettingsPage
from tests.helpers import PATIENCE_S, add, add_for_ai, titles, until
from tests.remote.servers import ADMIN
from tests.window.test_drawer import words_in


async def connect(user, server, token):
    await user.command("Connect to a server")
    await until(lambda: user.button("Connect"))
    await user.dialog()
    user.fill("Address", server.url)
    user.fill("Token", token)
    await user.click("Connect")


async def opened(user, server, token, clone=""):
    await connect(user, server, token)
    await until(lambda: user.button("Open"))
    user.fill("Your clone", str(clone))
    await user.click("Open")
    await until(lambda: user.page and user.page.session.board.address)
    await user.back()


async def test_text_typed_offline_is_kept_and_sent_when_the_server_is_back(user, server, keyring, tmp_path):
    token = server.add("shop")
    with closing(server.board(tmp_path)) as other:
        card = add(other, "Fence")
        await opened(user, server, token)
        assert list(keyring.values()) == [token]
        await user.open("Fence")
        server.stop()
        try:
            await until(lambda: user.page.problem.text().startswith("Offline."))
            user.type("Oak", into=user.field("Title"))
            await until(lambda: any(draft.error for draft in user.drawer.drafts.unsaved.values()))
            await user.click("Insights")
            await until(lambda: "when the server is back" in user.page.insights.note.text())
            await user.click("Board")
        finally:
            server.start()
        add(other, "Gate")
        await user.find("Gate")
        await until(lambda: not user.drawer.drafts.unsaved and not user.page.problem.text())
        assert "Oak" in other.call(queries.show, card).card.title
        await user.command("Disconnect from the server")
        await until(lambda: not keyring and not user.page)


async def test_the_loop_runs_in_a_connected_clone_and_the_switcher_has_the_other_projects(
    user, server, keyring, shop, tmp_path
):
    for key in ("shop", "wiki"):
        server.add(key)
    with closing(server.board(tmp_path)) as other:
        add_for_ai(other, "Fence")
        await opened(user, server, ADMIN, shop)
        await user.click("Start loop")
        await until(lambda: titles(other, "verify") == ["Fence"] and not user.page.loop.is_running)
    user.page.top.project.click()
    await user.choose(f"wiki · 127.0.0.1:{server.port}")
    await until(lambda: user.page and user.page.session.board.address.project == "wiki")
    assert (await asyncio.to_thread(glance_at, user.page.session.board.folder.project)).server == server.url
    await user.window.close_board(user.page.project)


async def test_an_admin_adds_a_project_and_makes_and_revokes_a_token(user, server):
    await connect(user, server, ADMIN)
    await until(lambda: user.button("Manage…"))
    assert "Add one under Manage" in (await user.dialog()).problem.text()
    await user.click("Manage…")
    await until(lambda: user.button("Add…"))
    dialog = await user.dialog()
    assert not any(user.button(text).isEnabled() for text in ("Delete", "Edit…", "Revoke"))
    await user.click("Add…")
    await until(lambda: user.button("Add"))
    user.fill("Its key, such as my-app", "My Shop")
    await user.click("Add")
    await until((await user.dialog()).problem.isVisible)
    user.fill("Its key, such as my-app", "shop")
    await user.click("Add")
    await until(lambda: dialog.projects.rows)
    await user.click("New token…")
    await until(lambda: user.button("Create"))
    user.fill("Name", "CI")
    await user.click("Create")
    await until((await user.dialog()).problem.isVisible)
    user.field("shop").click()
    await user.click("Create")
    await until(lambda: user.button("Copy"))
    await user.click("Copy")
    await until(lambda: dialog.tokens.rows)
    assert server.ask("GET", "projects", token=QGuiApplication.clipboard().text())["projects"] == [
        {"key": "shop"}
    ]
    dialog.tokens.select_row(0)
    await user.click("Revoke")
    await until(lambda: not user.button("Add…"))
    await user.click("Revoke")
    await until(lambda: dialog.tokens.rows[0].hint == "No longer valid")
    assert not user.button("Revoke").isEnabled()
    server.ask("POST", "admin/tokens", {"name": "Boss", "role": "admin", "expires_in_ms": 10**9})
    await user.click("Close")
    await user.click("Manage…")
    await until(lambda: user.button("Add…"))
    (dialog := await user.dialog()).tokens.select_row(0)
    assert dialog.tokens.rows[0].hint.startswith("Until ")
    await user.click("Revoke")
    await until(lambda: user.button("Cancel"))
    assert "the last admin token" in words_in(await user.dialog())
    await user.click("Cancel")
    await user.click("Close")
    await until(lambda: user.button("Open"))
    await user.click("Cancel")
    await user.back()


@pytest.fixture
def line(monkeypatch):
    """While it is cleared, requests wait on their way to the server."""
    (is_free := threading.Event()).set()
    ask = Client.ask
    monkeypatch.setattr(
        Client, "ask", lambda *call, **named: is_free.wait(PATIENCE_S) and ask(*call, **named)
    )
    yield is_free
    is_free.set()


async def test_cancel_ends_the_wait_for_a_slow_server(user, server, line):
    def tasks_of_the_window():
        return {
            task
            for task in asyncio.all_tasks()
            if "/ui/" in Path(task.get_coro().cr_code.co_filename).as_posix()
        }

    before = tasks_of_the_window()
    line.clear()
    await connect(user, server, ADMIN)
    await until(lambda: user.button("Connecting…"))
    assert tasks_of_the_window() - before
    await user.click("Cancel")
    await until(lambda: tasks_of_the_window() <= before)
    await user.back()
    assert not user.notice


async def test_a_refusal_that_comes_after_its_form_was_closed_is_shown_by_the_window(user, server, line):
    await connect(user, server, ADMIN)
    await user.click("Manage…")
    await user.click("Add…")
    await until(lambda: user.button("Add"))
    form = await user.dialog()
    user.fill("Its key, such as my-app", "My Shop")
    line.clear()
    await user.click("Add")
    await user.click("Cancel")
    await user.click("Close")
    await user.click("Cancel")
    await until(lambda: not isValid(form))
    line.set()
    assert "key" in await until(lambda: user.notice)
    await user.back()


async def test_the_window_answers_while_the_server_does_not(user, server, keyring, tmp_path, monkeypatch):
    token, answer, perform = server.add("shop"), threading.Event(), operations.for_own_client
    with closing(server.board(tmp_path)) as other:
        add(other, "Fence")
    await opened(user, server, token)
    monkeypatch.setattr(
        operations, "for_own_client", lambda *call: answer.wait(PATIENCE_S) and perform(*call)
    )
    try:
        await user.click_card("Fence")
        user.press("Ctrl+N")
        user.type("Gate")
        user.press("Return")
        await user.settings(SettingsPage.LOOP)
        await user.click("Cancel")
        assert [card.title for card in user.page.session.snapshot] == ["Fence"]
    finally:
        answer.set()
    await user.back()
    await user.find("Gate")
    await user.window.close_board(user.page.project)
