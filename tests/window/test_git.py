"""Committing the board and merging a card, in the window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from kanban_desktop.ops import cards
from tests.helpers import add, commit_all, git, read, until


async def test_a_clash_is_chosen_and_the_board_committed(user, board, project):
    card_id = add(board, "Shared")
    commit_all(project)
    git(project, "switch", "-qc", "theirs")
    board.call(cards.edit, card_id, priority=0, labels=["theirs"])
    commit_all(project)
    git(project, "switch", "-q", "main")
    board.call(cards.edit, card_id, priority=4, description="Ours")
    commit_all(project)
    git(project, "merge", "theirs", check=False)
    await until(lambda: any(card.broken for card in user.page.session.snapshot))
    await user.click_card("Shared")
    await user.click("Merge by field")
    await user.dialog()
    assert not user.button("Merge").isEnabled()
    QTest.keyClick(user.field("Priority: Theirs"), Qt.Key.Key_Space)
    await user.click("Merge")
    await until(lambda: user.notice == "The card is merged.")
    card = read(board, card_id)
    assert (card.priority, card.labels, card.description) == (0, ("theirs",), "Ours")

    git(project, "commit", "--no-edit")
    add(board, "New")
    await user.back()
    await user.command("Commit the board")
    await until(lambda: user.notice.startswith("Committed the board on main"))
    assert git(project, "status", "--porcelain") == ""
