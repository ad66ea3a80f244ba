"""Git in the sandbox, and what the app's own git does with what was left there."""

import json
import shutil

import pytest

from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.workspace import branch_snapshots
from tests.helpers import (
    add_for_ai,
    commit_all,
    configure,
    events,
    git,
    kanban,
    read,
    set_checks,
    worktree_of,
)
from tests.sandbox.stand_ins import put, runs, traces_in

pytestmark = pytest.mark.long


def test_another_commits_files_do_not_pass_for_the_cards_work(sandboxed, agent, board, run_loop):
    put(sandboxed / "later.txt", "later\n")
    commit_all(sandboxed)
    runs(agent, "git checkout -q HEAD~1")
    card_id = add_for_ai(board)
    run_loop()
    assert git(sandboxed, "diff", "--name-only", f"main...kanban/{card_id}") == ""


@pytest.mark.parametrize("is_declared_on_the_base", [True, False])
def test_a_repository_that_an_agent_makes_runs_nothing_outside(
    sandboxed, agent, board, run_loop, tmp_path, is_declared_on_the_base
):
    declaration = '[submodule "lib"]\n\tpath = lib\n\turl = ./lib\n'
    if is_declared_on_the_base:
        put(sandboxed / ".gitmodules", declaration)
        git(
            sandboxed,
            "update-index",
            "--add",
            "--cacheinfo",
            f"160000,{git(sandboxed, 'rev-parse', 'HEAD').strip()},lib",
        )
        git(sandboxed, "add", ".gitmodules")
        git(sandboxed, "commit", "-qm", "Add a submodule")
    trace = tmp_path / "ran-outside"
    shell = (
        "mkdir -p lib && cd lib && git init -q && echo '* filter=mine' > .gitattributes && echo a > a "
        "&& git add . && git commit -qm a "
        f"&& git config filter.mine.clean 'touch {trace}; cat' && echo b > a"
    )
    agent.does(
        f"""
        write('.gitmodules', {declaration!r})
        subprocess.run(['sh', '-c', {shell!r}], check=True)
        write(agent_folder / 'paused', '')
        while not (agent_folder / 'go').exists(): time.sleep(0.02)
        report()
        """
    )
    card_id = add_for_ai(board)

    def look_meanwhile(_runner):
        branch_snapshots.take(CardWorkspace(board.folder, read(board, card_id)).branch)
        agent.go()

    run_loop(look_meanwhile)
    assert "implemented" in [event.type for event in events(board, card_id)]
    assert (worktree_of(sandboxed, card_id) / "lib" / "a").read_text() == "b\n"
    assert not trace.exists()


def test_ignored_files_are_moved_added_and_untracked_as_the_agent_said(sandboxed, agent, board, run_loop):
    for name in ("moved", "untracked", "kept"):
        put(sandboxed / f"{name}.local", f"{name}\n")
    commit_all(sandboxed)
    put(sandboxed / ".gitignore", "*.local\n")
    commit_all(sandboxed)
    runs(
        agent,
        "git mv moved.local there.local; echo x > new.local; git add -f new.local; "
        "git rm --cached untracked.local",
    )
    card_id = add_for_ai(board)
    run_loop()
    files = git(sandboxed, "ls-tree", "--name-only", f"kanban/{card_id}").split()
    assert [name for name in files if name.endswith(".local")] == ["kept.local", "new.local", "there.local"]


def test_with_no_repository_an_agent_cannot_make_one_for_the_app_to_obey(sandboxed, agent, board, run_loop):
    shutil.rmtree(sandboxed / ".git")
    runs(agent, "git init -q; echo hello > hello.txt")
    add_for_ai(board)
    run_loop()
    assert (sandboxed / "hello.txt").exists()
    assert not (sandboxed / ".git").exists()


def test_in_place_a_hooks_folder_among_the_files_cannot_be_written(inside, sandboxed):
    put(sandboxed / ".husky" / "_" / "h", "")
    git(sandboxed, "config", "core.hooksPath", ".husky/_")
    assert not inside("touch .husky/_/post-checkout").passed
    assert inside("touch .husky/pre-commit").passed


def test_a_hook_that_backs_up_in_a_stash_runs_and_leaves_nothing(sandboxed, board, run_loop):
    hook = """#!/bin/sh -e
[ "$HUSKY" != 0 ] || exit 0
git diff --cached --quiet && exit 0
git stash store -m backup "$(git stash create)" && git stash drop && git branch planted
echo The hook ran.
"""
    put(sandboxed / ".git" / "hooks" / "pre-commit", hook, is_program=True)
    put(sandboxed / "package.json", "{}")
    commit_all(sandboxed)
    git(sandboxed, "branch", "-D", "planted")
    configure("worktrees.environment", True)
    kanban(sandboxed, "setup", "--trust")
    card_id = add_for_ai(board)
    run_loop()
    checks = json.loads(kanban(sandboxed, "checks", "show", card_id, "--json").stdout)["checks"]
    assert [one["exit_code"] for one in checks] == [0, 0]
    assert any(one["output"].endswith("The hook ran.") for one in checks)
    assert not traces_in(sandboxed)


def test_a_setup_command_can_clone_a_submodule_that_the_checkout_has_not(sandboxed, tmp_path):
    put(tmp_path / "lib" / "lib.txt", "lib\n")
    commit_all(tmp_path / "lib")
    allowing = ("-c", "protocol.file.allow=always")
    git(sandboxed, *allowing, "submodule", "add", str(tmp_path / "lib"), "lib")
    set_checks(sandboxed, tests=["cat", "lib/lib.txt"])
    commit_all(sandboxed)
    git(sandboxed, "submodule", "deinit", "--all")
    configure("sandbox.read", [str(tmp_path / "lib")])
    configure("worktrees.setup", ["git", *allowing, "submodule", "update", "--init"])
    rehearsal = json.loads(kanban(sandboxed, "checks", "rehearse", "--json").stdout)
    assert rehearsal["checks"][0]["output"] == "lib"
    assert "submodule" not in (sandboxed / ".git" / "config").read_text()
