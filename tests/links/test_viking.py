"""Against a real server. Its tasks are made and read with its own `ov`."""

import itertools
import subprocess
from datetime import UTC, datetime, timedelta

import httpx2
import pytest

from kanban_desktop.links.http import LinkHttp, LinkResponse
from kanban_desktop.links.viking.task_file import TaskFile
from kanban_desktop.ops import cards, notes
from kanban_desktop.store.folder import BoardFolder
from tests.helpers import KANBAN, add, events, kanban, read, titles
from tests.links import viking_server

# One worker, and so one server. Its slow start counts against the first test's time.
pytestmark = [pytest.mark.long, pytest.mark.xdist_group("viking"), pytest.mark.timeout(400)]
ROOT = "viking://agent/kanban"
OLD_LOG = [f"- 2026-01-{day:02}T10:00 codex@mbp: turn {day}" for day in range(1, 11)]
_boards = itertools.count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with viking_server.running(tmp_path_factory.mktemp("viking")) as running:
        yield running


def text_of(name, status="open", owner="", hours_ago=0, title="Fix: the fence"):
    updated = (datetime.now(UTC) - timedelta(hours=hours_ago)).strftime("%Y-%m-%dT%H:%M:%S%z")
    return (
        f"---\nid: {name}\ntitle: {title}\nstatus: {status}\nowner: {owner}\n"
        f"board: b\nupdated: {updated}\nmine: 1\n---\n\n"
        "## Goal\n- [ ] It stands\n- [ ] It is white\n\n"
        "## Context\nThe north side.\nstatus: done is only text\n\n"
        "## Decisions\n- 2026-01-02: oak — it lasts\n\n## Progress\n\n## Next\n- [ ] Dig the holes\n\n"
        "## Questions\nAsk only what the user must decide.\n\n## Log\nSee archive.\n"
        + "\n".join(OLD_LOG)
        + "\n"
    )


class Place:
    def __init__(self, server):
        self.server, self.name = server, f"b{next(_boards)}"

    def make(self, name="t", **how):
        self.server.write(f"{ROOT}/{self.name}/{name}.md", text_of(name, **how))

    def text(self, name="t"):
        return self.server.ov("read", f"{ROOT}/{self.name}/{name}.md")

    def task(self, name="t"):
        return TaskFile(self.text(name))

    def edit(self, *pairs):
        text = self.text()
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        self.server.write(f"{ROOT}/{self.name}/t.md", text)

    def link(self, project):
        kanban(project, "link", "add", "openviking", "--url", self.server.url, "--boards", self.name)


@pytest.fixture
def place(server, project):
    (made := Place(server)).link(project)
    return made


def only_card(board):
    [card] = board.snapshot()
    return card


def test_a_task_made_with_ov_is_claimed_worked_asked_folded_and_finished(place, run, board, project, agent):
    place.make()
    read = [str(viking_server.PROGRAMS / "ov"), "read", f"{ROOT}/{place.name}/t.md"]
    agent.does(f"""
        seen = subprocess.run({read!r}, env={place.server.env!r}, capture_output=True, text=True).stdout
        assert "status: in_progress\\nowner: kanban-" in seen
        assert "oak" in prompt and "Dig the holes" in prompt
        good = GOOD[stage] | {{"evidence": ["Tests pass", "Second line"]}}
        report(**good) if "two metres" in prompt else ask("How high?")
    """)
    kanban(project, "loop", "run")
    task = place.task()
    assert (task.value("status"), task.value("owner"), task.section("Questions")) == (
        "needs_user",
        "",
        "- How high?",
    )
    place.edit(
        ("status: needs_user", "status: open"),
        ("## Questions\n- How high?", "## Questions"),
        ("it lasts\n", "it lasts\n- 2026-12-26: two metres — the user\n"),
    )
    kanban(project, "loop", "run")
    assert titles(board, "verify") == ["Fix: the fence"]
    assert "review" in place.task().section("Questions")
    board.call(cards.accept, only_card(board).id)
    run("link", "sync")
    task, archive = place.task(), place.text("archive/t")
    assert (task.value("status"), task.value("mine"), task.section("Goal").count("[x]")) == ("done", "1", 2)
    assert "It works now." in task.section("Progress")
    assert task.section("Log").count("\n- ") == 10
    assert all(
        words in archive for words in ("open -> in_progress", "needs_user -> done", OLD_LOG[0], "Second line")
    )
    lines = text_of("t").partition("\n---\n")[2].replace("[ ] It", "[x] It").splitlines()
    assert [line for line in lines if line not in place.text() + archive] == []
    assert run("link", "sync") == []


def test_two_loops_that_race_for_a_task_run_it_once(place, project, tmp_path, agent):
    (other := BoardFolder.at(tmp_path / "other")).create()
    place.link(other.project)
    place.make()
    for one in (project, other.project):
        kanban(one, "link", "sync")
    loops = [subprocess.Popen([*KANBAN, "loop", "run"], cwd=one) for one in (project, other.project)]
    assert [loop.wait() for loop in loops] == [0, 0]
    assert len(agent.launches) == 1


