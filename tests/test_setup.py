"""`kanban setup`, from a project that has nothing of ours."""

import json
import os
import pty
import signal
import subprocess

import pytest

from kanban_desktop.cli.main import main
from kanban_desktop.settings import declared, files, user_folders
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import check_profile
from tests.helpers import (
    KANBAN,
    a_test,
    commit_all,
    configure,
    git,
    is_alive,
    set_checks,
    slow_once,
    stand_in,
    wait_for,
)


@pytest.fixture
def plain(tmp_path):
    """A committed project of no kind that the app knows. Its tests leave a mark outside it."""
    (folder := tmp_path / "my tool").mkdir()
    (folder / "tool.sh").write_text("echo 4\n")
    (folder / "prove.sh").write_text(f"touch '{tmp_path}/ran'\n[ \"$(sh tool.sh)\" = 4 ]\n")
    commit_all(folder)
    return folder


@pytest.fixture
def made(plain):
    (plain / "Makefile").write_text("test:\n\tsh prove.sh\n")
    commit_all(plain)
    return plain


@pytest.fixture
def setup(monkeypatch, capsys):
    def run(folder, *flags, code=0):
        monkeypatch.chdir(folder)
        found = main(["setup", "--json", *flags])
        captured = capsys.readouterr()
        assert found == code, captured
        return json.loads(captured.out or captured.err)

    return run


def lacks(answer):
    return [one["kind"] for one in answer["problems"]]


def checks_of(folder):
    saved = check_profile.read(BoardFolder.at(folder))
    return [one.line for one in saved.to_run()] if saved else None


def proposes(*commands, setup=""):
    answers = [{"checks": [{"name": "prove", "command": one}], "setup": setup} for one in commands]
    return f"say(json.dumps({answers!r}[min(launch, {len(answers)}) - 1]))"


def test_a_project_goes_from_nothing_to_ready_and_a_second_run_changes_nothing(made, setup):
    stand_in("claude", "sys.exit('never launched')")
    (made / "docs").mkdir()
    first = setup(made / "docs", "--trust")
    assert (first["ready"], first["board_created"], first["checks_source"]) == (True, True, "detected")
    assert first["rehearsal"]["ready"]
    assert checks_of(made) == ["make test"]
    assert files.load(BoardFolder.at(made).settings).board == {files.key_of(declared.AGENT): "claude-code"}
    assert not user_folders.user_settings_file().exists()
    assert git(made, "status", "--porcelain") == "?? .mwnn/\n"

    (made.parent / "ran").unlink()
    second = setup(made)
    assert (second["ready"], second["board_created"], second["checks_source"]) == (True, False, "kept")
    assert second.keys() == first.keys()
    assert not (made.parent / "ran").exists()


@pytest.mark.parametrize("is_cloned", [False, True])
def test_nothing_runs_without_approval(made, agent, setup, is_cloned):
    if is_cloned:
        BoardFolder.at(made).create()
        set_checks(made, approved=False, own=["sh", "prove.sh"])
    answer = setup(made, code=2)
    assert lacks(answer) == ["not_approved"]
    assert "--trust" in answer["problems"][0]["advice"]
    assert not (made.parent / "ran").exists()
    assert checks_of(made) == (["sh prove.sh"] if is_cloned else None)


@pytest.mark.parametrize(("start", "board"), [("tests", ""), ("service", "service")])
def test_the_board_goes_to_the_project_that_a_folder_belongs_to(made, agent, setup, start, board):
    (made / start).mkdir()
    (made / start / "test_it.py").write_text(a_test("True"))
    (made / board / "pyproject.toml").write_text('[project]\nname = "service"\nversion = "1"\n')
    commit_all(made)
    assert setup(made / start, code=2)["board"] == str(made / board / ".mwnn")


def test_an_agent_cannot_approve(made, agent, setup, monkeypatch):
    monkeypatch.setenv("KANBAN_SESSION_KEY", "some-agent")
    assert "Only a person" in setup(made, "--trust", code=2)["error"]["message"]
    assert checks_of(made) is None


@pytest.mark.parametrize(
    ("commands", "lack"),
    [
        ([], "no_repository"),
        (["init -q"], "no_commit"),
        (["init -q", "add .", "commit -qm First", "checkout -q --detach"], "no_branch"),
    ],
)
def test_what_git_lacks_is_named_and_nothing_is_made(tmp_path, setup, commands, lack):
    (folder := tmp_path / "new").mkdir()
    (folder / "notes.txt").write_text("one\n")
    for command in commands:
        git(folder, *command.split())
    assert lacks(setup(folder, "--trust", code=2)) == [lack]
    assert not (folder / ".mwnn").exists()


