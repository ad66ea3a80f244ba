"""A live board stays level with the disk when the system's events fail it."""

import ctypes
import errno
import importlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from unittest.mock import MagicMock, patch

import psutil
import pytest
from watchdog.events import EventsLostEvent, FileSystemEventHandler

from kanban_desktop import held_files
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.store import observers, scan, watcher
from kanban_desktop.store.store import Store
from tests.doubles import make_board
from tests.helpers import add, commit_all, edit_file, events, file_of, git, wait_for

with_inotify = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has inotify")
FOLLOWER = """
import sys
from pathlib import Path
from kanban_desktop.ops.board import LocalBoard
from tests.helpers import wait_for
board = LocalBoard(Path(sys.argv[1]), live=True)
board.wait_until_loaded()
for title in sys.argv[2:]:
    wait_for(lambda: [card.title for card in board.snapshot()] == [title])
    print(title, flush=True)
board.close()
"""


@pytest.fixture(autouse=True)
def short_intervals(monkeypatch):
    monkeypatch.setattr(watcher, "_CHECK_WATCH_EVERY_S", 0.05)
    monkeypatch.setattr(observers, "POLL_EVERY_S", 0.05)


@pytest.fixture
def card_file(board):
    return file_of(board, add(board, "First"))


def shows(live, *titles):
    wait_for(lambda: [card.title for card in live.snapshot()] == [*titles] and not live.snapshot().problem)


def assert_edits_are_followed(live, card_file):
    """Twice, since one could be found by a rescan that leaves no watch behind."""
    for old, new in (("First", "Second"), ("Second", "The third")):
        edit_file(card_file, old, new)
        shows(live, new)


def refuse(monkeypatch, call, code):
    """The real limits are shared with the machine's other programs, so they are not used up."""

    def refused(*_):
        ctypes.set_errno(code)
        return -1

    monkeypatch.setattr(f"watchdog.observers.inotify_c.{call}", refused)


