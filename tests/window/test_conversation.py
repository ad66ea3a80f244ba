import json
import subprocess
from contextlib import contextmanager

import pytest

from kanban_desktop.settings import declared, files
from kanban_desktop.ui.settings.pages import SettingsPage
from tests.e2e import real_agents
from tests.e2e.real_agents import DONE, says, stage
from tests.helpers import KANBAN, add_for_ai, configure, kinds, read, stand_in, until
from tests.window.test_drawer import words_in
from tests.window.test_loop import ended


async def start(user, title="A card"):
    await user.find(title)
    await user.click("Start loop")


async def test_the_conversation_shows_prose_calls_edits_the_plan_and_the_context(acp_agent, user, board):
    acp_agent.does("""
        say("I will <b>begin</b>.")
        steps = [("Read", "completed"), ("Write", "in_progress"), ("Test", "pending")]
        update("plan", entries=[dict(content=text, status=state, priority="low") for text, state in steps])
        diff = dict(type="diff", path=os.path.abspath("a.py"), oldText="a\\nb\\n", newText="a\\nc\\nd\\n")
        update("tool_call", toolCallId="1", title="Edit", kind="edit", status="completed", content=[diff])
        output = {"type": "content", "content": {"type": "text", "text": "forty dots"}}
        update("tool_call", toolCallId="2", title="cd x\\nmake", kind="execute")
        update("tool_call_update", toolCallId="2", status="completed", content=[output])
        costs(0.25)
        pause()
        report()
    """)
    add_for_ai(board)
    await start(user)
    await user.open("A card")
    user.press("Ctrl+7")
    for panel in (user.page.dock.conversation, user.drawer.agent):
        await until(
            lambda panel=panel: (
                panel.context.text() == "Context 90%" and "make" in panel.transcript.toPlainText()
            )
        )
        assert panel.transcript.toPlainText() == "I will <b>begin</b>.\nEdit\ta.py  +2 −1\nRun\tcd x ↵ make"
        assert panel.plan_switch.text().startswith("Plan: 1 of 3")
        assert "at its next turn" in panel.note.placeholderText()
    assert user.drawer.agent.plan.text() == "✓  Read\n▸  Write\n○  Test"
    assert "$0.25" in user.page.dock.summary.text()
    user.drawer.agent.output_switch.click()
    assert "forty dots" in user.drawer.agent.transcript.toPlainText()
    acp_agent.go()
    await ended(user)
    user.press("Ctrl+1")
    await until(lambda: "$0.25 · 1,200 tokens" in words_in(user.drawer))


async def test_interrupt_keeps_the_conversation_and_a_note_has_it_go_on(acp_agent, user, board):
    acp_agent.does("say('Working'); return report() if session['is_resumed'] else wait_for_cancel()")
    add_for_ai(board)
    await start(user)
    await until(acp_agent.is_paused)
    await user.click("Interrupt")
    box = user.page.dock.conversation.note
    await until(lambda: box.placeholderText().startswith("Interrupted"))
    user.type("Use the cache")
    user.press("Return")
    await user.sees("verify", ["A card"])
    assert "> Use the cache" in acp_agent.launches[1]["prompt"]
    assert acp_agent.launches[1]["is_resumed"]


async def test_a_note_goes_to_its_own_card_though_the_loop_moves_on_in_mid_sentence(agent, user, board):
    agent.does("pause() if title == 'First' else time.sleep(300)\nreport()")
    first, second = add_for_ai(board, "First"), add_for_ai(board, "Second")
    await start(user, "Second")
    panel = user.page.dock.conversation
    await until(lambda: agent.is_paused() and panel.note.isVisible())
    user.type("Well ", panel.note)
    agent.go()
    await until(lambda: panel.addressee.isVisible() and "First" in panel.addressee.text())
    user.type("done")
    user.press("Return")
    await until(panel.addressee.isHidden)
    assert "Well done" in read(board, first).activity
    assert "note" not in kinds(board, second)


async def test_a_request_needs_you_notifies_and_is_answered_on_the_card(acp_agent, user, board, monkeypatch):
    configure("loop.ask_permissions", True)
    told = []
    monkeypatch.setattr(user.window.tray, "_notify", lambda title, text, _about: told.append((title, text)))
    acp_agent.does(
        "report(**DONE | {'solution_summary': str([may('fetch', 'Fetch one'), may('fetch', 'Fetch two')])})"
    )
    add_for_ai(board)
    await start(user)
    await until(lambda: [now.detail for _, now in user.page.session.needs_you] == ["Use Fetch one"])
    await until(lambda: ("A card", "Asks for permission: Use Fetch one") in told)
    await user.open("A card")
    for wanted, answer in (("Use Fetch one", "Allow once"), ("Use Fetch two", "Refuse")):
        await until(lambda wanted=wanted: user.drawer.callout.text.text() == wanted)
        await user.click(answer, within=user.drawer)
    await ended(user)
    assert user.page.loop.status.attempts[0].reason == "[True, False]"
    await until(lambda: user.drawer.overview.refused.text() == "Use Fetch two")


