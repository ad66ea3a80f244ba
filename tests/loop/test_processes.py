"""Stopping, timeouts and crashes. The `agent` fixture fails any test that leaves a process behind."""

import json
import shutil
import signal
import subprocess
import time
from contextlib import closing

import psutil
import pytest

from kanban_desktop.agents.transcript import KEPT_LOGS, read_tail
from kanban_desktop.loop import recovery
from kanban_desktop.model.handoff import handoffs
from kanban_desktop.model.vocabulary import AGENT_STAGES, StopKind
from kanban_desktop.ops import cards
from kanban_desktop.ops.board import LocalBoard
from tests.helpers import (
    KANBAN,
    add,
    add_for_ai,
    commit_all,
    configure,
    edit_file,
    events,
    file_of,
    kanban,
    read,
    titles,
    wait_for,
)


def start_loop(project):
    return subprocess.Popen([*KANBAN, "loop", "run", "--json"], cwd=project, stdout=subprocess.PIPE)


def test_a_stubborn_child_does_not_outlive_a_finished_agent(live, agent, run_loop):
    agent.does("stubborn_child(); report()")
    add_for_ai(live)
    run_loop()
    assert (titles(live, "verify"), agent.survivors) == (["A card"], [])


def test_stop_ends_the_whole_tree_and_leaves_a_handoff_that_names_the_files(live, project, agent, run_loop):
    agent.does("Path('half.py').write_text('x'); stubborn_child(); stubborn_child(env={}); pause()")
    card_id = add_for_ai(live)
    add_for_ai(live, "Never started")
    commit_all(project)
    status = run_loop(lambda runner: runner.stop())
    assert (status.ended, status.dispatches, agent.survivors) == ("cancelled", 1, [])
    [(_, handoff)] = handoffs(events(live, card_id))
    assert (handoff.by_app, handoff.files) == (True, ["half.py"])
    assert "One; Two" in handoff.next_step
    assert read(live, card_id).column == "col-in-progress"
    assert live.snapshot().leases == {}


def test_stopping_one_card_lets_the_others_go_on(live, agent, run_loop):
    agent.does("pause() if title == 'First' else report()")
    first = add_for_ai(live, "First")
    add_for_ai(live, "Second")
    assert run_loop(lambda runner: runner.stop_card(first)).ended == "finished"
    assert (titles(live, "in-progress"), titles(live, "verify")) == (["First"], ["Second"])


def test_finishing_the_stage_delivers_it_and_starts_no_other(live, agent, run_loop):
    agent.does("pause(); report()")
    add_for_ai(live, "First")
    add_for_ai(live, "Second", "ready")
    assert run_loop(lambda runner: (runner.finish_stage(), agent.go())).ended == "paused"
    assert (titles(live, "verify"), titles(live, "ready")) == (["First"], ["Second"])


TAKE_AWAY = {
    "moved": lambda board, card: board.call(cards.move, card, "ready"),
    "moved on disk": lambda board, card: edit_file(file_of(board, card), "col-in-progress", "col-ready"),
    "deleted": lambda board, card: board.call(cards.delete, [card]),
    "deleted on disk": lambda board, card: file_of(board, card).unlink(),
    "taken by a person": lambda board, card: board.call(cards.edit, card, assignee="human"),
}


@pytest.mark.parametrize("reports_late", [False, True])
@pytest.mark.parametrize("way", TAKE_AWAY)
def test_taking_a_running_card_away_stops_its_agent_and_voids_its_result(
    live, agent, run_loop, way, reports_late
):
    agent.does("pause(); report()")
    card_id = add_for_ai(live)

    def take_away(runner):
        TAKE_AWAY[way](live, card_id)
        if reports_late:
            agent.go()
            wait_for(lambda: not agent.survivors)

    status = run_loop(take_away)
    assert (status.dispatches, status.attempts[0].outcome, titles(live, "verify")) == (1, "stopped", [])
    assert titles(live, "ready") == (["A card"] if "moved" in way else [])
    assert file_of(live, card_id).exists() == ("deleted" not in way)
    assert live.snapshot().leases == {}
    assert "deleted" in way or read(live, card_id).stop_kind in (None, StopKind.WITHDRAWN)


def test_an_editor_that_saves_by_rename_does_not_stop_the_agent(live, agent, run_loop):
    agent.does("""
        card_file.rename(agent_folder / "backup"); time.sleep(0.3)
        card_file.write_text((agent_folder / "backup").read_text()); time.sleep(1.2)
        report()
    """)
    add_for_ai(live)
    run_loop()
    assert titles(live, "verify") == ["A card"]


