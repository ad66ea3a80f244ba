"""Requests to any server, and plain words for why one failed.

No redirect is followed, so a token goes to no other address. httpx2 is imported at the first connection,
since most runs make none.
"""

import json
import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from kanban_desktop.model.message import Message


class NoReplyError(Exception):
    """Its text completes "... cannot be reached: "."""


class HttpResponse(NamedTuple):
    status: int
    content: bytes
    # Seconds, where the server asks for a pause.
    retry_after: int | None

    def json(self) -> Any:
        """None for "No Content". May raise ValueError."""
        return None if self.status == 204 else json.loads(self.content)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def cause_of(error: Exception) -> str:
    import httpx2

    causes: dict[type[BaseException], str] = {
        httpx2.TimeoutException: Message("it took too long to answer"),
        httpx2.ProxyError: Message("the proxy refused the connection"),
        socket.gaierror: Message("its name was not found"),
        ssl.SSLCertVerificationError: Message("its certificate is not trusted"),
        ssl.SSLError: Message("no encrypted connection could be made"),
        httpx2.ConnectError: Message("no connection could be made"),
    }
    found = (words for kind, words in causes.items() if any(isinstance(one, kind) for one in _chain(error)))
    return next(found, Message("the connection was lost"))


class Connection:
    """Blocks, and may be used from any thread."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        import httpx2

        # Loading the certificates takes longer than most requests. An empty context trusts nobody.
        verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http://") else True
        self._client = httpx2.Client(base_url=url, headers=headers, verify=verify)
        self._guard, self._under_way, self._is_closed = threading.Lock(), 0, False

    def close(self) -> None:
        """Left to the last request under way, since httpx2 would lose a socket that is connecting."""
        with self._guard:
            self._is_closed = True
            if not self._under_way:
                self._client.close()

    @contextmanager
    def _held_open(self) -> Iterator[None]:
        with self._guard:
            if self._is_closed:
                raise NoReplyError(Message("the connection was lost"))
            self._under_way += 1
        try:
            yield
        finally:
            with self._guard:
                self._under_way -= 1
            if self._is_closed:
                self.close()

    def ask(
        self,
        method: str,
        path: str,
        content: str | None = None,
        query: Mapping[str, Any] | None = None,
        *,
        wait_s: float,
        connect_s: float | None = None,
    ) -> HttpResponse:
        """`content` is JSON."""
        import httpx2

        headers = {} if content is None else {"Content-Type": "application/json"}
        timeout = httpx2.Timeout(wait_s, connect=min(wait_s, connect_s or wait_s))
        try:
            with self._held_open():
                reply = self._client.request(
                    method, path, content=content, params=query or None, headers=headers, timeout=timeout
                )
        except httpx2.HTTPError as error:
            raise NoReplyError(cause_of(error)) from None
        pause = reply.headers.get("Retry-After", "")
        return HttpResponse(reply.status_code, reply.content, int(pause) if pause.isdecimal() else None)
