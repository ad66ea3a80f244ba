"""Checks, review and landing, without leaving the window."""

import shutil

import pytest
from PySide6.QtCore import QPoint

from kanban_desktop.settings import files
from kanban_desktop.ui.settings.pages import SettingsPage
from kanban_desktop.workspace import approvals, check_profile
from tests.doubles import mwnn
from tests.helpers import (
    add_for_ai,
    configure,
    git,
    is_alive,
    python,
    read,
    set_checks,
    slow_once,
    titles,
    until,
    worktree_of,
)
from tests.window import diff_user
from tests.window.test_drawer import words_in
from tests.window.test_loop import ended


async def build(user, board, title="A"):
    card_id = add_for_ai(board, title)
    await user.open(title)
    await user.click("Start loop")
    await ended(user)
    await user.sees("verify", [title])
    return card_id


def diff_of(user):
    return diff_user.lines(user.drawer.changes)


def shows(widget, text):
    return until(lambda: text in words_in(widget))


@pytest.mark.long
async def test_a_drag_to_done_lands_and_the_timeline_reverts(shop, user, board):
    await build(user, board)
    user.page.close_drawer()
    await user.drag("A", "done", y=100)
    await user.sees("done", ["A"])
    await until(lambda: "has landed" in user.notice)
    assert (shop / "A.txt").exists()
    await user.open("A")
    user.press("Ctrl+2")
    await user.click("Revert…")
    await user.click("Revert")
    await user.sees("verify", ["A"])
    assert not (shop / "A.txt").exists()


async def test_the_buttons_show_whole_in_the_narrowest_drawer(shop, user, board):
    await build(user, board)
    user.drawer.setFixedWidth(user.drawer.minimumWidth())
    await until(lambda: user.button("Accept into main"))
    shown = [one for one in user.drawer.buttons.values() if one.isVisible()]
    assert len(shown) == 3
    await until(lambda: all(one.visibleRegion().boundingRect().size() == one.sizeHint() for one in shown))


@pytest.mark.long
async def test_edits_in_the_worktree_are_accepted_only_while_they_are_on_show(shop, user, board):
    (worktree_of(shop, await build(user, board)) / "mine.txt").write_text("by hand")
    await user.click("Accept into main")
    await shows(user.drawer.callout, "after the last checks: mine.txt")
    user.press("Ctrl+5")
    await shows(user.drawer.changes, "landed if you accept here: mine.txt")
    await user.click("Accept")
    await user.sees("done", ["A"])
    assert (shop / "mine.txt").read_text() == "by hand"


@pytest.mark.long
async def test_a_refused_landing_names_the_file_and_a_conflict_can_go_to_the_agent(shop, agent, user, board):
    await build(user, board)
    (shop / "A.txt").write_text("mine")
    await user.click("Accept")
    await shows(user.drawer.callout, "in the way: A.txt")
    git(shop, "add", "A.txt")
    git(shop, "commit", "-qm", "Mine")
    await user.click("Accept")
    await user.click("Have the agent resolve it")
    await until(lambda: len(agent.launches) == 2)
    await ended(user)
    await user.click("Accept")
    await user.sees("done", ["A"])
    assert (shop / "A.txt").read_text() == "A"


@pytest.mark.long
async def test_the_checks_tab_shows_evidence_maps_a_criterion_and_runs_again(shop, user, board):
    card_id = await build(user, board)
    user.press("Ctrl+6")
    await shows(user.drawer.checks, "Claimed by the agent")
    await user.click("Change…")
    await user.choose("A person judges it")
    await until(lambda: user.drawer.checks.heading.text() == "Stale")
    (worktree_of(shop, card_id) / "price.py").write_text("PRICE = 0")
    await user.click("Run again")
    await shows(user.drawer.checks, "price.PRICE > 0")
    assert "Failing\ntest_price.py::Test.test_it\nAssertionError" in words_in(user.drawer.checks)
    await user.click("Output")
    assert "FAILED" in user.field("Output of tests").toPlainText()
    assert check_profile.read(board.folder).mapping("One").human


@pytest.mark.parametrize(
    ("answer", "proof"), [("Approve", "1 check passed"), ("Start without", "not approved")]
)
async def test_a_boards_commands_are_shown_for_approval_before_a_run(shop, user, board, answer, proof):
    set_checks(shop, approved=False, odd=python("pass\n# hidden"))
    card_id = add_for_ai(board, "A")
    await user.find("A")
    await user.click("Start loop")
    assert "pass\\n# hidden" in words_in(await user.dialog())
    await user.click(answer)
    await ended(user)
    assert proof in read(board, card_id).proof


