"""Where a server's board is."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

USUAL_HOST, USUAL_PORT = "127.0.0.1", 7788
_PROJECT = r"[a-z0-9][a-z0-9_-]{0,63}"


class Address(NamedTuple):
    server: str
    project: str


def as_server(typed: str) -> str:
    try:
        url = urlsplit(typed.strip())
        is_plain = (
            url.scheme in ("http", "https") and url.hostname and url.port != 0 and "@" not in url.netloc
        )
    except ValueError:
        is_plain = False
    if not is_plain or not typed.strip().isprintable():
        raise UsageError(Message("The address must begin with https:// or http://, and hold no password."))
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"


def is_project(key: str) -> bool:
    return re.fullmatch(_PROJECT, key) is not None


def as_project(typed: str) -> str:
    """It becomes a folder's name."""
    if not is_project(key := typed.strip()):
        raise UsageError(
            Message(
                "A project's key is up to 64 small letters, digits, `-` or `_`, not {key}.", key=quoted(key)
            )
        )
    return key


def is_loopback(host: str) -> bool:
    return host in ("localhost", "::1") or re.fullmatch(r"127(\.\d+){3}", host) is not None


def is_in_the_clear(server: str) -> bool:
    """Whether a token would cross the network unencrypted."""
    with suppress(ValueError):
        return server.startswith("http://") and not is_loopback(urlsplit(server).hostname or "localhost")
    return False
