import subprocess

import pytest
from PySide6.QtWidgets import QLabel

from kanban_desktop.model.events import Actor
from kanban_desktop.ops import claims, plans, sessions, transitions
from tests.e2e import real_agents
from tests.helpers import KANBAN, add, add_for_ai, read, until


def start(command, **options):
    return subprocess.Popen(command, **options)


def labels(widget):
    return [one.text() for one in widget.findChildren(QLabel) if one.isVisible()]


@pytest.fixture
def codex(board):
    return board.acting_as(Actor("agent", "<b>Codex</b>", "s-1"))


async def test_who_holds_a_card_and_who_ticked_show_live(user, board, codex):
    card = add(board, "A", "ready", checks=["One", "Two"])
    await user.open("A")
    codex.call(claims.claim, card)
    codex.call(claims.tick, card, ["Two"])
    await until(lambda: "Held by <b>Codex</b> · 10 min left" in labels(user.drawer))
    await until(lambda: user.drawer.overview.criteria.rows[1].ticked_by.text().startswith("<b>Codex</b> · "))
    await user.click("Release…")
    await user.dialog()
    await user.click("Release")
    await user.sees("ready", ["A"])
    assert not board.snapshot().leases


@pytest.mark.long
async def test_the_window_notices_a_holder_that_has_died(user, board):
    with start(["sleep", "60"]) as process:
        started = board.call(sessions.start, "Pi", pid=process.pid)
        board.acting_as(Actor("agent", "Pi", started["id"])).call(claims.claim, add(board, "A", "ready"))
        await user.sees("in-progress", ["A"])
        process.kill()
    await user.sees("ready", ["A"])


async def test_a_forced_card_needs_you_until_it_is_dismissed(user, board, codex):
    codex.call(transitions.done, add(board, "A", "ready"), force=True)
    await user.open("A")
    await until(lambda: user.drawer.callout.heading.text() == "Forced to Done")
    await user.click("Dismiss")
    await until(lambda: not user.page.session.needs_you)


async def test_a_card_is_cancelled_with_a_reason(user, board):
    card = add(board, "A")
    await user.click_card("A")
    await user.command("Cancel the card")
    await user.dialog()
    user.type("Not needed", user.field("Why?"))
    await user.click("Cancel the card")
    await user.sees("done", ["A"])
    assert read(board, card).cancelled == "Not needed"


async def test_the_plan_tab_has_the_versions_and_their_differences(user, board, codex):
    codex.call(plans.save, "Way", "Parse\nGuess", card := add(board, "A"))
    await user.open("A")
    user.press("Ctrl+4")
    await user.click("Write the next version")
    user.fill("Plan's text", "Parse")
    await user.click("Save the version")
    await user.click("Show the changes")
    await until(lambda: labels(user.drawer.plan.changes) == ["Parse", "− Guess"])
    await user.click("Version 2 of 2")
    await user.choose("Version 1: Way")
    await user.click("Put it in force")
    await until(lambda: board.call(plans.show, card=card)["version"] == 1)


async def test_the_projects_plan_is_written_in_the_window(user, board):
    await user.command("project's plan")
    await user.click("Write a plan")
    user.fill("Plan's title", "Aims")
    user.fill("Plan's text", "Ship")
    await user.click("Save the version")
    await until(lambda: user.button("Version 1 of 1"))
    await user.click("Close")
    await user.back()
    assert board.call(plans.show)["body"] == "Ship"


async def test_the_doctor_mends_from_the_window(user, board):
    (leftover := board.folder.cards / ".1.tmp").touch()
    await user.command("Check the board")
    await user.click("Mend what can be mended")
    dialog = await user.dialog()
    await until(lambda: "Mended" in labels(dialog))
    await user.click("Close")
    await user.back()
    assert not leftover.exists()


TICK = {
    "claude-code": {"tool": "mcp__kanban__kanban_task_progress"},
    "codex": {"tool": "kanban_task_progress", "namespace": "mcp__kanban"},
    "copilot": {"tool": "kanban-kanban_task_progress"},
}


@pytest.mark.parametrize("cli", real_agents.NAMES)
@pytest.mark.long
async def test_a_real_agent_ticks_through_mcp_and_the_window_shows_it(
    user, board, project, model, tmp_path, cli
):
    env, card, seen = real_agents.environment(tmp_path, model.url), add_for_ai(board, "A"), project / "seen"
    model.steps = [
        TICK[cli] | {"args": {"task_id": card, "pct": 50, "check_done": "Two"}},
        {"shell": "for n in $(seq 80); do [ -e seen ] || sleep 0.1; done"},
        real_agents.says(real_agents.DONE),
    ]
    await user.open("A")
    ticked_by = user.drawer.overview.criteria.rows[1].ticked_by
    loop = start([*KANBAN, "loop", "run", "--agent", cli], cwd=project, env=env)
    try:
        await until(lambda: ticked_by.isVisible() or loop.poll() is not None)
        holder = board.snapshot().leases[card].holder
        assert ticked_by.text().startswith(holder) and user.drawer.overview.criteria.rows[1].box.isChecked()
        seen.touch()
        await until(lambda: loop.poll() is not None)
    finally:
        loop.terminate()
        loop.wait()
    await user.sees("verify", ["A"])