async def test_an_answer_has_the_agent_go_on_in_its_conversation(acp_agent, user, board):
    acp_agent.does("""
        report() if session["is_resumed"] else report(decision="uncertain", clarification_questions=["Red?"])
    """)
    add_for_ai(board)
    await start(user)
    await ended(user)
    await user.open("A card")
    await until(user.drawer.callout.answer.isVisible)
    user.type("Blue", user.drawer.callout.answer)
    user.press("Return")
    await user.sees("verify", ["A card"])


async def test_the_first_run_on_a_metered_key_asks_and_can_withhold_it(user, board, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    configure("loop.agent", "claude-code")
    seen = tmp_path / "keys"
    stand_in(
        "claude",
        f"""
        import os
        if "--permission-mode" in sys.argv:
            print(os.environ.get("ANTHROPIC_API_KEY"), file=open({str(seen)!r}, "a"))
            print(json.dumps({{"type": "result", "is_error": False, "result": {json.dumps(DONE)!r}}}))
        """,
    )
    add_for_ai(board)
    await start(user)
    assert "billed by use, through ANTHROPIC_API_KEY" in words_in(await user.dialog())
    await user.click("Cancel")
    await user.back()
    assert not seen.exists()

    await start(user)
    dialog = await user.dialog()
    user.fill("Spending cap", "5,50")
    await user.click("Start")
    await until(lambda: "must be a number of dollars" in dialog.problem.text())
    user.fill("Spending cap", "$5.50")
    dialog.use_plan["claude-code"].click()
    await user.click("Start")
    await user.sees("verify", ["A card"])
    assert seen.read_text() == "None\n"
    assert user.page.loop.status.max_cost == files.load().get(declared.MAX_COST) == 5.5


async def test_an_acp_agents_models_fill_the_settings_and_a_stage_is_given_to_it(acp_agent, user):
    dialog = await user.settings(SettingsPage.MODELS)
    await until(lambda: dialog.pending.offered == {"acp": {"small": ["low", "high"], "large": []}})
    dialog.show_page(SettingsPage.STAGES)
    user.type("Be brief", user.field("Instructions for Triage"))
    dialog.pending.typed(("stages", "triage", "agent"), "acp")
    await user.click("Save")
    await user.back()
    assert files.load().get(declared.STAGE_INSTRUCTIONS, stage="triage") == "Be brief"
    assert files.load().get(declared.STAGE_AGENT, stage="triage") == "acp"
    assert acp_agent.launches == []


@contextmanager
def real_run(project, tmp_path, model, cli):
    """In a process of its own, since a real CLI gets a clean environment."""
    command, env = [*KANBAN, "loop", "run", "--agent", cli], real_agents.environment(tmp_path, model.url)
    with subprocess.Popen(command, cwd=project, env=env) as loop:
        try:
            yield
        finally:
            loop.terminate()


@pytest.mark.long
@pytest.mark.parametrize("cli", ["claude-code", "codex"])
async def test_a_note_reaches_the_real_cli_within_the_same_turn(user, board, project, tmp_path, model, cli):
    waiting = {"shell": "touch started; while [ ! -e go ]; do sleep 0.1; done"}
    model.steps = {stage("implementation"): [waiting, {"shell": "sleep 1"}], "Mind the gap": [says(DONE)]}
    card_id = add_for_ai(board)
    with real_run(project, tmp_path, model, cli):
        panel = user.page.dock.conversation
        await until(lambda: (project / "started").exists() and panel.note.isVisible())
        assert "at once" in panel.note.placeholderText()
        assert "billed by use" in user.page.dock.stage.text()
        await until(lambda: panel.context.text().startswith("Context"))
        user.type("Mind the gap", panel.note)
        user.press("Return")
        await until(lambda: "Note\tMind the gap" in panel.transcript.toPlainText())
        (project / "go").touch()
        await ended(user)
    assert user.page.loop.status.dispatches == 1
    assert "implemented" in kinds(board, card_id)


@pytest.mark.long
@pytest.mark.parametrize("cli", ["claude-code", "codex", "qwen"])
async def test_a_click_gives_the_real_cli_a_permission(user, board, project, tmp_path, model, cli):
    configure("loop.ask_permissions", True)
    wanted = project / "notes.txt"
    model.steps = {
        stage("definition"): [{"write": str(wanted), "content": "x\n"}, says(real_agents.DEFINITION)],
        stage("implementation"): [says(DONE)],
    }
    card_id = add_for_ai(board, column="backlog", description="", checks=[])
    with real_run(project, tmp_path, model, cli):
        request = user.page.dock.conversation.request
        await until(request.isVisible)
        assert request.text.text() == "Edit notes.txt"
        assert not wanted.exists()
        await user.click("Allow once")
        await until(lambda: "defined" in kinds(board, card_id))
    assert wanted.read_text() == "x\n"
