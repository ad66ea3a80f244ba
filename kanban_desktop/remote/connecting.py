"""Asking a server what a token reaches, and connecting a folder to one of those projects."""

from contextlib import closing
from typing import NamedTuple

from kanban_desktop.model.address import Address, as_project
from kanban_desktop.model.errors import ForbiddenError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import TokenRole
from kanban_desktop.remote import connections
from kanban_desktop.remote.client import Client
from kanban_desktop.store.folder import BoardFolder


class TokenScope(NamedTuple):
    is_admin: bool
    projects: list[str]


def reach_of(server: str, token: str = "") -> TokenScope:
    with closing(Client(server, token or connections.token_for(server))) as client:
        reply = client.ask("GET", "projects", wait_s=10)
    return TokenScope(reply["role"] == TokenRole.ADMIN, [as_project(one["key"]) for one in reply["projects"]])


def connect(folder: BoardFolder, address: Address, token: str = "") -> None:
    """A token that is given goes to the keyring, once the server has taken it."""
    if address.project not in (projects := reach_of(address.server, token).projects):
        raise ForbiddenError(
            Message("The token reaches no project {project}.", project=quoted(address.project)),
            projects=projects,
        )
    if token:
        connections.save_token(address.server, token)
    connections.save(folder, address)
