"""A server's board in memory, kept level with it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from kanban_desktop.model.columns import DEFAULT_COLUMNS
from kanban_desktop.model.errors import BoardError, UnreachableError
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.remote import wire
from kanban_desktop.remote.client import Client

_LOOK_EVERY_S, _LONGEST_PAUSE_S = 0.5, 3.0


class Replica:
    """Followers are called on whichever thread heard of the change, and must return at once."""

    def __init__(self, client: Client, project: str, machine: str, closed: threading.Event) -> None:
        self._client, self._project, self._closed = client, project, closed
        self._lock = threading.RLock()
        self._followers: list[Callable[[Snapshot], None]] = []
        self._life, self._version = "", 0
        self.snapshot = Snapshot(DEFAULT_COLUMNS, machine=machine)

    @property
    def since(self) -> str:
        with self._lock:
            return f"{self._life}.{self._version}" if self._life else ""

    def start(self, stop_request: Path) -> None:
        self.fetch()
        threading.Thread(target=self._listen, name="server", daemon=True).start()
        threading.Thread(target=self._look_for, args=(stop_request,), name="stop", daemon=True).start()

    def follow(self, follower: Callable[[Snapshot], None]) -> Callable[[], None]:
        with self._lock:
            self._followers = [*self._followers, follower]

        def unfollow() -> None:
            with self._lock:
                self._followers = [other for other in self._followers if other is not follower]

        return unfollow

    def _publish(self, board: Snapshot) -> None:
        if board != self.snapshot and not self._closed.is_set():
            self.snapshot = board
            for follower in self._followers:
                follower(board)

    def mark(self, **values: Any) -> None:
        with self._lock:
            self._publish(replace(self.snapshot, **values))

    def take(self, sent: Any) -> None:
        """Replies may overtake each other, so one that is older than what is here changes nothing."""
        state = wire.state_of(sent) if sent else None
        with self._lock:
            board = replace(self.snapshot, offline="")
            if state and (state.version >= self._version if state.life == self._life else state.is_whole):
                self._life, self._version = state.life, state.version
                board = board.with_cards(dict.fromkeys(board.files if state.is_whole else ()) | state.files)
                board = replace(board.with_columns(state.columns), leases=state.leases, problem=state.problem)
            self._publish(board)

    def fetch(self, wait_s: int = 0) -> None:
        query = {"project": self._project, "since": self.since, "wait": wait_s, "wire": wire.VERSION}
        self.take(self._client.ask("GET", "state", wait_s=wait_s + wire.WAIT_S, **query))

    def _listen(self) -> None:
        pause_s = 0.0
        while not self._closed.wait(pause_s):
            try:
                self.fetch(0 if pause_s or self.snapshot.offline else wire.WAIT_S)
                pause_s = 0
            except BoardError as error:
                if isinstance(error, UnreachableError):
                    self.mark(offline=str(error))
                else:
                    self.mark(offline="", problem=str(error))
                pause_s = min(pause_s * 2 or 0.1, _LONGEST_PAUSE_S)

    def _look_for(self, stop_request: Path) -> None:
        """`kanban loop stop` is for this machine's loop, and must work with the server away."""
        while not self._closed.wait(_LOOK_EVERY_S):
            if (wanted := stop_request.exists()) != self.snapshot.stop_wanted:
                self.mark(stop_wanted=wanted)
