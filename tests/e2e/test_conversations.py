"""The real CLIs in conversation: their tools, permissions, costs and limits."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from kanban_desktop.agents.transcript import read_tail
from kanban_desktop.ops import notes
from tests.e2e import real_agents
from tests.e2e.real_agents import ALL, DONE, PRESETS, run_loop, says, stage
from tests.helpers import (
    KANBAN,
    add_for_ai,
    commit_all,
    configure,
    git,
    kanban,
    kinds,
    read,
    wait_for,
)

LISTENING_TEST = """
import asyncio, pathlib, socket, sys, unittest

class Test(unittest.TestCase):
    def test_it_listens(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname()).close()
        asyncio.run(asyncio.to_thread(int))
        with open("interpreters.txt", "a") as file:
            print(sys.prefix, file=file)
"""
MODELS = """
import asyncio, json, sys
from kanban_desktop.agents import discovery, probes
from kanban_desktop.settings import files
print(json.dumps(asyncio.run(probes.models(discovery.find_agents(files.load())[sys.argv[1]]))))
"""


@pytest.fixture
def env(tmp_path, model, cli):
    configure("loop.agent", cli)
    return real_agents.environment(tmp_path, model.url)


def transcript(board):
    return [
        tuple(line)
        for log in sorted(board.folder.runs.glob("*implementation.log"))
        for line in read_tail(log).lines
    ]


def shown(project, card_id):
    return json.loads(kanban(project, "task", "show", card_id, "--json").stdout)


def use_codexs_own_provider(env):
    config = Path(env["HOME"], ".codex", "config.toml")
    own = f'openai_base_url = "{env["OPENAI_BASE_URL"]}"'
    config.write_text(config.read_text().replace('model_provider = "mock"', own))


def bodies(model):
    return [json.dumps(call["body"]) for call in model.requests if call["body"]]


@pytest.mark.parametrize("cli", ALL)
def test_it_runs_a_listening_test_with_the_projects_python_and_ticks_through_mcp(board, project, model, env):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project / ".venv"], check=True)
    (project / ".gitignore").write_text(".venv\n")
    (project / "pyproject.toml").write_text('[project]\nname = "shop"\nversion = "1"\n')
    (project / "test_server.py").write_text(LISTENING_TEST)
    card_id = add_for_ai(board)
    commit_all(project)
    worktree = real_agents.place_of(project, card_id)
    model.steps = {
        stage("implementation"): [
            {"write": str(worktree / "hello.txt"), "content": "hello\nworld\n"},
            {"shell": "python -m unittest 2>&1"},
            {"shell": f"'{worktree}/.venv/bin/python' -m unittest > /dev/null && echo http://127.0.0.1:8000"},
            {"mcp": "kanban/kanban_task_progress", "args": {"task_id": card_id, "check_done": "Two"}},
            says({**DONE, "criteria_met": None}),
        ]
    }
    report = run_loop(project, env)
    card = read(board, card_id)
    assert (card.column, report["dispatches"]) == ("col-verify", 1), (report, transcript(board))
    assert card.criteria == "- [ ] One\n- [x] Two", transcript(board)
    used = git(project, "show", f"kanban/{card_id}:interpreters.txt").splitlines()
    assert used == [str(worktree / ".venv")] * 2, transcript(board)
    assert ("edit", "hello.txt") in transcript(board)
    assert ("run", "python -m unittest 2>&1") in transcript(board)
    assert any(kind == "changed" and text.endswith(" -0 hello.txt") for kind, text in transcript(board))
    assert shown(project, card_id)["refused"] == []


@pytest.mark.parametrize("cli", ["claude-code", "codex", *PRESETS])
def test_a_stage_that_only_reads_is_refused_an_edit_and_goes_on(board, project, model, env):
    card_id = add_for_ai(board, column="backlog", description="", checks=[])
    model.steps = {
        stage("definition"): [
            {"write": str(project / "sneaked.txt"), "content": "x\n"},
            says(real_agents.DEFINITION),
        ]
    }
    report = run_loop(project, env, "--max-dispatches", "1")
    assert report["attempts"][0]["outcome"] == "done", report
    assert not (project / "sneaked.txt").exists()
    assert shown(project, card_id)["refused"] == ["Edit sneaked.txt"]


@pytest.mark.parametrize("cli", ["claude-code", "codex", *PRESETS])
def test_an_answer_goes_to_the_conversation_that_asked_and_its_tokens_count_once(
    board, project, model, env, cli
):
    question = {
        "decision": "uncertain",
        "clarification_questions": ["Tea or coffee?"],
        "evidence": ["I looked at the kettle."],
    }
    model.steps = {
        stage("implementation"): [says(question)],
        "Oolong": [says(DONE)],
    }
    card_id = add_for_ai(board)
    first = run_loop(project, env)
    assert read(board, card_id).blocked == "Tea or coffee?", first
    kanban(project, "task", "answer", card_id, "Oolong")
    second = run_loop(project, env)
    assert read(board, card_id).column == "col-verify", second
    # The second prompt has the question too, but not in a report.
    assert any(
        "Oolong" in body and re.search(r"uncertain\W+clarification_questions\W+Tea", body)
        for body in bodies(model)
    )
    assert second["output_tokens"] == first["output_tokens"]
    assert (first["output_tokens"] > 0) == (cli != "opencode")
    assert second["cost_usd"] == first["cost_usd"]
    assert shown(project, card_id)["output_tokens"] == 2 * first["output_tokens"]


@pytest.mark.parametrize("cli", ["claude-code", "codex", "opencode"])
def test_an_interrupt_ends_the_command_and_a_note_has_the_conversation_go_on(board, project, model, env):
    model.steps = {
        stage("implementation"): [{"shell": "touch started; sleep 200"}, {"text": "never"}],
        "A person interrupted": [says(DONE)],
    }
    card_id = add_for_ai(board)
    with subprocess.Popen(
        [*KANBAN, "loop", "run", "--json"], cwd=project, env=env, stdout=subprocess.PIPE
    ) as loop:
        try:
            wait_for((project / "started").exists)
            wait_for(lambda: not kanban(project, "loop", "interrupt", card_id, check=False).returncode)
            wait_for(lambda: "turn_interrupted" in kinds(board, card_id))
            kanban(project, "task", "note", card_id, "Do not sleep.")
            report = json.load(loop.stdout)
        finally:
            loop.terminate()
    assert [one["outcome"] for one in report["attempts"]] == ["done"], report
    assert any("Do not sleep." in body and "sleep 200" in body for body in bodies(model))


@pytest.mark.parametrize("cli", PRESETS)
def test_retrying_a_spent_allowance_is_noticed_and_the_fallback_takes_over(board, project, model, env):
    configure("loop.fallback", ["codex"])
    model.steps = {stage("implementation"): [{"fail": "usage_limit"}], "Takes over from": [says(DONE)]}
    add_for_ai(board)
    report = run_loop(project, env)
    assert [(one["outcome"], one["cause"]) for one in report["attempts"]] == [
        ("interrupted", "allowance"),
        ("done", None),
    ], report
    assert any(kind == "note" and "retrying" in text for kind, text in transcript(board))


@pytest.mark.parametrize(
    ("cli", "model_name"),
    [("gemini", "gemini-2.5-pro"), ("opencode", "mock/large"), ("qwen", "qwen3-vl-plus")],
)
def test_an_acp_agent_lists_its_models_and_is_sent_no_prompt(model, env, cli, model_name):
    done = subprocess.run([sys.executable, "-c", MODELS, cli], env=env, capture_output=True, text=True)
    assert model_name in json.loads(done.stdout or "{}"), done.stderr
    assert bodies(model) == []


@pytest.mark.parametrize("cli", ["opencode"])
def test_opencode_takes_the_stages_model_and_level(board, project, model, env):
    configure("stages.implementation.opencode.model", "mock/large")
    configure("agents.opencode.thinking", ["high"])
    model.steps = [says(DONE)]
    add_for_ai(board)
    assert run_loop(project, env)["by_model"] == [
        {"agent": "OpenCode", "model": "mock/large", "dispatches": 1}
    ]
    [turn] = [call["body"] for call in model.requests if call["body"].get("tools")]
    assert (turn["model"], turn["reasoning_effort"]) == ("large", "high")


@pytest.mark.parametrize("cli", ["claude-code"])
def test_claude_is_stopped_in_mid_turn_at_the_spending_cap(board, project, model, env):
    model.steps = {stage("implementation"): [{"shell": "true", "delay": 0.1}]}
    first, second = add_for_ai(board, "A"), add_for_ai(board, "B")
    done = kanban(project, "loop", "run", "--json", "--max-cost", "0.004", env=env)
    report = json.loads(done.stdout)
    assert (report["ended"], report["dispatches"]) == ("budget", 1), report
    assert 0.004 <= report["cost_usd"] < 0.01
    assert shown(project, first)["cost_usd"] == report["cost_usd"]
    assert "started" not in kinds(board, second)
    assert "Claude Code is billed by use, through ANTHROPIC_API_KEY" in done.stderr


@pytest.mark.parametrize("cli", ["claude-code"])
@pytest.mark.parametrize(
    "variables", [{}, {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "0"}], ids=["usual", "background"]
)
def test_a_report_stands_though_claude_leaves_a_server_running(board, project, model, env, variables):
    server = {"command": "sleep 200", "run_in_background": True} if variables else {"command": "sleep 200 &"}
    model.steps = {
        stage("implementation"): [{"tool": "Bash", "args": server}, says(DONE, "The server is up.")]
    }
    card_id = add_for_ai(board)
    report = run_loop(project, env | variables)
    assert (read(board, card_id).column, report["dispatches"]) == ("col-verify", 1), report


@pytest.mark.parametrize("cli", ["claude-code"])
def test_claude_is_waited_for_while_its_tests_run_in_the_background(board, project, model, env):
    tests = {"tool": "Bash", "args": {"command": "sleep 18", "run_in_background": True}}
    model.steps = {
        stage("implementation"): [tests, {"text": "Waiting for the tests."}],
        "MUST call the StructuredOutput": [{"text": "Not yet."}],
        "<status>completed</status>": [says(DONE)],
    }
    card_id = add_for_ai(board)
    report = run_loop(project, env | {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "0"})
    assert (read(board, card_id).column, report["dispatches"]) == ("col-verify", 1), report


@pytest.mark.parametrize("cli", ["claude-code", "codex"])
def test_the_model_is_given_the_reports_schema(board, project, model, env, cli):
    model.steps = [says(DONE)]
    add_for_ai(board)
    run_loop(project, env)
    turn = next(
        call["body"] for call in model.requests if call["body"] and "Your task" in json.dumps(call["body"])
    )
    if cli == "codex":
        schema = turn["text"]["format"]["schema"]
        assert schema["required"] == list(schema["properties"])
    else:
        [schema] = [tool["input_schema"] for tool in turn["tools"] if tool["name"] == "StructuredOutput"]
    assert schema["properties"]["decision"]["enum"] == ["completed", "blocked", "uncertain"]


@pytest.mark.parametrize("cli", ["codex"])
@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("usage_limit", "allowance"),
        ("credits", "allowance"),
        ("rate_limit", "rate_limit"),
        ("overloaded", "rate_limit"),
        ("auth", "sign_in"),
        ("server_error", "network"),
        ("bad_model", "model"),
    ],
)
def test_each_of_codexs_failures_has_its_cause(board, project, model, env, failure, cause):
    with open(f"{env['HOME']}/.codex/config.toml", "a") as config:
        config.write("request_max_retries = 0\nstream_max_retries = 0\n")
    model.steps = [{"fail": failure}]
    add_for_ai(board)
    assert [one["cause"] for one in run_loop(project, env)["attempts"]] == [cause]


@pytest.mark.parametrize("cli", ["claude-code", "codex"])
def test_the_preview_says_how_each_is_paid(board, project, env, cli):
    def paid(variables):
        [one] = run_loop(project, variables, "--dry-run", "--skip-rehearsal")["payments"]
        return one["kind"], one["source"]

    add_for_ai(board)
    key = {"claude-code": "ANTHROPIC_API_KEY", "codex": "CODEX_API_KEY"}[cli]
    assert paid(env) == ("metered", {"claude-code": key, "codex": "MOCK_KEY"}[cli])
    signed_in = real_agents.subscribed(env)
    use_codexs_own_provider(env)
    assert paid(signed_in) == ("subscription", None)
    assert paid(signed_in | {key: "dummy"}) == ("metered", key)
    configure(f"agents.{cli}.ignore_api_key", True)
    assert paid(signed_in | {key: "dummy"}) == ("subscription", None)


@pytest.mark.parametrize("cli", ["codex"])
def test_codex_works_with_a_key_from_the_environment_and_does_not_save_it(board, project, model, env):
    use_codexs_own_provider(env)
    model.steps = [says(DONE)]
    card_id = add_for_ai(board)
    report = run_loop(project, env | {"CODEX_API_KEY": "dummy-of-codex"})
    assert read(board, card_id).column == "col-verify", report
    assert "Bearer dummy-of-codex" in [call["authorization"] for call in model.requests]
    assert not Path(env["HOME"], ".codex", "auth.json").exists()


@pytest.mark.parametrize("cli", ["claude-code", "codex"])
def test_notes_that_come_while_it_writes_its_report_are_still_acted_on(board, project, model, env):
    model.steps = {
        stage("implementation"): [says(DONE) | {"delay": 4}],
        "Second thought": [says(DONE | {"solution_summary": "Thought again."})],
    }
    card_id = add_for_ai(board)
    with subprocess.Popen(
        [*KANBAN, "loop", "run", "--json"], cwd=project, env=env, stdout=subprocess.PIPE
    ) as loop:
        try:
            wait_for(lambda: any("Your task" in body for body in bodies(model)))
            for text in ("First thought", "Second thought"):
                board.call(notes.note, card_id, text)
            report = json.load(loop.stdout)
        finally:
            loop.terminate()
    assert [one["reason"] for one in report["attempts"]] == ["Thought again."]
    assert bodies(model)[-1].count("First thought") == 1
