"""Agents, checks and git are all started alike, and see what they would in the person's terminal."""

import json
import os
import sys

import pytest

from kanban_desktop.process import environment, program_lookup, start
from kanban_desktop.workspace.git import git as run_git
from tests.helpers import add_for_ai, git, python, set_checks


def program(path, text="#!/bin/sh\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """As a desktop's launcher starts the app: no terminal and a bare PATH. Gives the shell's own folder."""
    managed = tmp_path / "version manager"
    (tmp_path / ".profile").write_text(
        f'echo Welcome\nexport PATH="{managed}:$PATH" JAVA_HOME=/opt/jdk NOTE="two\nlines"\n'
        "export HTTPS_PROXY=http://127.0.0.1:9 KANBAN_HOME=/elsewhere\n"
    )
    for name, value in {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "SHELL": "/bin/sh"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("TERM", raising=False)
    return managed


def test_from_a_launcher_the_shells_program_wins_over_the_systems(launcher, tmp_path):
    program(launcher / "ls", "#!/bin/sh\necho managed\n")
    assert start.run(["ls"], cwd=tmp_path).stdout == b"managed\n"


def test_from_a_launcher_the_shells_variables_arrive(launcher):
    given = environment.for_programs()
    assert (given["JAVA_HOME"], given["HTTPS_PROXY"]) == ("/opt/jdk", "http://127.0.0.1:9")
    assert given["NOTE"] == "two\nlines"
    assert given["KANBAN_HOME"] == os.environ["KANBAN_HOME"]


def test_git_finds_its_extensions_on_the_shells_path(launcher, tmp_path):
    program(launcher / "git-large-files", "#!/bin/sh\necho found\n")
    assert run_git(tmp_path, "large-files") == "found"


def test_an_active_environment_stays_in_front_of_the_shells_path(launcher, tmp_path, monkeypatch):
    program(launcher / "pytest")
    active = program(tmp_path / ".venv" / "bin" / "pytest")
    monkeypatch.setenv("PATH", f"{active.parent}:/usr/bin:/bin")
    assert program_lookup.find("pytest") == str(active)


def test_an_agent_does_not_inherit_the_checkout_of_a_git_hook(live, shop, agent, run_loop, monkeypatch):
    agent.does("write('a.txt', ''); os.system('git add -A && git commit -qm Mine'); report()")
    add_for_ai(live)
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(shop / ".git"))
        hook.setenv("GIT_INDEX_FILE", str(shop / ".git" / "index"))
        assert run_loop().attempts[0].outcome == "done"
    assert git(shop, "rev-list", "--count", "main") == "1\n"


def test_a_check_has_ci_set_no_terminal_and_no_board(live, shop, run_loop, tmp_path, monkeypatch):
    seen = tmp_path / "seen.json"
    facts = "[os.environ['CI'], os.environ.get('KANBAN_BOARD'), any(map(os.isatty, (0, 1, 2)))]"
    set_checks(shop, spy=python(f"import json, os; json.dump({facts}, open({str(seen)!r}, 'w'))"))
    monkeypatch.setenv("KANBAN_BOARD", str(shop / ".mwnn"))
    monkeypatch.delenv("CI", raising=False)
    add_for_ai(live)
    run_loop()
    assert json.loads(seen.read_text()) == ["true", None, False]


@pytest.mark.parametrize("extension", [".exe", ".cmd"])
def test_a_name_with_a_folder_gets_windows_extensions(tmp_path, extension):
    program(tmp_path / "claude")
    wanted = program(tmp_path / f"claude{extension}")
    assert program_lookup.at(str(tmp_path / "claude"), [".exe", ".cmd"]) == str(wanted)


def test_the_current_folder_never_wins_over_the_path(tmp_path, monkeypatch):
    monkeypatch.chdir(program(tmp_path / "project" / "gh.cmd").parent)
    wanted = program(tmp_path / "tools" / "gh.exe")
    path = os.pathsep.join([".", "", str(wanted.parent)])
    assert program_lookup.find("gh", path, [".exe", ".cmd"]) == str(wanted)


def test_a_program_that_cannot_start_says_why(tmp_path):
    (tmp_path / "check.sh").write_text("#!/bin/sh\n")
    with pytest.raises(OSError, match=r"check\.sh is not executable"):
        start.run(["./check.sh"], cwd=tmp_path)
    with pytest.raises(OSError, match="there is no program no-such-thing"):
        start.run(["no-such-thing"], cwd=tmp_path)
    with pytest.raises(OSError, match="NUL"):
        start.run([sys.executable, "a\0b"], cwd=tmp_path)
