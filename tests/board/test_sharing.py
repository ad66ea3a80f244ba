"""The board among other writers: processes, editors, git and MWNN Kanban."""

import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest

from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.reducer import replay
from kanban_desktop.model.status_line import needs_you
from kanban_desktop.ops import cards, notes, queries
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.store import scan
from kanban_desktop.store.index import FILE_NAME
from tests.doubles import make_board, mwnn
from tests.helpers import (
    KANBAN,
    add,
    commit_all,
    edit_file,
    events,
    file_of,
    git,
    kanban,
    read,
    titles,
    tracked_bytes,
    wait_for,
)


def test_twenty_processes_each_add_a_note(project):
    card_id = kanban(project, "task", "add", "Busy").stdout.split()[0]
    shutil.rmtree(project / ".mwnn" / "local")
    command = [*KANBAN, "task", "note", card_id]
    writers = [
        subprocess.Popen([*command, f"note {n}."], cwd=project, stdout=subprocess.DEVNULL) for n in range(20)
    ]
    assert [writer.wait() for writer in writers] == [0] * 20
    with closing(LocalBoard(project)) as board:
        assert all(f"note {number}." in read(board, card_id).activity for number in range(20))
        assert replay(events(board, card_id)) == read(board, card_id)


def test_a_board_from_mwnn_opens_unchanged_and_a_move_changes_three_lines(tmp_path):
    make_board.write_board(tmp_path, 60)
    before = tracked_bytes(tmp_path)
    with closing(LocalBoard(tmp_path, live=True)) as board:
        board.wait_until_loaded()
        lane = board.snapshot().lanes["col-backlog"]
        assert len(board.snapshot().files) == 60
        assert list(lane) == sorted(lane, key=lambda card: card.position)
        board.call(queries.show, lane[0].id)
        assert tracked_bytes(tmp_path) == before
        board.call(cards.move, lane[0].id, "ready")
    after = tracked_bytes(tmp_path)
    [changed] = [name for name in before if before[name] != after[name]]
    pairs = zip(before[changed].split(b"\n"), after[changed].split(b"\n"), strict=True)
    assert [old.split(b":")[0] for old, new in pairs if old != new] == [b"column", b"position", b"updatedAt"]


def test_keys_that_mwnn_strips_still_hold_and_return_with_the_next_edit(board):
    card_id = add(board, priority=0, labels=["api"])
    mwnn.save(file_of(board, card_id))
    assert "priority" not in file_of(board, card_id).read_text()
    assert board.snapshot().card(card_id).labels == ("api",)
    assert [event.type for event in events(board, card_id)] == ["created"]
    board.call(notes.note, card_id, "Hello")
    assert "kanban: 1\npriority: 0\nlabels: [api]\n" in file_of(board, card_id).read_text()


def test_a_key_that_a_person_deletes_is_gone(board):
    card_id = add(board, priority=0)
    edit_file(file_of(board, card_id), "priority: 0\n", "")
    assert read(board, card_id).priority == 2


@pytest.mark.parametrize("has_journal", [True, False])
def test_an_outside_edit_shows_at_once_and_reaches_the_journal_with_the_next_write(board, has_journal):
    card_id = add(board, "Old") if has_journal else "card-a"
    if not has_journal:
        file_of(board, card_id).write_text("---\ntitle: Old\n---\n")
        board.snapshot()
    edit_file(file_of(board, card_id), "Old", "New")
    before = tracked_bytes(board.folder.project)
    assert events(board, card_id)[-1].changes == {"title": ["Old", "New"]}
    assert tracked_bytes(board.folder.project) == before
    board.call(notes.note, card_id, "Hello")
    assert [event.type for event in events(board, card_id)][1:] == ["outside", "note"]


def test_a_card_deleted_behind_our_back_can_be_restored(board):
    file_of(board, "card-a").write_text("---\ntitle: Mine\nsprint: 4\n---\n## Description\nText\n")
    board.call(notes.note, "card-a", "Hello")
    before = file_of(board, "card-a").read_text()
    file_of(board, "card-a").unlink()
    assert [card.title for card in board.call(queries.deleted)] == ["Mine"]
    board.call(cards.restore, "card-a")
    assert file_of(board, "card-a").read_text() == before


