"""Parents, holds and choosing what runs, in the window."""

import pytest
from PySide6.QtTest import QTest

from kanban_desktop.ops import cards
from tests.helpers import add, add_for_ai, read, until
from tests.window.test_loop import ended
from tests.window.user import LEFT, PLAIN


def listed(dialog):
    return [(row.title, row.hint) for row in dialog.list.rows]


def click_row(dialog, number):
    middle = dialog.list.visualRect(dialog.list.model().index(number)).center()
    QTest.mouseClick(dialog.list.viewport(), LEFT, PLAIN, middle)


async def test_a_card_gets_a_parent_which_comes_for_review_when_it_is_done(user, board):
    parent, child = add(board, "Export", checks=["It opens in Excel"]), add(board, "Columns")
    await user.open("Columns")
    await user.click("Parent: None")
    await user.choose("Another card…")
    await user.dialog()
    user.type("Export")
    user.press("Return")
    await user.back()
    await until(lambda: read(board, child).parent == parent)
    await user.open("Export")
    await until(lambda: user.drawer.overview.child_list.heading.text() == "Children · 0 of 1 done")

    board.call(cards.accept, child)
    await until(lambda: user.button("1 needs you"))
    late = add(board, "One more", parent=parent)
    await until(lambda: not user.button("1 needs you"))
    board.call(cards.delete, [late])
    await until(lambda: user.button("1 needs you"))
    user.press("Ctrl+Shift+R")
    await until(lambda: user.page.review.card.title.text() == "Export")
    await until(lambda: user.page.review.card.is_on_show)
    await user.click("Accept  (A)")
    await until(lambda: read(board, parent).column == "col-done")


async def test_a_key_holds_a_card_and_undo_lifts_that(user, board):
    card = add(board, "Some day")
    await user.click_card("Some day")
    user.press("P")
    await until(lambda: user.button("Take off hold"))
    assert read(board, card).on_hold
    user.press("Ctrl+Z")
    await until(lambda: not read(board, card).on_hold)


async def test_preview_chooses_cards_strikes_one_out_and_holds_backlog(agent, user, board):
    add_for_ai(board, "Unwanted", "ready", priority=0)
    add_for_ai(board, "Wanted", "ready")
    add_for_ai(board, "Some day", "backlog")
    await user.find("Some day")
    await user.click("Preview")
    dialog = await user.dialog()
    assert dialog.plan.length.text() == "Too little history to estimate its length."
    await user.click("Only Ready")
    await until(lambda: listed(dialog) == [("1. Unwanted", ""), ("2. Wanted", "")])
    await user.click("Whole board")
    await user.click("Put Backlog on hold")
    await until(lambda: listed(dialog)[-1] == ("Some day", "Waits"))
    assert user.column("backlog").hold.isVisible()
    click_row(dialog, 0)
    assert listed(dialog)[:2] == [("Unwanted", "Struck out"), ("1. Wanted", "")]
    await user.click("Start loop")
    assert await ended(user) == "finished"
    assert agent.stages == [("Wanted", "implementation")]


@pytest.mark.long
async def test_requesting_changes_to_a_parent_runs_a_new_child(agent, user, board):
    parent = add(board, "Export", "ready")
    board.call(cards.accept, add(board, "Columns", parent=parent))
    await until(lambda: user.button("1 needs you"))
    await user.open("Export")
    await user.click("Request changes…")
    await user.dialog()
    user.type("Quote the commas")
    await user.click("Send")
    await until(lambda: agent.stages)
    assert await ended(user) == "finished"
    assert agent.stages == [("Quote the commas", "definition"), ("Quote the commas", "implementation")]
