"""Templates and recurring cards in the window."""

from PySide6.QtWidgets import QApplication

from kanban_desktop.ops import templates
from tests.helpers import add, titles, until


async def next_dialog(user, earlier):
    await until(lambda: QApplication.activeModalWidget() not in (None, earlier))
    return await user.dialog()


async def test_a_card_is_added_from_a_template_and_undone(user):
    user.press("Ctrl+Shift+N")
    listing = await user.dialog()
    user.press("Down", "Return")
    form = await next_dialog(user, listing)
    await user.click("Add the card")
    await until(lambda: "needs a title" in form.problem.text())
    user.fill("Title", "Dark logo")
    user.fill("Description", "For the PDF.")
    await user.click("Add the card")
    await user.back()
    await user.sees("ready", ["Dark logo"])
    assert user.column("ready").cards.cards[0].labels == ("feature",)
    await user.page.undo()
    await user.sees("ready", [])


async def test_a_card_is_saved_as_a_recurring_template_which_is_then_removed(user, board):
    add(board, "Triage", "done")
    await user.click_card("Triage")
    await user.command("save as a template")
    await until(lambda: user.button("Save"))
    user.fill("Name", "triage")
    user.field("Repeat").setCurrentText("Every day")
    await user.click("Save")
    await user.back()
    await user.sees("ready", ["Triage"])
    user.press("Ctrl+Shift+N")
    listing = await user.dialog()
    assert listing.list.rows[-1].hint == "Every day · its last card is still open"
    user.press("End")
    await user.click("Remove…")
    await user.click("Remove")
    await until(lambda: len(listing.list.rows) == 3)
    await user.click("Close", listing)
    await user.back()
    assert all(one["built_in"] for one in board.call(templates.listed)["templates"])


async def test_opening_a_board_makes_its_due_card_and_tells_of_a_broken_template(user, other):
    other.folder.templates.mkdir()
    (other.folder.templates / "pay.md").write_text("---\ntitle: Pay\nrepeat: monthly\n---\n")
    (other.folder.templates / "slip.md").write_text("---\ntitle: Slip\nrepeat: often\n---\n")
    await user.window.open_board(other.folder.project)
    await until(lambda: "slip.md" in user.notice)
    assert titles(other, "ready") == ["Pay"]