def test_two_clones_merge(board, project, tmp_path):
    shared, clashing = add(board, "Shared", description="Text"), add(board, "Clashing")
    commit_all(project)
    git(tmp_path, "clone", "-q", str(project), "clone")
    with closing(LocalBoard(tmp_path / "clone")) as clone:
        for side, name in ((board, "ours"), (clone, "theirs")):
            add(side, f"New of {name}")
            side.call(cards.edit, clashing, title=name)
            side.call(notes.note, shared, name)
            commit_all(side.folder.project)
    git(project, "pull", "--no-rebase", str(tmp_path / "clone"), "main", check=False)
    assert {"New of ours", "New of theirs"} < set(titles(board, "backlog"))
    assert "journal" not in git(project, "diff", "--name-only", "--diff-filter=U")
    conflicted = file_of(board, clashing).read_bytes()
    assert "merge conflict" in board.snapshot().files[f"{clashing}.md"].broken
    with pytest.raises(UnreadableError):
        board.call(cards.move, clashing, "ready")
    assert file_of(board, clashing).read_bytes() == conflicted
    git(project, "checkout", "--ours", ".")
    assert [event.data["text"] for event in events(board, shared) if event.type == "note"] == [
        "ours",
        "theirs",
    ]


def test_two_files_with_one_id_both_show_and_can_be_told_apart(board):
    card_id = add(board, "Original")
    copy = board.folder.cards / "a copy.md"
    copy.write_text(file_of(board, card_id).read_text().replace("Original", "Copy"))
    assert [found.state for _, found in needs_you(board.snapshot())] == ["twin", "twin"]
    assert read(board, card_id).title == "Original"
    assert board.call(cards.separate, f"{card_id}.md").card.title == "Copy"
    assert sorted(titles(board, "backlog")) == ["Copy", "Original"]
    assert needs_you(board.snapshot()) == []
    assert not copy.exists()


def test_a_branch_switch_or_reset_is_followed_and_is_no_edit(live, project):
    commit_all(project)
    git(project, "switch", "-qc", "cards")
    card_id = add(live, "One")
    file_of(live, "plain").write_text("---\ntitle: Plain\ncolumn: col-done\n---\n")
    commit_all(project)
    wait_for(lambda: titles(live, "done") == ["Plain"])
    live.call(cards.edit, card_id, title="Two")
    edit_file(file_of(live, "plain"), "Plain", "Plainer")
    commit_all(project)
    git(project, "switch", "-q", "main")
    wait_for(lambda: not live.snapshot().files)
    git(project, "switch", "-q", "cards")
    wait_for(lambda: titles(live, "backlog") + titles(live, "done") == ["Two", "Plainer"])
    git(project, "reset", "-q", "--hard", "HEAD~")
    wait_for(lambda: titles(live, "backlog") + titles(live, "done") == ["One", "Plain"])
    assert [event.type for event in (*events(live, card_id), *events(live, "plain"))] == ["created"]
    assert git(project, "status", "--porcelain") == ""


def test_saves_by_rename_and_in_slow_chunks_are_caught_up_with_and_then_nothing_happens(live):
    card_id = add(live, "Old")
    path, text = file_of(live, card_id), file_of(live, card_id).read_text()
    path.rename(path.with_suffix(".md~"))
    path.with_suffix(".swp").write_text(text.replace("Old", "Renamed"))
    path.with_suffix(".swp").rename(path)
    wait_for(lambda: titles(live, "backlog") == ["Renamed"])
    with path.open("w") as file:
        print(text[:12], end="", file=file, flush=True)
        wait_for(lambda: live.snapshot().files[path.name].broken)
        file.write(text[12:].replace("Old", "Slow"))
    wait_for(lambda: titles(live, "backlog") == ["Slow"] and live.snapshot().card(card_id))

    def stamps():
        # SQLite's readers mark their place in -shm. That is shared memory, and no write of ours.
        files = (file for file in live.folder.root.rglob("*") if not file.name.endswith("-shm"))
        return {file: file.stat().st_mtime_ns for file in files}

    def stays_quiet_when_looked_at():
        before = len(seen), stamps()
        read(live, card_id)
        time.sleep(0.5)
        return (len(seen), stamps()) == before

    live.follow((seen := []).append)
    # The saves' last events may come late. A board that polled, or wrote on a look, would never be quiet.
    wait_for(stays_quiet_when_looked_at)