async def test_checks_are_proposed_and_edited_in_settings(shop, user, board):
    board.folder.profile.unlink()
    await user.command("Propose checks")
    await until(lambda: user.button("Approve"))
    await user.click("Approve")
    await until(board.folder.profile.exists)
    await user.back()
    dialog = await user.settings(SettingsPage.CHECKS)
    await until(lambda: user.button("Remove this check"))
    user.fill("Check's command", "make 'all tests")
    await shows(dialog, "not closed")
    user.fill("Check's command", "PYTHONPATH=src make 'all tests'")
    user.fill("Check's JUnit file", "out/report.xml")
    user.fill("Check's name", "unit tests")
    await user.click("Save")
    await user.back()
    saved = check_profile.read(board.folder)
    [check] = saved.to_run()
    assert (check.env, check.words) == ({"PYTHONPATH": "src"}, ["make", "all tests"])
    assert (check.id, check.junit) == ("unit tests", "out/report.xml")
    assert mwnn.read_profile(shop)["defaultChecks"] == ["unit-tests"]
    assert not approvals.wanted(board.folder, saved, files.load())


async def test_a_card_whose_worktree_vanished_offers_repair(shop, user, board):
    card_id = await build(user, board)
    user.page.close_drawer()
    shutil.rmtree(folder := worktree_of(shop, card_id))
    await user.open("A")
    await user.click("Repair it")
    await until(lambda: "is back" in user.notice)
    assert (folder / "A.txt").exists()


async def test_landed_worktrees_are_listed_and_removed(shop, user, board):
    folder = worktree_of(shop, await build(user, board))
    await user.click("Accept")
    await until(lambda: "has landed" in user.notice)
    await user.command("Worktrees")
    await until(lambda: (tidy := user.button("Remove the landed ones")) and tidy.isEnabled())
    await user.click("Remove the landed ones")
    await shows(await user.dialog(), "There is none")
    await user.click("Close")
    assert not folder.exists()


async def test_the_dock_lists_every_running_card_and_stops_one(shop, agent, user, board):
    configure("loop.parallel", 2)
    agent.does("say(f'I am {title}'); pause(); report()")
    first, _ = add_for_ai(board, "A"), add_for_ai(board, "B")
    await user.find("B")
    await user.click("Start loop")
    dock = user.page.dock
    await until(lambda: len(agent.survivors) == 2 and "I am A" in dock.transcript.toPlainText())
    assert [row.title for row in dock.list.rows] == ["A", "B"]
    await user.click("Stop this card")
    await until(lambda: "I am B" in dock.transcript.toPlainText())
    agent.go()
    await ended(user)
    assert titles(board, "verify") == ["B"] and read(board, first).stopped


async def test_quitting_during_a_landing_ends_its_check_and_lands_nothing(shop, user, board, tmp_path):
    card_id = await build(user, board)
    set_checks(shop, slow=slow_once(pid_file := tmp_path / "pid"))
    await user.click("Accept")
    pid = int(await until(lambda: pid_file.exists() and pid_file.read_text()))
    await user.window.quit(ask=False)
    assert not is_alive(pid) and not (shop / "A.txt").exists() and "stopped" in read(board, card_id).stopped


async def test_a_card_in_review_opens_on_its_summary_and_its_criteria(shop, user, board):
    await build(user, board)
    overview = user.drawer.overview

    def from_the_top():
        parts = {
            "summary": overview.report,
            "criteria": overview.criteria,
            "column": overview.values["Column"],
        }
        shown = (name for name, part in parts.items() if part.isVisible())
        return sorted(shown, key=lambda name: parts[name].mapTo(overview, QPoint()).y())

    await until(lambda: from_the_top() == ["summary", "criteria", "column"])
    assert overview.report.toPlainText().startswith("It works now.")
    add_for_ai(board, "Not begun", "backlog")
    await user.open("Not begun")
    await until(lambda: from_the_top() == ["column", "criteria"])


async def test_tab_follows_the_overview_of_a_card_in_review(shop, user, board):
    await build(user, board)
    overview = user.drawer.overview
    await until(overview.report.isVisible)
    wanted = [overview.criteria.adding, overview.question.field, overview.switch, overview.values["Column"]]
    user.drawer.tabs.setFocus()
    reached = []
    for _ in range(40):
        user.press("Tab")
        reached.append(user.focused)
    assert [one for one in dict.fromkeys(reached) if one in wanted] == wanted
