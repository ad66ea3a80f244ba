"""A project's checks run side by side, in any process. One that is tried again has the project to itself."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.workspace.repository import lock_file

# How many checks can run at once.
_SEATS = 16
_TICK_S = 0.1


@contextmanager
def waiting_for(lock: FileLock, context: JobContext) -> Iterator[None]:
    """Holds the lock. The wait for it can be stopped."""
    while not lock.is_locked:
        context.check_stop()
        with disk.saving(Message("a lock")), suppress(TimeoutError):
            lock.acquire(timeout=_TICK_S)
    try:
        yield
    finally:
        lock.release()


def _is_free(lock: FileLock) -> bool:
    with suppress(TimeoutError), lock.acquire(timeout=0):
        return True
    return False


@contextmanager
def turn(context: JobContext, *, alone: bool) -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether another check has run during the turn."""
    root = context.folder.root
    gate = lock_file(root, "checks")
    seats = [lock_file(root, f"checks-{number}") for number in range(_SEATS)]
    last_in, token = Path(gate.lock_file).with_suffix(".last"), uuid.uuid4().hex
    with ExitStack() as held:
        if alone:
            for lock in (gate, *seats):
                held.enter_context(waiting_for(lock, context))
            yield lambda: False
            return
        with waiting_for(gate, context), disk.saving(Message("a lock")):
            free = list(filter(_is_free, seats))
            held.enter_context(waiting_for(next(iter(free), seats[0]), context))
            last_in.write_text(token, encoding="ascii")
        yield lambda: len(free) < _SEATS or last_in.read_text(encoding="ascii") != token
