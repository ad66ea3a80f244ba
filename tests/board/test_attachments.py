"""Attachments on the board: names, limits, history, git, the server and the tools."""

import base64
import os
import socket
import tempfile
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kanban_desktop.mcp_server.tool_dispatch import ToolDispatcher
from kanban_desktop.model.attachments import MAX_BYTES, MAX_PER_CARD, Attachment, safe_name, sha256_of
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.ops import attachments, cards, notes, undo
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.store import card_file
from kanban_desktop.store.folder import BoardFolder
from tests.doubles import mwnn
from tests.doubles.pictures import png
from tests.helpers import add, commit_all, edit_file, file_of, git, kinds, read, tracked_bytes
from tests.remote.servers import ADMIN


def attach(board, card_id, name="a.txt", content=b"One\r\n"):
    return board.call(attachments.attach, card_id, name, content)


def names(board, card_id):
    return [one.name for one in read(board, card_id).attachments]


def codes(found):
    return [issue["code"] for issue in found["issues"]]


def test_files_are_attached_listed_saved_and_taken_off_by_command(run, board, project, tmp_path):
    card_id = add(board)
    (shot := tmp_path / "the bug 一.png").write_bytes(png())
    (script := project / "-run.sh").write_text("#!/bin/sh\n")
    script.chmod(0o755)
    picture, text = run("task", "attach", card_id, str(shot), "./-run.sh")["attached"]
    assert picture == {
        "name": shot.name,
        "size": len(png()),
        "sha256": sha256_of(png()),
        "reference": f"![{shot.name}](attachment:{sha256_of(png())[:8]})",
        "missing": False,
    }
    assert run("task", "show", card_id)["attachments"] == [picture, text]
    assert run("task", "download", card_id, "_-run.sh")["path"] == str(copy := project / "_-run.sh")
    assert copy.read_bytes() == script.read_bytes()
    assert not any(os.access(path, os.X_OK) for path in (copy, *board.folder.attachments.iterdir()))
    assert "there already" in run("task", "download", card_id, "_-run.sh", code=2)["error"]["message"]
    os.mkfifo(project / "pipe")
    refusal = run("task", "download", card_id, shot.name, "--out", "pipe", code=1)["error"]
    assert "not a plain file" in refusal["message"]
    assert run("task", "detach", card_id, shot.name)["attachments"] == [text]
    assert "It has _-run.sh" in run("task", "detach", card_id, "other", code=2)["error"]["message"]
    assert [
        one["text"].partition(" ")[2] for one in run("task", "show", card_id, "--tail", "2")["timeline"]
    ] == [
        "attached “_-run.sh”",
        f"removed the attachment “{shot.name}”",
    ]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("empty", "is empty"),
        ("folder", "is a folder"),
        ("huge", "over the limit of 10 MB"),
        ("pipe", "not a plain file"),
        ("absent", "cannot be read"),
    ],
)
def test_one_wrong_file_attaches_none(run, board, project, name, words):
    card_id = add(board)
    (project / "good").write_text("Good")
    (project / "empty").touch()
    (project / "folder").mkdir()
    os.mkfifo(project / "pipe")
    with (project / "huge").open("wb") as file:
        # Reading it whole would fill the memory.
        file.truncate(10**12)
    before = tracked_bytes(project)
    assert words in run("task", "attach", card_id, "good", name, code=1)["error"]["message"]
    assert tracked_bytes(project) == before


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("../../cards/x.md", "x.md"),
        ("C:\\Users\\me\\a:b?.txt", "a_b_.txt"),
        ("..", "file"),
        ("--force", "_--force"),
        ("NUL.tar.gz", "_NUL.tar.gz"),
        ("com1", "_com1"),
        ("console.log", "console.log"),
        ("shot\u202egnp.exe", "shotgnp.exe"),
        ("at 9.41\u202fAM\n.png. ", "at 9.41 AM .png"),
        ("一" * 100 + ".png", "一" * 38 + ".png"),
    ],
)
def test_a_name_stays_a_name(typed, name):
    assert safe_name(typed) == name


