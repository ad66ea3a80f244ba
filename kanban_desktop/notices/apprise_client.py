"""The only code that knows apprise. No error or log line from here has an address in it."""

import logging
import os
from typing import TYPE_CHECKING

from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import cut
from kanban_desktop.notices.phone_notice import NoticeKind, PhoneNotice, inert
from kanban_desktop.process.redaction import Redactor

if TYPE_CHECKING:
    from apprise import NotifyBase

# These write whole addresses into their log lines.
_LOGGERS = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")


def _service_at(url: str) -> "NotifyBase":
    for name in _LOGGERS:
        logger = logging.getLogger(name)
        logger.propagate, logger.handlers = False, [logging.NullHandler()]
    import apprise

    # With no picture, a chat fetches nothing from apprise's site. With no storage, no token reaches a file.
    asset = apprise.AppriseAsset(
        app_id="Kanban Desktop",
        app_desc="Kanban Desktop",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        image_path_mask=False,
        # With either of these it would send from a pool of threads, which the program's exit waits for.
        async_mode=False,
        service_timeout=0,
        storage_mode=apprise.PersistentStoreMode.MEMORY,
    )
    try:
        service = apprise.Apprise.instantiate(url, asset=asset) if len(url.splitlines()) == 1 else None
    except Exception:
        # Each service parses its own addresses, and its error may quote one.
        service = None
    if not service:
        raise UsageError(
            Message("That is no address that apprise can send to. One looks like ntfys://ntfy.sh/TOPIC.")
        )
    return service


def service_of(url: str) -> str:
    """Its name. Nothing is sent."""
    return str(_service_at(url).service_name)


def send(url: str, notice: PhoneNotice) -> None:
    """Blocks, for as long as the service keeps the connection going."""
    service = _service_at(url)
    import apprise

    redact = Redactor(os.environ)
    title, body = inert(redact(notice.title)), inert(redact(notice.body))
    if NoticeKind.FAILURE in notice.kinds:
        tone = apprise.NotifyType.FAILURE
    elif NoticeKind.QUESTION in notice.kinds or NoticeKind.PERMISSION in notice.kinds:
        tone = apprise.NotifyType.WARNING
    else:
        tone = apprise.NotifyType.INFO
    try:
        # A service refuses a text that is too long. Some count the title, and bytes.
        room = max(service.body_maxlen - len(title.encode()) - 8, 40)
        if len(body.encode()) > room:
            body = cut(body, len(body.encode()[:room].decode(errors="ignore")))
        has_arrived = bool(apprise.Apprise(service).notify(body, title, tone, body_format="text"))
    except Exception:
        has_arrived = False
    if not has_arrived:
        raise BoardError(
            Message("{service} could not be reached, or refused it.", service=str(service.service_name))
        )
