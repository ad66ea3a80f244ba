"""The real CLIs propose a split and raise questions, and may not write while they do."""

import json

import pytest

from kanban_desktop.model.vocabulary import BlockKind
from tests.e2e import real_agents
from tests.e2e.real_agents import DONE, run_loop, says, stage
from tests.helpers import add, add_for_ai, commit_all, configure, kanban, read, titles
from tests.loop.test_splitting import CHAIN, DEFINED

pytestmark = pytest.mark.parametrize("cli", ["claude-code", "codex"])


def test_a_split_and_the_questions_come_from_an_agent_that_only_reads(board, project, model, tmp_path, cli):
    configure("loop.agent", cli)
    env, parent = real_agents.environment(tmp_path, model.url), add(board, "Billing")
    commit_all(project)
    sneak = {"write": str(project / "sneaked.txt"), "content": "x\n"}
    model.steps = {"is to be split into smaller cards": [sneak, says({"cards": CHAIN[:1]})]}
    done = kanban(project, "task", "split", parent, "--add", "--json", env=env)
    [child] = json.loads(done.stdout)["added"]
    assert read(board, child).parent == parent
    if cli == "claude-code":
        assert "Warning: Claude Code is" in done.stderr

    model.steps = {"Raise the questions": [sneak, says({"questions": ["Which database?"]})]}
    kanban(project, "loop", "questions", env=env)
    assert read(board, child).blocked == "Which database?"
    assert not (project / "sneaked.txt").exists()


def test_the_stages_reports_carry_a_split_and_noticed_work(board, project, model, tmp_path, cli):
    configure("loop.agent", cli)
    env, big, small = real_agents.environment(tmp_path, model.url), add(board, "Billing"), add_for_ai(board)
    noticed = [{"title": "Fix the typo", "description": "In a.py."}]
    model.steps = {
        stage("definition"): [says(DEFINED | {"too_big": {"reason": "Three layers.", "cards": CHAIN}})],
        stage("implementation"): [says(DONE | {"noticed_work": noticed})],
    }
    run_loop(project, env, "--card", big)
    assert read(board, big).block_kind is BlockKind.TOO_BIG
    run_loop(project, env, "--card", small)
    assert titles(board, "backlog") == ["Fix the typo"]
