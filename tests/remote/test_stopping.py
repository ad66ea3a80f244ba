"""Stop, with a server that hangs. Waiting for it would outlast each test's patience."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from kanban_desktop.ops import queries
from tests.helpers import PATIENCE_S, add_for_ai, kanban, titles, wait_for
from tests.remote import unlimited
from tests.remote.proxy import Fault, Proxy
from tests.remote.servers import Process

pytestmark = [pytest.mark.long, pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")]


def point_at(monkeypatch, url, token):
    for name, value in {"SERVER": url, "PROJECT": "shop", "KEY": token}.items():
        monkeypatch.setenv(f"KANBAN_{name}", value)


@contextmanager
def running(project, *command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, unlimited.__file__, *command, "--json"], cwd=project, **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def stopped(process, number=signal.SIGINT):
    process.send_signal(number)
    out, errors = process.communicate(timeout=PATIENCE_S)
    assert "Traceback" not in errors
    assert process.returncode != 6, errors
    return out


@pytest.fixture
def team(server, tmp_path):
    server.token = server.add("shop")
    with closing(server.board(tmp_path)) as board:
        yield board


@pytest.fixture
def proxy(server, team, monkeypatch):
    with Proxy(server.url) as made:
        point_at(monkeypatch, made.url, server.token)
        yield made


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_run_ends_while_its_server_is_frozen_and_the_next_writes_the_handoff(
    shop, agent, tmp_path, monkeypatch, number
):
    server = Process(tmp_path / "server").start()
    try:
        point_at(monkeypatch, server.url, server.add("shop"))
        with closing(server.board(tmp_path)) as team:
            card = add_for_ai(team, "Fence")
            agent.does("write('half.txt', 'x')\npause()")
            with running(shop, "loop", "run") as loop:
                wait_for(agent.is_paused)
                os.kill(server.process.pid, signal.SIGSTOP)
                assert json.loads(stopped(loop, number))["ended"] == "cancelled"
            assert not agent.survivors
            os.kill(server.process.pid, signal.SIGCONT)
            agent.does("report()")
            kanban(shop, "loop", "run", check=False)
            assert "handoff" in [event.type for event in team.call(queries.show, card).events]
    finally:
        server.stop()


def hang_at(proxy, number, fault):
    seen = []

    def count(data):
        seen.extend(re.findall(rb'"op":\{"kind"|GET /api/state\?project=shop&since=&', data))
        if len(seen) >= number:
            proxy.fault = fault

    proxy.before = count


# A run of one card makes about 28. These fall in its start, its attempt and its checks.
@pytest.mark.parametrize("number", [1, 2, 3, 5, 9, 14, 19, 23, 27])
def test_a_run_ends_whichever_request_hangs_and_the_next_frees_the_card(shop, agent, team, proxy, number):
    add_for_ai(team, "Fence")
    hang_at(proxy, number, Fault.TRICKLES if number % 2 else Fault.HANGS)
    with running(shop, "loop", "run") as loop:
        wait_for(lambda: proxy.held or loop.poll() is not None)
        report = stopped(loop)
    # A later request may come as the run finishes. Before it has begun there is no report.
    if number < 20:
        assert loop.returncode == (0 if report else 130)
        assert not report or json.loads(report)["ended"] == "cancelled"
    assert not agent.survivors
    proxy.before, proxy.fault = lambda data: None, Fault.NONE
    kanban(shop, "loop", "run", check=False)
    assert not team.snapshot().leases


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_ctrl_c_is_heard_before_the_run_has_begun(shop, team, proxy, flags):
    card = add_for_ai(team, "Fence")
    hang_at(proxy, 2, Fault.HANGS)
    with running(shop, "loop", "run", "--card", card, *flags) as loop:
        proxy.wait_until_holding()
        assert not stopped(loop)


def test_a_command_that_has_taken_over_the_signals_ends_too(shop, team, proxy):
    card = add_for_ai(team, "Fence")
    kanban(shop, "loop", "run")
    assert titles(team, "verify") == ["Fence"]
    hang_at(proxy, 2, Fault.HANGS)
    with running(shop, "task", "accept", card) as accept:
        proxy.wait_until_holding()
        stopped(accept)


@pytest.mark.parametrize("when", ["first round", "agent at work", "last round"])
def test_a_run_ends_while_a_links_server_hangs(shop, agent, plane, when):
    plane.add_item(plane.garden, "Fence")
    with Proxy(plane.url) as proxy:
        kanban(shop, "link", "add", "plane", "--url", proxy.url, "--workspace", "acme", "--create-states")
        agent.does("pause()\nreport()")
        if when == "first round":
            proxy.fault = Fault.TRICKLES
        with running(shop, "loop", "run") as loop:
            if when != "first round":
                wait_for(agent.is_paused)
                proxy.fault = Fault.TRICKLES
            if when == "last round":
                agent.go()
            if when != "agent at work":
                proxy.wait_until_holding()
            assert json.loads(stopped(loop))["ended"] == "cancelled"
    assert not agent.survivors
