"""Split into cards and Questions first, in the window."""

import pytest
from PySide6.QtWidgets import QApplication, QCheckBox

from kanban_desktop.model import criteria
from kanban_desktop.ui.loop.billing_dialog import BillingDialog
from tests.helpers import add, add_for_ai, kanban, read, stand_in, until
from tests.loop.test_questions_first import ASKS
from tests.loop.test_splitting import CHAIN, DEFINED, pending


async def opened(user, words):
    await user.command(words)
    return await user.dialog()


def box(dialog, text):
    return next(one for one in dialog.findChildren(QCheckBox) if one.isVisible() and text in one.text())


async def test_a_proposal_is_edited_added_and_undone_in_one_step(user, board, agent):
    agent.does(f"report(cards={CHAIN})")
    parent = add(board, "Billing")
    await user.click_card("Billing")
    dialog = await opened(user, "Split into cards")
    await until(dialog.go_ahead.isEnabled)
    user.fill("Title", "<b>Tables</b>")
    user.fill("Description", "Two of them.")
    user.fill("Acceptance criteria", "Migrates")
    user.field("The proposed cards").setFocus()
    user.press("Down")
    await user.click("Drop this card")
    await user.click("Add a card")
    await user.click("Add 3 cards")
    await until(lambda: dialog.problem.text() == "Card 3 needs a title.")
    user.fill("Title", "Docs")
    (await until(lambda: dialog.go_ahead.isEnabled() and box(dialog, "Page"))).click()
    assert user.titles("backlog") == ["Billing"]
    await user.click("Add 3 cards")
    await user.back()
    await user.sees("backlog", ["Billing", "<b>Tables</b>", "Page", "Docs"])
    tables, page, docs = (read(board, one.id) for one in user.column("backlog").cards.cards[1:])
    assert (tables.parent, tables.description) == (parent, "Two of them.")
    assert [one.text for one in criteria.listed(tables.criteria)] == ["Migrates"]
    assert (page.depends_on, docs.depends_on) == ((tables.id,), (page.id,))
    await user.click("Undo")
    await user.sees("backlog", ["Billing"])


async def test_closing_stops_the_agent(user, board, agent):
    agent.does("pause()")
    parent = add(board, "Billing")
    await user.click_card("Billing")
    await opened(user, "Split into cards")
    await until(agent.is_paused)
    await user.click("Cancel")
    await user.back()
    await until(lambda: not agent.survivors)
    assert pending(board, parent) is None


async def test_a_card_that_is_too_big_offers_its_split_and_edits_outlast_the_dialog(
    user, board, project, agent
):
    agent.does(f"report(**{DEFINED}, too_big={{'reason': 'Three layers.', 'cards': {CHAIN}}})")
    parent = add(board, "Billing")
    kanban(project, "loop", "run", check=False)
    await user.sees("ready", ["Billing"])
    await user.open("Billing")
    await user.click("Review the split…")
    assert user.drawer.callout.text.text() == "Three layers.\n1. Schema\n2. API\n3. Page"
    await user.dialog()
    user.fill("Title", "Tables")
    await user.click("Cancel")
    await user.back()
    await until(lambda: "1. Tables" in user.drawer.callout.text.text())
    await user.click("Keep as one card")
    await until(lambda: not read(board, parent).blocked)
    assert len(agent.launches) == 1


async def test_questions_are_answered_in_one_list_and_no_run_starts(user, board, agent):
    agent.does(ASKS)
    export = add_for_ai(board, "Export", "ready")
    add_for_ai(board, "Plain", "ready")
    await user.sees("ready", ["Export", "Plain"])
    dialog = await opened(user, "Questions first")
    await user.click("Read 2 cards")
    await until(lambda: user.button("Nothing new to read") and not dialog.reading.is_busy)
    user.fill("Commas or tabs?", "Tabs")
    user.press("Return")
    user.type("Yes")
    await user.click("Cancel")
    await until(lambda: QApplication.activeModalWidget() is not dialog)
    await user.click("Cancel")
    await user.click("Save 2 answers", dialog)
    await user.back()
    assert not read(board, export).blocked
    assert "> A header?\n\nYes" in read(board, export).activity
    assert not user.page.loop.is_running
    await user.click("Undo")
    await until(lambda: read(board, export).questions == ("Commas or tabs?", "A header?"))
    assert agent.stages == [("Export", "questions"), ("Plain", "questions")]


@pytest.mark.long
async def test_answers_can_be_saved_while_the_agent_reads_on(user, board, agent):
    agent.does("if launch == 2: pause()\nreport(questions=['Why?', 'When?'])")
    first = add_for_ai(board, "First", "ready")
    add_for_ai(board, "Second", "ready")
    await user.sees("ready", ["First", "Second"])
    dialog = await opened(user, "Questions first")
    await user.click("Read 2 cards")
    await until(lambda: agent.is_paused() and dialog.summary.isVisible())
    user.fill("Why?", "So")
    await user.click("Save 1 answer")
    await until(lambda: dialog.summary.text() == "1 question on 1 card")
    assert read(board, first).blocked == "When?"
    assert dialog.reading.is_busy
    await user.click("Stop")
    await until(lambda: not dialog.reading.is_busy)
    assert not agent.survivors
    await user.click("Cancel")
    await user.back()


@pytest.mark.long
async def test_a_key_that_bills_by_use_is_told_of_before_the_agent_starts(user, board, monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    stand_in(
        "claude",
        f"""
        if "auth" not in sys.argv and "-p" in sys.argv: open({str(tmp_path / "asked")!r}, "w").close()
        print(json.dumps({{"loggedIn": True, "apiKeySource": "ANTHROPIC_API_KEY"}}))
    """,
    )
    add(board, "Billing")
    await user.click_card("Billing")
    await user.command("Split into cards")
    await until(lambda: isinstance(QApplication.activeModalWidget(), BillingDialog))
    await user.click("Cancel")
    await until(lambda: (offer := user.button("Propose cards")) and offer.isEnabled())
    assert not (tmp_path / "asked").exists()
    await user.click("Cancel")
    await user.back()
