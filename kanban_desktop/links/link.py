"""The links of a board. They are the user's: a board's files must not say where a token is sent."""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from kanban_desktop.model.address import as_server
from kanban_desktop.model.errors import AuthError, BoardError, UsageError
from kanban_desktop.model.events import id_from
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import Status
from kanban_desktop.settings import link_files, system_keyring
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder

# From one whole sync to the next.
EVERY_S = 60.0


class LinkKind(StrEnum):
    PLANE = "plane"
    OPENVIKING = "openviking"


PLANE: str = LinkKind.PLANE
OPENVIKING: str = LinkKind.OPENVIKING
LABELS: dict[str, str] = {LinkKind.PLANE: "Plane", LinkKind.OPENVIKING: "OpenViking"}
USUAL_URLS: dict[str, str] = {
    LinkKind.PLANE: "https://api.plane.so",
    LinkKind.OPENVIKING: "http://127.0.0.1:1933",
}
USUAL_VARIABLES: dict[str, str] = {LinkKind.PLANE: "PLANE_API_KEY", LinkKind.OPENVIKING: "OPENVIKING_API_KEY"}
USUAL_STATES: dict[str, str] = {
    Status.TODO: "Todo",
    Status.DOING: "In Progress",
    Status.BLOCKED: "Blocked",
    Status.REVIEW: "In Review",
}
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")


@dataclass(frozen=True)
class Link:
    name: str
    kind: str
    url: str
    # The variable that holds the token. Without one it is in the keyring, if the server needs any.
    token_variable: str = ""
    has_token: bool = False
    # Plane's. `states` has "todo" for all projects, and "GAR:todo" for one.
    workspace: str = ""
    states: dict[str, str] = field(default_factory=dict)
    queue_comments: bool = True
    # OpenViking's. No boards is all of them.
    boards: list[str] = field(default_factory=list)
    root: str = ""

    @property
    def label(self) -> str:
        return LABELS[self.kind]


def checked(link: Link) -> Link:
    if not _NAME.fullmatch(link.name):
        raise UsageError(
            Message(
                "A link's name is up to 40 small letters, digits, `-` or `_`, not {name}.",
                name=quoted(link.name),
            )
        )
    url = as_server(link.url).removesuffix("/api/v1")
    if link.kind == LinkKind.PLANE and not re.fullmatch(r"[\w.-]*\w[\w.-]*", link.workspace.strip()):
        raise UsageError(Message("Give the workspace's slug: the part of Plane's address after the host."))
    for board in link.boards:
        if not re.fullmatch(r"[^/.][^/]*", board):
            raise UsageError(Message("{board} is not the name of a board's folder.", board=quoted(board)))
    return replace(link, url=url, workspace=link.workspace.strip())


def home_of(folder: BoardFolder, name: str = "") -> Path:
    return link_files.home_of(folder.project, name)


def all_of(folder: BoardFolder) -> list[Link]:
    found = []
    for values in link_files.of_board(folder.project):
        with suppress(TypeError):
            found.append(Link(**values))
    return found


def named(folder: BoardFolder, name: str) -> Link:
    for link in all_of(folder):
        if link.name == name:
            return link
    raise BoardError(
        Message("No link {name} is set up on this computer.", name=quoted(name)), reason="link_not_found"
    )


def _secret(folder: BoardFolder, link: Link) -> str:
    return f"link-{id_from(str(folder.project), link.name, link.url)}"


def as_token(typed: str) -> str:
    if not re.fullmatch(r"[!-~]*", token := typed.strip().removeprefix("\ufeff")):
        raise UsageError(Message("A token has only plain letters, digits and signs, and no space."))
    return token


def token_of(folder: BoardFolder, link: Link) -> str:
    if link.token_variable:
        token, where = as_token(os.environ.get(link.token_variable, "")), link.token_variable
    else:
        token, where = (
            system_keyring.read(_secret(folder, link)) if link.has_token else "",
            Message("your keyring"),
        )
    if not token and (link.token_variable or link.has_token):
        raise AuthError(Message("The token of {link} is not in {place}.", link=link.name, place=where))
    return token


def save(folder: BoardFolder, link: Link, token: str) -> Link:
    if in_keyring := bool(token) and not link.token_variable:
        system_keyring.write(_secret(folder, link), token)
    elif any(old.name == link.name and old.has_token for old in all_of(folder)):
        # A variable is what one turns to when the keyring is out of reach.
        with suppress(BoardError):
            system_keyring.delete(_secret(folder, link))
    link = replace(link, has_token=in_keyring)
    disk.replace_text(link_files.file_of(folder.project, link.name), json.dumps(asdict(link)))
    return link


def forget(folder: BoardFolder, link: Link) -> None:
    if link.has_token:
        system_keyring.delete(_secret(folder, link))
    shutil.rmtree(home_of(folder, link.name), ignore_errors=True)
