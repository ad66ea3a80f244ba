"""Requests to a kanban server, and what its replies hold."""

from collections.abc import Callable
from typing import Any

from kanban_desktop.model.errors import AuthError, UnreachableError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.remote import copy_files, wire
from kanban_desktop.remote.http import Connection, NoReplyError

MAX_REQUEST_BYTES = 16 * 1024 * 1024
TOO_LARGE = Message("That is over the server's limit of 16 MB for a request.")
_CONNECT_S, _REPLY_S = 5.0, 60.0
_OF_A_PROXY = (502, 503, 504)


class Client:
    """Blocks, and may be used from any thread."""

    def __init__(self, server: str, token: str) -> None:
        self.server, self._token = server, token
        self._http = Connection(f"{server}/api/", {"X-Kanban-Key": token})

    def close(self) -> None:
        self._http.close()

    def unreachable(self, cause: object) -> UnreachableError:
        return UnreachableError(
            Message("{server} cannot be reached: {cause}.", server=self.server, cause=cause)
        )

    def ask(
        self,
        method: str,
        route: str,
        body: object = None,
        *,
        wait_s: float = _REPLY_S,
        is_hurried: Callable[[], bool] = lambda: False,
        **query: Any,
    ) -> Any:
        content = None if body is None else wire.dumps(body)
        if len(content or "") > MAX_REQUEST_BYTES:
            raise UsageError(TOO_LARGE)
        try:
            reply = self._http.ask(
                method, route, content, query, wait_s=wait_s, connect_s=_CONNECT_S, is_hurried=is_hurried
            )
        except NoReplyError as cause:
            raise self.unreachable(cause) from None
        try:
            envelope = reply.json()
            if envelope["ok"]:
                return envelope["data"]
            refusal = wire.error_in(envelope["error"])
        except (ValueError, KeyError, TypeError, AttributeError):
            if reply.status in _OF_A_PROXY:
                raise self.unreachable(
                    Message("a proxy answers {status} in its place", status=reply.status)
                ) from None
            raise UnreachableError(
                Message(
                    "The reply ({status}) from {server} is not a kanban server's.",
                    status=reply.status,
                    server=self.server,
                )
            ) from None
        if isinstance(refusal, AuthError):
            copy_files.remove(self.server, token=self._token)
        raise refusal

    def check_health(self, wait_s: float) -> None:
        """Raises UnreachableError if nothing answers."""
        try:
            self._http.ask("GET", "health", wait_s=wait_s)
        except NoReplyError as cause:
            raise self.unreachable(cause) from None
