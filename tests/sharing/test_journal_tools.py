import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from kanban_desktop.model.events import Event
from kanban_desktop.ops import cards, columns, plans
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.store import journal
from kanban_desktop.store.folder import BoardFolder
from tests.helpers import add, edit_file, events, file_of, read, titles, tracked_bytes


@pytest.fixture
def other(tmp_path):
    (folder := BoardFolder.at(tmp_path / "other")).create()
    with closing(LocalBoard(folder.project)) as opened:
        yield opened


def on(board):
    return f"--board={board.folder.project}"


def codes(found):
    return sorted(one["code"] for one in found["issues"])


def test_rebuild_lists_drift_and_writes_only_by_force_after_a_snapshot(run, board):
    edited, deleted, broken = (add(board, title) for title in ("Edited", "Deleted", "Broken"))
    edit_file(file_of(board, edited), "title: Edited", "title: Mine")
    file_of(board, deleted).unlink()
    file_of(board, broken).write_text("junk")
    (board.folder.cards / "typed.md").write_text("---\ntitle: Typed\n---\n")
    before = tracked_bytes(board.folder.project)
    found = run("rebuild")
    assert {tuple(one.values()) for one in found["drift"]} == {
        (edited, "title", "Edited", "Mine"),
        (deleted, "file", "present", "missing"),
        (broken, "file", "present", "unreadable"),
    }
    assert run("rebuild", "--write", code=2)
    assert tracked_bytes(board.folder.project) == before
    snapshot = run("rebuild", "--write", "--force")["snapshot"]
    assert tracked_bytes(Path(snapshot)) == before
    assert titles(board, "backlog") == ["Edited", "Deleted", "Broken", "Typed"]
    assert run("rebuild")["ok"]


def test_a_torn_line_and_an_unknown_type_are_reported_and_survived(run, board):
    card = add(board)
    with board.folder.journal(card).open("a") as file:
        file.write(
            journal.line(replace(events(board, card)[0], type="teleported", id="x", data={})) + '{"v":1,"id'
        )
    assert codes(run("doctor")) == ["torn_line", "unknown_event_type"]
    run("task", "note", card, "Still works")
    found = run("rebuild")
    assert (found["drift"], found["skipped_lines"], found["unknown_types"]) == ([], 1, ["teleported"])


def test_a_journal_whose_start_is_torn_deletes_no_card(run, board):
    run("task", "note", card := add(board), "x")
    path = board.folder.journal(card)
    path.write_bytes(path.read_bytes()[5:])
    assert not run("rebuild", "--write", "--force")["written"]
    assert read(board, card)


def test_the_doctor_finds_faults_and_mends_only_what_loses_nothing(run, board):
    assert run("doctor", "--deep") == {"ok": True, "issues": []}
    first, folder = add(board, "First"), board.folder
    second = add(board, "Second", blocked_by=[first])
    add(board, "Unticked", "done", checks=["a"])
    edit_file(file_of(board, first), "title:", f"dependsOn: [{second}, gone]\ntitle:")
    (folder.cards / "copy.md").write_bytes(file_of(board, second).read_bytes())
    (folder.cards / "bad.md").write_text("junk")
    (folder.cards / ".1.tmp").touch()
    (folder.root / ".gitattributes").unlink()
    lasting = ["dependency_cycle", "done_unticked", "missing_dependency", "unreadable_card"]
    assert codes(run("doctor", code=2)) == sorted(
        [*lasting, "duplicate_id", "leftover_file", "no_merge_rule"]
    )
    assert sum(one["fixed"] for one in run("doctor", "--fix", code=2)["issues"]) == 3
    assert codes(run("doctor", "--deep", code=2)) == sorted([*lasting, "drift"])
    assert (folder.cards / "bad.md").read_text() == "junk"
    assert titles(board, "backlog").count("Second") == 2


