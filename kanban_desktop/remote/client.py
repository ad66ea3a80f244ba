"""Requests to a server. No redirect is followed, so the token goes to no other address."""

from typing import Any

import httpx2

from kanban_desktop.model.errors import UnreachableError, UsageError
from kanban_desktop.remote import wire

_CONNECT_S, _REPLY_S = 5.0, 60.0


class Client:
    """Blocks, and may be used from any thread."""

    def __init__(self, server: str, token: str) -> None:
        self.server = server
        self._http = httpx2.Client(base_url=f"{server}/api/", headers={"X-Kanban-Key": token})

    def close(self) -> None:
        self._http.close()

    def ask(
        self, method: str, route: str, body: object = None, *, wait_s: float = _REPLY_S, **query: Any
    ) -> Any:
        content = None if body is None else wire.dumps(body).encode()
        if len(content or b"") > wire.MAX_REQUEST_BYTES:
            raise UsageError("That is over the server's limit of 16 MB for a request.")
        timeout = httpx2.Timeout(wait_s, connect=min(wait_s, _CONNECT_S))
        try:
            reply = self._http.request(method, route, content=content, params=query or None, timeout=timeout)
        except (httpx2.HTTPError, RuntimeError) as error:
            # The second is for a client that has been closed meanwhile.
            raise UnreachableError(f"{self.server} cannot be reached ({type(error).__name__}).") from None
        try:
            told = reply.json()
            if told["ok"]:
                return told["data"]
            refusal = wire.error_in(told["error"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise UnreachableError(
                f"The reply ({reply.status_code}) from {self.server} is not a kanban server's."
            ) from None
        raise refusal
