"""OpenViking's requests."""

import hashlib
from typing import Any

from kanban_desktop.links.http import LinkHttp
from kanban_desktop.links.ticket import OfflineError, StaleError
from kanban_desktop.model.errors import AuthError, BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import shortened

# A file is locked until it has been indexed, which takes ten seconds with a slow model.
_BUSY_PAUSES_S = (0.2, 0.3, 0.5, 1, 1, 2, 2, 3, 5, 5, 10)
# Without this the server stops at 256 lines, and does not say so.
MOST_LINES = 1_000_000


class VikingRefusedError(BoardError):
    def __init__(self, kind: str, message: str) -> None:
        super().__init__(
            Message("OpenViking refused ({kind}): {message}", kind=kind, message=shortened(message, 200))
        )
        self.kind = kind


class VikingApi:
    def __init__(self, http: LinkHttp) -> None:
        self._http, self.can_swap = http, True

    def pause(self, seconds: float) -> None:
        self._http.pause(seconds)

    def ask(self, method: str, route: str, body: Any = None, **query: Any) -> Any:
        status, reply, _ = self._http.ask(method, f"/api/v1/{route}", body, **query)
        if reply.get("status") == "ok":
            return reply["result"]
        error = reply.get("error") or {}
        code, message = str(error.get("code", status)), str(error.get("message", ""))
        if code == "UNAUTHENTICATED" or "API keys cannot" in message:
            raise AuthError(
                Message("OpenViking has rejected the key: {message}", message=shortened(message, 200))
            )
        if status >= 500 or status == 429 or not error:
            raise OfflineError(
                Message(
                    "OpenViking replied with error {status}: {message}",
                    status=status,
                    message=shortened(message, 200),
                )
            )
        is_busy = (error.get("details") or {}).get("conflict_type") == "path_busy"
        raise VikingRefusedError("BUSY" if is_busy else code, message)

    def unless_missing(self, method: str, route: str, body: Any = None, **query: Any) -> Any:
        try:
            return self.ask(method, route, body, **query)
        except VikingRefusedError as error:
            if error.kind != "NOT_FOUND":
                raise
        return None

    def read(self, uri: str) -> str | None:
        found: str | None = self.unless_missing("GET", "content/read", uri=uri, raw="true")
        return found

    def make_folder(self, uri: str) -> None:
        if not self.unless_missing("GET", "fs/stat", uri=uri):
            try:
                self.ask("POST", "fs/mkdir", {"uri": uri})
            except VikingRefusedError as error:
                if error.kind not in ("CONFLICT", "ALREADY_EXISTS", "BUSY"):
                    raise

    def _write(self, uri: str, content: str, mode: str, was: str | None = None) -> None:
        for pause in _BUSY_PAUSES_S:
            # Without compare-and-swap, this is as close to it as one can get.
            if was is not None and self.read(uri) != was:
                raise StaleError(Message("The task has just been changed."))
            try:
                self.ask("POST", "content/write", {"uri": uri, "content": content, "mode": mode})
                return
            except VikingRefusedError as error:
                if error.kind != "BUSY":
                    raise
            self.pause(pause)
        raise BoardError(Message("OpenViking is still indexing the task."))

    def create(self, uri: str, content: str) -> None:
        self._write(uri, content, "create")

    def _swap(self, board: str, operations: list[dict[str, str]], *, index: bool) -> None:
        body = {"root_uri": board, "operations": operations, "wait": False} | (
            {} if index else {"defer_processing": True}
        )
        for pause in _BUSY_PAUSES_S:
            try:
                self.ask("POST", "content/batch-write", body)
                return
            except VikingRefusedError as error:
                if error.kind == "CONFLICT":
                    raise StaleError(Message("The task has just been changed.")) from error
                if error.kind != "BUSY":
                    raise
            self.pause(pause)
        raise BoardError(Message("OpenViking is still indexing the task."))

    def replace(self, uri: str, was: str, text: str, archive: str, entry: str, *, index: bool) -> None:
        """The task and its archive's entry as one, where the server can. Only indexing locks it."""
        has_archive = bool(entry) and self.unless_missing("GET", "fs/stat", uri=archive)
        mode = "append" if has_archive else "create"
        task = {
            "uri": uri,
            "content": text,
            "mode": "replace",
            "expected_sha256": hashlib.sha256(was.encode()).hexdigest(),
        }
        operations = [{"uri": archive, "content": entry, "mode": mode}, task] if entry else [task]
        # The first version that can swap cannot defer.
        for indexes in dict.fromkeys((index, True)) if self.can_swap else ():
            try:
                self._swap(uri.rpartition("/")[0], operations, index=indexes)
                return
            except VikingRefusedError as error:
                if error.kind != "INVALID_ARGUMENT":
                    raise
        self.can_swap = False
        if self.read(uri) != was:
            raise StaleError(Message("The task has just been changed."))
        # The archive first, so that text is never in neither. A round that was cut off may have written it.
        if entry and not (has_archive and str(self.read(archive)).endswith(entry.split("\n", 2)[2])):
            self.make_folder(archive.rpartition("/")[0])
            self._write(archive, entry, mode)
        self._write(uri, text, "replace", was)
