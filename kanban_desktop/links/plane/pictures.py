"""The files behind the pictures in a ticket's description and comments."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from kanban_desktop.links.downloads import Download
from kanban_desktop.links.http import LinkHttp
from kanban_desktop.links.plane.api import PlaneApi
from kanban_desktop.model import attachments
from kanban_desktop.model.errors import BoardError, UnreachableError
from kanban_desktop.model.message import Message
from kanban_desktop.remote.http import NoReplyError

_ASSET_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# What "Copy image address" gives in the web app. Those routes take no API key.
_WEB_ROUTE = re.compile(rf".*/api/assets/v2/(?:.+/)?({_ASSET_ID.pattern})/?", re.IGNORECASE)
_REDIRECTS = (301, 302, 303, 307, 308)
# 500 is among them since a Plane with no file storage gives it every time, and its tickets must still sync.
_REFUSALS = (400, 403, 404, 500)
_MOST_HOPS = 3
_SUFFIXES = {
    "image/png": ".png",
    "image/jpeg": ".jpg",
    "image/jpg": ".jpg",
    "image/gif": ".gif",
    "image/webp": ".webp",
}


class PictureFile(NamedTuple):
    name: str
    content: bytes


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or {"http": 80, "https": 443}.get(parts.scheme)


def _picture(found: Download, url: str) -> PictureFile:
    if found.status != 200:
        kind = UnreachableError if found.status >= 500 or found.status == 429 else BoardError
        raise kind(Message("Plane's file storage replied with error {status}.", status=found.status))
    # A proxy's sign-in page comes with 200 too.
    if not (found.media_type.startswith("image/") or found.media_type.endswith("/octet-stream")):
        raise BoardError(Message("Plane sent something other than a picture."))
    name = attachments.safe_name(found.name or unquote(urlsplit(url).path))
    # A card shows a file as a picture only if it is named like one.
    if not attachments.Attachment(name, 0, "").is_named_as_picture:
        name = attachments.safe_name(name + _SUFFIXES.get(found.media_type, ""))
    attachments.refuse_size(name, len(found.content))
    return PictureFile(name, found.content)


class PlanePictures:
    def __init__(self, api: PlaneApi, http: LinkHttp, workspace_path: str) -> None:
        self._api, self._http, self._workspace_path = api, http, workspace_path

    def download(self, ticket_path: str, src: str) -> PictureFile | None:
        """None for one that Plane does not keep, such as a picture on another host. Nothing is asked then.

        OfflineError and AuthError end the round, as always. After an UnreachableError this picture is
        worth another try later, and after any other BoardError it is not.
        """
        if _ASSET_ID.fullmatch(src := src.strip()):
            return self._asset(ticket_path, src)
        if not (url := self._on_plane(src)):
            return None
        if route := _WEB_ROUTE.fullmatch(urlsplit(url).path):
            return self._asset(ticket_path, route[1])
        # Older versions kept pictures in a public bucket. A redirect could lead wherever the author chose.
        return _picture(self._file_at(url), url)

    def _on_plane(self, src: str) -> str | None:
        if not src.lower().startswith(("/", "http://", "https://")):
            return None
        try:
            url = urljoin(self._http.url, src)
            is_planes = _origin(url) == _origin(self._http.url) and "@" not in urlsplit(url).netloc
        except ValueError:
            return None
        return url if is_planes else None

    def _asset(self, ticket_path: str, asset_id: str) -> PictureFile:
        url = self._signed_address(ticket_path, asset_id.lower())
        for _ in range(_MOST_HOPS):
            if not (found := self._file_at(url)).location:
                break
            url = found.location
        return _picture(found, url)

    def _signed_address(self, ticket_path: str, asset_id: str) -> str:
        # This serves the editor's pictures too, though a ticket's list of attachments leaves them out.
        answer = self._api.ask(
            "GET",
            f"{ticket_path}/attachments/{asset_id}",
            allowing=_REDIRECTS + _REFUSALS,
            expects_redirect=True,
        )
        if answer.status in _REDIRECTS:
            return str(answer.body)
        if answer.status in (400, 500):
            # 400 is a picture whose upload has not ended.
            raise UnreachableError(Message("Plane cannot give this picture at present."))
        if answer.status != 403:
            # The documented route comes second, since Plane 1.3.1 answers 500 for every file that it has.
            answer = self._api.ask("GET", f"{self._workspace_path}/assets/{asset_id}", allowing=_REFUSALS)
            if isinstance(answer.body, dict) and isinstance(url := answer.body.get("asset_url"), str):
                return url
        raise BoardError(Message("Plane no longer has this picture, or keeps it from you."))

    def _file_at(self, url: str) -> Download:
        try:
            return self._http.download(url, most_bytes=attachments.MAX_BYTES)
        except NoReplyError as cause:
            raise UnreachableError(
                Message("Plane's file storage cannot be reached: {cause}.", cause=cause)
            ) from None
        except ValueError:
            raise BoardError(Message("Plane sent something other than a picture.")) from None
