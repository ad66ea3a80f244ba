"""A proxy on loopback in front of a test's own server, which fails in the ways that real ones do."""

import select
import socket
import socketserver
import threading
from contextlib import suppress
from enum import Enum, auto

from tests.helpers import wait_for
from tests.remote.servers import Reachable

_PAGE = b"<html><body><h1>502 Bad Gateway</h1></body></html>"
_JSON = b'{"message": "no healthy upstream"}'


class Fault(Enum):
    NONE = auto()
    DROPS = auto()
    HANGS = auto()
    TRICKLES = auto()
    BAD_GATEWAY = auto()
    UNAVAILABLE = auto()
    # The request gets through, and its reply does not.
    LOSES_REPLIES = auto()


def _reply(status, body):
    return b"HTTP/1.1 %b\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%b" % (status, len(body), body)


class Proxy(Reachable):
    """`before(data)` sees what each client sends, and may set `fault`. `held` counts the failures."""

    def __init__(self, url):
        self.fault, self.held, self.before = Fault.NONE, 0, lambda data: None
        self._target, self._closed = ("127.0.0.1", int(url.rpartition(":")[2])), threading.Event()
        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), self._serve)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,)).start()
        return self

    def __exit__(self, *_error):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def wait_until_holding(self):
        wait_for(lambda: self.held)

    def _serve(self, client, *_about):
        with suppress(OSError), socket.create_connection(self._target) as server:
            while not self._closed.is_set() and self.fault is not Fault.DROPS:
                for source in select.select([client, server], [], [], 0.02)[0]:
                    if not (data := source.recv(65536)):
                        return
                    if source is client:
                        self.before(data)
                    fault = self.fault
                    if fault is not Fault.NONE and not (fault is Fault.LOSES_REPLIES and source is client):
                        self._fail(client, fault)
                        return
                    (server if source is client else client).sendall(data)

    def _fail(self, client, fault):
        self.held += 1
        if fault is Fault.BAD_GATEWAY:
            client.sendall(_reply(b"502 Bad Gateway", _PAGE))
        elif fault is Fault.UNAVAILABLE:
            client.sendall(_reply(b"503 Service Unavailable", _JSON))
        elif fault in (Fault.HANGS, Fault.TRICKLES):
            if fault is Fault.TRICKLES:
                client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
            while self.fault is fault and not self._closed.wait(0.05):
                if fault is Fault.TRICKLES:
                    client.sendall(b" ")
