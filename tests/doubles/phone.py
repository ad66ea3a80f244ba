"""A server on loopback that takes apprise's JSON notices."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "s3cret-topic"


class Phone(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"json://127.0.0.1:{self.server_port}/{SECRET}"
        self.notices, self.status = [], 200
        # While it is clear, a reply goes on and on, which no timeout of a socket ends.
        self.answers = threading.Event()
        self.answers.set()

    @property
    def titles(self):
        return [one["title"].partition(": ")[2] for one in self.notices]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answers.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.notices.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with suppress(OSError):
            self.send_response(self.server.status)
            self.end_headers()
            while not self.server.answers.wait(0.1):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass
