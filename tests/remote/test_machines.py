import asyncio
import io
import json
import os
import subprocess
from collections import Counter
from contextlib import closing

import pytest

from kanban_desktop.agents.discovery import find_agents
from kanban_desktop.delivery import landing
from kanban_desktop.insights import board_history
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.loop.runner import Runner
from kanban_desktop.mcp_server.tool_dispatch import ToolDispatcher
from kanban_desktop.model.errors import UnreachableError
from kanban_desktop.model.vocabulary import StopKind
from kanban_desktop.ops import cards, delivery, queries
from kanban_desktop.remote import connections
from kanban_desktop.settings import files
from kanban_desktop.store.folder import BoardFolder
from tests.helpers import (
    KANBAN,
    PATIENCE_S,
    add,
    add_for_ai,
    commit_all,
    configure,
    git,
    kanban,
    kinds,
    python,
    set_checks,
    titles,
    until,
    wait_for,
)
from tests.remote.servers import Process
from tests.sandbox import stand_ins


@pytest.fixture
def clones(tmp_path, agent):
    (origin := tmp_path / "origin").mkdir()
    (origin / "notes.txt").write_text("one\n")
    commit_all(origin)
    git(origin, "config", "receive.denyCurrentBranch", "updateInstead")
    for name in "ab":
        git(tmp_path, "clone", "-q", "origin", name)
    agent.does("if stage == 'implementation': write(f'{title}.txt', title)\nreport()")
    return tmp_path / "a", tmp_path / "b"


@pytest.fixture
def team(server, monkeypatch, tmp_path):
    """The board of a server that every command is pointed at."""
    monkeypatch.setenv("KANBAN_KEY", server.add("shop"))
    monkeypatch.setenv("KANBAN_SERVER", server.url)
    monkeypatch.setenv("KANBAN_PROJECT", "shop")
    with closing(server.board(tmp_path)) as board:
        yield board


def test_an_agent_in_the_sandbox_reaches_the_server_by_the_relay_and_never_holds_its_token(
    clones, team, agent
):
    stand_ins.turn_on(agent)
    agent.does(
        f"""
        subprocess.run([*{KANBAN}, 'task', 'note', os.environ['KANBAN_CARD_ID'], 'From inside'], check=True)
        report()
        """
    )
    card_id = add_for_ai(team)
    kanban(clones[0], "loop", "run")
    [note] = [event for event in team.call(queries.show, card_id).events if event.type == "note"]
    assert (note.actor.name, note.data["text"]) == ("script", "From inside")
    assert "KANBAN_KEY" not in agent.launches[0]["env"]


def loop_in(folder, *flags):
    return subprocess.Popen([*KANBAN, "loop", "run", "--json", *flags], cwd=folder, stdout=subprocess.PIPE)


def run_against(server, folder, meanwhile):
    """A loop in this process. `meanwhile(runner)` is awaited once it has begun."""

    async def run(board):
        settings = files.load(board.folder.settings)
        runner = Runner(board, RunOptions("script"), find_agents(settings), settings, lambda status: None)
        runner.take_board()
        running = asyncio.create_task(runner.run())
        await meanwhile(runner)
        return await asyncio.wait_for(running, PATIENCE_S)

    connections.mark(BoardFolder.at(folder))
    with closing(server.board(folder, live=True)) as board:
        return asyncio.run(run(board))


def name_of(folder):
    return connections.machine_of(BoardFolder.at(folder))