def test_a_fresh_claim_is_left_alone_and_a_stale_one_is_taken(place, run, board, project, agent):
    place.make("fresh", status="in_progress", owner="codex@mbp", hours_ago=1.9, title="Fresh")
    place.make("stale", status="in_progress", owner="codex@mbp", hours_ago=2.1, title="Stale")
    before = place.text("fresh")
    kanban(project, "loop", "run")
    [fresh] = (card for card in board.snapshot() if card.held_elsewhere == "codex@mbp")
    board.call(notes.note, fresh.id, "For later")
    assert "our changes to it wait" in run("link", "sync", code=2)[0]["detail"]
    assert agent.stages == [("Stale", "implementation")]
    assert place.text("fresh") == before


def test_an_answer_here_and_ticks_on_both_sides_merge(place, run, board):
    place.make(status="needs_user")
    run("link", "sync")
    card = only_card(board)
    board.call(notes.answer, card.id, "Green")
    board.call(cards.change_criterion, card.id, 1, "It stands", True)
    place.edit(("- [ ] It is white", "- [x] It is white\n- [ ] It has a gate"))
    run("link", "sync")
    task = place.task()
    assert (
        task.section("Goal")
        == read(board, card.id).criteria
        == "- [x] It stands\n- [x] It is white\n- [ ] It has a gate"
    )
    assert (task.value("status"), task.section("Questions")) == (
        "open",
        "",
    )
    assert "Green — ada" in task.section("Decisions")
    assert "clash" not in [one.type for one in events(board, card.id)]


def test_linking_again_finds_the_card_that_a_task_was_made_from(place, run, board):
    run("link", "create", card := add(board, "Gate"), "--in", place.name)
    run("link", "remove", "openviking")
    run("link", "add", "openviking", "--url", place.server.url, "--boards", place.name)
    run("link", "sync")
    assert [one.id for one in board.snapshot() if one.link] == [card]


def test_a_post_whose_reply_is_lost_is_written_once(place, run, board, monkeypatch):
    place.make()
    run("link", "sync")
    board.call(notes.note, only_card(board).id, "Only once")
    ask = LinkHttp.ask

    def losing(self, method, path, body=None, **query):
        answer = ask(self, method, path, body, **query)
        return LinkResponse(504, {}, None) if path.endswith("batch-write") else answer

    with monkeypatch.context() as patch:
        patch.setattr(LinkHttp, "ask", losing)
        run("link", "sync", code=2)
    run("link", "sync")
    assert (place.text() + place.text("archive/t")).count("Only once") == 1


def test_an_older_server_gets_the_other_root_and_plain_writes(server, run, board, monkeypatch):
    """The real server, with the two refusals of 0.4 put in front of it."""
    ask, root = LinkHttp.ask, "viking://resources/kanban"

    def older(self, method, path, body=None, **query):
        code = "INVALID_ARGUMENT" if path.endswith("batch-write") else ""
        if (body or query).get("uri") == ROOT:
            code = "NOT_FOUND" if method == "GET" else "PERMISSION_DENIED"
        return (
            LinkResponse(400, {"error": {"code": code}}, None)
            if code
            else ask(self, method, path, body, **query)
        )

    monkeypatch.setattr(LinkHttp, "ask", older)
    run("link", "add", "openviking", "--url", server.url)
    card = add(board, "修复 it", "ready", description="## Log\nstatus: x", checks=["Works"])
    key = run("link", "create", card, "--in", "new")[0]["ticket"]
    board.call(cards.edit, card, description="Other")
    run("link", "sync")
    assert TaskFile(server.ov("read", f"{root}/{key}.md")).section("Context") == "Other"
    assert " ## Log\n status: x" in server.ov("read", f"{root}/{key.replace('/', '/archive/')}.md")


def test_several_boards_of_more_than_64_tasks_and_related_ones(server, run, board, monkeypatch):
    monkeypatch.setenv("OV_KANBAN_ROOT", root := "viking://resources/large")
    tasks = [
        {"uri": f"{root}/many/t{n}.md", "content": text_of(f"t{n}"), "mode": "create"} for n in range(135)
    ]
    server.ov("mkdir", f"{root}/many")
    body = {"root_uri": f"{root}/many", "operations": tasks, "wait": False, "defer_processing": True}
    httpx2.post(f"{server.url}/api/v1/content/batch-write", json=body, timeout=60).raise_for_status()
    server.write(f"{root}/few/pond.md", text_of("pond", status="done", title="Drain the pond"), "--wait")
    server.write(f"{root}/few/lawn.md", text_of("lawn", title="Mow"))
    run("link", "add", "openviking", "--url", server.url)
    assert len(run("link", "sync")) == 136
    assert "few/pond" in [one["key"] for one in run("link", "related", add(board, "Drain the pond"))]
