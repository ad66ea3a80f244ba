"""Before, during and after an unattended run, and work that is taken to a chat."""

import json

from PySide6.QtWidgets import QApplication

from kanban_desktop.loop import saved_conversations
from kanban_desktop.ops import notes
from tests.helpers import add_for_ai, configure, read, stand_in, until
from tests.window.test_loop import ended


async def test_the_preview_shows_the_order_and_starts_a_run_with_its_budget(agent, user, board):
    configure("agents.script.models", ["small"])
    add_for_ai(board, "Later")
    add_for_ai(board, "Urgent", priority=0)
    await user.find("Urgent")
    await user.click("Preview")
    dialog = await user.dialog()
    user.fill("Dispatch budget", "1")
    assert [(row.title, row.hint) for row in dialog.list.rows] == [
        ("1. Urgent", ""),
        ("2. Later", "Past the budget"),
    ]
    assert "Model: small" in dialog.list.rows[0].detail and agent.launches == []
    user.fill("Stop time", "25:00")
    await user.click("Start loop")
    await until(lambda: "not a time of day" in dialog.problem.text())
    user.field("Stop time").clear()
    await user.click("Start loop")
    assert await ended(user) == "budget" and agent.stages == [("Urgent", "implementation")]


async def test_the_wait_for_a_reset_counts_down_and_can_be_cancelled(agent, user, board):
    configure("loop.wait_for_reset", True)
    agent.does("""sys.exit("You've hit your usage limit. Try again in 3 hours")""")
    add_for_ai(board, "A")
    await user.find("A")
    await user.click("Start loop")
    await until(lambda: "Goes on in 2:59:" in user.page.dock.summary.text())
    assert user.window.tray.state == "paused"
    await user.click("Cancel the wait")
    assert await ended(user) == "cancelled"


async def test_each_card_of_the_brief_is_one_key_away(agent, user, board):
    agent.does("{'Asks': lambda: ask('Why?'), 'Fails': lambda: sys.exit('Broken')}.get(title, report)()")
    for title in ("Fails", "Asks", "Works"):
        add_for_ai(board, title)
    await user.find("Works")
    await user.click("Start loop")
    await user.click("Read the brief")
    dialog = await user.dialog()
    assert [(*row.title.split(), row.hint) for row in dialog.list.rows] == [
        ("1", "Works", "Ready for review"),
        ("2", "Asks", "Asks a question"),
        ("3", "Fails", "Failed"),
    ]
    user.press("2")
    await user.back()
    await until(lambda: user.page.review.card.callout.text.text() == "Why?")


def terminal_that_runs_claude(tmp_path):
    seen = tmp_path / "seen.json"
    stand_in("claude", f"import os; open({str(seen)!r}, 'w').write(json.dumps([os.getcwd(), *sys.argv[1:]]))")
    configure("chat.terminal", ["/bin/sh"])
    return lambda: seen.exists() and json.loads(seen.read_text() or "null")


async def test_a_chat_gets_the_prompt_and_its_marker_sends_the_card_to_a_person(
    user, board, project, tmp_path
):
    opened = terminal_that_runs_claude(tmp_path)
    for key, value in {"loop.agent": "chat", "chat.opens": "claude-code", "loop.verify_cards": True}.items():
        configure(key, value)
    card_id = add_for_ai(board, "Talked through")
    await user.find("Talked through")
    await user.click("Start loop")
    await until(lambda: "the implementation stage" in QApplication.clipboard().text())
    folder, message = await until(opened)
    assert folder == str(project) and "Talked through" in (project / message.split()[1]).read_text()
    board.call(notes.note, card_id, "STATUS: DONE")
    await until(lambda: "the verification stage" in QApplication.clipboard().text())
    board.call(notes.note, card_id, "VERIFY: PASS")
    await ended(user)
    card = read(board, card_id)
    assert (card.column, card.assignee.kind) == ("col-verify", "human")


async def test_continue_in_terminal_resumes_the_last_conversation(user, board, project, tmp_path):
    opened = terminal_that_runs_claude(tmp_path)
    had = saved_conversations.SavedConversation("claude-code", "talk-1", str(board.folder.project))
    saved_conversations.remember(board.folder, add_for_ai(board, "A"), "implementation", had)
    await user.click_card("A")
    await user.command("Continue in terminal")
    assert await until(opened) == [str(project), "--resume", "talk-1"]