def test_flags_win_over_the_environment_and_that_over_the_saved_connection(
    server, run, monkeypatch, keyring, project
):
    token = server.add("shop")
    server.add("other")
    run("task", "add", "Local")
    words = ("remote", "connect", "--server", f"{server.url}/", "--token-stdin", "--project")
    for key, code in (("other", 7), ("shop", 0)):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{token}\r\n"))
        run(*words, key, code=code)
    assert list(keyring.values()) == [token]
    for name in ("KANBAN_SERVER", "KANBAN_PROJECT", "KANBAN_KEY"):
        monkeypatch.setenv(name, "")
    assert run("task", "add", "Remote")["project"] == "shop"
    monkeypatch.setenv("KANBAN_PROJECT", "other")
    assert run("task", "list", code=7)["error"]["name"] == "FORBIDDEN"
    assert [one["title"] for one in run("task", "list", "--project", "shop")] == ["Remote"]
    assert token not in str(run("task", "list", "--key", token, code=1))
    files = (
        path for top in (project, project.parent / "kanban-home") for path in top.rglob("*") if path.is_file()
    )
    assert not any(token.encode() in path.read_bytes() for path in files)
    assert run("remote", "disconnect")["server"] is None
    assert not keyring
    assert [one["title"] for one in run("task", "list")] == ["Local"]


def test_agents_share_the_board_by_commands_and_by_tools(team, run, server, tmp_path):
    card = add_for_ai(team, "Fence")
    run("session", "start", "--agent", "Ann", by="ann")
    held = run("task", "claim", card, by="ann")
    assert held["holder_name"] == "Ann"
    assert held["machine"] == run("remote", "show")["machine"]
    connections.mark(BoardFolder.at(tmp_path / "desk"))
    dispatcher = ToolDispatcher(lambda: server.board(tmp_path / "desk", machine="desk"), None)
    dispatcher.answer("kanban_session_start", {"agent_name": "Bob"})
    assert dispatcher.answer("kanban_task_claim", {"task_id": card})["error"]["name"] == "CONFLICT"
    assert run("session", "end", "--summary", "Half of it", by="ann")["released"] == [card]
    assert dispatcher.answer("kanban_resume", {"task_id": card})["data"]["handoff"]["summary"] == "Half of it"
    assert run("board")["counts"]["doing"] == 1
    assert run("doctor")["ok"]
    assert run("insights")
    assert [one.id for one in team.call(board_history.read).trails] == [card]
    assert "on the server" in run("export", code=1)["error"]["message"]


@pytest.mark.long
def test_two_loops_finish_30_cards_once_each_though_the_server_is_killed(
    clones, agent, tmp_path, monkeypatch
):
    served = Process(tmp_path / "server").start()
    loops = []
    try:
        for name, value in {"KEY": served.add("shop"), "SERVER": served.url, "PROJECT": "shop"}.items():
            monkeypatch.setenv(f"KANBAN_{name}", value)
        with closing(served.board(tmp_path)) as board:
            ids = [add_for_ai(board, f"Card {number}") for number in range(30)]
            loops += map(loop_in, clones)
            wait_for(lambda: len(agent.launches) >= 12)
            served.stop()
            served.start()
            reports = [json.loads(loop.communicate()[0]) for loop in loops]
            assert [one["ended"] for one in reports] == ["finished"] * 2
            assert len(titles(board, "verify")) == 30 == sum(one["dispatches"] for one in reports)
            assert set(Counter(agent.stages).values()) == {1}
            assert all(kinds(board, card).count("implemented") == 1 for card in ids)
            made = Counter(card.machine for card in board.snapshot())
            assert made == {
                name_of(one): len(git(one, "branch", "--list", "kanban/*").splitlines()) for one in clones
            }
    finally:
        for loop in loops:
            loop.kill()
        served.stop()


@pytest.mark.long
def test_a_loop_that_is_cut_off_stops_its_agent_before_another_takes_the_card(
    clones, agent, team, server, tmp_path
):
    server.stop()
    server.term_ms = 8000
    server.start()
    card = add_for_ai(team, "Fence")
    agent.does("pause()\nreport()")
    with loop_in(clones[0]) as first:
        try:
            wait_for(agent.is_paused)
            taken = team.call(queries.held)[card]
            wait_for(lambda: team.call(queries.held)[card].expires_at > taken.expires_at)
            server.stop()
            until = json.loads(next(server.home.rglob("leases/*.json")).read_text())["expires_at"]
            wait_for(lambda: not agent.survivors)
            assert team.clock() < until
        finally:
            first.kill()
            server.start()
    wait_for(lambda: not team.call(queries.held))
    agent.does("report()")
    kanban(clones[1], "loop", "run")
    assert titles(team, "verify") == ["Fence"]
    assert {"reclaimed", "handoff"} <= set(kinds(team, card))


