"""The routes under /api/admin."""

from typing import Annotated, Any

from pydantic import Field
from starlette.concurrency import run_in_threadpool

from kanban_desktop.server.requests import AuthorizedRequest, Body, Name
from kanban_desktop.server.tokens import PROJECT


class _Project(Body):
    key: Name


class _Edit(Body):
    name: Name | None = None
    projects: list[Name] | None = None


class _Token(_Edit):
    role: Name = PROJECT
    expires_in_ms: Annotated[int, Field(gt=0, lt=2**50)] | None = None


def _granted(asked: AuthorizedRequest, body: _Edit) -> list[str] | None:
    return body.projects and [asked.host.require(key).project.name for key in body.projects]


async def list_projects(asked: AuthorizedRequest) -> Any:
    return [{"key": key} for key in await run_in_threadpool(asked.host.keys)]


async def add_project(asked: AuthorizedRequest) -> Any:
    await run_in_threadpool(asked.host.add, key := (await asked.body(_Project)).key.strip())
    return {"key": key}


async def delete_project(asked: AuthorizedRequest) -> Any:
    key, force = asked.request.path_params["key"], bool(asked.number("force", 0, 1))
    kept = await run_in_threadpool(asked.host.delete, key, force=force)
    return {"key": key, "kept_in": str(kept)}


async def list_tokens(asked: AuthorizedRequest) -> Any:
    return [token.as_json() for token in asked.host.tokens.listed()]


async def create_token(asked: AuthorizedRequest) -> Any:
    body = await asked.body(_Token)
    token, secret = await run_in_threadpool(
        asked.host.tokens.create, body.name or "", body.role, _granted(asked, body) or (), body.expires_in_ms
    )
    return token.as_json() | {"token": secret}


async def edit_token(asked: AuthorizedRequest) -> Any:
    body, token_id = await asked.body(_Edit), asked.request.path_params["id"]
    return (
        await run_in_threadpool(asked.host.tokens.edit, token_id, body.name, _granted(asked, body))
    ).as_json()


async def revoke_token(asked: AuthorizedRequest) -> Any:
    return (await run_in_threadpool(asked.host.tokens.revoke, asked.request.path_params["id"])).as_json()


ROUTES = (
    ("GET", "projects", list_projects),
    ("POST", "projects", add_project),
    ("DELETE", "projects/{key}", delete_project),
    ("GET", "tokens", list_tokens),
    ("POST", "tokens", create_token),
    ("PATCH", "tokens/{id}", edit_token),
    ("POST", "tokens/{id}/revoke", revoke_token),
)