@given(st.text(st.one_of(st.sampled_from(' .-#,"[]/\\con'), st.characters()), max_size=150))
def test_any_name_reads_back_from_the_card(typed):
    card = Card("card-a", "A", "col", attachments=(Attachment(safe_name(typed), 1, sha256_of(b"x")),))
    assert card_file.parse(card_file.fresh(card), "card-a.md").card == card


@pytest.mark.remote_too
def test_one_name_twice_is_numbered_and_one_file_twice_is_there_once(board):
    card_id = add(board)
    for name, content in [("a.txt", b"1"), ("A.TXT", b"2"), ("a.txt", b"2"), ("a.txt", b"1"), ("b", b"1")]:
        attach(board, card_id, name, content)
    assert names(board, card_id) == ["a.txt", "A-2.TXT", "b"]
    assert board.call(attachments.download, card_id, "a-2.txt") == b"2"
    assert kinds(board, card_id).count("attached") == 3


@pytest.mark.remote_too
def test_the_largest_file_goes_there_and_back_and_one_byte_more_is_refused(board):
    card_id, content = add(board), os.urandom(MAX_BYTES)
    attach(board, card_id, "large", content)
    assert board.call(attachments.download, card_id, "large") == content
    with pytest.raises(UsageError, match="limit of 10 MB"):
        attach(board, card_id, "larger", content + b"x")


@pytest.mark.long
def test_a_full_card_refuses_another_and_keeps_nothing_of_it(board, project):
    card_id = add(board)
    for number in range(MAX_PER_CARD):
        attach(board, card_id, f"{'一' * 38}{number}")
    before = tracked_bytes(project)
    with pytest.raises(BoardError, match="at most 50"):
        attach(board, card_id, "more", b"More")
    assert tracked_bytes(project) == before


def test_they_come_back_with_an_undo_a_restore_and_a_copy(board):
    card_id = add(board)
    attach(board, card_id)
    board.call(undo.undo, undo.steps_of(board.call(attachments.detach, card_id, "a.txt")))
    board.call(cards.delete, [card_id])
    board.call(cards.restore, card_id)
    copy = board.call(cards.duplicate, [card_id]).card
    board.call(attachments.detach, card_id, "a.txt")
    assert board.call(attachments.download, copy.id, "a.txt") == b"One\r\n"


def test_mwnn_reads_the_card_and_its_save_loses_no_attachment(board):
    card_id = add(board)
    attach(board, card_id, 'a, "b" #1.txt')
    path = file_of(board, card_id)
    mwnn.save(path)
    assert "attachedFiles" not in path.read_text()
    assert names(board, card_id) == ["a, _b_ #1.txt"]


def test_another_tools_attachments_key_is_left_alone(board):
    card_id = add(board)
    edit_file(file_of(board, card_id), "title:", "attachments: { any: shape }\ntitle:")
    attach(board, card_id)
    assert "attachments: { any: shape }\n" in file_of(board, card_id).read_text()


def test_a_cloned_card_cannot_name_a_path(board, run):
    card_id = add(board)
    attach(board, card_id)
    edit_file(file_of(board, card_id), " a.txt", " ../../a.txt")
    assert names(board, card_id) == ["a.txt"]
    edit_file(file_of(board, card_id), sha256_of(b"One\r\n"), "../columns.json")
    assert "should be a SHA-256" in run("task", "download", card_id, "a.txt", code=2)["error"]["message"]


@pytest.mark.parametrize("fault", ["absent", "link", "changed"])
def test_a_content_that_is_not_the_boards_own_is_missing_until_it_is_attached_again(
    run, board, tmp_path, fault
):
    card_id = add(board)
    attach(board, card_id)
    path = board.folder.attachments / sha256_of(b"One\r\n")
    outside = path.rename(tmp_path / "outside")
    if fault == "link":
        path.symlink_to(outside)
    elif fault == "changed":
        path.write_bytes(b"Two\r\n")
    assert (
        run("task", "download", card_id, "a.txt", code=2)["error"]["details"]["reason"]
        == "attachment_missing"
    )
    assert run("task", "show", card_id)["attachments"][0]["missing"] == (fault != "changed")
    assert codes(run("doctor", "--deep")) == ["attachment_missing"]
    attach(board, card_id)
    assert codes(run("doctor", "--deep")) == []
    assert not path.is_symlink()


