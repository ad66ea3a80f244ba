"""A board in a repository that people use: commits, merges, stashes and switches."""

import shutil
import threading
from contextlib import closing

import pytest

from kanban_desktop.delivery import board_commit, merge_driver
from kanban_desktop.loop import board_in_git
from kanban_desktop.model import three_way
from kanban_desktop.model.errors import BoardError, PutBackError, UnreadableError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.reverted_cards import RevertCause
from kanban_desktop.ops import cards, columns, notes
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.ops.history import doctor
from kanban_desktop.store.revert_guard import RevertGuard
from tests.doubles import mwnn
from tests.helpers import add, commit_all, edit_file, events, file_of, git, read


@pytest.fixture
def clone(board, project, tmp_path):
    """Of a board whose one card is `board.shared`."""
    board.shared = add(board, "Shared", description="One\nTwo", checks=["A", "B"], labels=["old"])
    commit_all(project)
    git(tmp_path, "clone", "-q", str(project), "clone")
    git(project, "remote", "add", "origin", str(tmp_path / "clone"))
    with closing(LocalBoard(tmp_path / "clone", Actor("person", "bob"))) as opened:
        yield opened


def commit(board):
    return board_commit.commit(board, threading.Event())


def change_apart(board, clone):
    card_id = board.shared
    clone.call(notes.note, card_id, "Bob's note")
    board.call(notes.note, card_id, "Ada's note")
    board.call(cards.edit, card_id, priority=1, labels=["old", "ada"], description="1\nTwo")
    clone.call(cards.edit, card_id, labels=["bob"], description="One\n2")
    board.call(cards.change_criterion, card_id, 1, "A", done=True)
    clone.call(cards.change_criterion, card_id, 2, "B", done=True)
    commit(clone)


def assert_has_both(board):
    card = read(board, board.shared)
    assert (card.priority, sorted(card.labels), card.description) == (1, ["ada", "bob"], "1\n2")
    assert card.criteria == "- [x] A\n- [x] B"
    assert 0 < card.activity.index("Bob's note") < card.activity.index("Ada's note")
    assert board.call(doctor.doctor, deep=True)["issues"] == []
    assert mwnn.read(file_of(board, board.shared).read_text())["title"] == "Shared"


@pytest.mark.parametrize(
    ("style", "how"), [("merge", "rebase"), ("diff3", "stash"), ("merge", "committed"), ("zdiff3", "crlf")]
)
def test_doctor_merges_a_card_by_field(board, clone, project, style, how):
    git(project, "config", "merge.conflictStyle", style)
    git(project, "config", "core.autocrlf", str(how == "crlf"))
    change_apart(board, clone)
    if how != "stash":
        commit(board)
    flags = ("--rebase", "--autostash") if how in ("rebase", "stash") else ("--no-rebase",)
    git(project, "pull", *flags, "origin", "main", check=False)
    if how == "committed":
        git(project, "commit", "-am", "With the marks")
    with pytest.raises(BoardError, match=r"in progress|merge conflict"):
        commit(board)
    [found] = board.call(doctor.doctor, fix=True)["issues"]
    assert found["fixed"]
    assert_has_both(board)
    assert (b"\r\n" in file_of(board, board.shared).read_bytes()) == (how == "crlf")
    assert git(project, "ls-files", "--unmerged") == ""
    if how == "rebase":
        git(project, "-c", "core.editor=true", "rebase", "--continue")


