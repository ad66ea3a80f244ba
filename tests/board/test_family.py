"""Parents, children and holds, on a board's files."""

import json

import pytest

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.status_line import needs_you, status_line_of
from kanban_desktop.ops import cards, columns, dependencies, holds, queries, transitions, undo
from tests.doubles import mwnn
from tests.helpers import add, add_for_ai, edit_file, file_of, read, titles


def said(board, card_id):
    snapshot = board.snapshot()
    return status_line_of(snapshot, snapshot.card(card_id))


def found(board, text):
    return [card.title for card in board.call(queries.search, text).cards]


@pytest.mark.remote_too
def test_a_parent_follows_its_children_and_then_comes_to_the_person(board):
    parent = add_for_ai(board, "Export", "ready")
    first, second, third = (add(board, title, "ready", parent=parent) for title in "ABC")
    board.call(cards.accept, first)
    board.call(transitions.cancel, third, "Not needed")
    listing = board.call(queries.search, "Export")
    assert status_line_of(listing.board, listing.cards[0]).detail == "Waits for its children: 1 of 2 done."
    assert [card.title for card in board.call(queries.ready_cards).cards] == ["B"]
    assert needs_you(board.snapshot()) == []

    board.call(cards.accept, second)
    assert [(card.id, now.text) for card, now in needs_you(board.snapshot())] == [
        (parent, "Its children are done")
    ]
    board.call(cards.accept, parent)
    assert "Export" in titles(board, "done")
    assert needs_you(board.snapshot()) == []


def test_sending_a_parent_back_adds_a_child_and_one_undo_removes_it(board):
    parent = add(board, "Export")
    board.call(cards.accept, add(board, parent=parent))
    change = board.call(cards.send_back, [parent], "Quote the commas.\n\nExcel splits them.")
    [child] = board.call(queries.list_cards, parent=parent).cards
    assert (child.title, child.for_ai) == ("Quote the commas.", True)
    assert said(board, parent).state == "parent"
    board.call(undo.undo, undo.steps_of(change))
    assert said(board, parent).text == "Its children are done"


@pytest.mark.remote_too
def test_no_change_closes_a_cycle(board):
    top = add(board, "Top")
    middle = add(board, "Middle", parent=top)
    leaf = add(board, "Leaf", parent=middle)
    follower = add(board, "Follower", blocked_by=[top])
    for refused in (
        lambda: board.call(cards.set_parent, top, top),
        lambda: board.call(cards.edit, top, parent=leaf),
        lambda: board.call(cards.edit_many, [follower], parent=middle),
        lambda: board.call(dependencies.add, leaf, top),
        lambda: board.call(dependencies.add, leaf, follower),
        lambda: add(board, parent=top, blocked_by=[top]),
    ):
        with pytest.raises(BoardError) as error:
            refused()
        assert error.value.details["reason"] in ("parent_cycle", "dependency_cycle")
    assert len(titles(board, "backlog")) == 4
    board.call(cards.edit, leaf, parent="none", blocked_by=[top])
    assert (read(board, leaf).parent, read(board, leaf).depends_on) == ("", (top,))


def test_an_undo_closes_no_cycle(board):
    parent = add(board)
    child = add(board, parent=parent)
    freed = board.call(cards.set_parent, child, "none")
    board.call(cards.set_parent, parent, child)
    with pytest.raises(BoardError, match="cannot be part of"):
        board.call(undo.undo, undo.steps_of(freed))


def test_a_cycle_made_by_hand_hangs_nothing_and_can_be_taken_apart(board):
    one = add(board, "One")
    other = add(board, "Other", parent=one)
    edit_file(file_of(board, one), "title:", f"parent: {other.removeprefix('card-')}\ntitle:")
    assert said(board, other).state == "parent"
    assert [card.id for card in board.call(queries.show, one).ancestors] == [other]
    board.call(cards.set_parent, one, "none")
    assert said(board, other).state == "undefined"


def test_a_child_that_cannot_be_read_still_keeps_its_parent_waiting(board):
    parent = add_for_ai(board, "Export", "ready")
    edit_file(file_of(board, add(board, parent=parent)), "title:", "<<<<<<< ours\ntitle:")
    assert said(board, parent).state == "parent"


def test_the_filter_finds_children_by_their_parents_id_or_title(board):
    parent = add(board, "Big feature")
    add(board, "Part", parent=parent)
    assert found(board, f"parent:{parent[-5:]}") == ["Part"]
    assert found(board, 'parent:"big feature"') == ["Part"]
    assert found(board, "parent:none") == ["Big feature"]


@pytest.mark.remote_too
def test_a_hold_covers_a_cards_children_and_a_columns_cards(board):
    parent = add(board, "Parent", "ready", on_hold=True)
    add(board, "Child", "ready", parent=parent)
    add(board, "Idea")
    board.call(holds.hold_column, "backlog")
    board.call(columns.edit, "backlog", "Ideas", "backlog", None, None)
    assert found(board, "state:on-hold") == ["Idea", "Parent", "Child"]
    assert not board.call(queries.ready_cards).cards
    board.call(holds.unhold, parent)
    board.call(holds.unhold_column, "Ideas")
    assert found(board, "state:on-hold") == []


def test_holds_leave_the_files_as_mwnn_kanban_reads_them(board, run):
    before = board.folder.columns.read_text()
    card = run("task", "add", "Some day", "--hold")["id"]
    assert mwnn.read(file_of(board, card).read_text())["title"] == "Some day"
    assert run("task", "unhold", card)["on_hold"] is False
    run("column", "hold", "backlog")
    held = json.loads(board.folder.columns.read_text())
    assert held["columns"][0].pop("onHold") is True
    assert held == json.loads(before)
    run("column", "unhold", "backlog")
    assert board.folder.columns.read_text() == before
