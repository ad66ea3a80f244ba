"""A night from end to end: a real cron daemon and a real keyring, both the test's own, and no window."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import psutil
import pytest

from kanban_desktop.store.folder import BoardFolder
from tests.doubles.phone import SECRET, Phone
from tests.doubles.session_bus import gnome_session, session_bus
from tests.helpers import KANBAN, ROOT, add_for_ai, commit_all, configure, is_alive, wait_for
from tests.remote.servers import ADMIN

pytestmark = [pytest.mark.long, pytest.mark.timeout(300)]
CRON = ROOT / ".tools" / "cron"
BUSYBOX, MCRON = str(CRON / "bin" / "busybox"), str(CRON / "usr" / "bin" / "mcron")
AWKWARD = 'it\'s 100% "mine" $HOME'


@contextmanager
def running(command, **how):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **how) as process:
        try:
            yield process
        finally:
            process.terminate()


def has_jobs(daemon):
    return any(is_alive(child.pid) for child in psutil.Process(daemon.pid).children())


def kanban(folder, *words, typed=""):
    done = subprocess.run(
        [*KANBAN, *words, "--json"], cwd=folder, input=typed, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    """A login session with an unlocked keyring. Yields the calls that its session manager gets."""
    if not all(map(shutil.which, (BUSYBOX, MCRON, "dbus-daemon", "dbus-send", "gnome-keyring-daemon"))):
        pytest.skip("run scripts/install-test-tools")
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("KANBAN_HOME", str(tmp_path / AWKWARD))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "KANBAN_KEEP_AWAKE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    with ExitStack() as stack:
        # A socket's path must be short.
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime := stack.enter_context(tempfile.TemporaryDirectory()))
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus := stack.enter_context(session_bus(Path(runtime))))
        command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
        keyring = stack.enter_context(running(command, stdin=subprocess.PIPE))
        keyring.stdin.write(b"a password")
        keyring.stdin.close()
        names = [
            "dbus-send",
            "--print-reply",
            "--dest=org.freedesktop.DBus",
            "/",
            "org.freedesktop.DBus.ListNames",
        ]
        wait_for(lambda: b"org.freedesktop.secrets" in subprocess.check_output(names))
        yield stack.enter_context(gnome_session(bus))


def test_runs_that_cron_starts_send_their_briefs(desktop, board, shop, agent, server, tmp_path):
    # The agent is found only on the PATH of the person who makes the schedule.
    (tools := tmp_path / "my tools").mkdir()
    (tools / "my-agent").write_text(f'#!/bin/sh\nexec {shlex.join(agent.command)} "$@"\n')
    (tools / "my-agent").chmod(0o755)
    os.environ["KANBAN_AGENT_PATH"] = os.pathsep.join([os.environ["KANBAN_AGENT_PATH"], str(tools)])
    configure("agents.script.command", ["my-agent"])
    (tables := tmp_path / "crontabs").mkdir()
    crontab = shlex.join([BUSYBOX, "crontab", "-c", str(tables)])
    (tools / "crontab").write_text(f'#!/bin/sh\nexec {crontab} "$@"\n')
    (tools / "crontab").chmod(0o755)
    add_for_ai(board, "Local card")

    # The second board is on a server, whose token is in the keyring too.
    (served := BoardFolder.at(tmp_path / "served")).create()
    server.also_serve(served.project)
    (clone := tmp_path / f"clone, {AWKWARD}").mkdir()
    (clone / "notes.txt").write_text("one\n")
    commit_all(clone)
    kanban(
        clone, "remote", "connect", "--server", server.url, "--project", "shop", "--token-stdin", typed=ADMIN
    )
    kanban(clone, "task", "add", "Served card", "-d", "Do it.", "--check", "One", "--assignee", "ai")

    with Phone() as phone:
        kanban(shop, "notices", "add", "--only", "brief,failure", typed=phone.url)
        start = (datetime.now() + timedelta(seconds=80)).replace(second=0)
        # Not for once, since mcron 1.0.8 takes a date in December for one in January.
        added = [
            kanban(one, "schedule", "add", f"{start:%H:%M}", "--every", "night") for one in (shop, clone)
        ]
        [table] = (path for path in tables.iterdir() if path.name != "cron.update")
        bare = {"PATH": "/usr/bin:/bin", "GUILE_AUTO_COMPILE": "0"}
        # It reads only this table, and none of the machine's.
        with (
            table.open() as lines,
            running([MCRON, "--stdin=vixie", "-"], stdin=lines, cwd=CRON, env=bare) as cron,
        ):
            deadline = time.monotonic() + 180
            while time.monotonic() < deadline and (len(phone.notices) < 2 or has_jobs(cron)):
                assert cron.poll() is None
                time.sleep(0.2)

    logs = "".join(Path(one["log"]).read_text() for one in added)
    assert phone.titles == ["the brief", "the brief"], logs
    reviews = str([one["message"].partition("Ready for review")[2] for one in phone.notices])
    assert "Local card" in reviews
    assert "Served card" in reviews
    assert desktop.count("Inhibit") == 2
    assert "This computer is kept awake." in logs
    assert SECRET not in logs
    assert [one["warnings"] for one in kanban(shop, "schedule", "list")] == [[], []]
