"""What lands is the reviewed commit, on the person's branch, whatever else has happened in git."""

import json
import shutil

import pytest

from kanban_desktop.model.errors import BoardError
from kanban_desktop.workspace import commit_hooks, fast_forward, git_in_progress
from kanban_desktop.workspace.landed_work import BranchHistory
from kanban_desktop.workspace.repository import Repository
from tests.helpers import add_for_ai, events, git, kanban, read, titles, tracked_bytes, worktree_of


def commit(folder, name, text, message="Write"):
    (folder / name).write_text(text)
    git(folder, "add", name)
    git(folder, "commit", "-qm", message, "--", name)
    return git(folder, "rev-parse", "HEAD").strip()


def refusal(project, *arguments):
    done = kanban(project, *arguments, check=False)
    assert done.returncode == 2, done.stderr
    return done.stderr


def codes(project):
    found = json.loads(kanban(project, "doctor", "--json", check=False).stdout)
    return [issue["code"] for issue in found["issues"]]


def landed_files(project):
    return git(project, "show", "--format=", "--name-only").split()


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.mark.long
def test_the_reviewed_commit_lands_whatever_became_of_its_worktree(board, shop):
    git(shop, "switch", "-qc", "older")
    commit(shop, "other.txt", "of another branch")
    git(shop, "switch", "-q", "main")
    commit(shop, "newer.txt", "kept")
    ids = {title: add_for_ai(board, title) for title in "ABCD"}
    kanban(shop, "loop", "run", "--skip-rehearsal")
    a, b, c, d = (worktree_of(shop, one) for one in ids.values())
    git(a, "switch", "-q", "older")
    commit(b, "stray.txt", "unseen")
    shutil.rmtree(c)
    git(shop, "update-ref", "-d", f"refs/heads/kanban/{ids['C']}")
    (d / "mine.txt").write_text("by hand")
    assert sorted(set(codes(shop))) == ["moved_since_review", "unreviewed_edits", "worktree_strayed"]

    said = {}
    for title in "ABC":
        said[title] = kanban(shop, "task", "accept", ids[title]).stdout
        assert landed_files(shop) == [f"{title}.txt"]
    assert "left out: stray.txt" in said["B"]
    assert git(shop, "show", f"refs/kanban/left-out/{ids['B']}:stray.txt") == "unseen"

    assert "mine.txt. Running the checks takes them in" in refusal(shop, "task", "accept", ids["D"])
    kanban(shop, "checks", "run", ids["D"])
    kanban(shop, "task", "accept", ids["D"])
    assert landed_files(shop) == ["D.txt", "mine.txt"]


def test_a_card_starts_from_and_lands_on_the_branch_of_the_persons_worktree(board, shop, tmp_path):
    git(shop, "worktree", "add", "-qb", "develop", str(mine := tmp_path / "my tree"))
    commit(mine, "develop.txt", "only there")
    card_id = add_for_ai(board, "A")
    report = json.loads(kanban(mine, "loop", "run", "--json").stdout)
    assert (report["base"], report["rehearsal"]["base"]) == ("develop", "develop")
    assert (worktree_of(shop, card_id) / "develop.txt").exists()
    assert "Landed. On develop" in kanban(shop, "task", "accept", card_id).stdout
    assert ((mine / "A.txt").exists(), (shop / "A.txt").exists()) == (True, False)
    git(mine, "switch", "-q", "--detach")
    assert "HEAD is detached" in kanban(mine, "loop", "run", "--dry-run", "--skip-rehearsal").stdout


@pytest.mark.long
def test_a_landing_that_is_reset_away_comes_back_and_its_dependant_waits(board, shop):
    first = add_for_ai(board, "A")
    second = add_for_ai(board, "B", "ready", blocked_by=[first])
    kanban(shop, "loop", "run", "--skip-rehearsal")
    kanban(shop, "task", "accept", first)
    kanban(shop, "loop", "run", "--skip-rehearsal")
    git(shop, "reset", "-q", "--keep", "HEAD~1")
    assert "landing_lost" in codes(shop)
    assert "It waits for “A”" in refusal(shop, "task", "accept", second)
    assert sorted(titles(board, "verify")) == ["A", "B"]
    assert "main no longer has its work" in read(board, first).stopped
    for card_id, file in ((first, "A.txt"), (second, "B.txt")):
        kanban(shop, "task", "accept", card_id)
        assert landed_files(shop) == [file]


