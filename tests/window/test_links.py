import asyncio
import threading

import pytest
from PySide6.QtWidgets import QApplication, QCheckBox

from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.ops import queries
from kanban_desktop.ui.drawer.tab_names import DrawerTab
from kanban_desktop.ui.links import tickets
from kanban_desktop.ui.parts.rows import RowList
from kanban_desktop.ui.settings.pages import SettingsPage
from tests.doubles.mock_plane import FAULT, TOKEN
from tests.helpers import PATIENCE_S, add, kanban, until
from tests.links import invented_source
from tests.window.test_drawer import words_in


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("kanban_desktop.runtime.link_sync.SEND_AFTER_S", 0.02)


async def linked(user, board, plane):
    link = links.Link("plane", "plane", plane.url, "PLANE_API_KEY", workspace="acme", queue_comments=False)
    syncing.add(board.folder, link, TOKEN, prepare=True)
    await user.page.links.sync()


async def test_a_link_is_tested_set_up_and_removed_in_the_settings(user, board, plane, keyring):
    plane.add_item(plane.garden, "<b>Fence</b>")
    await user.settings(SettingsPage.LINKS)
    await user.click("Link to Plane…")
    await until(lambda: user.button("Test connection"))
    form = await user.dialog()
    for name, text in {"Address": plane.url, "Workspace": "acme", "Token": "wrong"}.items():
        user.fill(name, text)
    await user.click("Test connection")
    await until(lambda: "rejected" in form.problem.text())
    user.fill("Token", TOKEN)
    bottom = form.screen().availableGeometry().bottom()
    form.move(form.x(), bottom - form.frameGeometry().height())
    await user.click("Link")
    await until(lambda: form.prepare.isVisible() and form.height() >= form.sizeHint().height())
    await until(lambda: form.frameGeometry().bottom() <= bottom)
    assert "GAR: Blocked" in form.missing.text() and not links.all_of(board.folder)
    assert form.height() < 600
    form.prepare.click()
    await user.click("Link")
    await user.sees("ready", ["<b>Fence</b>"])
    assert list(keyring.values()) == [TOKEN] and plane.state(plane.garden["id"], "In Review")
    await until(lambda: user.button("Remove"))
    await user.click("Remove")
    await until(lambda: QApplication.activeModalWidget().windowTitle() == "Remove this link?")
    await user.click("Remove")
    await until(lambda: not keyring and user.page.top.links.isHidden())
    assert [card.link for card in board.snapshot()] == [""]
    await until(lambda: user.button("Link to Plane…"))
    await user.click("Cancel")
    await user.back()


async def filled_form(user, plane):
    await user.settings(SettingsPage.LINKS)
    await user.click("Link to Plane…")
    await until(lambda: user.button("Test connection"))
    form = await user.dialog()
    user.fill("Address", plane.url)
    user.fill("Workspace", "acme")
    return form


async def leave_settings(user):
    await until(lambda: user.button("Link to Plane…"))
    await user.click("Cancel")
    await user.back()


@pytest.fixture
def ledger(monkeypatch):
    with invented_source.listed(monkeypatch) as server:
        yield server


async def test_a_third_sources_form_and_menu_come_from_its_spec_alone(ledger, user, board):
    await user.settings(SettingsPage.LINKS)
    await user.click("Link to Ledger…")
    await until(lambda: user.button("Test connection"))
    form = await user.dialog()
    assert user.field("Address").text() == ledger.url
    await user.click("Link")
    await until(lambda: form.problem.text() == "Name the team.")
    user.fill("Team", "tax")
    user.fill("Books", "a, b")
    user.field("Order").setCurrentText("Newest")
    boxes = {box.text(): box for box in form.findChildren(QCheckBox)}
    boxes["Take drafts too"].click()
    await user.click("Link")
    await until(lambda: form.problem.text() == "Tick it, and press Link.")
    assert form.missing.text() == "Missing labels: agent."
    boxes["Create the labels"].click()
    await user.click("Link")
    await user.sees("ready", ["Audit tax"])
    link = links.named(board.folder, "ledger")
    assert link.other_values == {"team": "tax", "books": ["a", "b"], "drafts": True, "order": "new"}
    assert ledger.labels == ["agent"]
    await until(lambda: user.page.top.links.text() == "Ledger")
    assert tickets.has_related(user.page.controls)
    assert tickets.has_web_page(user.page.controls, next(iter(board.snapshot())))
    await leave_settings(user)


async def test_editing_a_link_changes_one_choice_and_keeps_the_others(user, board, plane):
    await linked(user, board, plane)
    before = links.named(board.folder, "plane").with_values({"states": {"GAR:todo": "Backlog"}})
    links.save(board.folder, before, "")
    await user.page.links.refresh()
    await user.settings(SettingsPage.LINKS)
    await user.click("Edit…")
    await until(lambda: user.button("Test connection"))
    assert not user.field("Workspace").isEnabled()
    user.field("A reply moves a blocked or reviewed ticket to").setCurrentText("In Progress")
    await user.click("Save")
    await until(lambda: links.named(board.folder, "plane") == before.with_values({"requeue_to": "doing"}))
    await leave_settings(user)


async def test_a_mistyped_state_is_told_and_many_missing_ones_are_counted(user, board, plane):
    form = await filled_form(user, plane)
    await user.click("Test connection")
    await until(form.missing.isVisible)
    user.fill("State for Blocked", "Wating")
    await user.click("Link")
    await until(lambda: "GAR: Wating" in form.missing.text() and form.go_ahead.isEnabled())
    assert not links.all_of(board.folder)
    for number in range(9):
        plane.add_project(f"P{number}")
    await user.click("Test connection")
    await until(lambda: form.missing.text().endswith("(+12)."))
    await user.click("Cancel")
    await leave_settings(user)


@pytest.mark.parametrize("button", ["Test connection", "Link"])
async def test_cancel_while_the_server_is_slow_leaves_no_link_and_no_error(
    user, board, plane, caplog, button
):
    for name in ("Blocked", "In Review"):
        plane.states.append(plane.states[2] | {"id": name, "name": name})
    asked, answer = threading.Event(), threading.Event()
    plane.before = lambda *_: asked.set() or (answer.wait(PATIENCE_S) and None)
    await filled_form(user, plane)
    await user.click(button)
    await until(asked.is_set)
    await user.click("Cancel")
    await until(lambda: user.button("Link to Plane…"))
    answer.set()
    await until(lambda: any("states" in path for _, _, path, _ in plane.requests))
    await asyncio.sleep(0.5)
    assert not links.all_of(board.folder) and "Unexpected error" not in caplog.text
    await leave_settings(user)


async def test_an_edit_waits_in_sight_while_the_server_is_down_and_goes_when_it_is_back(user, board, plane):
    item = plane.add_item(plane.garden, "Fence")
    await linked(user, board, plane)
    plane.before = lambda *_: FAULT
    await user.click_card("Fence")
    user.press("0")
    chip = user.page.top.links
    await until(lambda: chip.text() == "Plane: 1 to send" and "500" in chip.toolTip())
    answer = threading.Event()
    plane.before = lambda *_: answer.wait(PATIENCE_S) and None
    await user.command("Sync the links")
    await until(lambda: chip.text() == "Plane: syncing…")
    await user.back()
    await user.settings(SettingsPage.LINKS)
    assert not user.button("Syncing…").isEnabled()
    answer.set()
    await until(lambda: user.button("Sync now"))
    await leave_settings(user)
    await until(lambda: chip.text() == "Plane" and item["priority"] == "urgent")


async def test_a_clash_is_told_even_when_another_process_found_it(user, board, plane, project):
    item = plane.add_item(plane.garden, "Fence")
    await linked(user, board, plane)
    item["name"] = "Their fence"
    kanban(project, "task", "edit", next(iter(board.snapshot())).id, "--title", "Our fence")
    kanban(project, "link", "sync")
    await until(lambda: "Changed on both sides: “Their fence”" in user.notice)
    await user.click("Show")
    assert user.drawer.current_tab is DrawerTab.TIMELINE


async def test_related_tasks_say_where_their_cards_are(user, board, monkeypatch):
    gate = add(board, "Gate", "verify")
    found = [
        {"key": "b/1", "title": "Gate", "task_id": gate},
        {"key": "c/2", "title": "Shed", "task_id": None},
    ]
    monkeypatch.setattr(syncing, "related", lambda *_: found)
    await user.find("Gate")
    user.page.session.spawn(
        tickets.show_related(
            user.page, user.page.controls, user.page.session.snapshot.card(gate), user.page.open_card_with_id
        )
    )
    rows = (await user.dialog()).findChild(RowList).rows
    assert [row.hint for row in rows] == ["Verify", "Not on this board"]
    user.press("Escape")
    await user.back()


async def test_a_ticket_is_made_from_a_card(user, board, plane, monkeypatch):
    await linked(user, board, plane)
    add(board, "Gate")
    await user.click_card("Gate")
    await user.command("Create a ticket")
    await until(lambda: user.button("Close") and user.field("Where does the ticket go?"))
    user.press("Return")
    await until(lambda: user.notice == "“Gate” is now GAR-1.")
    assert [item["name"] for item in plane.items] == ["Gate"]
    assert [card.title for card in board.call(queries.search, "gar-1").cards] == ["Gate"]
    opened = []
    monkeypatch.setattr(tickets.QDesktopServices, "openUrl", lambda url: not opened.append(url.toString()))
    await user.click("GAR-1")
    assert (await until(lambda: opened))[0].startswith(plane.url)


@pytest.mark.long
async def test_a_ticket_that_is_lost_in_review_says_so_wherever_its_work_is_accepted(
    user, board, plane, shop
):
    item = plane.add_item(plane.garden, "Fence")
    await linked(user, board, plane)
    await asyncio.to_thread(kanban, shop, "loop", "run")
    item["assignees"] = []
    await user.sees("verify", ["Fence"])
    await user.page.links.sync()
    await user.open("Fence")
    await until(lambda: words_in(user.drawer).count("Its ticket is reassigned") == 2)
    await user.click("Review")
    await until(lambda: "no longer assigned to you" in words_in(user.page.review.card))
    await user.click("Dismiss", user.page.review.card)
    await until(lambda: [card.link for card in board.snapshot()] == [""])


async def test_a_ticket_in_progress_is_taken_up_and_a_blocker_is_not_waited_for(user, board, plane):
    plane.add_item(plane.garden, "Fence", "In Progress")
    gate, theirs = plane.add_item(plane.garden, "Gate"), plane.add_item(plane.garden, "Posts", assignees=[])
    plane.relations.append((gate["id"], "blocked_by", theirs["id"]))
    await linked(user, board, plane)
    for title, offer in (("Fence", "Take it up"), ("Gate", "Do not wait")):
        await user.open(title)
        await until(lambda offer=offer: user.button(offer))
        await user.click(offer)
        await until(lambda offer=offer: not user.button(offer))
    await user.page.links.sync()
    assert not any(card.held_elsewhere or card.ticket_waits_for for card in board.snapshot())
