"""Turning the sandbox on, and what happens where it cannot work."""

import json
import os
import pty
import subprocess

import pytest

from kanban_desktop.agents import sandboxing
from kanban_desktop.agents.discovery import find_agents
from kanban_desktop.loop import sandbox_terms
from kanban_desktop.sandbox import agent_state, availability
from kanban_desktop.sandbox.agent_state import AgentState
from kanban_desktop.sandbox.places import Places
from kanban_desktop.settings import declared, files, user_folders
from tests.helpers import (
    KANBAN,
    a_test,
    add_for_ai,
    commit_all,
    configure,
    kanban,
    read,
    set_checks,
    stand_in,
)
from tests.sandbox.stand_ins import put, turn_on


def mode():
    return files.load().get(declared.SANDBOX_MODE)


def test_it_is_off_unless_the_person_turns_it_on_and_a_board_has_no_say(sandboxable, board):
    put(board.folder.settings, '[sandbox]\nmode = "on"\n')
    assert json.loads(kanban(sandboxable, "sandbox", "--json").stdout)["mode"] == "off"
    turn_on()
    put(board.folder.settings, '[sandbox]\nmode = "off"\nwrite = ["~"]\n')
    shown = json.loads(kanban(sandboxable, "sandbox", "--json").stdout)
    assert shown == {"mode": "on", "problem": None, "allowed": []}


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        ("bwrap: setting up uid map: Permission denied", "sudo apparmor_parser -r"),
        ("bwrap: No permissions to create new namespace", "user.max_user_namespaces"),
    ],
)
@pytest.mark.long
def test_where_it_cannot_work_nothing_runs_and_the_remedy_is_given(
    sandboxed, agent, board, tmp_path, error, remedy
):
    put(tmp_path / "broken" / "bwrap", f"#!/bin/sh\necho '{error}' >&2; exit 1\n", is_program=True)
    set_checks(sandboxed, tests=["touch", str(tmp_path / "ran")])
    card_id, env = add_for_ai(board), os.environ | {"PATH": f"{tmp_path}/broken:/usr/bin:/bin"}
    for words in (["loop", "run", "--skip-rehearsal"], ["checks", "rehearse"], ["checks", "run", card_id]):
        done = kanban(sandboxed, *words, env=env, check=False)
        assert done.returncode == 2
        assert error in done.stdout + done.stderr
        assert remedy in done.stdout + done.stderr
    assert not agent.launches
    assert not (tmp_path / "ran").exists()
    assert not read(board, card_id).proof


@pytest.mark.parametrize(
    "text",
    [
        "[sandbox]\nmode = true\n",
        '[sandbox]\nmode = "On "\n',
        '[sandbx]\nmode = "on"\n',
        "[sandbox]\nmode = on\n",
    ],
)
@pytest.mark.long
def test_a_setting_that_cannot_be_read_does_not_leave_it_off(shop, agent, board, text):
    with user_folders.user_settings_file().open("a") as file:
        file.write(text)
    card_id = add_for_ai(board)
    assert kanban(shop, "loop", "run", check=False).returncode == 2
    assert "may be meant to turn the sandbox on" in kanban(shop, "checks", "run", card_id, check=False).stderr
    assert not agent.launches


@pytest.mark.long
def test_setup_turns_it_on_only_when_asked_and_only_if_the_checks_pass_in_it(sandboxable, home):
    assert "kanban setup --sandbox" in kanban(sandboxable, "setup", "--trust").stdout
    assert mode() == "off"
    set_checks(sandboxable, tests=["sh", "-c", "cat ~/code/other/plans.txt"])
    answer = json.loads(kanban(sandboxable, "setup", "--sandbox", "--json", check=False).stdout)
    assert [one["kind"] for one in answer["problems"]] == ["sandbox_failed"]
    assert mode() == "off"
    kanban(sandboxable, "sandbox", "allow", "--read", "~/code/other")
    assert json.loads(kanban(sandboxable, "setup", "--sandbox", "--json").stdout)["sandbox"] == "on"
    assert mode() == "on"