def test_an_export_makes_the_same_board_and_importing_twice_adds_nothing(run, board, other, tmp_path):
    board.call(columns.add, "Icebox")
    worked, edited, gone = (
        add(board, "Worked", "ready", checks=["a"]),
        add(board, "Iced", "Icebox"),
        add(board),
    )
    run("task", "claim", worked, by="a")
    run("plan", "save", "--task", worked, "--title", "T", "--body", "Steps")
    run("plan", "save", "--title", "Whole", "--body", "Aims")
    run("handoff", "--task", worked, "--summary", "Half", by="a")
    board.call(cards.delete, [gone])
    edit_file(file_of(board, edited), "## Activity\n", "## Activity\nTyped\n")
    (board.folder.cards / "typed.md").write_text("---\ntitle: Typed\nmine: 1\n---\nText\n")
    own = add(other, "Own")
    before, out = tracked_bytes(board.folder.project), str(tmp_path / "out")
    run("export", "--out", out)
    assert run("import", out)["imported"] == 0
    assert tracked_bytes(board.folder.project) == before
    assert run("import", out, on(other), "--dry-run")["imported"]
    assert len(other.snapshot().files) == 1
    run("import", out, on(other))
    assert all(read(other, card) == read(board, card) for card in (worked, edited, "typed"))
    assert read(other, own)
    assert "mine: 1" in file_of(other, "typed").read_text()
    assert titles(other, "Icebox") == ["Iced"]
    assert [one["title"] for one in run("plan", "list", on(other))] == ["Whole", "T"]
    imported = tracked_bytes(other.folder.project)
    assert run("import", out, on(other))["imported"] == 0
    assert tracked_bytes(other.folder.project) == imported
    run("task", "note", edited, "Later")
    run("export", "--out", out)
    assert run("import", out, on(other))["imported"] == 1
    assert read(other, edited) == read(board, edited)
    assert run("rebuild", on(other))["drift"] == []


def test_export_since(run, board):
    add(board)
    assert [run("export", "--since", day)["events"] for day in ("2001-01-01", "2999-01-01")] == [1, 0]


THEIRS = [
    ("session_started", None, {"agent_name": "pi-main", "harness": "pi"}),
    (
        "task_created",
        "T-0001",
        {
            "title": "Auth",
            "body": "Rewrite",
            "status": "todo",
            "priority": 1,
            "labels": ["api"],
            "checklist": [{"text": "Tokens", "done": False}],
        },
    ),
    ("task_created", "T-0002", {"title": "Docs", "body": None, "status": "backlog", "checklist": ["Page"]}),
    ("dep_added", "T-0002", {"depends_on_id": "T-0001"}),
    ("task_claimed", "T-0001", {"ttl_ms": 900_000}),
    (
        "task_progress",
        "T-0001",
        {"pct": 60, "note": "Store", "checklist": [{"text": "Tokens", "done": True}]},
    ),
    ("task_note", "T-0001", {"text": "Store"}),
    ("task_updated", "T-0001", {"fields": {"plan_id": "PL-T-0001-01"}}),
    ("plan_created", "T-0001", {"id": "PL-T-0001-01", "task_id": "T-0001", "title": "Way", "body": "Steps"}),
    (
        "handoff_created",
        "T-0001",
        {"handoff": {"id": 1, "task_id": "T-0001", "kind": "voluntary", "summary": "Half"}},
    ),
    ("task_blocked", "T-0001", {"to": "blocked", "reason": "Needs a key"}),
    ("task_created", "T-0003", {"title": "Mistake"}),
    ("task_removed", "T-0003", {}),
    ("task_teleported", "T-0001", {}),
    ("task_note", "T-0099", {"text": "Its creation was compacted"}),
]


def their_journal(path, project="app", newline="\n"):
    lines = (
        json.dumps(
            {
                "ts": 1790000000000 + seq,
                "seq": seq * 2,
                "type": kind,
                "session_id": "s-ab12cd",
                "task_id": task,
                "project_key": project,
                "data": data,
            }
        )
        for seq, (kind, task, data) in enumerate(THEIRS)
    )
    path.mkdir(exist_ok=True)
    (path / "events-20260921.jsonl").write_bytes(
        (("" if newline == "\n" else "\ufeff") + newline.join([*lines, "", '{"ts":17'])).encode()
    )
    return str(path)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_agent_kanbans_journal(run, board, tmp_path, newline):
    found = run("import", source := their_journal(tmp_path / "theirs", newline=newline))
    assert (found["skipped_lines"], found["unknown_types"]) == (2, ["task_teleported"])
    task = run("task", "show", "t-1")
    assert [task[key] for key in ("status", "block_reason", "progress", "priority", "labels")] == [
        "blocked",
        "Needs a key",
        60,
        1,
        ["api"],
    ]
    assert (task["checklist"][0]["by_name"], task["activity"].count("Store")) == ("pi-main", 1)
    assert run("plan", "show", task["plan_id"])["body"] == "Steps"
    assert run("handoff", "pending")[0]["summary"] == "Half"
    assert run("task", "show", "T-0002")["depends_on"] == [task["id"]]
    assert titles(board, "backlog") == ["Docs"]
    assert run("import", source)["imported"] == 0
    assert run("rebuild")["drift"] == []


