import json

import pytest

from kanban_desktop.model.errors import BoardError, ConflictError, MissingCardError, UsageError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.handoff import Handoff, handoffs
from kanban_desktop.model.status_line import needs_you, status_line_of
from kanban_desktop.ops import cards, columns, loop_stages, notes, queries
from tests.helpers import add, add_for_ai, edit_file, events, file_of, read, titles, wait_for

AGENT = Actor("agent", "Codex", "s-one")

pytestmark = pytest.mark.remote_too


def claim(board, card_id):
    agent = board.acting_as(AGENT)
    agent.call(
        loop_stages.claim,
        card_id,
        board.snapshot().card(card_id).revision,
        loop_stages.StageStart("implementation", "run.log"),
    )
    return agent


def test_a_new_board_has_the_five_columns_and_a_readme(board):
    document = json.loads(board.folder.columns.read_text())
    assert document["version"] == 2
    assert [(one["title"], one["role"], one["reverseWip"]) for one in document["columns"]] == [
        ("Backlog", "backlog", None),
        ("Ready", "ready", 3),
        ("In Progress", "in-progress", None),
        ("Verify", "verify", None),
        ("Done", "done", None),
    ]
    assert "kanban task add" in (board.folder.root / "README.md").read_text()


def test_any_unique_ending_names_a_card(board):
    for name in ("card-aa1", "card-ba1"):
        file_of(board, name).write_text(f"---\ntitle: {name}\n---\n")
    assert read(board, "BA1").id == "card-ba1"
    with pytest.raises(UsageError, match="card-aa1, card-ba1"):
        read(board, "a1")


@pytest.mark.parametrize("name", ["../x", "/etc/hostname", "..", "", "a\0b"])
def test_an_id_cannot_reach_outside_the_cards(board, name):
    (board.folder.root / "x.md").write_text("---\ntitle: Outside\n---\n")
    for operation, arguments in ((notes.note, (name, "hi")), (cards.restore, (name,))):
        with pytest.raises(MissingCardError):
            board.call(operation, *arguments)


def test_cards_land_where_they_are_put_even_when_the_gap_is_used_up(board):
    add(board, "first")
    last, expected = add(board, "last"), ["first", "last"]
    for number in range(30):
        card_id = add(board, str(number), "ready")
        board.call(cards.move, card_id, "Backlog", before=last)
        expected.insert(-1, str(number))
    assert titles(board, "backlog") == expected


def test_a_card_can_go_between_cards_that_have_no_position(board):
    for name in "abc":
        file_of(board, name).write_text(f"---\ntitle: {name}\ncolumn: Backlog\n---\n")
    board.call(cards.move_many, [add(board, "x", "ready"), "c"], "backlog", before="b")
    assert titles(board, "backlog") == ["a", "x", "c", "b"]


def test_a_card_with_an_unmet_dependency_cannot_pass_ready_and_is_never_moved_back(board):
    first = add(board, "First")
    second = add(board, "Second", blocked_by=[first])
    board.call(cards.move, second, "ready")
    with pytest.raises(BoardError, match="cannot move to In Progress: it waits for “First”"):
        board.call(cards.move, second, "in-progress")
    board.call(cards.move, first, "done")
    board.call(cards.move, second, "verify")
    board.call(cards.move, first, "backlog")
    assert titles(board, "verify") == ["Second"]


def test_one_refused_card_keeps_the_whole_selection_in_place(board):
    free, waiting = add(board, "Free"), add(board, "Waiting", blocked_by=[add(board, "First")])
    with pytest.raises(BoardError):
        board.call(cards.move_many, [free, waiting], "verify")
    assert titles(board, "verify") == []


def test_dependencies_cannot_form_a_cycle(board):
    first = add(board, "First")
    third = add(board, "Third", blocked_by=[add(board, blocked_by=[first])])
    with pytest.raises(BoardError, match="“Third” already waits for “First”"):
        board.call(cards.edit, first, blocked_by=[third])
    with pytest.raises(BoardError, match="itself"):
        board.call(cards.edit, first, blocked_by=[first])


def test_only_the_holder_or_a_person_moves_a_held_card_and_the_override_is_recorded(board):
    card_id = add_for_ai(board)
    claim(board, card_id)
    with pytest.raises(ConflictError, match="held by Codex"):
        board.acting_as(Actor("agent", "Other", "s-two")).call(cards.move, card_id, "ready")
    board.call(cards.move, card_id, "ready")
    assert events(board, card_id)[-1].data["overrode"] == "Codex"


def test_an_agent_cannot_move_a_card_to_done(board):
    card_id = add_for_ai(board)
    with pytest.raises(BoardError, match="Only a person"):
        board.acting_as(AGENT).call(cards.move, card_id, "done")


@pytest.fixture
def blocked(board):
    card_id = add_for_ai(board)
    claim(board, card_id).call(loop_stages.blocked, card_id, ["Which one?", "Why?"], [], Handoff("Looked"))
    return card_id


