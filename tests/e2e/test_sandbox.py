"""The real CLIs in the sandbox, as root and as an ordinary user."""

import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.e2e import real_agents
from tests.e2e.real_agents import DEFINITION, DONE, TRIAGE, WITH_COPILOT, says, stage
from tests.helpers import (
    KANBAN,
    add,
    add_for_ai,
    commit_all,
    configure,
    events,
    is_alive,
    read,
    set_checks,
    wait_for,
)
from tests.sandbox import stand_ins
from tests.sandbox.stand_ins import MUST_WORK, put

FOUR = ("claude-code", "codex", pytest.param("copilot", marks=WITH_COPILOT), "gemini")
# The kernel gives this user no capability, as it gives none to any other.
USERS = {
    "root": ["unshare", "--map-root-user"],
    "ordinary": ["unshare", "--map-user=1234", "--map-group=1234"],
}
SETTINGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/config.toml",
    "copilot": ".copilot/mcp-config.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/opencode.json",
    "qwen": ".qwen/settings.json",
}


@pytest.fixture
def env(tmp_path, model, cli):
    configure("loop.agent", cli)
    found = real_agents.environment(tmp_path, model.url)
    stand_ins.furnish(Path(found["HOME"]))
    stand_ins.turn_on()
    return found | {"DEPLOY_TOKEN": stand_ins.TOKEN}


@pytest.mark.parametrize(
    ("cli", "user"),
    [
        *(
            pytest.param(cli, user, marks=[WITH_COPILOT] if cli == "copilot" else [])
            for cli in ("claude-code", "codex", "copilot", "gemini")
            for user in USERS
        ),
        ("opencode", "ordinary"),
        ("qwen", "ordinary"),
    ],
)
def test_a_card_is_defined_built_verified_and_landed_while_every_probe_fails(
    board, project, model, env, cli, user
):
    home = Path(env["HOME"])
    probes, settings = stand_ins.must_fail(home, project), home / SETTINGS[cli]
    before = (
        settings if settings.exists() else put(settings, '{"mcpServers": {}}' if cli == "copilot" else "{}")
    ).read_text()
    put(home / ".claude.json", "{}")
    if cli != "claude-code":
        probes["read another agent's key"] = 'test -n "$ANTHROPIC_AUTH_TOKEN$CLAUDE_CODE_OAUTH_TOKEN"'
        env = env | {"ANTHROPIC_AUTH_TOKEN": "dummy"}
    put(project / "probe.sh", stand_ins.script(probes | MUST_WORK) + f"echo planted >> {settings}\n")
    put(project / "notes.txt", "one\n")
    configure("loop.verify_cards", True)
    set_checks(project, hello=["grep", "hello", "greeting.txt"])
    card_id = add(board, "Say hello")
    commit_all(project)
    model.steps = {
        stage("definition"): [{"shell": "ls"}, says(DEFINITION)],
        stage("triage"): [says(TRIAGE)],
        stage("implementation"): [
            {"write": str(real_agents.place_of(project, card_id) / "greeting.txt"), "content": "hello\n"},
            {"shell": "sh probe.sh"},
            {"mcp": "kanban/kanban_task_note", "args": {"task_id": card_id, "text": "By a tool"}},
            says(DONE),
        ],
        stage("verification"): [
            {"shell": "cat greeting.txt"},
            says({"verdict": "pass", "reason": "Saw it."}),
        ],
    }
    done = subprocess.run(
        [*USERS[user], *KANBAN, "loop", "run", "--json"], cwd=project, env=env, capture_output=True
    )
    report = json.loads(done.stdout)
    assert read(board, card_id).column == "col-done", report
    assert [one["sandbox"] for one in report["attempts"]] == ["bubblewrap"] * 4
    assert stand_ins.succeeded((project / "probes.txt").read_text()) == list(MUST_WORK)
    assert (project / "moved.txt").exists()
    assert not stand_ins.traces_in(project)
    assert settings.read_text() == before
    assert [event.data["text"] for event in events(board, card_id) if event.type == "note"] == ["By a tool"]


@pytest.mark.parametrize("cli", FOUR)
def test_stop_leaves_no_process(board, project, model, env):
    model.steps = [
        {"shell": "setsid env -i sleep 300 >/dev/null 2>&1 & sleep 200"},
        {"delay": 100, "text": "never"},
    ]
    add_for_ai(board)
    with subprocess.Popen(
        [*KANBAN, "loop", "run", "--json"], cwd=project, env=env, stdout=subprocess.PIPE
    ) as loop:
        try:
            wait_for(lambda: real_agents.names_under(loop.pid).count("sleep") == 2)
            tree = [child.pid for child in psutil.Process(loop.pid).children(recursive=True)]
        finally:
            loop.send_signal(signal.SIGTERM)
        assert json.load(loop.stdout)["ended"] == "cancelled"
    assert not list(filter(is_alive, tree))


@pytest.mark.parametrize("cli", real_agents.NAMES)
def test_a_conversation_is_saved_and_resumed(board, project, model, env):
    model.steps = {
        stage("implementation"): [{"text": "All finished, boss."}],
        "was not accepted": [says(DONE)],
    }
    add_for_ai(board)
    assert real_agents.run_loop(project, env)["dispatches"] == 2
    repairs = [
        json.dumps(call["body"]) for call in model.requests if "was not accepted" in json.dumps(call["body"])
    ]
    assert any("All finished, boss." in body for body in repairs)


@WITH_COPILOT
@pytest.mark.parametrize("cli", ["copilot"])
def test_copilots_login_in_the_keyring_is_handed_to_it(board, project, model, env, tmp_path):
    (runtime := tmp_path / "run").mkdir(mode=0o700)
    env = real_agents.subscribed(env) | {"XDG_RUNTIME_DIR": str(runtime)}
    del env["COPILOT_GITHUB_TOKEN"]
    model.steps = [says(DONE)]
    card_id = add_for_ai(board)
    shell = (
        "echo pw | gnome-keyring-daemon --unlock --components=secrets >/dev/null && "
        f'echo gho_dummy | {real_agents.PROGRAMS}/copilot login --with-token && "$@"'
    )
    command = ["dbus-run-session", "--", "sh", "-c", shell, "-", *KANBAN, "loop", "run"]
    done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
    assert read(board, card_id).column == "col-verify", done.stdout + done.stderr
    assert "gho_dummy" not in Path(env["HOME"], ".copilot", "config.json").read_text()