def test_work_stays_with_its_machine_unless_branches_are_pushed(clones, team):
    a, b = clones
    kept = add_for_ai(team, "Kept")
    kanban(a, "loop", "run")
    assert f"Its work is on {name_of(a)}" in kanban(b, "task", "accept", kept, check=False).stderr
    team.call(cards.send_back, [kept], "Once more.")
    [waits] = json.loads(kanban(b, "loop", "run", "--json").stdout)["waiting"]
    assert waits["reason"] == f"Its work is on {name_of(a)}."
    assert "kanban/" not in git(a, "ls-remote")


def test_a_pushed_branch_lands_elsewhere_and_brings_no_other_commit(clones, team):
    a, b = clones
    configure("worktrees.push", True)
    git(a, "commit", "--allow-empty", "-m", "Only here")
    card = add_for_ai(team, "Fence")
    kanban(a, "loop", "run")
    assert "which main lacks here" in kanban(b, "task", "accept", card, check=False).stderr
    git(a, "push", "origin", "main")
    git(b, "pull")
    kanban(b, "task", "accept", card)
    assert (b / "Fence.txt").read_text() == "Fence"
    assert titles(team, "done") == ["Fence"]
    add_for_ai(team, "Paint", blocked_by=[card])
    [attempt] = json.loads(kanban(a, "loop", "run", "--json", check=False).stdout)["attempts"]
    assert f"landed on {name_of(b)}" in attempt["reason"]


def test_a_live_board_follows_says_when_it_is_offline_and_catches_up(team, server, tmp_path):
    gone = add(team, "Gone")
    with closing(server.board(tmp_path, live=True)) as live:
        add(team, "A")
        wait_for(lambda: titles(live, "backlog") == ["Gone", "A"])
        server.stop()
        wait_for(lambda: live.snapshot().offline)
        kanban(
            server.home / "projects" / "shop",
            "task",
            "remove",
            gone,
            "--force",
            env=os.environ | {"KANBAN_SERVER": ""},
        )
        server.start()
        wait_for(lambda: titles(live, "backlog") == ["A"] and not live.snapshot().offline)


