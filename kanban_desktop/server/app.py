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
from kanban_desktop.ops import task_json
from kanban_desktop.remote import wire
from kanban_desktop.server import admin_routes, operations
from kanban_desktop.server.host import Host
from kanban_desktop.server.hosted_board import HostedBoard
from kanban_desktop.server.requests import AuthorizedRequest, guarded, refusal

_MOST = 2000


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

    async def _projects(self, asked: AuthorizedRequest) -> Any:
        token, keys = asked.token, await run_in_threadpool(self._host.keys)
        return {"role": token.role, "projects": [{"key": key} for key in keys if token.reaches(key)]}

    async def _op(self, asked: AuthorizedRequest) -> Any:
        call = await asked.body(operations.Call)
        about = await asked.hosted(call.project), asked.token, call
        if call.client:
            return await run_in_threadpool(operations.for_own_client, *about, call.client, self._host.term_ms)
        session = asked.request.headers.get("X-Kanban-Session", "")
        return await run_in_threadpool(operations.for_script, *about, session)

    async def _board(self, asked: AuthorizedRequest) -> Any:
        board = (await asked.hosted(asked.project)).board.snapshot()
        start, limit, cards = asked.number("offset", 0), asked.number("limit", 500, _MOST), list(board)
        return {
            "columns": [{"id": one.id, "title": one.title, "role": one.role} for one in board.columns],
            "tasks": [task_json.brief(board, card, asked.project) for card in cards[start : start + limit]],
            "total": len(cards),
            "truncated": start + limit < len(cards),
        }

    async def _events(self, asked: AuthorizedRequest) -> Any:
        feed, after = (await asked.hosted(asked.project)).feed, asked.number("after", 0)
        rows = await run_in_threadpool(feed.after, after, asked.number("limit", 200, _MOST))
        return {"events": [json.loads(told) for *_, told in rows], "cursor": rows[-1][0] if rows else after}

    async def _state(self, asked: AuthorizedRequest) -> Any:
        hosted, since = await asked.hosted(asked.project), asked.request.query_params.get("since", "")
        operations.refuse_other_wire(asked.number("wire", 0))
        news = self._news[asked.project]
        if since == hosted.cursor and not self._closing:
            await self._wait(news, asked.number("wait", 0, wire.WAIT_S))
        return await run_in_threadpool((await asked.hosted(asked.project)).state, since)

    async def _tell(self, asked: AuthorizedRequest, hosted: HostedBoard, after: int) -> AsyncIterator[str]:
        yield f"retry: 1000\nid: {after}\n\n"
        while not self._closing:
            news = self._news[asked.project]
            try:
                if await asked.hosted(asked.project) is not hosted:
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

    async def _stream(self, asked: AuthorizedRequest) -> Response:
        hosted = await asked.hosted(asked.project)
        after = asked.number("after", hosted.feed.last, text=asked.request.headers.get("Last-Event-ID", ""))
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(
            self._tell(asked, hosted, after), headers=headers, media_type="text/event-stream"
        )

    async def _as_admin(
        self, handler: Callable[[AuthorizedRequest], Awaitable[Any]], asked: AuthorizedRequest
    ) -> Any:
        asked.token.require_admin()
        answer = await handler(asked)
        # Whoever waits must show their token again.
        self.wake_all()
        return answer

    async def _keep_reaping(self) -> None:
        while True:
            await asyncio.sleep(self._reap_every_s)
            await run_in_threadpool(self._host.reap)

    @asynccontextmanager
    async def _lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()

        def wake(project: str) -> None:
            loop.call_soon_threadsafe(self._wake, project)

        self._host.wake, reaping = wake, asyncio.create_task(self._keep_reaping())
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
            return refusal(UsageError("The server has no such route."), error.status_code)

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
