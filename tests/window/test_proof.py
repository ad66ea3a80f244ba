"""What a card's checks prove, as the window shows it."""

import json

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from kanban_desktop.model import waivers
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.model.work_state import NOTHING_BROKE
from kanban_desktop.settings import user_folders
from kanban_desktop.ui.review.diff_margin import LineHold
from kanban_desktop.ui.settings.pages import SettingsPage
from tests.helpers import (
    ROOT,
    a_test,
    add_for_ai,
    commit_all,
    configure,
    events,
    read,
    until,
)
from tests.window import diff_user
from tests.window.test_drawer import words_in
from tests.window.test_loop import ended
from tests.window.test_review import shows
from tests.window.user import LEFT

PRICES = "# Prices\n\n\n\nPRICE = 1\n"


async def work(user, board):
    configure("loop.fix_attempts", 0)
    card_id = add_for_ai(board, "A", waived=False)
    await user.open("A")
    await user.click("Start loop")
    await ended(user)
    user.press("Ctrl+6")
    return card_id


def tones_in(widget):
    return {one.property("tone") for one in widget.findChildren(QWidget) if one.isVisible()}


def tile(user, card_id):
    snapshot = user.page.session.snapshot
    return status_line_of(snapshot, snapshot.card(card_id))


def marks(user):
    sections = user.drawer.changes.diff.sections
    return {row.new: hold for one in sections for row in one.rows if (hold := one.hold_of(row))}


def headline(user, text):
    """What is under it shows a moment later."""
    tab = user.drawer.checks
    return until(lambda: tab.heading.text() == text and "Criteria" in words_in(tab))


def tick(boxes, waiver):
    QTest.mouseClick(boxes.boxes[waiver], LEFT, pos=QPoint(8, 8))


@pytest.mark.long
async def test_a_proof_reads_test_by_test_and_line_by_line_also_once_landed(shop, agent, user, board):
    (shop / "price.py").write_text(PRICES)
    (shop / "test_broken.py").write_text(a_test("False"))
    commit_all(shop)
    agent.does(f"""
        write('price.py', {PRICES!r} + '# Why\\nTAX = 2\\nFEE = 3\\n')
        write('test_tax.py', {a_test("price.TAX == 2")!r})
        report(**GOOD[stage], criteria_tests=[{{'criterion': 1, 'tests': ['test_tax.py']}}])
    """)
    await work(user, board)
    await headline(user, "Proven")
    words = words_in(user.drawer.checks)
    for figure in ("1 newly passing", "1 still passing", "1 broken before", "No test holds 1 line"):
        assert figure in words
    assert "One\nProven by tests\ntest_tax" in words
    assert "Two\nClaimed by the agent" in words
    assert "Fails there, as it should" in words
    assert "bad" not in tones_in(user.drawer.checks)

    await user.click("Show the lines")
    await until(lambda: marks(user) == {6: LineHold.NOT_TRIED, 7: LineHold.HELD, 8: LineHold.NOT_HELD})
    changes = user.drawer.changes
    assert words_in(changes.legend) == "● 1 held\n▲ 1 not held\n○ 1 not tried"
    assert diff_user.tree(changes) == ["price.py · +3 −0 · ▲ 1 not held", "test_tax.py · New · +6 −0"]
    assert changes.diff.accessibleDescription().startswith("Added line 8 · FEE = 3 · Not held")
    assert "Not held" in changes.diff.tip_at(QPoint(5, diff_user.point_of(changes, "FEE").y()))
    user.press("End", "H")
    assert changes.diff.accessibleDescription().startswith("Added line 8")

    (shop / "price.py").write_text("# Ours\n" + PRICES)
    commit_all(shop)
    await user.click("Accept")
    await user.sees("done", ["A"])
    await until(lambda: marks(user) == {7: LineHold.NOT_TRIED, 8: LineHold.HELD, 9: LineHold.NOT_HELD})
    user.press("Ctrl+1")
    await shows(user.drawer.overview.criteria, "Proven by tests\ntest_tax")


