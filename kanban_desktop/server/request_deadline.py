"""Dropping a connection whose request does not arrive. Uvicorn times only the pause between two requests."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

# For a TLS handshake, and then for a request's line and headers.
HEAD_S = 10.0
# A body may pause for this long, and must otherwise keep up this rate.
BODY_PAUSE_S, BODY_BYTES_PER_S = 20.0, 500


class DeadlineProtocol(H11Protocol):
    """No time runs once a request is whole, so a long poll or a stream lasts as long as it likes."""

    _timer: asyncio.TimerHandle | None = None
    # Which part of which request the timer is for.
    _awaited: tuple[object, object] | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._set_deadline()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._set_deadline(len(data))

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._set_deadline()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drop_at(None)
        super().connection_lost(exc)

    def _set_deadline(self, received: int = 0) -> None:
        state, now = self.conn.their_state, self.loop.time()
        before, self._awaited = self._awaited, (state, self.cycle)
        if state not in (h11.IDLE, h11.SEND_BODY) or self.transport.is_closing():
            self._drop_at(None)
        elif self._awaited != before:
            self._drop_at(now + (HEAD_S if state is h11.IDLE else BODY_PAUSE_S))
        elif state is h11.SEND_BODY and self._timer:
            self._drop_at(min(self._timer.when() + received / BODY_BYTES_PER_S, now + BODY_PAUSE_S))

    def _drop_at(self, moment: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None if moment is None else self.loop.call_at(moment, self._drop)

    def _drop(self) -> None:
        if self.flow.read_paused:
            # It is the server that is behind.
            self._drop_at(self.loop.time() + BODY_PAUSE_S)
        elif self.conn.their_state is h11.IDLE and self.transport.get_write_buffer_size():
            # The last reply is still on its way to a slow reader.
            self.transport.close()
        else:
            # `close` would wait for the other side's part in ending TLS.
            self.transport.abort()
