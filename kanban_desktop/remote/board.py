"""A server's board, held like a local one."""

import copy
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, cast

from kanban_desktop.model.address import Address
from kanban_desktop.model.errors import BoardError, ConflictError, UnreachableError
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import loop_stages
from kanban_desktop.ops.board import now_ms
from kanban_desktop.ops.declarations import Here, Operation, OperationKind, P, R
from kanban_desktop.remote import wire
from kanban_desktop.remote.client import Client
from kanban_desktop.remote.lease_renewer import LeaseRenewer
from kanban_desktop.remote.replica import Replica
from kanban_desktop.store.folder import BoardFolder

# How long a call is tried again. Nobody watches a loop, and its results are costly to lose.
PATIENCE_S, LOOP_PATIENCE_S = 3.0, 60.0
# For a run that can be stopped. The server knows a repeat for an hour.
_RUN_PATIENCE_S = 1800.0


class RemoteBoard:
    def __init__(
        self,
        folder: BoardFolder,
        address: Address,
        token: str,
        machine: str,
        actor: Actor,
        *,
        live: bool = False,
    ) -> None:
        self.folder, self.machine, self.actor = folder, machine, actor
        self.address: Address | None = address
        self.clock: Callable[[], int] = now_ms
        self._project, self._live = address.project, live
        self._stop: threading.Event | None = None
        self._client, self._closed = Client(address.server, token), threading.Event()
        self._replica = Replica(self._client, address.project, machine, self._closed)
        self._renewer = LeaseRenewer(
            self._renew, lambda: self._replica.mark(unrenewed_at=now_ms()), self._closed
        )
        if live:
            try:
                self._replica.start(folder.stop_request)
            except BaseException:
                self.close()
                raise

    def acting_as(self, actor: Actor) -> Self:
        twin = copy.copy(self)
        twin.actor = actor
        return twin

    def waiting_until(self, stop: threading.Event) -> Self:
        twin = copy.copy(self)
        twin._stop = stop
        return twin

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def snapshot(self) -> Snapshot:
        if not self._live:
            self._replica.fetch()
        return self._replica.snapshot

    def follow(self, follower: Callable[[Snapshot], None]) -> Callable[[], None]:
        return self._replica.follow(follower)

    def wait_until_loaded(self) -> None:
        """It is, once it has been opened."""

    def _body(self, operation: Operation[..., Any], actor: Actor, params: dict[str, Any]) -> dict[str, Any]:
        return {
            "project": self._project,
            "op": {"kind": operation.name, "params": params},
            "actor": actor._asdict(),
            "client": {"wire": wire.VERSION, "machine": self.machine, "since": self._replica.since},
        }

    def _renew(self, sessions: list[str], wait_s: float) -> None:
        body = self._body(loop_stages.keep_leases, Actor(ActorKind.LOOP, APP), {"sessions": sessions})
        self._client.ask("POST", "op", body, wait_s=wait_s)

    def _patience_s(self) -> float:
        if self._stop:
            return _RUN_PATIENCE_S
        if self._live and self.actor.kind in (ActorKind.AGENT, ActorKind.LOOP):
            return LOOP_PATIENCE_S
        return 0 if self._live and self._replica.snapshot.offline else PATIENCE_S

    def _is_stopped(self) -> bool:
        return bool(self._stop and self._stop.is_set())

    def _ask(self, operation: Operation[..., Any], params: dict[str, Any]) -> Any:
        """Each try has the same id, so the server applies it once."""
        body = self._body(operation, self.actor, params) | {"id": secrets.token_hex(12)}
        until, pause_s = time.monotonic() + self._patience_s(), 0.05
        while True:
            on_reply = self._renewer.before_request(self.actor.session)
            try:
                # Or each of a stopping run's last calls could wait out a connection that hangs.
                if self._is_stopped() and (offline := self._replica.snapshot.offline):
                    raise UnreachableError(offline)
                reply = self._client.ask("POST", "op", body)
            except UnreachableError as error:
                self._replica.mark(offline=str(error))
                is_over = self._is_stopped() or time.monotonic() > until
                if is_over or self._closed.wait(pause_s := min(pause_s * 2, 1)):
                    self._renewer.forget(self.actor.session)
                    raise
                continue
            on_reply(reply["holders"], reply["term_ms"])
            self._replica.take(reply["state"])
            return reply["result"]

    def call(self, operation: Operation[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        if operation.kind is OperationKind.HERE:
            return cast(R, operation.function(Here(self, self.clock()), *args, **kwargs))
        try:
            return cast(
                R, wire.result_of(operation, self._ask(operation, wire.named(operation, *args, **kwargs)))
            )
        except ConflictError:
            # Whoever plans again must see who was first.
            with suppress(BoardError):
                if self._live:
                    self._replica.fetch()
            raise