def test_a_folder_that_is_no_clone_is_left_clean_and_runs_no_loop(team, agent, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    kanban(empty, "task", "add", "A")
    assert "Connect a clone" in kanban(empty, "loop", "run", check=False).stderr
    assert not list(empty.iterdir())


def test_a_loop_stops_at_once_while_the_server_is_away(team, agent, server, project):
    add_for_ai(team, "Fence")
    agent.does("pause()\nreport()")

    async def meanwhile(runner):
        await until(agent.is_paused)
        server.stop()
        runner.stop()

    assert run_against(server, project, meanwhile).ended == "cancelled"
    server.start()


def test_a_result_outlasts_a_long_absence_of_the_server(clones, team, agent, server, monkeypatch):
    monkeypatch.setattr("kanban_desktop.remote.board.LOOP_PATIENCE_S", 0)
    add_for_ai(team, "Fence")
    agent.does("pause()\nreport()")

    async def meanwhile(_runner):
        await until(agent.is_paused)
        server.stop()
        agent.go()
        await asyncio.sleep(0.5)
        server.start()

    assert run_against(server, clones[0], meanwhile).history[0].outcome == "done"


def test_an_outage_that_outlasts_the_lease_is_recorded_as_that(team, agent, server, project):
    server.stop()
    server.term_ms = 6000
    server.start()
    card_id = add_for_ai(team, "Fence")
    agent.does("pause()")

    async def meanwhile(_runner):
        await until(agent.is_paused)
        server.stop()
        await until(lambda: not agent.survivors)
        server.start()

    assert "the server does not answer" in run_against(server, project, meanwhile).history[0].reason
    card = team.call(queries.show, card_id).card
    assert card.stop_kind is StopKind.LEASE_LOST
    assert "the server does not answer" in card.stopped


def test_an_agent_is_stopped_when_the_server_has_lost_its_lease(team, agent, server, project):
    card_id = add_for_ai(team, "Fence")
    agent.does("pause()\nreport()")

    async def meanwhile(_runner):
        await until(agent.is_paused)
        next(server.home.rglob("leases/*.json")).unlink()

    assert "no longer has its lease" in run_against(server, project, meanwhile).history[0].reason
    assert team.call(queries.show, card_id).card.stop_kind is StopKind.LEASE_LOST


def test_work_without_a_branch_can_be_freed_from_a_machine_that_is_gone(team, run, project):
    commit_all(project)
    card = add_for_ai(team, "Fence")
    team.call(delivery.checkpoint, card, "1 file", {})
    assert team.snapshot().card(card).machine == "laptop"
    run("task", "discard", card)
    assert not team.snapshot().card(card).machine


def test_a_machine_keeps_a_usable_name_when_its_host_is_renamed(monkeypatch, project):
    monkeypatch.setattr("socket.gethostname", lambda: "Ada's Mac.local")
    assert (first := name_of(project)).startswith("Ada-s-Mac-")
    monkeypatch.setattr("socket.gethostname", lambda: "dhcp-17")
    assert name_of(project) == first


def test_a_clone_that_once_used_a_server_can_get_a_board_of_its_own(team, run, monkeypatch, tmp_path):
    here = ("--board", str(tmp_path / "clone"))
    run("task", "list", *here)
    assert "works on shop" in run("init", *here, code=2)["error"]["message"]
    monkeypatch.delenv("KANBAN_SERVER")
    assert "connected to none" in run("task", "list", *here, code=5)["error"]["message"]
    run("init", *here)
    assert run("task", "list", *here) == []


def test_checks_are_not_pointed_at_the_servers_board(team, run, project):
    sees = "{'KANBAN_SERVER', 'KANBAN_KEY'} & set(os.environ)"
    set_checks(project, env=python(f"import os; assert not {sees}"))
    run("checks", "run", add_for_ai(team, "Fence"))


def test_the_landing_queue_goes_on_after_the_server_was_away(team, agent, server, project, monkeypatch):
    card, real = add(team, "Fence", "verify"), landing.land_next
    team.call(delivery.branched, card, "main", "", "")
    team.call(cards.accept, card)

    def away_once(*_):
        monkeypatch.setattr(landing, "land_next", real)
        raise UnreachableError("Away.")

    monkeypatch.setattr(landing, "land_next", away_once)
    run_against(server, project, lambda _runner: asyncio.sleep(0))
    assert not team.call(queries.held)


def test_an_import_goes_to_the_server_and_can_be_taken_back(team, run, tmp_path):
    (table := tmp_path / "cards.csv").write_text("Title,Description\nFence,Oak\nGate,Iron\n")
    for _ in range(2):
        run("import", str(table))
    assert sorted(card.title for card in team.snapshot()) == ["Fence", "Gate"]
    run("import", "--undo")
    assert not team.snapshot().files


def test_a_link_works_on_a_servers_board(team, run, plane):
    item = plane.add_item(plane.garden, "Fence")
    run("link", "add", "plane", "--url", plane.url, "--workspace", "acme", "--create-states")
    [added] = run("link", "sync")
    run("task", "edit", added["card"], "--title", "Oak fence")
    run("link", "sync")
    assert item["name"] == "Oak fence"
    assert titles(team, "ready") == ["Oak fence"]
