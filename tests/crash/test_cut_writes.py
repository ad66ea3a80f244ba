"""A write that is cut off. A copy of the board, taken in mid-write, is just what a kill there would leave."""

import json
import os
import shutil

import pytest

from kanban_desktop.ops import cards, claims, columns, notes, queries, templates
from kanban_desktop.ops.history import doctor
from kanban_desktop.store import disk, journal_trimming
from tests.crash.machine import opened
from tests.crash.soundness import check_board
from tests.helpers import add, edit_file, events, file_of, read, titles


@pytest.fixture
def cut(project, tmp_path, monkeypatch):
    """Makes a change, and gives the board as it was before each of the change's steps."""

    def run(change):
        copies = []

        def after_a_copy(step):
            def take(*arguments, **options):
                copies.append(shutil.copytree(project, tmp_path / f"cut {len(copies)}"))
                return step(*arguments, **options)

            return take

        with monkeypatch.context() as patch:
            for module, name in ((disk, "stage"), (disk, "append_text"), (os, "replace"), (os, "unlink")):
                patch.setattr(module, name, after_a_copy(getattr(module, name)))
            change()
        return copies

    return run


def first_with_an_intent(copies):
    return next(copy for copy in copies if disk.size_of(copy / ".mwnn/local/intent.json"))


def test_cards_that_are_moved_together_are_all_moved_or_none(board, cut):
    ids, seen = [add(board, title) for title in "AB"], set()
    for copy in cut(lambda: board.call(cards.move_many, ids, "ready")):
        with opened(copy) as after:
            seen.add("".join(titles(after, "ready")))
            check_board(after)
    assert seen == {"", "AB"}


def test_a_claim_has_its_lease_and_its_move_or_neither(board, cut):
    card_id, seen = add(board, column="ready"), set()
    for copy in cut(lambda: board.call(claims.claim, card_id)):
        with opened(copy) as after:
            seen.add((read(after, card_id).column, card_id in after.call(queries.held)))
    assert seen == {("col-ready", False), ("col-in-progress", True)}


def test_a_journal_that_is_being_set_aside_keeps_its_events(board, cut, monkeypatch):
    board.call(notes.note, card_id := add(board), "Kept")
    monkeypatch.setattr(journal_trimming, "NEARLY_FULL_BYTES", 0)
    before = events(board, card_id)
    copies = cut(lambda: board.call(doctor.doctor, fix=True))
    monkeypatch.setattr(journal_trimming, "NEARLY_FULL_BYTES", 1_000_000)
    assert list((board.folder.local / journal_trimming.SET_ASIDE).glob(f"{card_id}*"))
    for copy in copies:
        with opened(copy) as after:
            assert events(after, card_id) == before
            assert after.call(doctor.doctor, fix=True)["ok"]
            check_board(after)


def test_a_line_that_was_half_appended_is_made_whole(board, cut):
    card_id = add(board)
    copy = first_with_an_intent(cut(lambda: board.call(notes.note, card_id, "Kept")))
    (copy / f".mwnn/journal/{card_id}.jsonl").write_bytes(board.folder.journal(card_id).read_bytes()[:-30])
    with opened(copy) as after:
        check_board(after)
        assert "Kept" in read(after, card_id).activity


@pytest.mark.parametrize(
    "change", [(notes.note, lambda one: (one, "A note")), (cards.delete, lambda one: ([one],))]
)
def test_a_file_that_was_edited_after_the_kill_stays_as_edited(board, cut, change):
    card_id, (operation, arguments) = add(board, "Old"), change
    copy = first_with_an_intent(cut(lambda: board.call(operation, *arguments(card_id))))
    edit_file(copy / file_of(board, card_id).relative_to(board.folder.project), "Old", "Typed since")
    with opened(copy) as after:
        assert titles(after, "backlog") == ["Typed since"]


@pytest.mark.parametrize("name", ["../outside", "cards/../../outside", "settings.toml"])
def test_an_intent_that_came_with_a_clone_writes_only_cards_and_journals(board, name):
    intent = {"appends": {name: "text"}, "sizes": {name: 0}, "files": {}, "leases": {}}
    (board.folder.local / "intent.json").write_text(json.dumps(intent))
    add(board)
    assert titles(board, "backlog") == ["A card"] and not (board.folder.root / name).exists()


def test_no_half_written_columns_or_template_stay_to_be_committed(board, cut):
    card_id = add(board)

    def change():
        board.call(columns.edit, "verify", "Review", "verify", None, None)
        board.call(templates.save, card_id, "tidy")

    copies = cut(change)
    assert {path.parent.name for copy in copies for path in copy.rglob(".*.tmp")} >= {".mwnn", "templates"}
    for copy in copies:
        with opened(copy):
            assert not list(copy.rglob(".?*.tmp"))
