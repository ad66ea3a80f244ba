"""Plane's asset routes, and the file storage to which they lead."""

import re
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

_ATTACHMENT = re.compile(r"/api/v1/workspaces/[^/]+/projects/([^/]+)/work-items/[^/]+/attachments/([^/]+)/")
_ASSET = re.compile(r"/api/v1/workspaces/[^/]+/assets/([^/]+)/")


@dataclass
class StoredAsset:
    project: str
    name: str
    content: bytes
    media_type: str
    is_uploaded: bool


class MockAssets(ThreadingHTTPServer):
    """It listens as the storage, and `reply` answers Plane's side."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _StorageHandler)
        self.url, self.stored = f"http://127.0.0.1:{self.server_port}", {}
        # (path, headers) of each request to the storage.
        self.requests = []
        # As in 1.3.1.
        self.is_asset_route_broken = True
        # Called with the request's handler. True if it has answered.
        self.instead = lambda handler: False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add(self, project_id, content, name="shot.png", media_type="image/png", *, is_uploaded=True):
        """The id, which is the `src` of an `image-component`."""
        asset_id = str(uuid.uuid4())
        self.stored[asset_id] = StoredAsset(project_id, name, content, media_type, is_uploaded)
        return asset_id

    def signed(self, asset_id):
        name = quote(self.stored[asset_id].name, safe="")
        query = {"response-content-disposition": f"attachment; filename*=UTF-8''{name}"}
        return f"{self.url}/uploads/{asset_id}/0a1b-{name}?{urlencode(query)}&X-Amz-Signature=5ec2e7"

    def reply(self, method, path):
        """(status, body, headers), or None for another route."""
        if method == "GET" and (route := _ATTACHMENT.fullmatch(path)):
            # Any file of the project is served, whichever ticket is named.
            if not (asset := self.stored.get(route[2])) or asset.project != route[1]:
                return 404, {"error": "The requested resource does not exist."}, {}
            if not asset.is_uploaded:
                return 400, {"error": "The asset is not uploaded.", "status": False}, {}
            return 302, None, {"Location": self.signed(route[2])}
        if method == "GET" and (route := _ASSET.fullmatch(path)):
            if not (asset := self.stored.get(route[1])):
                return 404, {"error": "Asset not found"}, {}
            if not asset.is_uploaded:
                return 400, {"error": "Asset not yet uploaded"}, {}
            if self.is_asset_route_broken:
                return 500, {"error": "Internal server error"}, {}
            about = {"asset_id": route[1], "asset_name": asset.name, "asset_type": asset.media_type}
            return 200, about | {"asset_url": self.signed(route[1])}, {}
        return None


class _StorageHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, status, content=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
        return True

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        if self.server.instead(self):
            return
        url = urlsplit(self.path)
        query, asset = dict(parse_qsl(url.query)), self.server.stored.get(unquote(url.path).split("/")[2])
        if not asset or "X-Amz-Signature" not in query:
            self.send(403, b"<Error><Code>AccessDenied</Code></Error>", {"Content-Type": "application/xml"})
            return
        disposition = query["response-content-disposition"]
        self.send(200, asset.content, {"Content-Type": asset.media_type, "Content-Disposition": disposition})
