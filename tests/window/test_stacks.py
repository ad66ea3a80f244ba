"""A chain of cards in the morning."""

import asyncio

import pytest

from kanban_desktop.ops import cards
from tests.helpers import add_for_ai, configure, git, kanban, until, worktree_of
from tests.window.test_drawer import words_in
from tests.window.test_loop import ended
from tests.window.test_review import shows
from tests.window.test_review_page import at_the_end, listed, sees

pytestmark = pytest.mark.long


async def chain_of(user, board, titles):
    configure("loop.stack", True)
    ids = []
    for title in titles:
        ids.append(add_for_ai(board, title, "ready", blocked_by=ids[-1:]))
    await user.find(titles[-1])
    await user.click("Start loop")
    await ended(user)
    return ids


def landed(shop):
    return git(shop, "log", "--reverse", "--format=%s", "--grep=^Card: ", "main").split()


@pytest.mark.remote_too
async def test_accepting_the_last_offers_the_whole_chain(shop, user, board):
    await chain_of(user, board, "ABC")
    user.press("Ctrl+Shift+R")
    await sees(user, "A")
    user.press("S", "S")
    await sees(user, "C")
    card = user.page.review.card
    assert [one.path for one in card.review.changes] == ["C.txt"]
    await shows(card.changes, "On top of “B”, “A”")
    user.press("A")
    assert "1. A · ✓ 1 check passed\n2. B" in words_in(await user.dialog())
    await user.click("Accept 3 cards")
    await at_the_end(user, "3 done")
    assert landed(shop) == list("ABC")


async def test_a_chain_is_accepted_card_by_card_without_waiting(shop, user, board):
    await chain_of(user, board, "ABC")
    user.press("Ctrl+Shift+R")
    for title in "ABC":
        await sees(user, title)
        user.press("A")
    await at_the_end(user, "3 done")
    assert listed(user) == landed(shop) == list("ABC")


async def test_with_no_run_a_dependant_follows_what_the_person_changed(shop, user, board):
    first, second = await chain_of(user, board, "AB")
    (worktree_of(shop, first) / "A.txt").write_text("Better")
    await user.open("A")
    user.drawer.run("card.checks")
    await until(lambda: (worktree_of(shop, second) / "A.txt").read_text() == "Better")
    board.call(cards.send_back, [first], "Once more")
    await user.open("B")
    await shows(user.drawer.callout, "Waits for “A”.")


async def test_preview_offers_to_run_a_chain_that_would_stall(shop, user, board):
    first = add_for_ai(board, "A", "ready")
    add_for_ai(board, "C", "ready", blocked_by=[add_for_ai(board, "B", "ready", blocked_by=[first])])
    await user.find("C")
    user.press("Ctrl+P")
    dialog = await user.dialog()
    await shows(dialog, "2 cards would wait for your review of another.")
    await user.click("Run chains overnight")
    await until(lambda: [row.title for row in dialog.list.rows] == ["1. A", "2. B", "3. C"])
    await user.click("Start loop")
    await ended(user)
    await user.sees("verify", list("ABC"))


async def test_a_chain_that_changes_while_it_is_offered_does_not_land(shop, user, board):
    _, second = await chain_of(user, board, "AB")
    await user.open("B")
    user.drawer.run("card.accept")
    await user.dialog()
    (worktree_of(shop, second) / "unseen.txt").write_text("Nobody has read this")
    await asyncio.to_thread(kanban, shop, "checks", "run", second)
    await user.click("Accept 2 cards")
    await until(lambda: "has just changed" in user.notice)
    assert not user.page.session.snapshot.landing_queue()
    assert not landed(shop)
