"""The routes under /api/admin."""

from typing import Annotated, Any

from pydantic import Field
from starlette.concurrency import run_in_threadpool

from kanban_desktop.model.vocabulary import TokenRole
from kanban_desktop.server.requests import AuthorizedRequest, Body, Name


class _Project(Body):
    key: Name


class _Edit(Body):
    name: Name | None = None
    projects: list[Name] | None = None


class _Token(_Edit):
    role: Name = TokenRole.PROJECT
    expires_in_ms: Annotated[int, Field(gt=0, lt=2**50)] | None = None


def _granted(request: AuthorizedRequest, body: _Edit) -> list[str] | None:
    if body.projects is None:
        return None
    return [request.host.require(key).project.name for key in body.projects]


async def list_projects(request: AuthorizedRequest) -> Any:
    return [{"key": key} for key in await run_in_threadpool(request.host.keys)]


async def add_project(request: AuthorizedRequest) -> Any:
    await run_in_threadpool(request.host.add, key := (await request.body(_Project)).key.strip())
    return {"key": key}


async def delete_project(request: AuthorizedRequest) -> Any:
    key, force = request.http.path_params["key"], bool(request.number("force", 0, 1))
    moved_to = await run_in_threadpool(request.host.delete, key, force=force)
    return {"key": key, "kept_in": str(moved_to)}


async def list_tokens(request: AuthorizedRequest) -> Any:
    return [token.as_json() for token in request.host.tokens.listed()]


async def create_token(request: AuthorizedRequest) -> Any:
    body = await request.body(_Token)
    token, secret = await run_in_threadpool(
        request.host.tokens.create,
        body.name or "",
        body.role,
        _granted(request, body) or (),
        body.expires_in_ms,
    )
    return token.as_json() | {"token": secret}


async def edit_token(request: AuthorizedRequest) -> Any:
    body, token_id = await request.body(_Edit), request.http.path_params["id"]
    return (
        await run_in_threadpool(request.host.tokens.edit, token_id, body.name, _granted(request, body))
    ).as_json()


async def revoke_token(request: AuthorizedRequest) -> Any:
    return (await run_in_threadpool(request.host.tokens.revoke, request.http.path_params["id"])).as_json()


ROUTES = (
    ("GET", "projects", list_projects),
    ("POST", "projects", add_project),
    ("DELETE", "projects/{key}", delete_project),
    ("GET", "tokens", list_tokens),
    ("POST", "tokens", create_token),
    ("PATCH", "tokens/{id}", edit_token),
    ("POST", "tokens/{id}/revoke", revoke_token),
)