def test_a_block_outlasts_ticks_notes_and_moves(board, blocked):
    board.call(cards.change_criterion, blocked, 1, "One", done=True)
    board.call(notes.note, blocked, "Hm")
    board.call(cards.move, blocked, "ready")
    assert read(board, blocked).questions == ("Which one?", "Why?")
    assert [found.state for _, found in needs_you(board.snapshot())] == ["blocked"]


@pytest.mark.parametrize("way", ["answer", "edit", "editor"])
def test_an_answer_or_a_change_lifts_a_block(board, blocked, way):
    if way == "answer":
        board.call(notes.answer, blocked, "The red one")
    elif way == "edit":
        board.call(cards.edit, blocked, description="The red one")
    else:
        edit_file(file_of(board, blocked), "Do it.", "The red one")
    # A server hears of an edit to its files a moment later.
    wait_for(lambda: status_line_of(board.snapshot(), board.snapshot().card(blocked)).state == "queued")


def test_a_handoff_is_in_the_journal_and_on_the_card(board):
    card_id = add(board)
    board.call(notes.hand_off, card_id, "Parser done", "Wire it up", open_questions=["Cache?"])
    assert handoffs(events(board, card_id))[0][1].next_step == "Wire it up"
    assert "- Done: Parser done\n- Next: Wire it up\n- Questions: Cache?" in read(board, card_id).activity


def test_a_copy_keeps_unknown_keys_and_drops_ticks_and_history(board):
    card_id = add_for_ai(board, "Original", "verify", labels=["api"])
    edit_file(file_of(board, card_id), "position", "sprint: 4\nposition")
    board.call(cards.change_criterion, card_id, 1, "One", done=True)
    board.call(notes.note, card_id, "History")
    copy = board.call(cards.duplicate, [card_id]).card
    assert (copy.column, copy.labels, copy.activity) == ("col-backlog", ("api",), "")
    assert "[x]" not in copy.criteria
    assert "sprint: 4" in file_of(board, copy.id).read_text()


def test_older_activity_moves_to_the_archive_word_for_word(board):
    card_id = add(board)
    written = [
        board.call(notes.note, card_id, f"note {number} " + "x" * 3000).events[0].appended
        for number in range(25)
    ]
    archive = board.folder.archive(card_id).read_text()
    assert archive + read(board, card_id).activity == "".join(written)
    assert file_of(board, card_id).stat().st_size < 33 * 1024


def test_columns_are_added_changed_moved_and_deleted_with_their_cards(board):
    board.call(columns.add, "Icebox", wip_limit=0)
    board.call(columns.move, "Icebox", 0)
    board.call(columns.edit, "Icebox", "Later", "backlog", 2, None)
    assert board.snapshot().columns.all[0][1:5] == ("Later", "backlog", 2, None)
    add(board, "Kept", "Later")
    with pytest.raises(UsageError, match="which other column"):
        board.call(columns.delete, "Later")
    board.call(columns.delete, "Later", "Ready")
    assert titles(board, "Ready") == ["Kept"]
    assert not board.snapshot().columns.find("Later")


def test_a_card_that_names_its_column_by_title_follows_a_rename(board):
    board.call(columns.add, "Icebox")
    file_of(board, "a").write_text("---\ntitle: Typed\ncolumn: icebox\n---\n")
    wait_for(lambda: titles(board, "Icebox"))
    board.call(columns.edit, "Icebox", "Later", "custom", None, None)
    assert titles(board, "Later") == ["Typed"]


def test_a_card_in_an_unknown_column_is_shown_and_flagged(board):
    file_of(board, "a").write_text("---\ntitle: Lost\ncolumn: col-gone\n---\n")
    assert titles(board, "backlog") == ["Lost"]
    assert "col-gone" in needs_you(board.snapshot())[0][1].detail


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("STRASSE", ["Straße"]),
        ("数据 deep", ["Other"]),
        ('label:"big one"', ["Straße"]),
        ("assignee:sam", ["Other"]),
        ("assignee:none state:undefined", ["Straße"]),
        ("100%", []),
    ],
)
def test_search(board, query, found):
    add(board, "Straße", labels=["Big one"])
    add(board, "Other", description="deep in the 数据 100 times", assignee="human:Sam")
    assert [card.title for card in board.call(queries.search, query).cards] == found


def test_cards_that_make_room_leave_enough_for_the_next_drops(board):
    ids, shifts = [add(board, "Top"), add(board, "Bottom")], []
    for number in range(32):
        ids.insert(1, add(board, str(number), "ready"))
        shifts.append(len(board.call(cards.move_many, [ids[1]], "backlog", ids[2]).cards) > 1)
    assert [card.id for card in board.snapshot()] == ids
    assert shifts.count(True) == 1
