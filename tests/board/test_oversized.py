"""A file past its limit is refused by name, without being read, and the rest of the board goes on."""

import json
import os
import subprocess
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from kanban_desktop import held_files
from kanban_desktop.insights import board_history
from kanban_desktop.model.errors import BoardError, OversizedJournalError
from kanban_desktop.model.events import BOARD
from kanban_desktop.ops import cards, claims, notes, plans, queries
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.store import journal, journal_trimming
from tests.helpers import add, events, file_of, kanban, kinds, read, titles, wait_for

# A hole in the file, which takes no room. Windows would write all of it.
HUGE = journal.MAX_BYTES + 1 if sys.platform == "win32" else 2 * 1024**3


def grow(path, size=HUGE):
    """By one line of zeros."""
    path.parent.mkdir(exist_ok=True)
    path.touch()
    os.truncate(path, size)


def assert_names_file_limit_and_way_out(text, card_id):
    assert f"journal/{card_id}.jsonl" in text
    assert "the limit of" in text
    assert "kanban doctor --fix" in text


@pytest.fixture
def big(board):
    add(board, "Fine")
    card_id = add(board, "Big", "ready")
    board.call(claims.claim, card_id)
    grow(board.folder.journal(card_id))
    return card_id


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 40_000)
    monkeypatch.setattr(journal_trimming, "NEARLY_FULL_BYTES", 30_000)
    monkeypatch.setattr(journal_trimming, "KEPT_BYTES", 5_000)


def test_only_that_card_is_refused(board, big, run):
    for command in (["task", "show", big], ["task", "note", big, "Hello"], ["plan", "show", "--task", big]):
        assert_names_file_limit_and_way_out(run(*command, code=2)["error"]["message"], big)
    [fine] = run("task", "list")
    assert_names_file_limit_and_way_out(run.warnings, big)
    assert run("task", "note", fine["id"], "Hello")["title"] == "Fine"
    assert run("task", "add", "Waits", "--blocked-by", fine["id"])["depends_on"] == [fine["id"]]
    assert run("context")["counts"]["backlog"] > 0
    assert run("handoff", "list") == run("plan", "list") == []
    assert len(board.call(board_history.read).trails) == 2


def test_the_journals_tools_name_it_and_go_on(board, big, run):
    [issue] = run("doctor", "--deep", code=2)["issues"]
    assert (issue["code"], issue["task_id"], issue["fixable"]) == ("journal_too_large", big, True)
    rebuilt = run("rebuild", "--write", "--force")
    assert (rebuilt["ok"], rebuilt["events"], rebuilt["drift"]) == (False, 1, [])
    assert file_of(board, big).exists()
    exported = run("export")
    assert exported["events"] == 1
    assert run("compact")["tasks"] == []
    snapshot = run("snapshot")
    assert [path.stem for path in Path(snapshot["path"]).rglob("*.jsonl")] == [
        board.call(queries.list_cards).cards[0].id
    ]
    for text in (
        issue["message"],
        rebuilt["oversized"][0],
        exported["oversized"][0],
        snapshot["oversized"][0],
    ):
        assert_names_file_limit_and_way_out(text, big)


def test_an_open_board_shows_the_card_as_broken_and_the_others_as_they_are(board, live):
    card_id = add(board, "Big")
    add(board, "Fine")
    grow(board.folder.journal(card_id))
    broken = wait_for(lambda: [one for one in live.snapshot() if one.broken])
    assert_names_file_limit_and_way_out(broken[0].broken, card_id)
    wait_for(lambda: titles(live, "backlog") == ["Big", "Fine"])
    assert not live.snapshot().problem
    os.truncate(board.folder.journal(card_id), 0)
    wait_for(lambda: not any(one.broken for one in live.snapshot()))


def test_a_server_starts_and_serves_the_other_cards(project, big, server):
    server.also_serve(project)
    with closing(server.board(project)) as remote:
        with pytest.raises(OversizedJournalError) as refusal:
            remote.call(queries.show, big)
        assert_names_file_limit_and_way_out(str(refusal.value), big)
        [fine] = remote.call(queries.list_cards).cards
        assert remote.call(notes.note, fine.id, "Hello").events


def test_the_merge_driver_refuses_and_leaves_our_file(board, big, project):
    path = file_of(board, big)
    before = path.read_bytes()
    done = kanban(project, "merge-card", path, path, path, f".mwnn/cards/{path.name}", check=False)
    assert done.returncode == 2
    assert_names_file_limit_and_way_out(done.stderr, big)
    assert path.read_bytes() == before


def test_the_boards_own_journal_and_a_deleted_cards_stop_no_card(board, project, run):
    board.call(cards.delete, [gone := add(board, "Gone")])
    for name in (BOARD, gone):
        grow(board.folder.journal(name))
    with closing(LocalBoard(project)) as reopened:
        assert read(reopened, add(reopened, "New")).title == "New"
        assert reopened.call(queries.deleted) == []
        assert len(reopened.call(board_history.read).trails) == 1
        with pytest.raises(OversizedJournalError, match=BOARD):
            reopened.call(plans.save, "Plan", "Steps")
    assert {one["task_id"] for one in run("doctor", code=2)["issues"]} == {BOARD, gone}


