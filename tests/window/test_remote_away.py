"""The window, with a board whose server is away or hangs."""

import asyncio
from contextlib import closing

import pytest

from kanban_desktop.model.address import Address
from kanban_desktop.ops import cards, queries
from kanban_desktop.remote import connections, copy_files, hurry
from kanban_desktop.remote.http import Connection
from kanban_desktop.store.folder import BoardFolder
from tests.helpers import PATIENCE_S, add, add_for_ai, titles, until
from tests.remote import unlimited
from tests.remote.proxy import Fault, Proxy
from tests.remote.test_copy import revoke_all
from tests.window.test_drawer import words_in
from tests.window.user import User


@pytest.fixture
def team(server, tmp_path, monkeypatch):
    monkeypatch.setenv("KANBAN_KEY", server.add("shop"))
    with closing(server.board(tmp_path)) as board:
        yield board


@pytest.fixture
def proxy(server, team, shop, monkeypatch):
    with Proxy(server.url) as made:
        # On a busy machine a server that is only slow would fail its health check.
        ask = unlimited.asking(lambda path: path == "health" and made.fault is not Fault.NONE)
        monkeypatch.setattr(Connection, "ask", ask)
        connections.save(BoardFolder.at(shop), Address(made.url, "shop"))
        yield made


async def opened(window, project):
    await window.open_board(project)
    return User(window)


async def from_the_copy(window, shop, proxy, card):
    session = (await opened(window, shop)).page.session
    await until(lambda: session.board.copied_detail(session.snapshot.card(card)))
    await window.close_board(shop)
    proxy.fault = Fault.BAD_GATEWAY
    return await opened(window, shop)


@pytest.mark.long
async def test_the_copy_can_be_read_refuses_edits_and_goes_live(
    proxy, window, team, shop, agent, monkeypatch
):
    monkeypatch.setattr("kanban_desktop.remote.copy_keeper._MOST_FETCHED", 1)
    fence = add_for_ai(team, "Fence")
    team.call(cards.edit, fence, description="Of oak.")
    team.call(cards.move_many, [add(team, "Shed")], "done", None)
    user = await from_the_copy(window, shop, proxy, fence)
    assert "read-only copy from" in user.page.problem.text()
    assert " s ago" in user.page.problem.text() or " min ago" in user.page.problem.text()
    await user.open("Fence")
    assert user.drawer.detail.card.description == "Of oak."
    user.page.filter.field.setText("she")
    await user.sees("ready", [])
    await until(lambda: not user.page.filter.is_searching)
    await user.click_card("Shed")
    await until(lambda: "does not have the rest" in words_in(user.drawer))
    user.page.clear_filter()
    assert not user.notice

    await user.click("Start loop")
    assert "read-only" in await until(lambda: user.notice)
    await user.open("Fence")
    user.type("Measure first", into=user.field("Add a note"))
    user.press("Return")
    user.type("Oak", into=user.field("Title"))
    await until(lambda: any("read-only" in draft.error for draft in user.drawer.drafts.unsaved.values()))
    assert user.drawer.note.text() == "Measure first"

    proxy.fault = Fault.NONE
    await until(lambda: not user.page.problem.text() and not user.drawer.drafts.unsaved)
    assert "Oak" in team.call(queries.show, fence).card.title
    assert user.drawer.note.text() == "Measure first"
    assert not agent.launches


@pytest.mark.long
async def test_a_rejected_token_takes_the_copy_off_the_screen(proxy, window, server, team, shop):
    user = await from_the_copy(window, shop, proxy, add(team, "Fence", description="Of oak."))
    await user.open("Fence")
    revoke_all(server)
    proxy.fault = Fault.NONE
    await until(lambda: not user.page.session.snapshot.files and not user.drawer.detail)
    assert not list(copy_files.home().iterdir())


@pytest.mark.long
async def test_a_server_that_hangs_is_noticed_when_a_card_is_opened(proxy, window, team, shop):
    fence = add(team, "Fence", description="Of oak.")
    user = await opened(window, shop)
    session = user.page.session
    await until(lambda: session.board.copied_detail(session.snapshot.card(fence)))
    proxy.fault = Fault.HANGS
    await asyncio.wait_for(user.open("Fence"), PATIENCE_S)
    assert user.drawer.detail.card.description == "Of oak."
    await until(lambda: "read-only" in user.page.problem.text())


@pytest.mark.long
@pytest.mark.parametrize("how", ["stop", "close", "quit"])
async def test_nothing_waits_for_a_server_that_hangs_in_mid_run(proxy, window, team, shop, agent, how):
    add_for_ai(team, "Fence")
    agent.does("pause()")
    user = await opened(window, shop)
    await user.click("Start loop")
    await until(agent.is_paused)
    await user.open("Fence")
    proxy.fault = Fault.TRICKLES
    if how == "quit":
        user.type("Oak", into=user.field("Title"))
    async with asyncio.timeout(PATIENCE_S):
        if how == "stop":
            user.page.loop.stop()
            await until(lambda: not user.page.loop.is_running)
        elif how == "close":
            closing_it = asyncio.create_task(window.close_board(shop))
            await user.click("Stop and leave")
            assert await closing_it
        else:
            await window.quit(ask=False)
    assert not agent.survivors
    assert titles(team, "in-progress") == ["Fence"]


@pytest.mark.long
async def test_stop_ends_a_cards_checks_outside_a_run_while_the_server_hangs(proxy, window, team, shop):
    fence = add_for_ai(team, "Fence")
    user = await opened(window, shop)
    await user.click("Start loop")
    await until(lambda: titles(team, "verify") and not user.page.loop.is_running)
    jobs = user.page.controls.runtime.jobs

    def hang_once_checking(_data):
        if jobs.working_on(fence):
            proxy.fault = Fault.HANGS

    proxy.before = hang_once_checking
    checking = asyncio.create_task(jobs.check_again([team.snapshot().card(fence)]))
    await until(lambda: proxy.held)
    jobs.stop_card(fence)
    await asyncio.wait_for(asyncio.gather(checking, return_exceptions=True), PATIENCE_S)
    assert not jobs.is_busy


async def test_quitting_does_not_wait_for_a_board_to_open(proxy, window, shop, monkeypatch):
    monkeypatch.setattr(hurry, "GRACE_S", 0)
    proxy.fault = Fault.HANGS
    window.tasks.spawn(window.open_board(shop))
    await until(lambda: proxy.held)
    await asyncio.wait_for(window.quit(), PATIENCE_S)
    assert window.has_quit.is_set()
