"""A repository that git cannot use is never taken for none, and git's words are never all that is said."""

import os
import shutil

import pytest

from kanban_desktop.workspace.git import git
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.repository import Repository
from tests.helpers import add_for_ai, kanban, titles


def put_git_in_front(tmp_path, monkeypatch, script):
    (shim := tmp_path / "old" / "git").parent.mkdir()
    shim.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", f"{shim.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("rehearse", [True, False])
def test_no_agent_works_in_a_repository_that_git_does_not_trust(
    live, shop, agent, run_loop, run, monkeypatch, rehearse
):
    add_for_ai(live)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    status = run_loop(rehearse=rehearse)
    assert status.ended == "failed"
    assert "Git does not trust this repository" in status.reason
    assert agent.launches == []
    assert [one["code"] for one in run("doctor", code=2)["issues"]] == ["unsafe_repository"]


def test_a_git_that_is_too_old_is_named_with_the_minimum(shop, run, tmp_path, monkeypatch):
    put_git_in_front(tmp_path, monkeypatch, 'case "$*" in *" version") echo git version 2.25.1; exit;; esac')
    [found] = run("doctor", code=2)["issues"]
    assert found["message"] == "Git 2.25.1 is too old. Install 2.34 or later."


def test_a_card_lands_without_what_git_gained_after_2_34(board, shop, tmp_path, monkeypatch):
    newer = '*"worktree list"*-z*|*merge-tree*--write-tree*|*ls-files*--format*|*ls-tree*--format*'
    put_git_in_front(tmp_path, monkeypatch, f'case "$*" in {newer}) exit 129;; esac')
    card_id = add_for_ai(board)
    kanban(shop, "loop", "run", "--skip-rehearsal")
    kanban(shop, "task", "accept", card_id)
    assert titles(board, "done") == ["A card"]


def test_a_checkout_that_has_lost_its_repository_says_so(tmp_path):
    (tmp_path / ".git").write_text("gitdir: ../moved/.git/worktrees/mine\n")
    with pytest.raises(GitError, match="lost its link"):
        Repository.of(tmp_path)


def test_a_lock_is_explained_before_git_is_quoted(shop):
    (shop / ".git" / "index.lock").touch()
    with pytest.raises(GitError, match=r"^Another git is at work.*index\.lock"):
        git(shop, "add", "-A")