def test_a_link_in_place_of_the_folder_is_neither_read_nor_written(board, tmp_path):
    card_id = add(board)
    attach(board, card_id)
    outside = board.folder.attachments.rename(tmp_path / "outside")
    board.folder.attachments.symlink_to(outside)
    before = sorted(outside.iterdir())
    with pytest.raises(BoardError, match="is missing"):
        board.call(attachments.download, card_id, "a.txt")
    with pytest.raises(BoardError, match="is a link"):
        attach(board, card_id, "b.txt", b"Two")
    assert sorted(outside.iterdir()) == before


def test_two_clones_that_attach_one_name_keep_both_files(run, board, project, tmp_path):
    card_id = add(board)
    attach(board, card_id, "old.txt", b"Old\n")
    (project / ".gitignore").write_text("*.txt\n")
    commit_all(project)
    git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", str(project), "clone")
    with closing(LocalBoard(tmp_path / "clone")) as theirs:
        assert theirs.call(attachments.download, card_id, "old.txt") == b"Old\n"
        reference = attach(theirs, card_id, content=b"Theirs\r\n").card.attachments[-1].reference
        theirs.call(notes.note, card_id, reference)
        theirs.call(attachments.detach, card_id, "old.txt")
    commit_all(tmp_path / "clone")
    attach(board, card_id, content=b"Ours")
    run("commit")
    git(project, "pull", "--no-rebase", str(tmp_path / "clone"), check=False)
    run("doctor", "--fix")
    assert sorted(one["name"] for one in run("task", "show", card_id)["attachments"]) == ["a-2.txt", "a.txt"]
    assert board.call(attachments.download, card_id, reference.partition("(")[2][:-1]) == b"Theirs\r\n"
    assert run("rebuild")["drift"] == []


@pytest.mark.parametrize("way", ["export", "snapshot"])
def test_they_travel_with_the_journal(run, board, tmp_path, way):
    card_id = add(board)
    attach(board, card_id)
    source = run(way, "--out", str(tmp_path / "out"))["path"]
    (other := BoardFolder.at(tmp_path / "other")).create()
    importing = ("import", source, "--board", str(other.project))
    assert run(*importing, "--dry-run")["attachments"] == 1
    assert not other.attachments.exists()
    [content] = (tmp_path / "out").rglob(sha256_of(b"One\r\n"))
    content.write_bytes(b"Two\r\n")
    assert run(*importing)["missing_attachments"] == ["a.txt"]
    content.write_bytes(b"One\r\n")
    assert run(*importing)["attachments"] == 1
    with closing(LocalBoard(other.project)) as opened:
        assert opened.call(attachments.download, card_id, "a.txt") == b"One\r\n"


def test_compacting_removes_only_what_no_card_has_had_for_long(run, board):
    kept, deleted = add(board), add(board)
    for card_id, name in [(kept, "stays"), (kept, "goes"), (deleted, "restorable")]:
        attach(board, card_id, name, name.encode())
    board.call(attachments.detach, kept, "goes")
    board.call(cards.delete, [deleted])
    assert run("compact")["removed_attachments"] == 0
    assert run("compact", "--keep-days", "0")["removed_attachments"] == 1
    left = {path.read_bytes() for path in board.folder.attachments.glob("[!.]*")}
    assert left == {b"stays", b"restorable"}


