"""Stopping without waiting for a server that hangs, while still telling one that answers."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# In a hurry, a request is given up once it is this old.
GRACE_S = 2.0
_GIVEN_UP_FOR_S = 5.0


class AnnouncedStop(threading.Event):
    """Between `announced` and the stop itself requests are still sent, but in a hurry."""

    def __init__(self) -> None:
        super().__init__()
        self.announced = threading.Event()


def is_hurried_by(stop: threading.Event) -> bool:
    return stop.is_set() or (isinstance(stop, AnnouncedStop) and stop.announced.is_set())


class Hurry:
    """What a board and its twins share."""

    def __init__(self) -> None:
        self._wanted_by: list[None] = []
        self._given_up_until = 0.0

    @property
    def is_wanted(self) -> bool:
        return bool(self._wanted_by)

    @contextmanager
    def wanted(self) -> Iterator[None]:
        self._wanted_by.append(None)
        try:
            yield
        finally:
            self._wanted_by.pop()

    @property
    def has_given_up(self) -> bool:
        """A stop makes several calls, which must not each wait out the grace."""
        return time.monotonic() < self._given_up_until

    def give_up(self) -> None:
        self._given_up_until = time.monotonic() + _GIVEN_UP_FOR_S
