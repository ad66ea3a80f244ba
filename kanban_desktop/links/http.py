"""Requests to a link's server, of which none is sent after a Stop."""

import json
import threading
from typing import Any, NamedTuple

from kanban_desktop.links.link import Link
from kanban_desktop.links.ticket import OfflineError
from kanban_desktop.model.message import Message
from kanban_desktop.remote.http import Connection, NoReplyError
from kanban_desktop.remote.hurry import is_hurried_by

TIMEOUT_S = 30.0


class LinkResponse(NamedTuple):
    status: int
    body: Any
    # Seconds, where the server asks for a pause.
    retry_after: float | None


class LinkHttp:
    def __init__(self, link: Link, token: str, stop: threading.Event) -> None:
        self._label, self._stop = link.label, stop
        self._connection = Connection(link.url, {"X-API-Key": token} if token else {})

    def close(self) -> None:
        self._connection.close()

    def pause(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise OfflineError(Message("The sync was stopped."))

    def ask(self, method: str, path: str, body: Any = None, **query: Any) -> LinkResponse:
        self.pause(0)
        content = None if body is None else json.dumps(body, ensure_ascii=False)
        try:
            reply = self._connection.ask(
                method, path, content, query, wait_s=TIMEOUT_S, is_hurried=lambda: is_hurried_by(self._stop)
            )
        except NoReplyError as cause:
            raise OfflineError(
                Message("{link} cannot be reached: {cause}.", link=self._label, cause=cause)
            ) from None
        try:
            values = reply.json()
        except ValueError:
            if reply.status != 429:
                raise OfflineError(
                    Message(
                        "The reply ({status}) is not {link}'s. Is the address right?",
                        status=reply.status,
                        link=self._label,
                    )
                ) from None
            values = None
        return LinkResponse(reply.status, values, reply.retry_after)
