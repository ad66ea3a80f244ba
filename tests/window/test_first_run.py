"""The guided first run, and the rehearsal in Preview and in the dock."""

import pytest
from PySide6.QtCore import Qt

from kanban_desktop.settings import declared, files
from kanban_desktop.workspace import check_profile
from tests.helpers import (
    add_for_ai,
    commit_all,
    configure,
    is_alive,
    read,
    set_checks,
    slow_once,
    until,
)
from tests.window.test_drawer import words_in
from tests.window.test_loop import ended
from tests.window.test_review import shows


@pytest.fixture
def unknown(project, agent):
    """A git project with a board, and tests that the app cannot find."""
    (project / "tool.sh").write_text("echo 4\n")
    (project / "prove.sh").write_text('[ "$(sh tool.sh)" = "${WANTED:-4}" ]\n')
    commit_all(project)
    return project


@pytest.fixture
def made(unknown):
    (unknown / "Makefile").write_text("test:\n\tsh prove.sh\n")
    commit_all(unknown)
    return unknown


async def press(user, text):
    await until(lambda: (found := user.button(text)) and found.isEnabled())
    await user.click(text)


async def test_a_new_project_is_offered_the_guide_which_ends_at_its_first_card(made, user, board):
    configure("loop.agent", "ask")
    await user.click("Set it up…")
    dialog = await user.dialog()
    await until(lambda: user.button("Approve and rehearse") and dialog.plan)
    assert user.field("Command of make-test").text() == "make test"
    assert not board.folder.profile.exists()
    await press(user, "Approve and rehearse")
    await press(user, "Add the first card")
    await user.back()
    await until(user.page.setup_offer.isHidden)
    assert [one.line for one in check_profile.read(board.folder).to_run()] == ["make test"]
    assert files.load(board.folder.settings).board == {files.key_of(declared.AGENT): "script"}


async def test_the_first_start_asks_for_the_tests_and_a_wrong_command_is_corrected(
    unknown, agent, user, board
):
    agent.does("write('notes.txt', 'x'); report()")
    card_id = add_for_ai(board, "A")
    await user.find("A")
    await user.click("Start loop")
    dialog = await user.dialog()
    await shows(dialog, "No tests for")
    user.fill("Command of tests", "no-such-runner")
    await press(user, "Approve and rehearse")
    await until(lambda: user.button("Run anyway"))
    assert dialog.rehearsal.tone == "bad"
    user.fill("Command of tests", "WANTED=4 sh prove.sh")
    await press(user, "Approve and rehearse")
    await press(user, "Start loop")
    await ended(user)
    assert check_profile.read(board.folder).to_run()[0].env == {"WANTED": "4"}
    assert read(board, card_id).column == "col-verify"


async def test_an_agents_proposal_is_shown_before_it_runs(unknown, agent, user, board):
    agent.does("report(checks=[{'name': 'prove', 'command': 'sh prove.sh'}], reason='It is <b>there</b>.')")
    await user.command("Set up the project")
    await user.click("Let the agent propose them")
    dialog = await user.dialog()
    await shows(dialog, "It is <b>there</b>.")
    assert not board.folder.profile.exists()
    await press(user, "Approve and rehearse")
    await until(lambda: user.button("Add the first card"))
    await user.click("Close")
    assert [one.line for one in check_profile.read(board.folder).to_run()] == ["sh prove.sh"]


@pytest.mark.parametrize("how", ["stop", "quit"])
async def test_the_rehearsal_in_preview_can_be_stopped(shop, user, tmp_path, how):
    set_checks(shop, slow=slow_once(pid_file := tmp_path / "pid"))
    await user.click("Preview")
    dialog = await user.dialog()
    pid = int(await until(lambda: pid_file.exists() and pid_file.read_text()))
    if how == "quit":
        await user.window.quit(ask=False)
    else:
        await user.click("Stop")
        await until(lambda: dialog.verdict.text() == "Stopped")
        await user.click("Cancel")
    assert not is_alive(pid)


async def test_a_refused_run_is_red_and_can_be_run_anyway(shop, agent, user, board):
    set_checks(shop, tests=["no-such-runner"])
    add_for_ai(board, "A")
    await user.find("A")
    await user.click("Preview")
    await until(lambda: user.button("Run anyway"))
    assert "no-such-runner" in words_in(await user.dialog())
    await user.click("Cancel")
    await user.back()
    await user.click("Start loop")
    assert await ended(user) == "failed"
    dock = user.page.dock
    assert (dock.headline.property("tone"), agent.launches) == ("bad", [])
    assert "no-such-runner" in dock.notice.heading.text()
    assert dock.notice.text.text()
    await user.click("Run anyway")
    await until(lambda: agent.launches)
    await ended(user)


async def test_a_check_that_fails_on_the_base_is_said_once_and_its_card_waits(shop, user, board):
    set_checks(shop, broken=["sh", "-c", "exit 3"])
    add_for_ai(board, "A")
    await user.open("A")
    await user.click("Start loop")
    await ended(user)
    dock = user.page.dock
    assert dock.headline.property("tone") == "warning"
    assert words_in(dock.notice).count("broken") == 1
    await shows(user.drawer.callout, "base")
    await user.click("Close the warnings")
    assert dock.notice.isHidden()


async def test_a_selection_is_checked_and_a_failure_names_its_test(shop, user, board):
    for title in ("A", "B"):
        add_for_ai(board, title, "verify", assignee="human")
    (shop / "price.py").write_text("PRICE = 0\n")
    await user.click_card("A")
    await user.click_card("B", Qt.KeyboardModifier.ControlModifier)
    await user.command("Run the checks")
    await until(lambda: "2 failed" in user.notice)
    await user.back()
    await user.open("A")
    user.press("Ctrl+6")
    await shows(user.drawer.checks, "test_it")
    assert "price.PRICE > 0" in words_in(user.drawer.checks)
