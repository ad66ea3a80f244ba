"""One project's board while the server has it open."""

import secrets
import threading
from collections.abc import Callable, Mapping
from typing import Any

from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import lost_claims, recurring
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.ops.declarations import Operation, OperationKind
from kanban_desktop.remote import wire
from kanban_desktop.remote.wire import BoardState
from kanban_desktop.server import idempotency
from kanban_desktop.server.feed import Feed
from kanban_desktop.server.idempotency import RequestRecord
from kanban_desktop.store.folder import BoardFolder


class HostedBoard:
    def __init__(self, folder: BoardFolder, term_ms: int, wake: Callable[[], None]) -> None:
        """`wake` is called, on any thread, when there is news."""
        self._term_ms, self._wake = term_ms, wake
        self._turn, self._lock = threading.Lock(), threading.Lock()
        self._life, self._version = secrets.token_hex(4), 0
        self._changed_in: dict[str, int] = {}
        idempotency.finish_begun(folder)
        self.board = LocalBoard(folder.project, Actor(ActorKind.LOOP, APP), live=True, is_served=True)
        self.board.wait_until_loaded()
        self._seen = self.board.snapshot()
        self.feed = Feed(folder)
        self.board.follow(self._on_change)
        self._on_change(self.board.snapshot())
        self.feed.add_all_new()

    def close(self) -> None:
        with self._turn:
            self.board.close()
            self.feed.close()

    def _on_change(self, _board: Snapshot) -> None:
        with self._lock:
            old, new = self._seen.files, (board := self.board.snapshot()).files
            files = [] if old is new else [file for file, card in new.items() if old.get(file) is not card]
            files += [] if old is new else old.keys() - new.keys()
            self._seen, self._version = board, self._version + 1
            self._changed_in |= dict.fromkeys(files, self._version)
        self.feed.add_new(card.id for file in files if (card := new.get(file) or old.get(file)))
        self._wake()

    @property
    def cursor(self) -> str:
        return f"{self._life}.{self._version}"

    def state(self, since: str) -> BoardState:
        life, _, number = since.partition(".")
        with self._lock:
            board, is_whole = self._seen, life != self._life or not number.isdecimal() or len(number) > 18
            after = 0 if is_whole else int(number)
            names = board.files if is_whole else [file for file, at in self._changed_in.items() if at > after]
            files = {file: board.files.get(file) for file in names}
            return BoardState(
                self._life, self._version, is_whole, files, board.columns, dict(board.leases), board.problem
            )

    def call(
        self,
        operation: Operation[..., Any],
        arguments: Mapping[str, Any],
        actor: Actor,
        machine: str = "",
        request: tuple[str, str] = ("", ""),
    ) -> Any:
        """`request` is whose request it is and of what kind, and then its id, which may be empty."""
        folder, is_write = self.board.folder, operation.writes
        record = RequestRecord(folder, *request, self._term_ms)
        # Only a single write has one intent to record. The writes inside another operation record none.
        announces_to = record if is_write else RequestRecord(folder, "", "", self._term_ms)
        board = self.board.serving(actor, machine, announces_to)
        if operation.kind is OperationKind.READS:
            return board.call(operation, **arguments)
        with self._turn:
            if earlier := record.earlier():
                return wire.result_of(operation, earlier["result"])
            try:
                result = board.call(operation, **arguments)
            except BaseException:
                record.withdraw()
                raise
            if is_write:
                record.confirm()
            else:
                record.save(result)
        # Some events change no card, such as the project's plan.
        self.feed.add_new(event.card for event in (result.events if is_write else ()))
        self._wake()
        return result

    def reap(self) -> None:
        with self._turn:
            self.board.call(lost_claims.sweep)
            self.board.call(recurring.make_due)
        self.feed.add_new(())
        self._wake()