def test_with_no_agent_the_rest_is_done_and_one_can_be_named(made, setup):
    answer = setup(made, "--trust", code=2)
    assert lacks(answer) == ["no_agent"]
    assert answer["rehearsal"]["ready"]
    assert "There is no agent" in setup(made, "--agent", "clod", code=1)["error"]["message"]
    assert "Codex was not found" in setup(made, "--agent", "codex", code=2)["problems"][0]["cause"]
    configure("agents.mine.command", ["/bin/sh"])
    assert setup(made, "--agent", "mine")["agent"] == "mine"
    assert files.load().get(declared.AGENT) == "ask"


def test_checks_that_are_there_are_kept_even_if_they_cannot_start(made, agent, setup):
    BoardFolder.at(made).create()
    set_checks(made, own=["no-such-runner"])
    answer = setup(made, "--trust", code=2)
    assert lacks(answer) == ["rehearsal_failed"]
    assert "no-such-runner" in answer["problems"][0]["cause"]
    assert "make test" in answer["problems"][0]["advice"]
    assert checks_of(made) == ["no-such-runner"]


def test_a_profile_that_cannot_be_read_is_left_alone(made, agent, setup):
    (folder := BoardFolder.at(made)).create()
    folder.profile.write_text("{")
    assert lacks(setup(made, "--trust", code=2)) == ["unreadable_checks"]
    assert folder.profile.read_text() == "{"


def test_a_profile_that_could_not_fail_gains_the_projects_tests(made, agent, setup):
    BoardFolder.at(made).create()
    set_checks(made, diff=["git", "diff", "--check", "HEAD"])
    setup(made, "--trust")
    assert checks_of(made) == ["git diff --check HEAD", "make test"]


def test_an_agent_reads_an_unknown_project_only_when_allowed_and_corrects_itself(plain, agent, setup):
    agent.does(
        proposes("true", "no-such-runner", "sh -e built/prove.sh", setup="mkdir built && cp prove.sh built")
    )
    assert lacks(setup(plain, code=2)) == ["no_checks"]
    assert agent.launches == []
    answer = setup(plain, "--trust")
    assert (answer["checks_source"], answer["setup"]) == ("agent", "mkdir built && cp prove.sh built")
    assert "able to fail" in agent.launches[1]["prompt"]
    assert "no-such-runner" in agent.launches[2]["prompt"]
    assert checks_of(plain) == ["sh -e built/prove.sh"]
    assert not (plain / "built").exists()


def test_an_agents_proposal_that_fails_its_rehearsal_is_not_kept(plain, agent, setup):
    agent.does(proposes("sh no-such-file.sh", setup="sh tool.sh"))
    assert lacks(setup(plain, "--trust", code=2)) == ["rehearsal_failed"]
    assert checks_of(plain) is None
    assert files.load(BoardFolder.at(plain).settings).get(declared.SETUP) == []


def test_in_a_terminal_it_asks_for_the_agent_and_the_commands(made):
    for name in ("claude", "codex"):
        stand_in(name, "sys.exit('never launched')")
    ours, theirs = pty.openpty()
    os.write(ours, b"claude-code\ny\nn\nn\n")
    code = subprocess.run([*KANBAN, "setup"], cwd=made, stdin=theirs, stdout=theirs, stderr=theirs).returncode
    shown = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert code == 0, shown
    assert shown.index("make test") < shown.index("Run these commands")
    assert files.load(BoardFolder.at(made).settings).get(declared.AGENT) == "claude-code"


def test_ctrl_c_ends_the_check_and_leaves_no_worktree(made, agent, tmp_path):
    BoardFolder.at(made).create()
    set_checks(made, slow=slow_once(pid_file := tmp_path / "pid"))
    with subprocess.Popen([*KANBAN, "setup"], cwd=made, stdout=subprocess.DEVNULL) as running:
        pid = int(wait_for(lambda: pid_file.exists() and pid_file.read_text()))
        running.send_signal(signal.SIGINT)
    assert running.returncode == 130
    assert not is_alive(pid)
    assert len(git(made, "worktree", "list").splitlines()) == 1