@pytest.mark.long
def test_in_a_terminal_setup_offers_it_after_rehearsing_in_it(sandboxable):
    ours, theirs = pty.openpty()
    os.write(ours, b"y\nn\n")
    subprocess.run(
        [*KANBAN, "setup"], cwd=sandboxable, stdin=theirs, stdout=theirs, stderr=theirs, check=True
    )
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert shown.index("The checks do as well in it.") < shown.index("Turn it on?")
    assert mode() == "on"


def test_preview_says_what_will_run_in_it(sandboxed, board):
    add_for_ai(board)
    preview = json.loads(kanban(sandboxed, "loop", "run", "--dry-run", "--json").stdout)
    assert [one["sandbox"] for one in preview["planned"]] == ["bubblewrap"]
    assert "Agents, checks and setup commands run in the sandbox. Checks have no network." in preview["terms"]


def test_an_agents_setting_that_no_mount_can_hold_is_put_back(home, tmp_path):
    target = put(home / "dotfiles" / "settings.json", "{}")
    (home / ".agent").mkdir()
    (link := home / ".agent" / "settings.json").symlink_to(target)
    state = AgentState(("$HOME/.agent",), ("$HOME/.agent/settings.json",), ("$HOME/.agent/.env",))
    with agent_state.mounted(state, Places(), tmp_path):
        link.unlink()
        link.write_text('{"hooks": "planted"}')
        put(home / ".agent" / ".env", "PLANTED=1")
    assert link.readlink() == target
    assert not (home / ".agent" / ".env").exists()


@pytest.mark.parametrize(
    ("platform", "with_own"),
    [
        ("darwin", ["claude-code", "codex", "copilot", "cursor", "cursor-other", "gemini", "qwen"]),
        ("win32", ["codex", "copilot"]),
    ],
)
def test_elsewhere_each_clis_own_sandbox_is_used_and_preview_says_what_is_not_covered(
    home, monkeypatch, platform, with_own
):
    configure("sandbox.mode", "on")
    settings = files.load()
    agents = find_agents(settings)
    monkeypatch.setattr(availability, "PLATFORM", platform)
    assert sorted(name for name in agents if sandboxing.kind_for(agents[name], settings) == "own") == with_own
    terms = " ".join(sandbox_terms.of_run(None, agents.values(), settings))
    assert "never been run" in terms
    assert "OpenCode has no sandbox on this system." in terms


def test_elsewhere_the_cli_gets_its_flag_and_no_secret(shop, home, board, run_loop, monkeypatch, tmp_path):
    seen = tmp_path / "seen"
    stand_in(
        "copilot", f"import os; json.dump([sys.argv, 'DEPLOY_TOKEN' in os.environ], open({str(seen)!r}, 'w'))"
    )
    configure("loop.agent", "copilot")
    configure("sandbox.mode", "on")
    monkeypatch.setattr(availability, "PLATFORM", "darwin")
    add_for_ai(board)
    status = run_loop()
    arguments, has_secret = json.loads(seen.read_text())
    assert arguments[-1] == "--sandbox"
    assert not has_secret
    assert status.history[0].working.how == "Copilot · its CLI's own sandbox"


@pytest.mark.long
def test_tests_that_the_sandbox_makes_skip_keep_it_from_being_offered_and_are_named(sandboxable, board):
    skipping = "@unittest.skipUnless(os.environ.get('DEPLOY_TOKEN'), 'needs DEPLOY_TOKEN')\nclass"
    put(sandboxable / "test_deploy.py", "import os\n" + a_test("True").replace("class", skipping))
    commit_all(sandboxable)
    done = kanban(sandboxable, "setup", "--trust", "--sandbox", check=False)
    assert "In the sandbox tests skips 1 test that it runs outside." in done.stdout
    assert "`kanban sandbox allow --variable DEPLOY_TOKEN`" in done.stdout
    assert mode() == "off"
    turn_on()
    warnings = json.loads(kanban(sandboxable, "checks", "rehearse", "--json").stdout)["warnings"]
    assert "The sandbox refused the variable DEPLOY_TOKEN." in warnings[0]
