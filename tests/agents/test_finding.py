"""Every program here is a stand-in that the test writes."""

import json
import os
import sys

from kanban_desktop.agents import discovery
from kanban_desktop.agents.claude import Claude
from kanban_desktop.settings import files
from tests.helpers import add_for_ai, configure, kanban, read, titles

REPORT = {"decision": "completed", "solution_summary": "ok", "completed_steps": ["a"], "evidence": ["b"]}


def program(path, text="#!/bin/sh\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def prints(*events, then=""):
    lines = "".join(f"print({json.dumps(event)!r}, flush=True)\n" for event in events)
    start = "import sys, time\nsys.stdin.readline()\nopen('argv', 'w').write(' '.join(sys.argv[1:]))"
    return f"{start}\n{lines}{then}\n"


def test_a_bare_path_is_filled_in_from_the_login_shell(tmp_path, monkeypatch):
    managed = tmp_path / ".nvm" / "bin"
    program(managed / "claude")
    (tmp_path / ".profile").write_text(f'echo Welcome\nexport PATH="{managed}:$PATH"\n')
    for name, value in {"PATH": ".", "HOME": str(tmp_path), "SHELL": "/bin/sh", "TERM": ""}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("KANBAN_AGENT_PATH")
    folders = discovery.search_folders()
    assert "." not in folders
    assert str(tmp_path / ".local" / "bin") in folders
    ours = [folder for folder in folders if folder.startswith(str(tmp_path))]
    assert discovery.locate(Claude(), "", ours).command == (str(managed / "claude"),)


def test_kanban_agent_path_is_the_only_place_looked(tmp_path, monkeypatch):
    monkeypatch.setenv(
        "PATH", f"{program(tmp_path / 'other' / 'claude').parent}{os.pathsep}{os.environ['PATH']}"
    )
    problem = discovery.find_agents(files.load())["claude-code"].problem
    assert problem.endswith(f"Looked for `claude` in: {tmp_path / 'agents'}.")


def test_a_configured_path_with_spaces_runs_and_finds_the_runtime_beside_it(board, project, tmp_path):
    folder = tmp_path / "version manager" / "bin"
    program(folder / "some-node", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    script = prints({"type": "result", "is_error": False, "result": json.dumps(REPORT)})
    configure(
        "agents.claude-code.path", str(program(folder / "claude", f"#!/usr/bin/env some-node\n{script}"))
    )
    add_for_ai(board)
    kanban(project, "loop", "run", env=os.environ | {"PATH": "/usr/bin:/bin"})
    assert titles(board, "verify") == ["A card"]


def test_copilot_is_preferred_to_gh_and_an_unrelated_agent_is_not_cursor(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    gh = program(tmp_path / "agents" / "gh")
    program(tmp_path / "agents" / "agent")
    assert discovery.find_agents(files.load())["copilot"].command == ()
    program(tmp_path / "data" / "gh" / "copilot" / "copilot")
    assert discovery.find_agents(files.load())["copilot"].command == (str(gh), "copilot", "--")
    copilot = program(tmp_path / "agents" / "copilot")
    found = discovery.find_agents(files.load())
    assert (found["copilot"].command, found["cursor"].command) == ((str(copilot),), ())


def test_cursor_takes_a_card_through_the_loop_as_documented(board, project, tmp_path):
    script = prints({"type": "result", "subtype": "success", "is_error": False, "result": json.dumps(REPORT)})
    program(tmp_path / "agents" / "cursor-agent", f"#!{sys.executable}\n{script}")
    add_for_ai(board)
    kanban(project, "loop", "run")
    assert titles(board, "verify") == ["A card"]
    assert (project / "argv").read_text() == "-p --output-format stream-json --trust --force"


def test_a_cli_that_hangs_after_its_last_error_is_ended(board, project, tmp_path):
    event = {"type": "session.error", "data": {"message": "Weekly limit", "eligibleForAutoSwitch": True}}
    program(tmp_path / "agents" / "copilot", f"#!{sys.executable}\n{prints(event, then='time.sleep(300)')}")
    card_id = add_for_ai(board)
    kanban(project, "loop", "run", check=False)
    assert "Weekly limit" in read(board, card_id).stopped


def test_a_report_stands_though_its_cli_does_not_exit(board, project, tmp_path):
    message = {"type": "assistant.message", "data": {"content": json.dumps(REPORT)}}
    script = prints(message, {"type": "result", "exitCode": 0}, then="time.sleep(300)")
    program(tmp_path / "agents" / "copilot", f"#!{sys.executable}\n{script}")
    add_for_ai(board)
    kanban(project, "loop", "run")
    assert titles(board, "verify") == ["A card"]


def test_an_acp_agent_beside_the_only_cli_does_not_change_which_is_taken(board, project, tmp_path):
    def taken():
        preview = kanban(project, "loop", "run", "--dry-run", "--skip-rehearsal", "--json").stdout
        return json.loads(preview)["planned"][0]["agent"]

    add_for_ai(board)
    program(tmp_path / "agents" / "gemini")
    assert taken() == "Gemini CLI"
    program(tmp_path / "agents" / "cursor-agent")
    assert taken() == "Cursor Agent"
