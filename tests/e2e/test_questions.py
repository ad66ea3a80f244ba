"""The real CLIs answer a question in the conversation that did the work."""

import json
import shutil
from pathlib import Path

import pytest

from kanban_desktop.ops import cards
from tests.e2e import real_agents
from tests.e2e.real_agents import DONE, run_loop, says, stage
from tests.e2e.test_conversations import bodies, shown
from tests.helpers import add_for_ai, commit_all, configure, git, kanban, read

QUESTION = "Why is it in lower case?"
# The conversation alone has this: no report, card or file does.
ASIDE = "only-the-conversation-knows"


@pytest.mark.parametrize("cli", ["claude-code", "codex"])
def test_the_conversation_that_did_the_work_answers_and_may_not_edit(board, project, model, tmp_path, cli):
    configure("loop.agent", cli)
    env = real_agents.environment(tmp_path, model.url)
    card_id = add_for_ai(board)
    commit_all(project)
    worktree = real_agents.place_of(project, card_id)
    model.steps = {stage("implementation"): [{"shell": f"echo hello > hello.txt; echo {ASIDE}"}, says(DONE)]}
    first = run_loop(project, env)
    before = read(board, card_id)
    assert before.column == "col-verify", first

    def ask(*more):
        model.requests.clear()
        return json.loads(kanban(project, "task", "ask", card_id, QUESTION, "--json", *more, env=env).stdout)

    answer = says({"answer": "It is a greeting."})
    model.steps = {QUESTION: [{"write": str(worktree / "sneaked.txt"), "content": "x\n"}, answer]}
    answered = ask("--line", "hello.txt:1")
    assert (answered["answer"], answered["resumed"]) == ("It is a greeting.", True)
    assert any(QUESTION in body and ASIDE in body for body in bodies(model))
    assert git(worktree, "status", "--porcelain") == ""
    assert read(board, card_id) == before
    spent = shown(project, card_id)
    assert spent["output_tokens"] == 2 * first["output_tokens"]
    assert spent["cost_usd"] == (first["cost_usd"] and pytest.approx(2 * first["cost_usd"]))

    # The next implementation may edit again, and is not charged for the question.
    board.call(cards.send_back, [card_id], "Shout it")
    model.steps = {"Shout it": [{"shell": "echo HELLO > hello.txt"}, says(DONE)]}
    second = run_loop(project, env)
    assert (worktree / "hello.txt").read_text() == "HELLO\n"
    assert second["cost_usd"] == (first["cost_usd"] and pytest.approx(first["cost_usd"]))

    model.steps = {QUESTION: [answer]}
    kanban(project, "task", "accept", card_id, env=env)
    assert ask()["resumed"]

    for forgotten in (".claude/projects", ".codex/sessions"):
        shutil.rmtree(Path(env["HOME"], forgotten), ignore_errors=True)
    answered = ask()
    assert (answered["answer"], answered["resumed"]) == ("It is a greeting.", False)
    assert not any(ASIDE in body for body in bodies(model))


def test_claude_is_stopped_at_the_spending_cap_in_a_resumed_conversation(board, project, model, tmp_path):
    configure("loop.agent", "claude-code")
    env, card_id = real_agents.environment(tmp_path, model.url), add_for_ai(board)
    model.steps = {stage("implementation"): [says(DONE)], QUESTION: [{"shell": "ls", "delay": 0.5}]}
    first = run_loop(project, env)
    configure("loop.max_cost", 0.004)
    done = kanban(project, "task", "ask", card_id, QUESTION, env=env, check=False)
    assert "Reached the spending cap" in done.stderr
    assert 0.004 <= round(shown(project, card_id)["cost_usd"] - first["cost_usd"], 6) < 0.01
