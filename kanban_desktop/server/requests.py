"""What every route does: the token, the body's limits, and the envelope of its answer."""

import json
import logging
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NamedTuple, NoReturn, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from kanban_desktop.model import errors
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.remote import wire
from kanban_desktop.remote.client import MAX_REQUEST_BYTES, TOO_LARGE
from kanban_desktop.server.host import Host
from kanban_desktop.server.hosted_board import HostedBoard
from kanban_desktop.server.tokens import Token

T = TypeVar("T")
Name = Annotated[str, Field(max_length=200)]
log = logging.getLogger(__name__)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TooLargeError(UsageError):
    def __init__(self) -> None:
        super().__init__(TOO_LARGE)


class ServerFaultError(BoardError):
    code = errors.INTERNAL
    name = "INTERNAL"

    def __init__(self, cause: Exception) -> None:
        # Only its type, since its text may hold a path or a secret.
        super().__init__(Message("This is a fault in the server: {error}.", error=type(cause).__name__))


_STATUS = {
    ServerFaultError: 500,
    TooLargeError: 413,
    UsageError: 400,
    errors.AuthError: 401,
    errors.ForbiddenError: 403,
    errors.NoBoardError: 404,
    errors.MissingCardError: 404,
    errors.ConflictError: 409,
    errors.BusyError: 503,
    BoardError: 422,
}


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")


def _parsed(content: bytes, kind: type[T]) -> T:
    try:
        values = json.loads(content, parse_constant=_not_a_number)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The request's body is not JSON: {error}.") from None
    found: T = wire.checked("body", kind, values)
    return found


class AuthorizedRequest(NamedTuple):
    http: Request
    host: Host

    @property
    def token(self) -> Token:
        """Looked up each time, since it may be revoked while a request waits."""
        headers = self.http.headers
        scheme, _, bearer = headers.get("Authorization", "").partition(" ")
        secret = headers.get("X-Kanban-Key") or (bearer if scheme.lower() == "bearer" else "")
        return self.host.tokens.of(secret.strip())

    async def body(self, kind: type[T]) -> T:
        if int(self.http.headers.get("Content-Length", 0)) > MAX_REQUEST_BYTES:
            raise TooLargeError
        content = bytearray()
        async for chunk in self.http.stream():
            content += chunk
            if len(content) > MAX_REQUEST_BYTES:
                raise TooLargeError
        return await run_in_threadpool(_parsed, bytes(content), kind)

    def number(self, name: str, default: int, most: int = 2**62, text: str = "") -> int:
        if not (text := text or self.http.query_params.get(name, "")):
            return default
        if not (text.isdecimal() and len(text) < 20 and int(text) <= most):
            raise UsageError(f"`{name}` takes a whole number from 0 to {most}.")
        return int(text)

    async def hosted(self, project: str) -> HostedBoard:
        """The grant comes first, so that a token does not learn which other projects there are."""
        if not project:
            raise UsageError(Message("Say which project."))
        self.token.require(project)
        return await run_in_threadpool(self.host.hosted, project)

    @property
    def project(self) -> str:
        return self.http.query_params.get("project", "")


def refusal(error: BoardError, status: int | None = None) -> Response:
    status = status or next(code for kind, code in _STATUS.items() if isinstance(error, kind))
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(
        wire.dumps({"ok": False, "error": wire.of_error(error)}), status, headers, "application/json"
    )


def guarded(
    host: Host, handler: Callable[[AuthorizedRequest], Awaitable[Any]]
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(http: Request) -> Response:
        request = AuthorizedRequest(http, host)
        try:
            if http.query_params.keys() & {"key", "token", "access_token"}:
                raise UsageError("A token is taken in a header only, since addresses end up in logs.")
            # Before its body is read.
            _ = request.token
            if isinstance(data := await handler(request), Response):
                return data
            return Response(
                await run_in_threadpool(wire.dumps, {"ok": True, "data": data}), media_type="application/json"
            )
        except BoardError as error:
            return refusal(error)
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            log.exception("%s failed", http.url.path)
            return refusal(ServerFaultError(error))

    return endpoint
