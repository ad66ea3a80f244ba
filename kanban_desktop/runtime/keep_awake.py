"""Holds off the computer's sleep while a run goes on, and watches its battery."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from kanban_desktop.loop.power import PowerState, Wakefulness
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings

VARIABLE = "KANBAN_KEEP_AWAKE"
BATTERY_EVERY_S = 30.0
_OF_A_DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_CURRENT_DESKTOP")


def is_wanted(settings: Settings) -> bool:
    return os.environ.get(VARIABLE) != "0" and settings.get(declared.KEEP_AWAKE)


def _is_on_battery() -> bool | None:
    """None if it has none."""
    import psutil

    # Some systems have no such function, and some drivers' files cannot be read.
    with suppress(Exception):
        if battery := psutil.sensors_battery():
            return battery.power_plugged is False
    return None


def _hold(held: ExitStack) -> Wakefulness:
    if sys.platform == "linux" and not os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return Wakefulness.NO_DESKTOP if _is_on_battery() is None else Wakefulness.NOT_KEPT
    from wakepy import keep

    adapter = None
    if sys.platform == "linux":
        from kanban_desktop.runtime import awake_bus

        adapter = awake_bus.closed_with(connections := ExitStack())
        # Entered first, so that it is closed only after the desktop has been told.
        held.enter_context(connections)
    # Each desktop fails in a way of its own.
    with suppress(Exception):
        if held.enter_context(keep.running(on_fail="pass", dbus_adapter=adapter)).active:
            return Wakefulness.KEPT
    # A login over ssh has a session bus too, with no desktop on it.
    has_screen = sys.platform != "linux" or any(map(os.environ.get, _OF_A_DESKTOP))
    return Wakefulness.NOT_KEPT if has_screen or _is_on_battery() is not None else Wakefulness.NO_DESKTOP


class KeepAwake(threading.Thread):
    """On a thread, since a desktop may be slow to answer, and Windows ties the request to the thread.

    The system drops the request if the process dies.
    """

    def __init__(self, on_state: Callable[[PowerState], object]) -> None:
        super().__init__(name="keep-awake", daemon=True)
        self._on_state, self._released = on_state, threading.Event()

    def release(self) -> None:
        self._released.set()

    def run(self) -> None:
        # By the end the desktop may be gone, and the request with it.
        with suppress(Exception), ExitStack() as held:
            awake = _hold(held)
            while not self._released.is_set():
                self._on_state(PowerState(awake, bool(_is_on_battery())))
                self._released.wait(BATTERY_EVERY_S)
