"""`kanban admin`. A token is never an argument, which the machine's other users see."""

import os
from argparse import Namespace
from collections.abc import Iterable
from contextlib import closing
from typing import Any
from urllib.parse import quote

from kanban_desktop.cli import board_lookup, output
from kanban_desktop.model.address import USUAL_HOST, USUAL_PORT
from kanban_desktop.model.clock import duration
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.vocabulary import TokenRole
from kanban_desktop.remote import connections
from kanban_desktop.remote.client import Client

Json = dict[str, Any]


def _request(options: Namespace, method: str, route: str, body: Json | None = None) -> Any:
    saved = connections.saved(board_lookup.nearest_folder(options))
    usual = saved.server if saved else f"http://{USUAL_HOST}:{USUAL_PORT}"
    server = connections.given(options.server, None)[0] or usual
    admin_token = os.environ.get("KANBAN_ADMIN_TOKEN", "").strip()
    token = connections.as_token(admin_token) if admin_token else connections.token_for(server)
    with closing(Client(server, token)) as client:
        return client.ask(method, f"admin/{route}", body)


def _print_list(options: Namespace, records: list[Json], lines: Iterable[str]) -> None:
    output.emit(options, records, "\n".join(lines) or "None.")


def list_projects(options: Namespace) -> None:
    projects = _request(options, "GET", "projects")
    _print_list(options, projects, (project["key"] for project in projects))


def add_project(options: Namespace) -> None:
    project = _request(options, "POST", "projects", {"key": options.key})
    output.emit(options, project, project["key"])


def delete_project(options: Namespace) -> None:
    project = _request(options, "DELETE", f"projects/{quote(options.key, safe='')}?force={options.force:d}")
    output.emit(options, project, f"{project['key']} is deleted. Its folder is now {project['kept_in']}")


def _token_line(token: Json) -> str:
    scope = "admin" if token["role"] == TokenRole.ADMIN else ", ".join(token["projects"]) or "no project"
    line = f"{token['id']}  {token['name']}  {scope}"
    return line if token["valid"] else f"{line}  (no longer valid)"


def _projects(options: Namespace) -> list[str]:
    return [key.strip() for key in (options.project or "").split(",") if key.strip()]


def list_tokens(options: Namespace) -> None:
    tokens = _request(options, "GET", "tokens")
    _print_list(options, tokens, map(_token_line, tokens))


def create_token(options: Namespace) -> None:
    body = {
        "name": options.name,
        "role": options.role,
        "projects": _projects(options),
        "expires_in_ms": options.expires_in and duration(options.expires_in),
    }
    token = _request(options, "POST", "tokens", body)
    output.emit(options, token, f"{_token_line(token)}\nShown only now: {token['token']}")


def _change_token(options: Namespace, method: str, action: str = "", body: Json | None = None) -> None:
    token = _request(options, method, f"tokens/{quote(options.id, safe='')}{action}", body)
    output.emit(options, token, _token_line(token))


def grant_token(options: Namespace) -> None:
    if not (projects := _projects(options)):
        raise UsageError("Say which projects, with --project A,B.")
    _change_token(options, "PATCH", body={"projects": projects})


def rename_token(options: Namespace) -> None:
    _change_token(options, "PATCH", body={"name": options.name})


def revoke_token(options: Namespace) -> None:
    _change_token(options, "POST", "/revoke")
