"""Git, killed at the moments that a random kill seldom hits. A filter, as Git LFS has, holds it there."""

import os
import signal
import subprocess
import threading
from contextlib import suppress

import pytest

from kanban_desktop.delivery import killed_git_cleanup, landing, rollback
from kanban_desktop.delivery.card_workspace import holding
from kanban_desktop.loop import recovery
from kanban_desktop.ops import cards, delivery
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import branch_commits, worktrees
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.repository import Repository
from tests.helpers import KANBAN, add, commit_all, git, read, wait_for


@pytest.fixture(autouse=True)
def no_patience(monkeypatch):
    monkeypatch.setattr(killed_git_cleanup, "_SETTLED_S", 0)
    monkeypatch.setattr(killed_git_cleanup, "_WAIT_FOR_OTHERS_S", 0)


def write(folder, **texts):
    for name, text in texts.items():
        (folder / name).write_text(text)


def texts(folder, names):
    return [(folder / name).read_text() if (folder / name).exists() else None for name in names]


@pytest.fixture
def branch(project, board):
    """A card's, on which a, b and d are changed and c is new."""
    write(project, a="old", b="old", d="old", mine="old")
    commit_all(project)
    made = CardBranch(Repository.of(project), add(board, column="verify"), "main")
    branch_commits.rewind(made, git(project, "rev-parse", "HEAD").strip())
    branch_commits.repair(made)
    write(made.path, a="new", b="new", c="new", d="new")
    board.call(delivery.branched, made.card_id, "main", "", branch_commits.commit_all(made, "Work").commit)
    return made


def kill_in_checkout(project, folder, file, *words, git_too=True):
    """Runs the command until git is about to write `file` in `folder`."""
    held, go = project.with_name("held"), project.with_name("go")
    hold = f"[ . -ef '{folder}' ] && [ ! -e '{held}' ] && echo $PPID >'{held}'"
    hold += f" && until [ -e '{go}' ]; do sleep 0.02; done"
    git(project, "config", "filter.hold.smudge", f"{hold}; cat")
    (project / ".git/info/attributes").write_text(f"{file} filter=hold\n")
    with subprocess.Popen([*KANBAN, *words], cwd=project) as app:
        pid = int(wait_for(lambda: held.exists() and held.read_text()))
        app.kill()
    if git_too:
        os.killpg(pid, signal.SIGKILL)


def land(board, branch):
    board.call(cards.accept, branch.card_id)
    return landing.land_next(board, threading.Event())


def test_half_a_fast_forward_is_undone_but_for_what_the_person_has_typed_since(project, board, branch):
    write(project, mine="unstaged")
    kill_in_checkout(project, project, "d", "task", "accept", branch.card_id)
    assert texts(project, "abcd") == ["new", "new", "new", None] and (project / ".git/index.lock").exists()
    write(project, b="typed since")
    assert "in the way: b." in land(board, branch).reason
    assert texts(project, [*"abcd", "mine"]) == ["old", "typed since", None, "old", "unstaged"]
    write(project, b="old")
    assert land(board, branch).outcome == "landed"
    assert texts(project, [*"abcd", "mine"]) == ["new", "new", "new", "new", "unstaged"]


def test_a_git_that_outlives_the_app_is_waited_for(project, board, branch, monkeypatch):
    kill_in_checkout(project, project, "d", "task", "accept", branch.card_id, git_too=False)
    wait = killed_git_cleanup._have_ended
    monkeypatch.setattr(
        killed_git_cleanup, "_have_ended", lambda *given: project.with_name("go").touch() or wait(*given)
    )
    try:
        assert land(board, branch).outcome == "landed"
    finally:
        project.with_name("go").touch()
    assert git(project, "rev-list", "--count", "main") == "2\n" and texts(project, "abcd") == ["new"] * 4


def test_half_a_merge_in_a_worktree_is_not_taken_for_the_cards_work(project, board, branch):
    write(project, mine="moved on", e="added")
    git(project, "add", "mine", "e")
    git(project, "commit", "-qm", "Move on")
    kill_in_checkout(project, branch.path, "mine", "worktree", "repair", branch.card_id, "--merge")
    assert texts(branch.path, ["e", "mine"]) == ["added", None]
    with holding(board.folder, branch.card_id):
        assert git(branch.path, "status", "--porcelain") == ""


def fail_in_git(project, leave):
    """As when git alone is killed: the app lives, and sees it fail."""
    with suppress(GitError), holding(BoardFolder.at(project), "card-cut"):
        leave()
        raise GitError("git was killed")


def test_the_locks_and_half_a_worktree_that_one_card_left_do_not_stop_another(project, board, branch):
    half, folder = project / ".git/worktrees/card-cut", worktrees.home_of(branch.repository) / "card-cut"

    def leave():
        for made in (half, folder):
            made.mkdir()
        write(half, locked="initializing", gitdir=f"{folder}/.git\n", commondir="")
        write(project / ".git", **{"packed-refs.lock": "", "refs/heads/main.lock": ""})

    fail_in_git(project, leave)
    assert git(project, "worktree", "list", check=False) == ""
    assert land(board, branch).outcome == "landed" and not half.exists() and not folder.exists()


def test_a_lock_that_is_older_or_that_a_living_git_holds_is_left(project):
    commit_all(project)
    (older := project / ".git/config.lock").touch()
    os.utime(older, (1, 1))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(["git", "update-ref", "--stdin"], cwd=project, **pipes) as theirs:

        def hold():
            theirs.stdin.write("start\ncreate refs/heads/theirs HEAD\nprepare\n")
            wait_for((project / ".git/refs/heads/theirs.lock").exists)

        fail_in_git(project, hold)
        with holding(BoardFolder.at(project), "card-next"):
            theirs.communicate("commit\n")
    assert theirs.returncode == 0
    fail_in_git(project, lambda: None)
    with holding(BoardFolder.at(project), "card-next"):
        assert older.exists()


def test_a_start_with_no_work_to_do_clears_up_too(project, board):
    commit_all(project)
    fail_in_git(project, (lock := project / ".git/packed-refs.lock").touch)
    assert recovery.recover(board) == [] and not lock.exists()


def test_a_landing_that_was_recorded_is_not_taken_for_one_that_was_cut_off(project, board, branch):
    land(board, branch)
    rollback.revert(board, branch.card_id)
    land(board, branch)
    assert texts(project, "abcd") == ["new"] * 4 and read(board, branch.card_id).column == "col-done"
