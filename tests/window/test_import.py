from datetime import datetime

from PySide6.QtTest import QTest

from tests.helpers import until
from tests.imports import exports
from tests.imports.test_parts import bring


async def opened(user):
    await user.command("Import")
    return await user.dialog()


async def test_a_table_is_previewed_corrected_imported_and_taken_back(user, tmp_path):
    (tmp_path / "tasks.csv").write_text("Was;Status\n<b>Pay</b>;Limbo\nShip;Done\n")
    dialog = await opened(user)
    user.fill("File", str(tmp_path / "tasks.csv"))
    user.press("Return")
    await until(dialog.mapping.isVisible)
    assert "Its headings are Was" in dialog.preview.message.text() and not dialog.go_ahead.isEnabled()
    QTest.keyClicks(user.field("Title"), "W")
    await until(dialog.go_ahead.isEnabled)
    assert [(one.title, one.hint) for one in dialog.preview.cards.rows] == [
        ("<b>Pay</b>", "Backlog"),
        ("Ship", "Done"),
    ]
    assert "Limbo" in dialog.preview.warnings.text() and user.titles("backlog") == []
    await user.click("Import 2 cards")
    await user.back()
    await user.sees("backlog", ["<b>Pay</b>"])
    assert user.notice == "Imported 2 cards."
    await user.click("Undo")
    await user.sees("backlog", [])


async def test_a_trello_board_comes_with_its_column_which_undo_takes_back(user, board, tmp_path):
    (tmp_path / "board.json").write_text(exports.trello())
    dialog = await opened(user)
    await user.click("Trello")
    user.fill("File", str(tmp_path / "board.json"))
    user.press("Return")
    await until(lambda: dialog.preview.summary.text() == "5 cards to add · 1 new column")
    user.field("Archived cards too").click()
    await user.click("Import 7 cards")
    await user.back()
    await user.sees("Waiting on client", ["Logo"])
    await user.click("Undo")
    await until(lambda: not board.snapshot().columns.find("Waiting on client"))


async def test_a_later_part_of_jiras_export_is_linked_with_the_cards_before(user, board, tmp_path):
    pay = exports.issue(2, "Pay", Parent=10001)
    later = exports.issue(1, "Epic"), exports.issue(3, "Refund") | {"Inward issue link (Blocks)": "SHOP-2"}
    (tmp_path / "2.csv").write_text(exports.table(exports.JIRA_HEADINGS, *later))
    bring(board, pay)
    await user.sees("ready", ["Pay"])
    dialog = await opened(user)
    user.fill("File", str(tmp_path / "2.csv"))
    user.press("Return")
    await until(lambda: dialog.preview.summary.text() == "2 cards to add · 1 earlier card to link")
    await user.click("Import 2 cards")
    await user.back()
    assert await until(lambda: user.notice) == "Imported 2 cards."


async def test_the_order_of_dates_is_asked_for_when_jira_leaves_it_open(user, board, tmp_path):
    (tmp_path / "Jira.csv").write_text("Summary,Issue key,Created\nPay,SHOP-1,01/02/25 09:05\n")
    dialog = await opened(user)
    await user.click("Jira")
    user.fill("File", str(tmp_path / "Jira.csv"))
    user.press("Return")
    await until(lambda: "01/02/25" in dialog.preview.warnings.text())
    QTest.keyClicks(user.field("Order of dates"), "M")
    await until(lambda: not dialog.preview.warnings.text())
    await user.click("Import 1 card")
    await user.back()
    await user.sees("backlog", ["Pay"])
    assert [card.created_at for card in board.snapshot()] == [datetime(2025, 1, 2, 9, 5).timestamp() * 1000]


async def test_pasted_text_costs_one_dispatch_and_closing_stops_the_agent(user, agent):
    agent.does("""
        if launch == 1: pause()
        report(cards=[{"title": "Schema", "description": "Do it.", "acceptance_criteria": ["Done"]}])
    """)
    for is_kept in (False, True):
        await opened(user)
        await user.click("Plan or text")
        user.fill("Text", "First the schema.")
        await user.click("Split into cards")
        await user.click("Split into cards")
        await until(agent.is_paused)
        await user.click("Import 1 card" if is_kept else "Cancel")
        await user.back()
        await until(lambda: not agent.survivors)
    await user.sees("backlog", ["Schema"])
    assert len(agent.launches) == 2
