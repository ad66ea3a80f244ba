"""Requests to a link's server. No redirect is followed, so the token goes to no other address."""

import threading
from typing import Any, NamedTuple

from kanban_desktop.links.link import Link
from kanban_desktop.links.ticket import OfflineError

TIMEOUT_S = 30.0


class Answer(NamedTuple):
    status: int
    body: Any
    # Seconds, where the server asks for a pause.
    retry_after: float | None


class Http:
    def __init__(self, link: Link, token: str, stop: threading.Event) -> None:
        import httpx2

        self._label, self._stop = link.label, stop
        self._client = httpx2.Client(
            base_url=link.url, headers={"X-API-Key": token} if token else {}, timeout=TIMEOUT_S
        )

    def close(self) -> None:
        self._client.close()

    def pause(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise OfflineError("The sync was stopped.")

    def ask(self, method: str, path: str, body: Any = None, **query: Any) -> Answer:
        import httpx2

        self.pause(0)
        try:
            reply = self._client.request(method, path, json=body, params=query or None)
        except httpx2.HTTPError as error:
            raise OfflineError(f"{self._label} cannot be reached ({type(error).__name__}).") from None
        told = reply.headers.get("Retry-After", "")
        try:
            values = reply.json() if reply.status_code != 204 else None
        except ValueError:
            if reply.status_code != 429:
                raise OfflineError(
                    f"The reply ({reply.status_code}) is not {self._label}'s. Is the address right?"
                ) from None
            values = None
        return Answer(reply.status_code, values, float(told) if told.isdecimal() else None)