def test_two_of_their_boards_do_not_collide(run, board, tmp_path):
    for name in ("app", "site"):
        run("import", their_journal(tmp_path / name, name), "--keep-project")
    assert sorted(task["labels"] for task in run("task", "list", "-s", "backlog")) == [["app"], ["site"]]


def test_an_import_that_cannot_be_used_changes_nothing(run, board, tmp_path):
    file, before = tmp_path / "in.jsonl", tracked_bytes(board.folder.project)
    escape = Event("../x", "created", 1, board.actor, data={"card": {"id": "../x", "title": "x"}})
    for content in (
        b"\xff\x00junk",
        journal.line(escape).encode(),
        journal.line(replace(escape, card="a")).encode(),
    ):
        file.write_bytes(content)
        assert "No line" in run("import", str(file), code=2)["error"]["message"]
    with file.open("wb") as opened:
        opened.truncate(201 * 1024 * 1024)
    assert "200 MB" in run("import", str(file), code=1)["error"]["message"]
    assert run("import", str(tmp_path / "nowhere"), code=1)
    assert tracked_bytes(board.folder.project) == before


def test_compact_loses_nothing_that_its_snapshot_does_not_hold(run, board, project):
    with closing(LocalBoard(project, clock=lambda: 1_700_000_000_000)) as past:
        closed, still_open, busy = (add(past, title, "ready") for title in ("Closed", "Open", "Busy"))
        for card in (closed, still_open):
            for priority in (0, 1, 3):
                past.call(cards.edit, card, priority=priority)
        past.call(plans.save, "Way", "Steps", closed)
        past.call(cards.move, closed, "done")
    assert run("compact")["removed_events"] == 0
    with board.folder.journal(busy).open("a") as file:
        file.writelines(
            journal.line(Event(busy, "note", 1_750_000_000_000, board.actor)) for _ in range(1000)
        )
    before, card = tracked_bytes(project), read(board, closed)
    assert run("compact", "--keep-days", "9999")["tasks"] == []
    found = run("compact")
    assert (found["tasks"], found["removed_events"]) == ([closed], 2)
    assert tracked_bytes(Path(found["snapshot"])) == before
    assert read(board, closed) == card
    assert run("plan", "show", "--task", closed)["body"] == "Steps"
    assert run("rebuild")["drift"] == []
    assert run("import", found["snapshot"])["imported"] == 0


def test_a_snapshot_opens_as_a_board(run, board, tmp_path):
    add(board, "Kept")
    path = run("snapshot", "--out", str(tmp_path / "copies"))["path"]
    assert run("task", "list", "--board", path)[0]["title"] == "Kept"
    assert "Kept" in Path(path, "board.md").read_text()
    assert run("snapshot", "--out", str(board.folder.cards), code=1)


def test_init_by_force_keeps_the_cards(run, board):
    card = add(board, column="ready")
    run("init", "--force", "--name", "Shop", "--ttl", "1h", "--grace", "30m")
    task = run("task", "claim", card, by="a")
    assert (task["project"], task["lease_expires_at"] - task["started_at"]) == ("Shop", 3_600_000)


@pytest.mark.parametrize("how", ["snapshot", "export"])
def test_what_was_done_outside_the_app_is_imported_too(run, board, other, how):
    edit_file(file_of(board, add(board, "Old")), "title: Old", "title: New")
    file_of(board, add(board, "Deleted")).unlink()
    (board.folder.cards / "typed.md").write_text("---\ntitle: Typed\n---\n")
    run("import", run(how)["path"], on(other))
    assert titles(other, "backlog") == ["New", "Typed"]


def test_an_edit_that_was_exported_and_taken_back_does_not_return(run, board, other):
    card = add(board, "Right")
    edit_file(file_of(board, card), "title: Right", "title: Wrong")
    run("export")
    edit_file(file_of(board, card), "title: Wrong", "title: Right")
    run("task", "note", card, "Later")
    path = run("export")["path"]
    assert run("import", path)["imported"] == 0
    run("import", path, on(other))
    assert titles(other, "backlog") == ["Right"]


def test_a_path_that_leads_nowhere_is_refused(run, project):
    (project / "loop.md").symlink_to("loop.md")
    assert run("import", "~nobody-at-all", code=1)
    assert all(run("install-protocol", "--file", name, code=2) for name in ("loop.md", "x" * 300))
