"""Requests to any server, and plain words for why one failed.

No redirect is followed, so a token goes to no other address. httpx2 is imported at the first connection,
since most runs make none.
"""

import json
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakSet

from kanban_desktop.model.message import Message
from kanban_desktop.remote import hurry

TOO_SLOW, _LOST = Message("it took too long to answer"), Message("the connection was lost")
_LOOK_EVERY_S, _SLOWEST_BYTES_PER_S = 0.2, 500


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
        httpx2.TimeoutException: TOO_SLOW,
        httpx2.ProxyError: Message("the proxy refused the connection"),
        socket.gaierror: Message("its name was not found"),
        ssl.SSLCertVerificationError: Message("its certificate is not trusted"),
        ssl.SSLError: Message("no encrypted connection could be made"),
        httpx2.ConnectError: Message("no connection could be made"),
    }
    found = (words for kind, words in causes.items() if any(isinstance(one, kind) for one in _chain(error)))
    return next(found, _LOST)


class _Exchange:
    """One request. It has a thread of its own, since not every step of it can be broken off."""

    def __init__(self, sent: int) -> None:
        self.reply: Future[HttpResponse] = Future()
        self.moved_bytes = sent
        self.is_abandoned = False


class Connection:
    """Blocks, and may be used from any thread."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        import httpx2

        # Loading the certificates takes longer than most requests. An empty context trusts nobody.
        verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http://") else True
        self._client = httpx2.Client(base_url=url, headers=headers, verify=verify)
        self._guard, self._under_way, self._is_closed = threading.RLock(), 0, False
        self._sockets: WeakSet[socket.socket] = WeakSet()

    def close(self) -> None:
        """Ends the requests under way. The last closes the client, which would lose a connecting socket."""
        with self._guard:
            self._is_closed = True
            if not self._under_way:
                self._client.close()
            for one in self._sockets:
                with suppress(OSError):
                    # An SSLSocket's own method first drops the encryption, while a thread may be writing.
                    socket.socket.shutdown(one, socket.SHUT_RDWR)

    def _note_socket(self, step: str, info: Mapping[str, Any]) -> None:
        if step.endswith(("connect_tcp.complete", "start_tls.complete")):
            with self._guard:
                self._sockets.add(info["return_value"].get_extra_info("socket"))
                if self._is_closed:
                    self.close()

    @contextmanager
    def _held_open(self) -> Iterator[None]:
        with self._guard:
            if self._is_closed:
                raise NoReplyError(_LOST)
            self._under_way += 1
        try:
            yield
        finally:
            with self._guard:
                self._under_way -= 1
            if self._is_closed:
                self.close()

    def _perform(self, exchange: _Exchange, method: str, path: str, **options: Any) -> None:
        import httpx2

        content, trace = bytearray(), {"trace": self._note_socket}
        try:
            with self._held_open(), self._client.stream(method, path, extensions=trace, **options) as reply:
                for chunk in reply.iter_bytes():
                    if exchange.is_abandoned:
                        return
                    content += chunk
                    exchange.moved_bytes += len(chunk)
        except httpx2.HTTPError as error:
            exchange.reply.set_exception(NoReplyError(cause_of(error)))
        except Exception as error:
            exchange.reply.set_exception(error)
        else:
            pause = reply.headers.get("Retry-After", "")
            retry_after = int(pause) if pause.isdecimal() else None
            exchange.reply.set_result(HttpResponse(reply.status_code, bytes(content), retry_after))

    def ask(
        self,
        method: str,
        path: str,
        content: str | None = None,
        query: Mapping[str, Any] | None = None,
        *,
        wait_s: float,
        connect_s: float | None = None,
        is_hurried: Callable[[], bool] = lambda: False,
    ) -> HttpResponse:
        """`content` is JSON. `is_hurried` is asked meanwhile. A request that is given up may yet arrive."""
        import httpx2

        options = {
            "content": content,
            "params": query or None,
            "headers": {} if content is None else {"Content-Type": "application/json"},
            "timeout": httpx2.Timeout(wait_s, connect=min(wait_s, connect_s or wait_s)),
        }
        exchange, began = _Exchange(len(content or "")), time.monotonic()
        perform = partial(self._perform, exchange, method, path, **options)
        threading.Thread(target=perform, name="request", daemon=True).start()
        try:
            while not wait([exchange.reply], _LOOK_EVERY_S).done:
                if self._is_closed:
                    raise NoReplyError(_LOST)
                age_s = time.monotonic() - began
                # The timeout is for each read, so a trickle would never reach it.
                is_trickling = age_s > wait_s + exchange.moved_bytes / _SLOWEST_BYTES_PER_S
                if (is_hurried() and age_s > hurry.GRACE_S) or is_trickling:
                    raise NoReplyError(TOO_SLOW)
        finally:
            exchange.is_abandoned = True
        return exchange.reply.result()
