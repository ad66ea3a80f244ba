"""The routes of the boards, and the application that has them all."""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from kanban_desktop import __version__
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.ops import task_json
from kanban_desktop.remote import wire
from kanban_desktop.server import admin_routes, operations
from kanban_desktop.server.host import Host
from kanban_desktop.server.hosted_board import HostedBoard
from kanban_desktop.server.requests import AuthorizedRequest, guarded, refusal

_LARGEST_PAGE = 2000


class Routes:
    def __init__(self, host: Host, reap_every_s: float) -> None:
        self._host, self._reap_every_s = host, reap_every_s
        self._news: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._closing = False

    def _wake(self, project: str) -> None:
        if waited_for := self._news.pop(project, None):
            waited_for.set()

    def wake_all(self, *, closing: bool = False) -> None:
        self._closing |= closing
        for project in list(self._news):
            self._wake(project)

    @staticmethod
    async def _wait(news: asyncio.Event, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(news.wait(), seconds)
        return news.is_set()

    async def _projects(self, request: AuthorizedRequest) -> Any:
        token, keys = request.token, await run_in_threadpool(self._host.keys)
        return {"role": token.role, "projects": [{"key": key} for key in keys if token.reaches(key)]}

    async def _op(self, request: AuthorizedRequest) -> Any:
        call = await request.body(operations.Call)
        about = await request.hosted(call.project), request.token, call
        if call.client:
            return await run_in_threadpool(operations.for_own_client, *about, call.client, self._host.term_ms)
        session = request.http.headers.get("X-Kanban-Session", "")
        return await run_in_threadpool(operations.for_script, *about, session)

    async def _board(self, request: AuthorizedRequest) -> Any:
        board = (await request.hosted(request.project)).board.snapshot()
        start, limit, cards = (
            request.number("offset", 0),
            request.number("limit", 500, _LARGEST_PAGE),
            list(board),
        )
        return {
            "columns": [{"id": one.id, "title": one.title, "role": one.role} for one in board.columns],
            "tasks": [task_json.brief(board, card, request.project) for card in cards[start : start + limit]],
            "total": len(cards),
            "truncated": start + limit < len(cards),
        }

    async def _events(self, request: AuthorizedRequest) -> Any:
        feed, after = (await request.hosted(request.project)).feed, request.number("after", 0)
        rows = await run_in_threadpool(feed.after, after, request.number("limit", 200, _LARGEST_PAGE))
        return {"events": [json.loads(event) for *_, event in rows], "cursor": rows[-1][0] if rows else after}

    async def _state(self, request: AuthorizedRequest) -> Any:
        hosted, since = await request.hosted(request.project), request.http.query_params.get("since", "")
        operations.refuse_other_wire(request.number("wire", 0))
        news = self._news[request.project]
        if since == hosted.cursor and not self._closing:
            await self._wait(news, request.number("wait", 0, wire.WAIT_S))
        return await run_in_threadpool((await request.hosted(request.project)).state, since)

    async def _server_sent_events(
        self, request: AuthorizedRequest, hosted: HostedBoard, after: int
    ) -> AsyncIterator[str]:
        yield f"retry: 1000\nid: {after}\n\n"
        while not self._closing:
            news = self._news[request.project]
            try:
                if await request.hosted(request.project) is not hosted:
                    return
            except BoardError as error:
                yield f"event: auth_expired\ndata: {wire.dumps(wire.of_error(error))}\n\n"
                return
            if rows := await run_in_threadpool(hosted.feed.after, after, 200):
                after = rows[-1][0]
                # A type may come from a client, and a line break in it would forge an event.
                names = (re.sub(r"\W", "_", kind) for _, kind, _ in rows)
                yield "".join(
                    f"id: {row[0]}\nevent: {name}\ndata: {row[2]}\n\n"
                    for row, name in zip(rows, names, strict=True)
                )
            elif not await self._wait(news, wire.WAIT_S):
                yield ": still here\n\n"

    async def _stream(self, request: AuthorizedRequest) -> Response:
        hosted = await request.hosted(request.project)
        after = request.number("after", hosted.feed.last, text=request.http.headers.get("Last-Event-ID", ""))
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(
            self._server_sent_events(request, hosted, after), headers=headers, media_type="text/event-stream"
        )

    async def _as_admin(
        self, handler: Callable[[AuthorizedRequest], Awaitable[Any]], request: AuthorizedRequest
    ) -> Any:
        request.token.require_admin()
        answer = await handler(request)
        # Whoever waits must show their token again.
        self.wake_all()
        return answer

    async def _reap_forever(self) -> None:
        while True:
            await asyncio.sleep(self._reap_every_s)
            await run_in_threadpool(self._host.reap)

    @asynccontextmanager
    async def _lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()

        def wake(project: str) -> None:
            loop.call_soon_threadsafe(self._wake, project)

        self._host.wake, reaping = wake, asyncio.create_task(self._reap_forever())
        try:
            yield
        finally:
            self._host.wake = lambda _project: None
            reaping.cancel()

    def app(self) -> Starlette:
        async def health(_request: Request) -> Response:
            return JSONResponse({"ok": True, "version": __version__})

        def unknown(_request: Request, error: Exception) -> Response:
            assert isinstance(error, HTTPException)
            return refusal(UsageError(Message("The server has no such route.")), error.status_code)

        handlers: list[tuple[str, str, Callable[[AuthorizedRequest], Awaitable[Any]]]] = [
            ("GET", "projects", self._projects),
            ("POST", "op", self._op),
            ("GET", "board", self._board),
            ("GET", "events", self._events),
            ("GET", "stream", self._stream),
            ("GET", "state", self._state),
            *(
                (method, f"admin/{path}", partial(self._as_admin, one))
                for method, path, one in admin_routes.ROUTES
            ),
        ]
        routes = [
            Route(f"/api/{path}", guarded(self._host, one), methods=[method])
            for method, path, one in handlers
        ]
        return Starlette(
            routes=[Route("/api/health", health), *routes],
            exception_handlers={HTTPException: unknown},
            lifespan=self._lifespan,
        )