@pytest.mark.parametrize(
    ("script", "setting", "reason"),
    [
        ("os.read(os.pipe()[0], 1)", "idle", "printed nothing for 1.2 seconds"),
        ("report(); pause()", "idle", "printed nothing for 1.2 seconds"),
        ("while True: say('busy'); time.sleep(0.05)", "stage", "still running after 1.2 seconds"),
    ],
)
def test_an_agent_that_hangs_is_timed_out_with_the_reason(live, agent, run_loop, script, setting, reason):
    configure(f"loop.{setting}_minutes", 0.02)
    agent.does(script)
    card_id = add_for_ai(live)
    run_loop()
    assert reason in read(live, card_id).stopped
    assert titles(live, "in-progress") == ["A card"]


@pytest.mark.parametrize(
    ("number", "reason"), [(signal.SIGINT, "Stopped on request."), (signal.SIGTERM, "ended by a signal")]
)
def test_a_signal_means_stop(board, project, agent, number, reason):
    agent.does("pause()")
    card_id = add_for_ai(board)
    with start_loop(project) as loop:
        wait_for(agent.is_paused)
        loop.send_signal(number)
        report = json.load(loop.stdout)
    assert report["ended"] == "cancelled"
    assert reason in report["reason"]
    assert reason in read(board, card_id).stopped
    shown = kanban(project, "board").stdout
    assert "Stopped" in shown and "failed" not in shown


def test_a_second_loop_is_refused_and_neither_it_nor_a_copy_harms_the_first(board, project, agent, tmp_path):
    agent.does("pause(); report()")
    add_for_ai(board)
    with start_loop(project) as loop:
        wait_for(agent.is_paused)
        second = kanban(project, "loop", "run", check=False)
        assert second.returncode == 4
        assert "running on this board already" in second.stderr
        assert recovery.recover(board) == []
        with closing(LocalBoard(shutil.copytree(project, tmp_path / "copy"))) as copy:
            assert len(recovery.recover(copy)) == 1
        agent.go()
        assert json.load(loop.stdout)["attempts"][0]["outcome"] == "done"


@pytest.mark.parametrize("stage", AGENT_STAGES)
def test_after_a_kill_the_next_start_ends_the_survivor_and_hands_off(board, project, agent, stage):
    configure("loop.verify_cards", True)
    agent.does(f"""
        if stage == {stage.value!r} and not (agent_folder / "paused").exists():
            say("Working"); pause()
        elif (agent_folder / "pids").exists():
            import psutil
            pid = int((agent_folder / "pids").read_text())
            assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie", "two agents"
        report()
    """)
    card_id = add(board)
    with start_loop(project) as loop:
        wait_for(agent.is_paused)
        loop.kill()
    assert agent.survivors
    kanban(project, "loop", "run")
    [(_, handoff)] = handoffs(events(board, card_id))
    assert handoff.by_app
    assert f"began {stage}" in handoff.summary
    assert sorted(name for _, name in agent.stages) == sorted([*AGENT_STAGES, stage])
    assert titles(board, "verify") == ["A card"]


@pytest.mark.long
def test_memory_stays_flat_under_200_mb_of_output_with_a_line_past_the_limit(board, project, agent):
    agent.does("""
        for _ in range(160): sys.stdout.write(("some output " * 8 + "\\n") * 10_800)
        for _ in range(40): sys.stdout.write("y" * 2**20)
        say(""); say("The end"); pause(); report()
    """)
    add_for_ai(board)
    with start_loop(project) as loop:
        process, sizes = psutil.Process(loop.pid), []
        while not agent.is_paused():
            sizes.append(process.memory_info().rss)
            time.sleep(0.02)
            assert loop.poll() is None
        agent.go()
        assert json.load(loop.stdout)["ended"] == "finished"
    [log] = board.folder.runs.iterdir()
    assert max(sizes) < 200 * 2**20
    assert 180 * 2**20 < log.stat().st_size < 195 * 2**20
    assert read_tail(log).lines[0].text == "The end"
    log.unlink()


def test_old_transcripts_are_pruned(live, agent, run_loop):
    live.folder.runs.mkdir()
    for number in range(KEPT_LOGS + 5):
        (live.folder.runs / f"2020-{number:04}.log").touch()
    add_for_ai(live)
    run_loop()
    names = sorted(path.name for path in live.folder.runs.iterdir())
    assert (len(names), names[0]) == (KEPT_LOGS, "2020-0006.log")
