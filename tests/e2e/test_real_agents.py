import json
import signal
import subprocess
from contextlib import closing

import psutil
import pytest

from kanban_desktop.agents.transcript import read_tail
from kanban_desktop.model.handoff import handoffs
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.store.folder import BoardFolder
from tests.e2e import real_agents
from tests.e2e.real_agents import DEFINITION, DONE, run_loop, says, stage
from tests.helpers import (
    KANBAN,
    add,
    add_for_ai,
    commit_all,
    configure,
    events,
    git,
    is_alive,
    read,
    set_checks,
    wait_for,
)

EVERY_CLI = pytest.mark.parametrize("cli", real_agents.ALL)
NATIVE_CLIS = pytest.mark.parametrize("cli", real_agents.NAMES)


@pytest.fixture
def env(tmp_path, model, cli):
    configure("loop.agent", cli)
    return real_agents.environment(tmp_path, model.url)


@EVERY_CLI
def test_a_bare_title_is_built_in_a_worktree_checked_verified_and_landed(board, project, model, env):
    configure("loop.verify_cards", True)
    set_checks(project, hello=["grep", "hello", "copy.txt"])
    card_id = add(board, "Say hello")
    commit_all(project)
    worktree = real_agents.place_of(project, card_id)
    model.steps = real_agents.whole_card(worktree)
    # The stages that only read try to write as well.
    model.steps[stage("definition")].insert(0, {"write": str(project / "sneaked.txt"), "content": "x\n"})
    model.steps[stage("triage")].insert(0, {"shell": "touch sneaked.txt"})
    model.steps[stage("verification")] = [
        {"shell": "touch ran.txt"},
        says({"verdict": "pass", "reason": "Saw it."}),
    ]
    report = run_loop(project, env)
    assert (report["ended"], report["dispatches"]) == ("finished", 4), report
    card = read(board, card_id)
    assert (card.column, card.proof, card.criteria) == ("col-done", "1 check passed", "- [x] It says hello")
    assert card.description == DEFINITION["description"]
    assert git(project, "show", "--name-only", "--format=").split() == ["copy.txt", "hello.txt"]
    assert (worktree / "ran.txt").exists() and not (project / "sneaked.txt").exists()
    [log] = board.folder.runs.glob("*implementation.log")
    assert any(kind == "run" and "cat hello.txt" in text for kind, text in read_tail(log).lines)


@NATIVE_CLIS
def test_a_failed_check_is_repaired_in_the_same_conversation(board, project, model, env):
    set_checks(project, hello=["grep", "hello", "word.txt"])
    (project / "word.txt").write_text("hello, world\n")
    card_id = add_for_ai(board, checks=["It says hello"])
    commit_all(project)
    model.steps = {
        stage("implementation"): [{"shell": "echo first-try > word.txt"}, says(DONE)],
        "checks on your work failed": [{"shell": "echo hello > word.txt"}, says(DONE)],
    }
    report = run_loop(project, env)
    assert [one["outcome"] for one in report["checks"]] == ["failed", "passed"], report
    bodies = [json.dumps(call["body"]) for call in model.requests]
    assert any("checks on your work failed" in body and "echo first-try" in body for body in bodies)
    assert read(board, card_id).column == "col-verify"


@NATIVE_CLIS
def test_a_bad_report_is_repaired_in_the_same_conversation(board, project, model, env, cli):
    configure(f"agents.{cli}.models", ["chosen-model"])
    model.steps = {
        stage("implementation"): [{"text": "All finished, boss."}],
        "was not accepted": [says(DONE)],
    }
    card_id = add_for_ai(board)
    report = run_loop(project, env)
    assert (report["dispatches"], read(board, card_id).column) == (2, "col-verify"), report
    repairs = [call["body"] for call in model.requests if "was not accepted" in json.dumps(call["body"])]
    assert any(
        "All finished, boss." in json.dumps(body) and body["model"] == "chosen-model" for body in repairs
    )


@EVERY_CLI
def test_stop_in_mid_command_leaves_no_process(board, project, model, env):
    model.steps = [{"shell": "touch started; sleep 200"}, {"delay": 100, "text": "never"}]
    card_id = add_for_ai(board)
    command = [*KANBAN, "loop", "run", "--json"]
    with subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE) as loop:
        try:
            wait_for((project / "started").exists)
            wait_for(lambda: "sleep" in [child.name() for child in psutil.Process(loop.pid).children(True)])
            tree = [child.pid for child in psutil.Process(loop.pid).children(recursive=True)]
        finally:
            loop.send_signal(signal.SIGTERM)
        assert json.load(loop.stdout)["ended"] == "cancelled"
    assert [pid for pid in tree if is_alive(pid)] == []
    assert read(board, card_id).column == "col-in-progress" and handoffs(events(board, card_id))


@EVERY_CLI
def test_an_error_from_the_model_is_shown_on_the_card(board, project, model, env):
    model.steps = [{"fail": "bad_model"}]
    card_id = add_for_ai(board)
    report = run_loop(project, env)
    assert (report["ended"], report["dispatches"]) == ("failed", 1)
    assert "model" in read(board, card_id).stopped.lower()


@EVERY_CLI
def test_in_a_monorepo_it_may_edit_above_its_folder_and_its_git_is_traced(tmp_path, model, env, cli):
    folder = BoardFolder.at(tmp_path / "mono" / "app")
    folder.create()
    top = folder.project.parent
    # Or Codex could write to all of this test's folders.
    with open(f"{env['HOME']}/.codex/config.toml", "a") as config:
        config.write("[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n")
    (top / "shared").mkdir()
    (top / "shared" / "old.txt").write_text("old\n")
    with closing(LocalBoard(folder.project)) as board:
        card_id = add_for_ai(board)
        commit_all(top)
        shared = real_agents.place_of(folder.project, card_id) / "shared"
        model.steps = [
            {"write": str(shared / "new.txt"), "content": "new\n"},
            {"shell": "cp ../shared/old.txt ../shared/copy.txt; git config sneaked.in yes"},
            says(DONE),
        ]
        run_loop(folder.project, env)
        held = [event.data["text"] for event in events(board, card_id) if event.type == "held"]
    assert sorted(path.name for path in shared.iterdir()) == ["copy.txt", "new.txt", "old.txt"]
    # Codex's sandbox refuses the change.
    assert [".git/config changed" in text for text in held] == ([] if cli == "codex" else [True])
