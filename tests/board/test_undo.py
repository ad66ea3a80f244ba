import pytest

from kanban_desktop.model.errors import ConflictError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.handoff import handoffs
from kanban_desktop.ops import cards, columns, notes, undo
from tests.helpers import add, edit_file, events, file_of, read, titles

pytestmark = pytest.mark.remote_too


def take_back(board, change):
    return board.call(undo.undo, undo.steps_of(change))


def test_undo_and_redo_leave_other_peoples_changes_alone(board):
    card_id = add(board, "Old")
    change = board.call(cards.edit, card_id, title="New")
    board.acting_as(Actor("person", "bob")).call(cards.edit, card_id, priority=0)
    undone = take_back(board, change)
    assert (read(board, card_id).title, read(board, card_id).priority) == ("Old", 0)
    take_back(board, undone)
    assert read(board, card_id).title == "New"


def test_undo_refuses_and_says_who_changed_the_field(board):
    card_id = add(board, "Old")
    change = board.call(cards.edit, card_id, title="New")
    board.acting_as(Actor("agent", "Codex")).call(cards.edit, card_id, title="Theirs")
    with pytest.raises(ConflictError, match="Codex has changed the title of “Theirs” since"):
        take_back(board, change)


def test_undoing_a_creation_does_not_delete_what_was_written_since(board):
    change = board.call(cards.add, "Mine")
    edit_file(file_of(board, change.card.id), "## Description\n", "## Description\nTheirs\n")
    with pytest.raises(ConflictError, match="outside the app has changed the description"):
        take_back(board, change)


def test_an_undone_delete_restores_the_very_bytes(board):
    path = file_of(board, "card-a")
    original = b"\xef\xbb\xbf---\r\ntitle: 'Mine' # note\r\nsprint: 4\r\n---\r\nText"
    path.write_bytes(original)
    undone = take_back(board, board.call(cards.delete, ["card-a"]))
    assert path.read_bytes() == original
    take_back(board, undone)
    assert not path.exists()


def test_an_undone_handoff_is_gone_from_activity_and_from_the_handoffs(board):
    card_id = add(board)
    change = board.call(notes.hand_off, card_id, "Oops")
    board.call(notes.note, card_id, "Later")
    undone = take_back(board, change)
    assert "Oops" not in read(board, card_id).activity
    assert "Later" in read(board, card_id).activity
    assert handoffs(events(board, card_id)) == []
    take_back(board, undone)
    assert len(handoffs(events(board, card_id))) == 1


def test_a_deleted_column_comes_back_with_its_cards(board):
    add(board, "One", "verify")
    add(board, "Two", "verify")
    undone = take_back(board, board.call(columns.delete, "verify", "backlog"))
    assert titles(board, "verify") == ["One", "Two"]
    take_back(board, undone)
    assert titles(board, "backlog") == ["One", "Two"]
    assert not board.snapshot().columns.find("verify")


def test_a_new_column_is_not_undone_from_under_its_cards(board):
    change = board.call(columns.add, "Icebox")
    add(board, "Cold", "Icebox")
    with pytest.raises(ConflictError, match="Cards have been put in Icebox"):
        take_back(board, change)
