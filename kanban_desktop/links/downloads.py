"""One GET of a file: bounded in size and time, ended by a Stop, and following no redirect."""

import ssl
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from email.message import Message as MimeHeaders
from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.remote.http import NoReplyError, cause_of

_LOOK_EVERY_S = 0.05
_SLOWEST_BYTES_PER_S = 20_000


class Download(NamedTuple):
    status: int
    # Cut off just past the limit, so one that is too long can be told by its length.
    content: bytes
    media_type: str
    # As the server gives it, so not fit for a path. May be empty.
    name: str
    # Where a redirect leads.
    location: str
    retry_after: int | None


def _get(
    url: str, headers: Mapping[str, str], most_bytes: int, wait_s: float, given_up: threading.Event
) -> Download:
    import httpx2

    # Loading the certificates takes longer than most requests. An empty context trusts nobody.
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http://") else True
    # Nothing is unpacked, so the limit holds for memory too.
    sent, content, began = {**headers, "Accept-Encoding": "identity"}, bytearray(), time.monotonic()
    try:
        with httpx2.stream("GET", url, headers=sent, timeout=wait_s, verify=verify) as reply:
            for chunk in reply.iter_raw():
                content += chunk
                if len(content) > most_bytes or given_up.is_set():
                    break
                # The timeout is for each read, so a trickle would never reach it.
                if time.monotonic() - began > wait_s + len(content) / _SLOWEST_BYTES_PER_S:
                    raise NoReplyError(Message("it took too long to answer"))
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise NoReplyError(cause_of(error)) from None
    described, pause = MimeHeaders(), reply.headers.get("Retry-After", "")
    for name in ("Content-Type", "Content-Disposition"):
        described[name] = reply.headers.get(name, "")
    return Download(
        reply.status_code,
        bytes(content[: most_bytes + 1]),
        described.get_content_type(),
        described.get_filename(""),
        str(reply.next_request.url) if reply.next_request else "",
        int(pause) if pause.isdecimal() else None,
    )


def fetch(
    url: str, headers: Mapping[str, str], *, most_bytes: int, wait_s: float, check: Callable[[], None]
) -> Download:
    """`check` is called first and meanwhile, and raises to end it. Raises NoReplyError."""
    outcome: Future[Download] = Future()
    given_up = threading.Event()

    def perform() -> None:
        try:
            outcome.set_result(_get(url, headers, most_bytes, wait_s, given_up))
        except Exception as error:
            outcome.set_exception(error)

    check()
    # A thread of its own, since looking up a name or waiting for a silent server cannot be broken off.
    threading.Thread(target=perform, name="download", daemon=True).start()
    try:
        while not wait([outcome], _LOOK_EVERY_S).done:
            check()
    finally:
        given_up.set()
    return outcome.result()
