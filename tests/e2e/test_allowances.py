"""The real CLIs, as if signed in to a plan."""

import json
import subprocess
import sys

import pytest

from kanban_desktop.agents.transcript import read_tail
from kanban_desktop.model.event_text import describe_event
from tests.e2e import real_agents
from tests.e2e.real_agents import DONE, WITH_COPILOT, run_loop, says, stage
from tests.helpers import add_for_ai, commit_all, configure, events, git, read

PROBE = """
import asyncio, json, sys
from kanban_desktop.agents import discovery, probes
from kanban_desktop.settings import files
agent = discovery.find_agents(files.load())[sys.argv[1]]
print(json.dumps([asyncio.run(ask(agent)) for ask in (probes.version, probes.usage, probes.models)]))
"""


@pytest.fixture
def env(tmp_path, model):
    return real_agents.subscribed(real_agents.environment(tmp_path, model.url))


def turns(model, ending):
    return [call["body"] for call in model.requests if call["path"].partition("?")[0].endswith(ending)]


def timeline(board, card_id):
    lines = (describe_event(event, board.snapshot().columns) for event in events(board, card_id))
    return "\n".join(f"{line.who} {line.what}: {line.detail}" for line in lines)


def test_claude_code_runs_dry_in_mid_card_and_codex_finishes_it(board, project, model, env):
    configure("loop.fallback", ["codex"])
    configure("agents.claude-code.models", ["claudes-model"])
    configure("stages.implementation.codex.model", "codex-model")
    configure("agents.codex.thinking", ["high"])
    model.steps = {
        stage("implementation"): [{"shell": "echo first half > half.txt"}, {"fail": "usage_limit"}],
        "Takes over from Claude Code": [{"shell": "cat half.txt > whole.txt"}, says(DONE)],
    }
    card_id = add_for_ai(board)
    commit_all(project)
    report = run_loop(project, env, "--agent", "claude-code")
    assert [(one["agent"], one["outcome"], one["cause"]) for one in report["attempts"]] == [
        ("Claude Code", "interrupted", "allowance"),
        ("Codex", "done", None),
    ], report
    assert git(project, "show", f"kanban/{card_id}:whole.txt") == "first half\n"
    assert read(board, card_id).column == "col-verify"
    first = turns(model, "/responses")[0]
    assert (first["model"], first["reasoning"]["effort"]) == ("codex-model", "high")
    assert "Files: half.txt" in json.dumps(first)
    told = timeline(board, card_id)
    assert "Claude Code ran out of usage during implementation: Out of usage until" in told
    assert "Codex took over implementation" in told and "codex-model, from the stage rule" in told
    assert [(one["model"], one["dispatches"]) for one in report["by_model"]] == [
        ("claudes-model", 1),
        ("codex-model", 1),
    ]
    assert report["usage"][-1]["printed"] == {
        "input_tokens": 200,
        "cached_input_tokens": 0,
        "output_tokens": 40,
    }


@pytest.mark.parametrize(
    ("cli", "left"), [("codex", 20), pytest.param("copilot", 40, marks=WITH_COPILOT), ("claude-code", None)]
)
def test_a_probe_reads_version_usage_and_models_and_sends_no_prompt(model, env, cli, left):
    done = subprocess.run([sys.executable, "-c", PROBE, cli], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    version, usage, models = json.loads(done.stdout)
    assert "." in version and any("high" in levels for levels in models.values())
    assert (usage and usage[0]) == left
    if usage:
        days_to_reset = (usage[1] / 1000 - model.requests[0]["time"]) / 86400
        assert round(days_to_reset) in {"codex": (2,), "copilot": (9, 10)}[cli]
    assert not any(turns(model, ending) for ending in ("/messages", "/responses", "/completions"))


@WITH_COPILOT
def test_the_orchestrator_spends_first_what_resets_soonest_and_asks_once_a_minute(board, project, model, env):
    model.steps = [says(DONE)]
    for title in "AB":
        add_for_ai(board, title)
    report = run_loop(project, env, "--agent", "orchestrator")
    assert [one["agent"] for one in report["attempts"]] == ["Codex", "Codex"], report
    first, second = (
        [text for _, text in read_tail(log).lines[:7]] for log in sorted(board.folder.runs.iterdir())
    )
    assert first == second
    assert [text.partition(", ")[0] for text in first] == [
        "codex: 20% left",
        "copilot: 40% left",
        "claude-code: usage unknown",
        "gemini: usage unknown",
        "opencode: usage unknown",
        "qwen: usage unknown",
        "cursor: passed over",
    ]


@WITH_COPILOT
def test_a_level_that_copilots_model_lacks_is_not_applied_and_fails_nothing(board, project, model, env):
    configure("agents.copilot.models", ["mock"])
    configure("agents.copilot.thinking", ["max"])
    model.steps = [says(DONE)]
    first, second = add_for_ai(board, "A"), add_for_ai(board, "B")
    report = run_loop(project, env, "--agent", "copilot")
    assert ([one["outcome"] for one in report["attempts"]], report["dispatches"]) == (["done", "done"], 3), (
        report
    )
    assert "max is not applied" in timeline(board, first) and "not applied" in timeline(board, second)


@WITH_COPILOT
def test_copilots_hang_after_a_weekly_limit_is_cut_short(board, project, model, env):
    error = {"code": "user_weekly_rate_limited", "message": "Rate limited"}
    model.steps = [{"status": 429, "headers": {"retry-after": 86400}, "body": {"error": error}}]
    add_for_ai(board)
    assert run_loop(project, env, "--agent", "copilot")["attempts"][0]["cause"] == "allowance"
