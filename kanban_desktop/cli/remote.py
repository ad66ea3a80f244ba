"""`kanban remote` and `kanban admin`. A token is never an argument, which the machine's other users see."""

import getpass
import os
import sys
from argparse import Namespace
from contextlib import closing
from typing import Any
from urllib.parse import quote

from kanban_desktop.cli import output
from kanban_desktop.model.address import USUAL_HOST, USUAL_PORT, is_in_the_clear
from kanban_desktop.model.clock import duration
from kanban_desktop.model.errors import AuthError, UsageError
from kanban_desktop.remote import connecting, connections
from kanban_desktop.remote.client import Client
from kanban_desktop.store.folder import BoardFolder


def _typed_token(options: Namespace, server: str) -> str:
    """Empty if there is one already."""
    if options.token_stdin:
        return connections.as_token(sys.stdin.read(200))
    try:
        connections.token_for(server)
    except AuthError:
        if not sys.stdin.isatty():
            raise
        return connections.as_token(getpass.getpass("Token: "))
    return ""


def _connect(options: Namespace, folder: BoardFolder) -> None:
    if not (address := connections.address_of(folder, options.server, options.project)):
        raise UsageError("Say which server, with --server.")
    if is_in_the_clear(address.server):
        output.warn("With http:// the token crosses the network in the clear.")
    connecting.connect(folder, address, _typed_token(options, address.server))
    if folder.columns.exists():
        output.warn(f"The cards in {folder.root} stay as they are, and are not used while it is connected.")


def remote(options: Namespace, folder: BoardFolder) -> None:
    if options.verb == "remote connect":
        _connect(options, folder)
    elif options.verb == "remote disconnect":
        connections.forget(folder)
    address = connections.address_of(folder, options.server, options.project)
    values = {"folder": str(folder.project), "server": None, "project": None, "machine": None}
    if address:
        values |= {**address._asdict(), "machine": connections.machine_of(folder)}
    words = (
        "{folder} works on {project} at {server}, as {machine}."
        if address
        else "{folder} is connected to no server."
    )
    output.emit(options, values, words.format_map(values))


def _request(options: Namespace) -> tuple[str, str, dict[str, Any] | None]:
    _, kind, verb = options.verb.split()
    projects = [key.strip() for key in (options.project or "").split(",") if key.strip()]
    if verb == "list":
        return "GET", f"{kind}s", None
    if verb == "add":
        return "POST", "projects", {"key": options.key}
    if verb == "delete":
        return "DELETE", f"projects/{quote(options.key, safe='')}?force={options.force:d}", None
    if verb == "create":
        lasts = options.expires_in and duration(options.expires_in)
        return (
            "POST",
            "tokens",
            {"name": options.name, "role": options.role, "projects": projects, "expires_in_ms": lasts},
        )
    route = f"tokens/{quote(options.id, safe='')}"
    if verb == "revoke":
        return "POST", f"{route}/revoke", None
    if verb == "grant" and not projects:
        raise UsageError("Say which projects, with --project A,B.")
    return "PATCH", route, {"projects": projects} if verb == "grant" else {"name": options.name}


def _told(one: dict[str, Any]) -> str:
    if "key" in one:
        return str(one["key"]) + f" is deleted. Its folder is now {one.get('kept_in')}" * ("kept_in" in one)
    reach = "admin" if one["role"] == "admin" else ", ".join(one["projects"]) or "no project"
    line = f"{one['id']}  {one['name']}  {reach}" + "  (no longer valid)" * (not one["valid"])
    return line + f"\nShown only now: {one.get('token')}" * ("token" in one)


def admin(options: Namespace, folder: BoardFolder) -> None:
    kept = connections.saved(folder)
    server = connections.given(options.server, None)[0] or (
        kept.server if kept else f"http://{USUAL_HOST}:{USUAL_PORT}"
    )
    own = os.environ.get("KANBAN_ADMIN_TOKEN", "").strip()
    method, route, body = _request(options)
    with closing(
        Client(server, connections.as_token(own) if own else connections.token_for(server))
    ) as client:
        data = client.ask(method, f"admin/{route}", body)
    output.emit(options, data, "\n".join(map(_told, data if isinstance(data, list) else [data])) or "None.")