@with_inotify
def test_an_edit_that_the_kernels_full_queue_dropped_is_found(card_file, board, project):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    command = [sys.executable, "-c", FOLLOWER, project, "First", "Unseen", "Seen again"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as follower:
        try:
            assert follower.stdout.readline() == "First\n"
            follower.send_signal(signal.SIGSTOP)
            threads = [psutil.Process(one.id) for one in psutil.Process(follower.pid).threads()]
            wait_for(lambda: all(one.status() == psutil.STATUS_STOPPED for one in threads))
            # Files that the board ignores. Two, since the kernel merges an event with an equal one before it.
            with (board.folder.local / "a").open("wb") as a, (board.folder.local / "b").open("wb") as b:
                for file in [a, b] * room:
                    os.write(file.fileno(), b".")
            edit_file(card_file, "First", "Unseen")
            follower.send_signal(signal.SIGCONT)
            assert follower.stdout.readline() == "Unseen\n"
            edit_file(card_file, "Unseen", "Seen again")
            assert follower.stdout.readline() == "Seen again\n"
        finally:
            follower.kill()
        assert "queue overflowed" in follower.stderr.read()


@pytest.mark.parametrize(("flags", "is_lost"), [(0x1, True), (0x1 | 0x4, True), (0x1000, False)])
def test_the_must_scan_flag_of_macos_counts_as_lost_events(tmp_path, monkeypatch, flags, is_lost):
    # Only watchdog's C extension is a stand-in.
    monkeypatch.setitem(sys.modules, "_watchdog_fsevents", MagicMock())
    for name in ("watchdog.observers.fsevents", "kanban_desktop.store.macos_observer"):
        monkeypatch.setitem(sys.modules, name, None)
        del sys.modules[name]
    observer = importlib.import_module("kanban_desktop.store.macos_observer").MacObserver()
    observer.schedule(FileSystemEventHandler(), str(tmp_path), recursive=True, event_filter=[EventsLostEvent])
    [emitter] = observer.emitters
    emitter.events_callback([str(tmp_path / "cards")], [1], [flags], [1])
    queued = [event for event, _watch in observer.event_queue.queue]
    assert queued == ([EventsLostEvent(str(tmp_path), is_directory=True)] if is_lost else [])


@with_inotify
@pytest.mark.parametrize(
    ("call", "code"), [("inotify_add_watch", errno.ENOSPC), ("inotify_init", errno.EMFILE)]
)
def test_a_board_opens_and_is_followed_with_no_watch_left(
    card_file, project, monkeypatch, caplog, call, code
):
    refuse(monkeypatch, call, code)
    with closing(LocalBoard(project, live=True)) as live:
        shows(live, "First")
        assert_edits_are_followed(live, card_file)
    assert "limit reached" in caplog.text


@pytest.mark.parametrize("has_watches", [True, pytest.param(False, marks=with_inotify)])
def test_the_cards_folder_is_followed_after_git_made_it_again(
    card_file, live, project, monkeypatch, has_watches
):
    commit_all(project)
    git(project, "rm", "-r", live.folder.cards)
    assert not live.folder.cards.exists()
    shows(live)
    if not has_watches:
        refuse(monkeypatch, "inotify_add_watch", errno.ENOSPC)
    git(project, "reset", "--hard")
    shows(live, "First")
    assert_edits_are_followed(live, card_file)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a folder with open files in place")
@pytest.mark.parametrize("how", ["removed", "renamed"])
def test_the_whole_folder_is_followed_after_git_made_it_again(card_file, live, project, tmp_path, how):
    commit_all(project)
    if how == "removed":
        # The board may be writing its index meanwhile.
        wait_for(lambda: shutil.rmtree(live.folder.root, ignore_errors=True) or not live.folder.root.exists())
    else:
        live.folder.root.rename(tmp_path / "aside")
    wait_for(lambda: live.snapshot().problem)
    git(project, "reset", "--hard")
    shows(live, "First")
    assert_edits_are_followed(live, card_file)
    add(live, "Another")
    shows(live, "The third", "Another")


@with_inotify
@pytest.mark.parametrize(
    "method",
    [
        "inotify_c.InotifyFD.handle_event",
        "inotify.InotifyEmitter.build_and_queue_event",
        "api.BaseObserver.dispatch_events",
    ],
)
def test_a_thread_of_watchdogs_that_died_is_replaced(card_file, live, monkeypatch, method):
    deaths = []
    monkeypatch.setattr(threading, "excepthook", deaths.append)
    with monkeypatch.context() as broken:
        broken.setattr(f"watchdog.observers.{method}", MagicMock(side_effect=MemoryError))
        wait_for(lambda: (live.folder.local / "noise").write_text(".") and deaths)
    assert_edits_are_followed(live, card_file)
    # A thread that died later must not be reported to pytest.
    live.close()


def test_a_follower_that_fails_does_not_end_the_watching(card_file, live, caplog):
    unfollow = live.follow(MagicMock(side_effect=RuntimeError("A bug")))
    (live.folder.cards / "broken.md").write_text("---")
    wait_for(lambda: "Could not follow" in caplog.text)
    unfollow()
    (live.folder.cards / "broken.md").unlink()
    assert_edits_are_followed(live, card_file)


def test_an_outside_edit_after_a_large_first_scan_is_told_from_the_card_as_it_was(tmp_path):
    make_board.write_board(tmp_path, 300)
    with closing(LocalBoard(tmp_path, live=True)) as board:
        board.wait_until_loaded()
        title = board.snapshot().card("card-gen-299").title
        edit_file(file_of(board, "card-gen-299"), f"title: {title}", "title: By hand")
        wait_for(lambda: board.snapshot().card("card-gen-299").title == "By hand")
        assert list(events(board, "card-gen-299")[-1].changes["title"]) == [title, "By hand"]


def test_a_search_finds_every_card_though_a_first_scan_could_not_add_their_texts(tmp_path):
    make_board.write_board(tmp_path, 300)
    with closing(LocalBoard(tmp_path)) as board:
        edit_file(board.folder.cards / "card-gen-299.md", "## Description\n", "## Description\nZeppelin\n")
        with closing(Store(board.folder)) as store:
            list(scan.refresh(store.folder, store.index, scan.Wanted.TO_SHOW))
            assert not store.index.search(["zeppelin"]), "the texts were to come later"
            with patch.object(held_files, "read_bytes", side_effect=OSError(errno.EIO, "I/O error")):
                list(scan.add_texts(store.folder, store.index))
        assert [card.id for card in board.call(queries.search, "zeppelin").cards] == ["card-gen-299"]
        assert board.call(queries.search, "card-gen", limit=0).total == 300