def test_broken_columns_keep_the_last_good_board_and_stop_writes(live):
    card_id = add(live, "Kept")
    good = live.folder.columns.read_text()
    live.folder.columns.write_text(good.replace('"ready"', '"soon"'))
    wait_for(lambda: "`role` of Ready" in live.snapshot().problem)
    assert titles(live, "backlog") == ["Kept"]
    with pytest.raises(UnreadableError):
        live.call(cards.move, card_id, "done")
    live.folder.columns.write_bytes(b"\xef\xbb\xbf" + good.replace("\n", "\r\n").encode())
    wait_for(lambda: not live.snapshot().problem)


def test_a_torn_journal_line_and_an_unknown_event_are_survived(board):
    card_id = add(board)
    with board.folder.journal(card_id).open("a") as file:
        file.write('{"v":1,"id":"x","ts":1,"type":"new-kind","actor":{}}\n{"v":1,"id":"torn')
    board.call(notes.note, card_id, "After")
    detail = board.call(queries.show, card_id)
    assert (detail.skipped_events, replay(detail.events)) == (1, detail.card)


def test_a_damaged_index_is_rebuilt(project):
    kanban(project, "task", "add", "Kept")
    (project / ".mwnn" / "local" / FILE_NAME).write_bytes(b"not a database" * 500)
    assert "Kept" in kanban(project, "task", "list").stdout


def test_a_link_in_a_cloned_board_is_not_written_through(board, tmp_path):
    card_id, victim = add(board), tmp_path / "victim"
    victim.write_text("mine")
    board.folder.journal(card_id).unlink()
    board.folder.journal(card_id).symlink_to(victim)
    with pytest.raises(BoardError, match="is a link"):
        board.call(notes.note, card_id, "Hello")
    assert victim.read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="mounts a small file system")
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        ("cat /dev/zero > filler 2>/dev/null", "No space left"),
        ("mount -o remount,ro,bind $PWD", "Read-only file"),
    ],
)
def test_a_full_or_read_only_disk_leaves_the_old_file_whole_and_names_the_cause(tmp_path, spoil, cause):
    namespace = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*namespace, "true"]).returncode:
        pytest.skip("this machine allows no mount namespace")
    script = f"""
        mount -t tmpfs -o size=1m tmpfs "$PWD" && cd "$PWD" || exit 1
        "$@" init && id=$("$@" task add Precious | cut -d' ' -f1)
        before=$(cat .mwnn/cards/* .mwnn/journal/*)
        {spoil}
        "$@" task edit "$id" --title Lost; echo "exit $?"
        [ "$before" = "$(cat .mwnn/cards/* .mwnn/journal/*)" ] && echo whole
        ls -A .mwnn/cards | wc -l; "$@" task list
    """
    done = subprocess.run(
        [*namespace, "sh", "-c", script, "-", *KANBAN], cwd=tmp_path, capture_output=True, text=True
    )
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert "exit 2\nwhole\n1\n" in done.stdout
    assert "Precious" in done.stdout.splitlines()[-1]


def test_cards_that_another_process_indexes_while_the_board_opens_are_shown(tmp_path, monkeypatch):
    make_board.write_board(tmp_path, 3)
    refresh = scan.refresh

    def after_the_other(folder, index, *how):
        with closing(LocalBoard(tmp_path)) as other:
            list(refresh(folder, other._store.index))
        return refresh(folder, index, *how)

    monkeypatch.setattr(scan, "refresh", after_the_other)
    with closing(LocalBoard(tmp_path, live=True)) as board:
        board.wait_until_loaded()
        assert len(board.snapshot().files) == 3


def test_an_unreadable_card_is_found_by_its_file_s_name(board):
    (board.folder.cards / "Torn.md").write_text("---\nid: [")
    board.snapshot()
    assert board.call(queries.files_with, ["torn"]) == {"Torn.md"}