@pytest.mark.long
async def test_no_test_is_calm_until_a_waiver_proves_it_and_a_conflict_takes_the_green(shop, user, board):
    card_id = await work(user, board)
    await headline(user, NOTHING_BROKE.text)
    assert not tones_in(user.drawer) & {"warning", "bad"}
    assert tile(user, card_id).tone == "quiet"
    assert ("Nothing broke", "muted") in [(one.hint, one.tone) for one in user.page.dock.list.rows]

    await user.click("Say that behaviour is meant to stay")
    await headline(user, "Nothing broke")
    assert tile(user, card_id).tone == "good"

    # As the last release wrote it.
    file = board.folder.local / "receipts" / f"{card_id}.checks.json"
    now, old = (json.loads(path.read_text()) for path in (file, ROOT / "tests/delivery/receipt-1.json"))
    file.write_text(json.dumps(old | {key: now[key] for key in ("card", "tree", "inputs")}))
    user.page.work.review_again()
    await headline(user, "1 check passed")
    assert "One\nPassed: tests" in words_in(user.drawer.checks)
    assert not tones_in(user.drawer.checks) & {"warning", "bad"}

    user.page.close_drawer()
    (shop / "A.txt").write_text("mine")
    commit_all(shop)
    assert user.page.controls.runtime.stale_results.is_active
    await user.settings(SettingsPage.LOOP)
    await user.click("Cancel")
    await user.back()
    await until(lambda: "conflicts with main in A.txt" in tile(user, card_id).detail)
    await user.open("A")
    await headline(user, "Stale")
    assert "good" not in tones_in(user.drawer)


async def test_changed_expectations_and_deleted_tests_are_listed(shop, agent, user, board):
    configure("loop.held_lines_minutes", 0)
    (shop / "test_old.py").write_text(a_test("price.PRICE < 9"))
    commit_all(shop)
    agent.does(f"""
        write('price.py', 'PRICE = 0\\n'); write('test_price.py', {a_test("price.PRICE == 0")!r})
        os.remove('test_old.py'); report()
    """)
    await work(user, board)
    await headline(user, "Not proven")
    words = words_in(user.drawer.checks)
    assert "price.PRICE > 0" in words.partition("Changed expectations")[2].partition("Deleted tests")[0]
    assert "Deleted tests\ntest_old" in words


async def test_waivers_are_given_and_taken_back_before_the_work(user, board):
    card_id = add_for_ai(board, "A", waived=False)
    await user.open("A")
    boxes = user.drawer.overview.waivers
    for waiver in Waiver:
        tick(boxes, waiver)
    await until(lambda: waivers.given_in(events(board, card_id)) == set(Waiver))
    await until(lambda: not user.page.controls.waivers.asked)
    tick(boxes, Waiver.BEHAVIOUR_STAYS)
    await until(lambda: waivers.given_in(events(board, card_id)) == {Waiver.TESTS_MAY_CHANGE})
    assert not read(board, card_id).proof


async def test_the_verifier_and_the_time_for_held_lines_are_settings(user, board):
    dialog = await user.settings(SettingsPage.LOOP)
    field = user.field("Verifier")
    assert field.placeholderText() == "The loop's own agent"
    field.setFocus()
    user.press("Down")
    await user.choose("codex")
    await user.click("This board")
    assert field.placeholderText() == "codex"
    field.offer()
    await user.choose("The loop's own agent")
    dialog.show_page(SettingsPage.CHECKS)
    user.fill("Held lines minutes", "0")
    await user.click("Save")
    await user.back()
    assert user_folders.user_settings_file().read_text() == '[loop]\nverifier = "codex"\n'
    assert board.folder.settings.read_text() == '[loop]\nverifier = ""\nheld_lines_minutes = 0\n'
