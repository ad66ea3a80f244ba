"""The release feed: one JSON file that names the latest version and its packages."""

import json
import re
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from kanban_desktop.bundled import RESOURCES
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.updates.fetching import Package, chunks

ADDRESS_FILE = RESOURCES / "feed.txt"
MOST_FEED_BYTES = 1_000_000
MOST_PACKAGE_BYTES = 1_000_000_000
_VERSION = re.compile(r"[0-9]{1,6}(\.[0-9]{1,6}){2}")
# It becomes a file's name, and part of a command that a person pastes.
_NAME = re.compile(r"kanban[-_]desktop[A-Za-z0-9._+-]{0,100}\.(deb|tar\.gz|exe|dmg|whl)")
_SHA256 = re.compile(r"[0-9a-f]{64}")


class Release(NamedTuple):
    version: str
    # None if it has none of the wanted kind.
    package: Package | None

    def is_newer_than(self, version: str) -> bool:
        return _numbers(self.version) > _numbers(version)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"[0-9]+", version)[:3]]


def address() -> str:
    """Empty unless the build named one."""
    return ADDRESS_FILE.read_text(encoding="utf-8").strip() if ADDRESS_FILE.exists() else ""


def _package(entry: Any, feed: str) -> Package:
    url = urljoin(feed, entry["url"])
    package = Package(urlsplit(url).path.rpartition("/")[2], url, entry["sha256"].lower(), entry["size"])
    if not (_NAME.fullmatch(package.name) and _SHA256.fullmatch(package.sha256) and package.size > 0):
        raise ValueError(package)
    if package.size > MOST_PACKAGE_BYTES:
        raise BoardError(Message("The release is over the limit of 1 GB."), reason="too_large")
    return package


def read(feed: str, kind: str) -> Release:
    """Only the package of this kind is looked at, so a later feed may list kinds that are unknown today."""
    body = b"".join(chunks(feed, MOST_FEED_BYTES, feed=feed))
    try:
        values = json.loads(body)
        if not _VERSION.fullmatch(version := values["version"]):
            raise ValueError(version)
        entry = values["packages"].get(kind)
        return Release(version, None if entry is None else _package(entry, feed))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise BoardError(
            Message("The release feed is not in a form that can be read."), reason="bad_feed"
        ) from error
