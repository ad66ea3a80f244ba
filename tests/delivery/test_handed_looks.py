"""One step of a card may use the look at its files that the step before has just taken."""

import random

import pytest

from kanban_desktop.delivery import check_job
from kanban_desktop.ops.delivery import NextStep
from kanban_desktop.workspace import shared_look, worktree_status
from tests.helpers import add_for_ai, commit_all, configure, git, read, titles, worktree_of


@pytest.fixture
def top(live, shop, run_loop, monkeypatch):
    card_id = add_for_ai(live)
    run_loop()
    monkeypatch.setattr(worktree_status, "_HANDED_ON_FOR_S", 3600)
    return worktree_of(shop, card_id)


def hand_on(top):
    with shared_look.block():
        status = worktree_status.of(top)
        worktree_status.hand_on(top)
    return status


def next_look(top):
    with shared_look.block():
        worktree_status.take_over(top)
        return worktree_status.of(top)


def test_a_look_serves_one_more_step(top):
    status = hand_on(top)
    assert next_look(top) is status
    (top / "notes.txt").write_text("edited")
    assert next_look(top).has_edits


def test_a_look_is_not_taken_over_after_anything_that_git_did(top):
    (top / "notes.txt").write_text("edited")
    git(top, "commit", "-qam", "Mine")
    for words in (
        "commit -q --allow-empty -m More",
        "reset -q --soft HEAD~",
        "switch -qc other",
        "rm -q notes.txt",
    ):
        status = hand_on(top)
        git(top, *words.split())
        assert next_look(top) is not status, words


def test_an_old_look_or_one_with_uncommitted_work_is_not_taken_over(top, monkeypatch):
    (top / "new.txt").write_text("mine")
    assert hand_on(top) is not next_look(top)
    (top / "new.txt").unlink()
    monkeypatch.setattr(worktree_status, "_HANDED_ON_FOR_S", 0)
    assert hand_on(top) is not next_look(top)


def test_an_edit_right_after_a_look_that_is_handed_on_keeps_the_card_from_landing(
    live, shop, run_loop, monkeypatch
):
    configure("loop.verify_cards", True)
    card_id, record = add_for_ai(live), check_job._record

    def edit_after_the_last_checks(board, card, receipt, then):
        if then[0] is NextStep.ACCEPT:
            (worktree_of(shop, card_id) / "notes.txt").write_text("edited")
        record(board, card, receipt, then)

    monkeypatch.setattr(check_job, "_record", edit_after_the_last_checks)
    run_loop()
    assert titles(live, "verify") == ["A card"] and not (shop / "A card.txt").exists()
    assert "edits that were made after the last checks: notes.txt" in read(live, card_id).stopped


@pytest.mark.parametrize("seed", range(8))
def test_after_a_commit_a_look_at_a_few_paths_tells_what_a_look_at_all_would(tmp_path, seed):
    chance = random.Random(seed)
    names = [
        "a.txt",
        "b c.txt",
        "[x].txt",
        "src/one.py",
        "src/deep/two.py",
        "new/three.py",
        "build/out.o",
        "x.log",
    ]

    def write(some):
        for name in some:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(chance.random()))

    (tmp_path / ".gitignore").write_text("build/\n*.log\n")
    write(first := chance.sample(names, 4))
    commit_all(tmp_path)
    write(edited := chance.sample(names, 5))
    (tmp_path / chance.choice(first)).unlink()
    git(tmp_path, "add", "--force", "--", f":(literal){chance.choice(edited)}", check=False)
    with shared_look.block():
        before = worktree_status.of(tmp_path)
        git(tmp_path, "add", "--all")
        if leaves_some_out := seed % 2:
            git(tmp_path, "reset", "-q", "--", *(f":(literal){name}" for name in chance.sample(names, 2)))
        git(tmp_path, "commit", "-q", "--allow-empty", "-m", "Work")
        changed = git(tmp_path, "diff", "--name-only", "--no-renames", before.head, "HEAD").splitlines()
        shared_look.forget()
        worktree_status.note_new_head(tmp_path, before, changed)
        narrow = worktree_status.of(tmp_path)
    assert narrow == worktree_status.of(tmp_path)._replace(seen_at=narrow.seen_at)
    assert leaves_some_out or narrow.seen_at == before.seen_at, "it looked at every file again"