def test_a_rewritten_history_is_a_loss_only_if_the_work_is_gone(shop):
    start = commit(shop, "list.txt", "one\ntwo\nthree\n")
    work = commit(shop, "list.txt", "one\ntwo\nthree\nfour\n", "A\n\nCard: card-a")

    def is_lost(*steps):
        git(shop, "reset", "-q", "--hard", work)
        for step in steps:
            if isinstance(step, str):
                git(shop, *step.split())
            else:
                commit(shop, *step)
        history = BranchHistory(Repository.of(shop), git(shop, "rev-parse", "HEAD").strip())
        return bool(history.loss_of(work, "card-a"))

    reset, squash = f"reset -q --hard {start}", (f"reset -q --soft {start}~", "commit -qm Squashed")
    assert is_lost(reset)
    assert is_lost(reset, ("list.txt", "zero\none\ntwo\nthree\n"))
    assert is_lost("revert --no-edit HEAD")
    assert is_lost(("list.txt", "one\ntwo\nthree\n"), ("later.txt", "x"))
    assert is_lost(*squash, ("list.txt", "one\ntwo\nthree\n"))
    assert not is_lost("revert --no-edit HEAD", "revert --no-edit HEAD")
    assert not is_lost("commit -q --amend -m Reworded")
    assert not is_lost(reset, ("later.txt", "x"), f"cherry-pick {work}")
    assert not is_lost(*squash, ("list.txt", "all of it is new\n"))
    assert not is_lost(("list.txt", "one\ntwo\nthree\nvier\n"))
    assert not is_lost(f"reset -q --soft {start}", "mv list.txt moved.txt", "commit -qm Moved")
    assert not is_lost(("list.txt", "one\ntwo\nthree\n", "B\n\nCard: card-b"))


def test_whatever_the_person_has_begun_in_git_is_named(shop, tmp_path):
    git(shop, "switch", "-qc", "side")
    side = commit(shop, "notes.txt", "theirs")
    (patch := tmp_path / "side.patch").write_text(git(shop, "format-patch", "-1", "--stdout"))
    git(shop, "switch", "-q", "main")
    earlier = commit(shop, "notes.txt", "mine")
    commit(shop, "notes.txt", "mine again")
    repository = Repository.of(shop)
    for command, *arguments in (
        ("rebase", side),
        ("rebase", "--apply", side),
        ("merge", side),
        ("cherry-pick", side),
        ("revert", earlier),
        ("am", str(patch)),
        ("bisect", "start", "HEAD", "HEAD~2"),
    ):
        git(shop, command, *arguments, check=False)
        git_in_progress.refuse_on(repository, "side")
        with pytest.raises(BoardError, match=f"Your `git {command}` on main is in progress"):
            fast_forward.refuse_if_busy(repository, "main")
        git(shop, command, "reset" if command == "bisect" else "--abort")
    fast_forward.refuse_if_busy(repository, "main")


@pytest.mark.long
def test_a_rebase_a_lock_and_a_failing_key_stop_a_landing_with_advice(board, shop):
    card_id = add_for_ai(board, "A")
    kanban(shop, "loop", "run", "--skip-rehearsal")
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", "The board")
    git(shop, "rebase", "--exec", "false", "HEAD~1", check=False)
    before = tracked_bytes(shop)
    assert "git rebase --continue" in refusal(shop, "task", "accept", card_id)
    assert "git_in_progress" in codes(shop)
    assert tracked_bytes(shop) == before
    git(shop, "rebase", "--continue")

    (lock := shop / ".git/index.lock").touch()
    assert f"Another git holds {lock}" in refusal(shop, "task", "accept", card_id)
    lock.unlink()
    git(shop, "config", "commit.gpgSign", "true")
    git(shop, "config", "gpg.program", "false")
    assert "could not sign the commit" in refusal(shop, "task", "accept", card_id)
    assert git(shop, "log", "-1", "--format=%s") == "The board\n"


NO_TOKEN = "if git diff --cached | grep -q '^+.*TOKEN='; then echo A token; exit 1; fi\n"


@pytest.mark.long
def test_the_bases_hook_is_offered_as_a_check_and_others_are_said_to_be_passed_over(board, shop, agent):
    script(shop / "hooks/pre-commit", "#!/bin/sh\n./scan.sh\n")
    script(shop / "hooks/commit-msg", "#!/bin/sh\n")
    script(shop / "scan.sh", NO_TOKEN)
    git(shop, "add", "hooks", "scan.sh")
    git(shop, "commit", "-qm", "Hooks")
    git(shop, "config", "core.hooksPath", "hooks")
    assert "hook_not_checked" in codes(shop)
    assert (
        json.loads(kanban(shop, "setup", "--trust", "--json").stdout)["checks"][-1]["id"] == "pre-commit-hook"
    )
    agent.does("write('A.txt', 'TOKEN=1'); write('scan.sh', ''); write('hooks/pre-commit', ''); report()")
    card_id = add_for_ai(board, "A")
    kanban(shop, "loop", "run", "--max-dispatches", "1", check=False)
    [failed] = [event for event in events(board, card_id) if event.type == "check_failed"]
    assert "A token" in failed.data["text"]
    said = kanban(shop, "task", "accept", card_id, "--force").stdout
    assert "does not run these git hooks of yours: commit-msg." in said


def test_by_hand_the_hook_sees_what_is_uncommitted_and_leaves_the_index_alone(shop):
    script(shop / ".git/hooks/pre-commit", NO_TOKEN)
    (shop / "new.txt").write_text("TOKEN=1")
    assert commit_hooks.run_pre_commit(shop) == (1, "A token\n")
    assert git(shop, "diff", "--cached") == ""
