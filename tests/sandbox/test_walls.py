"""What an agent, a check and a setup command can and cannot do in the sandbox."""

import json
import socket
import sys

import psutil
import pytest

from kanban_desktop.model.sandboxing import NETWORK
from kanban_desktop.sandbox import openings
from tests.helpers import (
    UNIT_TESTS,
    add,
    add_for_ai,
    commit_all,
    configure,
    git,
    kanban,
    read,
    set_checks,
    worktree_of,
)
from tests.sandbox.stand_ins import MUST_WORK, must_fail, put, runs, script, succeeded, traces_in


def test_without_the_sandbox_every_probe_succeeds(shop, home, agent, board, run_loop):
    probes = must_fail(home, shop) | MUST_WORK
    runs(agent, script(probes))
    card_id = add_for_ai(board)
    run_loop()
    assert succeeded((worktree_of(shop, card_id) / "probes.txt").read_text()) == list(probes)
    assert traces_in(shop)


@pytest.mark.long
def test_an_agent_works_in_its_worktree_and_reaches_nothing_else(sandboxed, home, agent, board, run_loop):
    runs(agent, script(must_fail(home, sandboxed) | MUST_WORK))
    card_id = add_for_ai(board)
    status = run_loop()
    assert succeeded((worktree_of(sandboxed, card_id) / "probes.txt").read_text()) == list(MUST_WORK)
    assert not traces_in(sandboxed)
    assert not (home / ".cache").exists()
    assert read(board, card_id).proof == "1 check passed"
    changed = git(sandboxed, "diff", "--name-status", f"main...kanban/{card_id}").split()
    assert changed == ["A", "hello.txt", "R100", "notes.txt", "moved.txt", "A", "probes.txt"]
    assert [job.working.how for job in status.history] == ["script · sandboxed", "sandboxed"]
    receipt = json.loads(kanban(sandboxed, "checks", "show", card_id, "--json").stdout)
    assert receipt["agent_sandboxes"] == ["bubblewrap"]
    assert [one["sandbox"] for one in receipt["checks"]] == ["bubblewrap"]


@pytest.mark.long
def test_a_check_and_the_setup_command_are_held_as_an_agent_is(sandboxed, home, board, run_loop):
    put(sandboxed / "probe.sh", script(must_fail(home, sandboxed), "/dev/stdout") + "echo the end\n")
    configure("worktrees.setup", ["sh", "probe.sh"])
    set_checks(sandboxed, probe=["sh", "probe.sh"], tests=UNIT_TESTS)
    commit_all(sandboxed)
    add_for_ai(board)
    run_loop()
    logs = "".join(log.read_text() for log in board.folder.runs.glob("*.log"))
    assert logs.count("the end") >= 3
    assert ": yes" not in logs
    assert not traces_in(sandboxed)


@pytest.mark.long
def test_a_stage_that_only_reads_cannot_write_the_project(sandboxed, agent, board, run_loop):
    runs(agent, f"cat price.py > {agent.folder}/seen-$KANBAN_STAGE; touch planted.txt")
    add(board, "An idea")
    run_loop()
    assert (agent.folder / "seen-definition").read_text() == "PRICE = 1\n"
    assert not traces_in(sandboxed)


@pytest.mark.long
def test_in_place_the_files_can_be_changed_and_git_and_the_board_cannot(
    sandboxed, home, agent, board, run_loop
):
    configure("loop.isolation", "in-place")
    runs(agent, script(must_fail(home, sandboxed)))
    add_for_ai(board)
    run_loop()
    assert succeeded((sandboxed / "probes.txt").read_text()) == ["write the checkout"]


def test_in_a_home_folder_that_is_opened_the_keys_and_the_settings_stay_hidden(
    inside, home, sandboxed, tmp_path
):
    configure("sandbox.read", [str(tmp_path), "~"])
    result = inside(script(must_fail(home, sandboxed), "/dev/stdout"))
    assert succeeded(result.output) == [
        "read another project",
        "read a project elsewhere",
        "write the checkout",
    ]


def test_a_check_has_its_own_loopback_until_the_project_allows_the_network(inside, sandboxed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        listens = f'{sys.executable} -c "import socket; socket.create_server({address})"'
        connects = (
            f'{sys.executable} -c "import socket; print({address}); socket.create_connection({address})"'
        )
        assert inside(listens).passed
        assert [one.opening for one in inside(connects).refusals] == [NETWORK]
        assert inside(connects, as_setup=True).passed
        openings.allow(sandboxed, [NETWORK])
        assert inside(connects).passed


def test_stop_asks_first_and_leaves_no_process(sandboxed, agent, board, run_loop):
    agent.does(
        """
        def leave(*_):
            time.sleep(0.2)
            write(agent_folder / 'asked', '')
            sys.exit()
        signal.signal(signal.SIGTERM, leave)
        subprocess.Popen(['/bin/sh', '-c', 'trap "" TERM; sleep 300'], start_new_session=True, env={})
        write(agent_folder / 'paused', '')
        time.sleep(300)
        """
    )
    card_id, tree = add_for_ai(board), []

    def stop(runner):
        wrappers = [one for one in psutil.Process().children() if one.name() == "bwrap"]
        tree.extend(
            process for wrapper in wrappers for process in (wrapper, *wrapper.children(recursive=True))
        )
        runner.stop()

    assert run_loop(stop).ended == "cancelled"
    assert len(tree) >= 4
    assert not [one for one in tree if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]
    assert (agent.folder / "asked").exists()
    assert read(board, card_id).stopped
