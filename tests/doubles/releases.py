"""A site on loopback that offers a release, with a feed written by the real publishing script."""

import json
import runpy
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from kanban_desktop.updates import feed, installation
from kanban_desktop.updates.installation import Installation
from tests.helpers import ROOT

publish = runpy.run_path(str(ROOT / "packaging" / "publish.py"))["publish"]
KIND, CONTENT = "x86_64.deb", b"A newer one" * 20_000


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if target := self.server.moved.get(self.path):
            self.send_response(302)
            self.send_header("Location", target)
            self.end_headers()
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


class Releases(ThreadingHTTPServer):
    """While it is entered, this copy is a .deb whose build names its feed."""

    def __init__(self, tmp_path, monkeypatch):
        self.folder, self.asked, self.moved = tmp_path / "site", [], {}
        self.folder.mkdir()
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=self.folder))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.installed = Installation("deb", KIND)
        monkeypatch.setattr(installation, "find", lambda: self.installed)
        monkeypatch.setattr(feed, "ADDRESS_FILE", tmp_path / "feed.txt")
        feed.ADDRESS_FILE.write_text(f"{self.url}/latest.json\n")
        self.offer("10.0.0")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client hangs up on what it refuses."""

    def offer(self, version):
        for old in self.folder.iterdir():
            old.unlink()
        self.package = self.folder / f"kanban-desktop-{version}-{KIND}"
        self.package.write_bytes(CONTENT)
        (self.folder / f"kanban_desktop-{version}-py3-none-any.whl").write_bytes(b"A wheel")
        publish(self.folder, version, "")

    def misstate(self, **entry):
        values = json.loads((file := self.folder / "latest.json").read_text())
        values["packages"][KIND] |= entry
        file.write_text(json.dumps(values))