def test_a_script_attaches_and_downloads_over_http(server):
    server.add("shop")

    def call(kind, **params):
        return server.ask("POST", "op", {"project": "shop", "op": {"kind": kind, "params": params}})

    card, content = call("task.create", title="A")["id"], base64.b64encode(png()).decode()
    assert (
        call("task.attach", card=card, name="/etc/a.png", content=content)["attached"][0]["name"] == "a.png"
    )
    assert call("attachment.get", card=card, name="a.png")["content"] == content
    with pytest.raises(UsageError, match="should be base64"):
        call("task.attach", card=card, name="b", content="not base64")
    assert call("task.detach", card=card, name="a.png")["attachments"] == []

    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = f"POST /api/op HTTP/1.1\r\nHost: x\r\nX-Kanban-Key: {ADMIN}\r\nContent-Length: {10**9}\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_the_tool_takes_files_of_the_project_and_the_temporary_folder_only(
    board, project, tmp_path, monkeypatch
):
    monkeypatch.setenv("DEPLOY_TOKEN", "a-stand-in-secret")
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    card_id, tools = add(board), ToolDispatcher(lambda: LocalBoard(project), None)
    tools.answer("kanban_session_start", {"agent_name": "Pi"})

    def call(path, **more):
        return tools.answer("kanban_task_attach", {"task_id": card_id, "path": str(path), **more})

    (temporary / "1.png").write_bytes(png())
    assert call(temporary / "1.png", name="after.png")["data"]["attached"][0]["name"] == "after.png"
    (project / "run.log").write_text("It sent a-stand-in-secret.")
    assert call(project / "run.log")["ok"]
    assert board.call(attachments.download, card_id, "run.log") == b"It sent [redacted]."
    (tmp_path / "private").write_text("Private")
    (project / "link").symlink_to(tmp_path / "private")
    for path in (tmp_path / "private", project / "link", project / ".." / "private"):
        assert call(path)["error"]["reason"] == "outside_project"
    assert names(board, card_id) == ["after.png", "run.log"]


@pytest.fixture
def attach_by_tool(board, project):
    card_id, tools = add(board), ToolDispatcher(lambda: LocalBoard(project), None)
    tools.answer("kanban_session_start", {"agent_name": "Pi"})
    return lambda path: tools.answer("kanban_task_attach", {"task_id": card_id, "path": str(path)})


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16-le", "utf-16-be"])
def test_an_agents_log_loses_its_secrets_in_any_encoding(
    attach_by_tool, board, project, monkeypatch, encoding
):
    monkeypatch.setenv("DEPLOY_TOKEN", "a-stand-in-secret")
    start = "\ufeffCafé sent" if "16" in encoding else "Café sent"
    (project / "run.log").write_bytes(f"{start} a-stand-in-secret.\r\n".encode(encoding))
    card_id = attach_by_tool(project / "run.log")["data"]["id"]
    assert board.call(attachments.download, card_id, "run.log") == f"{start} [redacted].\r\n".encode(encoding)


@pytest.mark.parametrize("start", [png(), b"\xff\xfe\x00"])
def test_an_agents_binary_file_stays_whole(attach_by_tool, board, project, start):
    (project / "data").write_bytes(content := start + b" ghp_" + b"a" * 21)
    card_id = attach_by_tool(project / "data")["data"]["id"]
    assert board.call(attachments.download, card_id, "data") == content


@pytest.mark.parametrize("name", [".env", "api/.env.local", ".git/config"])
def test_the_tool_takes_no_file_in_which_projects_keep_passwords(attach_by_tool, project, name):
    (path := project / name).parent.mkdir(exist_ok=True)
    path.write_text("DATABASE_URL=postgres://shop:a-stand-in-secret@db/shop\n")
    (project / "link.txt").symlink_to(path)
    assert attach_by_tool(path).get("error", {}).get("reason") == "may_hold_secrets"
    assert attach_by_tool(project / "link.txt")["error"]["reason"] == "may_hold_secrets"


def test_a_download_makes_the_folder_that_it_is_given(run, board, project):
    card_id = add(board)
    attach(board, card_id)
    run("task", "download", card_id, "a.txt", "--out", "new/")
    assert (project / "new" / "a.txt").read_bytes() == b"One\r\n"


def test_what_compacting_removed_is_not_reported_as_missing(run, board, tmp_path):
    card_id = add(board)
    attach(board, card_id)
    board.call(attachments.detach, card_id, "a.txt")
    run("compact", "--keep-days", "0")
    exported = run("export", "--out", str(tmp_path / "out"))
    assert exported["missing_attachments"] == []
    assert run("import", exported["path"])["missing_attachments"] == []


def test_a_file_that_is_named_like_anothers_address_does_not_take_its_place(board):
    card_id = add(board)
    first = attach(board, card_id).card.attachments[0]
    for name in (first.id, first.sha256):
        attach(board, card_id, name, b"Other")
    assert board.call(attachments.download, card_id, first.address) == b"One\r\n"
    assert board.call(attachments.download, card_id, first.sha256) == b"One\r\n"
    assert board.call(attachments.download, card_id, first.id) == b"Other"
