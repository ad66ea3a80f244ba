import asyncio
import gc
import shutil
import sys
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from kanban_desktop.loop.power import PowerState, Wakefulness
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.runtime import keep_awake, status_json
from kanban_desktop.runtime.project_runtime import ProjectRuntime
from kanban_desktop.settings import files
from tests.doubles.session_bus import gnome_session, session_bus
from tests.helpers import add_for_ai, configure, until, wait_for
from tests.unattended.nobody import Nobody

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would ask the real system")


@pytest.fixture(autouse=True)
def battery(monkeypatch):
    """None, until a test puts one in the list."""
    monkeypatch.delenv("KANBAN_KEEP_AWAKE")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_CURRENT_DESKTOP"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(keep_awake, "BATTERY_EVERY_S", 0.02)
    monkeypatch.setattr(psutil, "sensors_battery", lambda: fitted[0] if fitted else None)
    return (fitted := [])


@pytest.fixture
def bus(monkeypatch):
    if not shutil.which("dbus-daemon"):
        pytest.skip("scripts/install-test-tools installs dbus-daemon")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, session_bus(Path(folder)) as address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield address


def watch_until_known(board, then=None):
    """The status of a run, once it knows whether the computer stays awake."""

    async def night():
        runtime = ProjectRuntime(board, Nobody())
        try:
            await runtime.run.start(RunOptions(watch=True))
            await until(lambda: runtime.run.status.power != PowerState())
            if then:
                await then(runtime.run)
            return runtime.run.status
        finally:
            await runtime.close()

    return asyncio.run(night())


def test_the_desktop_is_asked_for_as_long_as_the_run_goes_on(live, agent, bus, monkeypatch):
    monkeypatch.setattr(gc, "collect", lambda: calls.append("a collection, off the window's thread"))

    async def is_still_held(_run):
        assert calls == ["Inhibit"]

    with gnome_session(bus) as calls:
        status = watch_until_known(live, is_still_held)
        wait_for(lambda: "keep-awake" not in [thread.name for thread in threading.enumerate()])
    assert calls == ["Inhibit", "Uninhibit"]
    assert status.power.awake is Wakefulness.KEPT
    assert not status.warnings
    assert status_json.loads(status_json.dumps(status, "me"))[0].power.awake is Wakefulness.KEPT


def test_a_desktop_that_cannot_be_asked_is_a_warning(live, agent, bus, monkeypatch):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "sway")
    assert "could not be kept awake" in watch_until_known(live).warnings[0]


def test_a_machine_with_no_desktop_says_so_and_warns_of_nothing(run, board, agent):
    add_for_ai(board)
    report = run("loop", "run", "--skip-rehearsal")
    assert report["power"] == {"awake": "no_desktop", "on_battery": False}
    assert report["warnings"] == []


def test_the_battery_is_warned_of_until_it_is_plugged_in(live, agent, battery):
    battery.append(SimpleNamespace(power_plugged=False))

    async def plug_in(run):
        assert "on battery" in run.status.warnings[-1]
        battery[0].power_plugged = True
        await until(lambda: not run.status.power.on_battery)

    assert "on battery" not in str(watch_until_known(live, plug_in).warnings)


def test_only_the_user_can_turn_it_off(board):
    board.folder.settings.write_text("[loop]\nkeep_awake = false\n")
    assert keep_awake.is_wanted(files.load(board.folder.settings))
    configure("loop.keep_awake", False)
    assert not keep_awake.is_wanted(files.load(board.folder.settings))
