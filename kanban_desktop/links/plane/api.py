"""Plane's requests: within its rate limit, page by page, and with its errors in our words."""

import time
from collections.abc import Iterator
from typing import Any

from kanban_desktop.links.http import LinkHttp, LinkResponse
from kanban_desktop.links.ticket import OfflineError
from kanban_desktop.model.errors import AuthError, BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line, printable, shortened

REQUESTS, WINDOW_S = 60, 61.0
# Left over by what can wait, so that a claim or a report need not.
_RESERVE = 12
PAGE = 100
_LONGEST_PAUSE_S = 120


def _words(body: Any) -> str:
    """An error is {"detail": text}, {"error": text}, or lists of texts by field."""
    if isinstance(body, dict):
        if plain := body.get("detail") or body.get("error") or body.get("error_message"):
            return _words(plain)
        return " ".join(f"{key}: {_words(value)}" for key, value in body.items())
    return " ".join(map(_words, body)) if isinstance(body, list) else one_line(printable(str(body)))


class PlaneApi:
    def __init__(self, http: LinkHttp, memory: dict[str, Any]) -> None:
        """`memory` outlasts the process, since cron starts a new one each time."""
        self._http, self._memory = http, memory

    def _recent(self) -> list[float]:
        now = time.time()
        recent: list[float] = [at for at in self._memory.get("asked_at", ()) if 0 <= now - at < WINDOW_S]
        self._memory["asked_at"] = recent
        return recent

    def spare(self) -> int:
        return REQUESTS - _RESERVE - len(self._recent())

    def _wait_for_turn(self) -> None:
        if (left := self._memory.get("resume_at", 0) - time.time()) > _LONGEST_PAUSE_S:
            raise OfflineError(Message("Plane has asked for a pause."))
        self._http.pause(max(left, 0))
        while len(recent := self._recent()) >= REQUESTS:
            self._http.pause(recent[0] + WINDOW_S - time.time())

    def ask(
        self, method: str, path: str, body: Any = None, *, allowing: tuple[int, ...] = (), **query: Any
    ) -> LinkResponse:
        for _ in range(3):
            self._wait_for_turn()
            try:
                answer = self._http.ask(method, f"/api/v1/{path}/", body, **query)
            finally:
                self._memory["asked_at"].append(time.time())
            if answer.status != 429:
                break
            self._memory["resume_at"] = time.time() + min(answer.retry_after or WINDOW_S, 3600)
        detail = shortened(_words(answer.body), 200)
        if answer.status == 401 or (answer.status == 403 and "token" in detail):
            raise AuthError(Message("Plane has rejected the token."))
        if answer.status < 300 or answer.status in allowing:
            return answer
        kind = BoardError if answer.status in (400, 403, 404, 409) else OfflineError
        raise kind(
            Message("Plane replied with error {status}: {detail}", status=answer.status, detail=detail)
        )

    def each_page(self, path: str, size: int = PAGE, **query: Any) -> Iterator[Any]:
        cursor: dict[str, Any] = {}
        while True:
            # A cursor without `per_page` would skip rows. The last page has one too.
            yield (page := self.ask("GET", path, per_page=size, **cursor, **query).body)
            if not (page["next_page_results"] and page["results"]):
                return
            cursor = {"cursor": page["next_cursor"]}

    def pages(self, path: str, **query: Any) -> Iterator[Any]:
        """The rows of all pages."""
        return (row for page in self.each_page(path, **query) for row in page["results"])
