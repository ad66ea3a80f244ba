"""Renewing this process's leases on a server, and saying in good time when that has failed."""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from kanban_desktop.model.errors import BoardError


class _Moment:
    """The steady clock stands still while the machine sleeps, and the other can be set back."""

    def __init__(self) -> None:
        self._steady, self._wall = time.monotonic(), time.time()

    @property
    def age_s(self) -> float:
        return max(time.monotonic() - self._steady, time.time() - self._wall)


class LeaseRenewer:
    def __init__(
        self,
        renew: Callable[[list[str], float], object],
        give_up: Callable[[], None],
        closed: threading.Event,
    ) -> None:
        self._renew, self._give_up, self._closed = renew, give_up, closed
        self._sessions: set[str] = set()
        self._lock = threading.Lock()
        self._term_s = 0.0

    def before_request(self, session: str) -> Callable[[Collection[str], int], None]:
        """Before a write. Its result takes the sessions that hold a lease here afterwards, and their term."""
        sent = _Moment()

        def on_reply(holders: Collection[str], term_ms: int) -> None:
            with self._lock:
                if session in holders:
                    self._sessions.add(session)
                else:
                    self._sessions.discard(session)
                if holders and not self._term_s:
                    threading.Thread(
                        target=self._renew_until_closed, args=(sent,), name="leases", daemon=True
                    ).start()
                if holders:
                    self._term_s = term_ms / 1000

        return on_reply

    def forget(self, session: str) -> None:
        """Its work may have ended without the server's hearing of it, and must not hold the card for good."""
        with self._lock:
            self._sessions.discard(session)

    def _renew_until_closed(self, renewed: _Moment) -> None:
        sure = renewed
        with self._lock:
            term_s = self._term_s
        while not self._closed.wait(min(term_s / 20, 1)):
            # The other half of the term is for the agents to stop in.
            if sure.age_s > (term_s := self._term_s) / 2:
                sure = _Moment()
                self._give_up()
            if renewed.age_s > term_s / 8:
                with suppress(BoardError):
                    sent = _Moment()
                    self._renew(list(self._sessions), term_s / 16)
                    sure = renewed = sent