def test_more_lines_than_could_be_events_are_refused(board):
    card_id = add(board)
    with board.folder.journal(card_id).open("ab") as file:
        file.write(b"x\n" * 3_000_000)
    with pytest.raises(OversizedJournalError, match="lines") as refusal:
        read(board, card_id)
    assert_names_file_limit_and_way_out(str(refusal.value), card_id)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit on memory")
def test_a_journal_that_the_memory_cannot_hold_costs_only_its_card(board, project):
    card_id = add(board, "Big")
    add(board, "Fine")
    grow(board.folder.journal(card_id), journal.MAX_BYTES)
    code = """if True:
        import resource
        resource.setrlimit(resource.RLIMIT_DATA, (200 * 1024**2,) * 2)
        from kanban_desktop.cli.main import main
        raise SystemExit(main(["task", "list", "--json"]))
    """
    done = subprocess.run([sys.executable, "-c", code], cwd=project, capture_output=True, text=True)
    assert [one["title"] for one in json.loads(done.stdout)] == ["Fine"]
    assert f"journal/{card_id}.jsonl is too large for this machine's memory" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit on memory")
def test_a_followed_journal_that_the_memory_cannot_hold_gives_no_events(board):
    grow(path := board.folder.journal(add(board)), journal.MAX_BYTES)
    code = """if True:
        import pathlib, resource, sys
        resource.setrlimit(resource.RLIMIT_DATA, (200 * 1024**2,) * 2)
        from kanban_desktop.store import journal
        print(journal.NewEvents().read(pathlib.Path(sys.argv[1])))
    """
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert done.stdout == "()\n", done.stderr


def test_a_journal_that_cannot_be_opened_costs_only_its_card(board, run, monkeypatch):
    card_id, read_bytes = add(board, "Locked"), held_files.read_bytes
    file_of(board, card_id).touch()
    add(board, "Fine")

    def refusing(path, *more, **options):
        if os.fspath(path).endswith(f"{card_id}.jsonl"):
            raise PermissionError(13, "Permission denied")
        return read_bytes(path, *more, **options)

    monkeypatch.setattr(held_files, "read_bytes", refusing)
    [issue] = run("doctor", code=2)["issues"][:1]
    assert issue["message"] == f"journal/{card_id}.jsonl cannot be read: Permission denied."
    assert not issue["fixable"]
    assert run("export", "--since", "0")["events"] == 1


@pytest.mark.parametrize("has_links", [True, False])
def test_the_fix_keeps_every_event_around_a_huge_line(board, run, small_limit, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", Mock(side_effect=PermissionError))
    card_id = add(board, "Big")
    board.call(notes.note, card_id, "Hello")
    before, path = events(board, card_id), board.folder.journal(card_id)
    first, last = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(content := first + b"\0" * 50_000 + b"\n" + last * 3)
    assert run("doctor", "--fix")["ok"]
    assert events(board, card_id) == before
    [kept] = (board.folder.local / "oversized").iterdir()
    assert kept.read_bytes() == content


def test_a_write_never_takes_a_journal_past_the_limit_and_there_is_a_way_on(board, run, small_limit):
    card_id = add(board, "Busy", priority=1)
    with pytest.raises(BoardError) as refusal:
        for number in range(100):
            board.call(notes.note, card_id, f"{number} " + "word " * 100)
    assert_names_file_limit_and_way_out(str(refusal.value), card_id)
    full, last = read(board, card_id), events(board, card_id)[-1]
    assert run("doctor", "--fix")["issues"][0]["fixed"]
    assert (read(board, card_id), events(board, card_id)[-1]) == (full, last)
    board.call(notes.note, card_id, "On it goes")
    assert kinds(board, card_id)[-2:] == ["adopted", "note"]
    assert run("rebuild")["ok"]


@pytest.mark.parametrize(
    "name",
    [
        "settings.toml",
        ".gitattributes",
        "verification.json",
        "cards/huge.md",
        "templates/huge.md",
        "archive/huge.md",
        "local/intent.json",
        "local/written.json",
        "local/leases/huge.json",
        "local/sessions/huge.json",
    ],
)
def test_no_other_file_is_read_whole(board, run, name):
    card_id = add(board)
    grow(board.folder.root / name, max(HUGE, 1024**3 + 1) if name == "local/intent.json" else HUGE)
    tracemalloc.start()
    try:
        assert run("task", "note", card_id, "Hello")["id"] == card_id
        assert len(run("task", "list")) == 1
        run("doctor", code=2 if name.startswith("cards/") else 0)
        assert tracemalloc.get_traced_memory()[1] < 100 * 1024**2
    finally:
        tracemalloc.stop()
