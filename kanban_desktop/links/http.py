"""Requests to a link's server, of which none is sent after a Stop."""

import json
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from kanban_desktop.links.downloads import Download, fetch
from kanban_desktop.links.link import Link
from kanban_desktop.links.ticket import OfflineError
from kanban_desktop.model.address import is_loopback
from kanban_desktop.model.message import Message
from kanban_desktop.remote.http import Connection, HttpResponse, NoReplyError
from kanban_desktop.remote.hurry import is_hurried_by

TIMEOUT_S = 30.0
_LONGEST_REFUSAL = 1_000_000


class LinkResponse(NamedTuple):
    status: int
    body: Any
    # Seconds, where the server asks for a pause.
    retry_after: float | None


class LinkHttp:
    def __init__(self, link: Link, token: str, stop: threading.Event) -> None:
        self.url, self._label, self._stop = link.url, link.label, stop
        self._headers = link.spec.auth.headers(token)
        self._connection = Connection(link.url, self._headers)

    def close(self) -> None:
        self._connection.close()

    def pause(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise OfflineError(Message("The sync was stopped."))

    def _fetch(self, url: str, headers: Mapping[str, str], most_bytes: int) -> Download:
        return fetch(url, headers, most_bytes=most_bytes, wait_s=TIMEOUT_S, check=lambda: self.pause(0))

    def download(self, url: str, *, most_bytes: int) -> Download:
        """Without the token, wherever it is. Raises NoReplyError, which says nothing of the link's server."""
        is_local, link_is_local = (is_loopback(urlsplit(one).hostname or "") for one in (url, self.url))
        if is_local and not link_is_local:
            raise NoReplyError(Message("its address is one of this computer's"))
        return self._fetch(url, {}, most_bytes)

    def ask(
        self, method: str, path: str, body: Any = None, *, expects_redirect: bool = False, **query: Any
    ) -> LinkResponse:
        """`expects_redirect` is for a plain GET of a file. A redirect's address is then the reply's body."""
        self.pause(0)
        content = None if body is None else json.dumps(body, ensure_ascii=False)
        try:
            if expects_redirect:
                found = self._fetch(f"{self.url}{path}", self._headers, _LONGEST_REFUSAL)
                if found.location:
                    return LinkResponse(found.status, found.location, None)
                reply = HttpResponse(found.status, found.content, found.retry_after)
            else:
                reply = self._connection.ask(
                    method,
                    path,
                    content,
                    query,
                    wait_s=TIMEOUT_S,
                    is_hurried=lambda: is_hurried_by(self._stop),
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