def test_the_driver_merges_by_field_and_leaves_a_real_clash_to_be_chosen(board, clone, project, run):
    card_id = board.shared
    assert merge_driver.is_wanted(board.folder)
    merge_driver.install(board.folder)
    assert not merge_driver.is_wanted(board.folder)
    change_apart(board, clone)
    commit(board)
    git(project, "pull", "--no-rebase", "--no-edit", "origin", "main")
    assert_has_both(board)

    for side, title in ((clone, "Bob's"), (board, "Ada's")):
        side.call(cards.edit, card_id, title=title)
        edit_file(file_of(side, card_id), "createdAt", f"{side.actor.name}: unknown\ncreatedAt")
        commit(side)
    git(project, "pull", "--no-rebase", "origin", "main", check=False)
    [found] = (one for one in run("doctor", "--fix", code=2)["issues"] if one["severity"] == "error")
    assert "title is “Ada's” in ours and “Bob's” in theirs" in found["message"]
    run("task", "merge", card_id[-5:], "--theirs", "title")
    assert read(board, card_id).title == "Bob's"
    assert "ada: unknown\nbob: unknown\n" in file_of(board, card_id).read_text()
    assert "Not kept, for title: Ada's" in [event.data.get("text") for event in events(board, card_id)]
    assert board.call(doctor.doctor, deep=True)["issues"] == []


def test_texts_clash_only_on_the_same_line():
    assert (
        three_way.field("criteria", "- [ ] A", "- [x] A\n- [ ] B", "- [ ] A\n- [ ] C")
        == "- [x] A\n- [ ] B\n- [ ] C"
    )
    for base, first, second in (("a\nb", "a\nc", "a\nd"), ("a\nb", "a", "a\nd"), ("", "a", "b")):
        with pytest.raises(three_way.ClashError):
            three_way.field("description", base, first, second)


def test_a_conflict_in_the_columns_is_named(board, clone, project):
    for side in (board, clone):
        side.call(columns.edit, "col-ready", side.actor.name, "ready", None, None)
        commit(side)
    git(project, "pull", "--no-rebase", "origin", "main", check=False)
    with pytest.raises(UnreadableError, match="both sides changed the columns"):
        board.snapshot()


def test_a_commit_takes_the_board_alone(board, clone, project, run):
    (project / "staged.txt").write_text("mine")
    git(project, "add", "staged.txt")
    file_of(board, board.shared).unlink()
    new = add(board, "New")
    git(project, "fetch", "-q", "origin")
    git(project, "branch", "-q", "--set-upstream-to=origin/main")
    assert "board_uncommitted" in [one["code"] for one in run("doctor")["issues"]]
    assert f".mwnn/cards/{new}.md" in run("commit", "-m", "# Cards")["files"]
    assert git(project, "status", "--porcelain") == "A  staged.txt\n"
    assert git(project, "log", "-1", "--format=%s") == "# Cards\n"
    assert run("commit")["commit"] is None
    git(project, "switch", "-q", "--detach")
    assert "detached HEAD" in run("commit", code=2)["error"]["message"]


@pytest.mark.parametrize("has_journal", [True, False])
def test_what_git_puts_back_is_told_from_what_a_person_does(board, project, has_journal):
    card_id = add(board, "Card")
    if not has_journal:
        shutil.rmtree(board.folder.journals)
    commit_all(project)
    git(project, "branch", "older")
    board_in_git.begin(board)
    loop, path = board.acting_as(Actor("loop")), file_of(board, card_id)
    loop.call(cards.move, card_id, "ready")

    def cause():
        return RevertGuard(board.folder).look().cause

    git(project, "stash")
    assert cause() == RevertCause.STASHED
    with pytest.raises(PutBackError, match="git stash pop"):
        loop.call(notes.note, card_id, "Too early")
    assert [one["code"] for one in board.call(doctor.doctor, fix=True)["issues"]] == ["put_back"]
    git(project, "stash", "pop")
    assert cause() is None

    git(project, "checkout", ".")
    assert cause() == RevertCause.DISCARDED
    board.call(doctor.doctor, fix=True)
    assert (cause(), read(board, card_id).column) == (None, "col-ready")
    assert board.call(doctor.doctor, deep=True)["issues"] == []

    commit(board)
    git(project, "switch", "-q", "older")
    assert cause() == RevertCause.SWITCHED
    git(project, "switch", "-q", "main")
    edit_file(path, "col-ready", "col-backlog")
    assert cause() is None
    path.unlink()
    assert cause() is None
