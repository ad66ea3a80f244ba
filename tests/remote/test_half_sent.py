"""Requests that never arrive whole, and slow ones that do."""

import base64
import json
import select
import socket
import ssl
import subprocess
import threading
import time
from contextlib import ExitStack, closing, suppress

import pytest

from kanban_desktop.server import request_deadline
from kanban_desktop.server.host import Host
from kanban_desktop.server.serving import Server
from tests.helpers import PATIENCE_S, add, wait_for
from tests.remote.servers import ADMIN

KEY = f"X-Kanban-Key: {ADMIN}\r\n".encode()
POST = b"POST /api/op HTTP/1.1\r\nHost: x\r\n"
HEALTH = b"GET /api/health HTTP/1.1\r\nHost: x\r\n\r\n"
HALVES = {
    "nothing": b"",
    "half a line": b"GET /api/hea",
    "half the headers": POST + b"X-Slow: ",
    "no body": POST + KEY + b"Content-Length: 9999\r\n\r\n",
    "half a body": POST + KEY + b'Content-Length: 9999\r\n\r\n{"project"',
    "half a chunk": POST + KEY + b"Transfer-Encoding: chunked\r\n\r\nffff\r\n{",
    "half a body that was refused": POST + b"Content-Length: 9999\r\n\r\n{",
    "half of a second request": HEALTH + POST + b"X-Slow: ",
}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(request_deadline, "HEAD_S", 0.3)
    monkeypatch.setattr(request_deadline, "BODY_PAUSE_S", 0.3)


def sent(port, data):
    peer = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
    peer.sendall(data)
    return peer


def is_dropped(peer, more=b""):
    with suppress(ConnectionError):
        peer.sendall(more)
        return bool(select.select([peer], [], [], 0.01)[0]) and not peer.recv(65536)
    return True


def read_until(peer, wanted):
    received = b""
    while wanted not in received:
        received += (more := peer.recv(65536))
        assert more, received
    return received


@pytest.mark.parametrize("more", [b"", b"a"], ids=["silent", "trickling"])
def test_each_half_is_dropped(server, impatient, caplog, more):
    with ExitStack() as stack:
        held = {name: stack.enter_context(sent(server.port, data)) for name, data in HALVES.items()}

        def are_all_dropped():
            for name in [name for name, peer in held.items() if is_dropped(peer, more)]:
                del held[name]
            return not held

        wait_for(are_all_dropped)
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_handshake_that_is_never_finished_is_dropped(tmp_path, impatient, monkeypatch):
    # Or asyncio's own limit would drop it within the test's patience.
    monkeypatch.setattr("asyncio.constants.SSL_HANDSHAKE_TIMEOUT", 10 * PATIENCE_S)
    chain, key = str(tmp_path / "chain.pem"), str(tmp_path / "key.pem")
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    subprocess.run([*make.split(), "-keyout", key, "-out", chain], check=True, capture_output=True)
    hello = ssl.MemoryBIO()
    with suppress(ssl.SSLWantReadError):
        ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), hello, server_hostname="test").do_handshake()
    whole = hello.read()
    with closing(Host(tmp_path / "server", ADMIN, 60_000)) as host, ExitStack() as stack:
        server = Server(host, ("127.0.0.1", 0), 60, (chain, key))
        (thread := threading.Thread(target=server.listen)).start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        port = int(server.url.rpartition(":")[2])
        for peer in [stack.enter_context(sent(port, data)) for data in (b"", whole[:20], whole)]:
            with suppress(ConnectionError):
                while peer.recv(65536):
                    pass
            assert is_dropped(peer)


@pytest.mark.long
def test_with_the_real_deadlines_a_slow_upload_a_long_poll_and_a_stream_outlast_fifty_halves(
    server, tmp_path
):
    server.add("shop")
    with ExitStack() as stack:
        team = stack.enter_context(closing(server.board(tmp_path)))
        card = add(team, "Fence")
        live = stack.enter_context(closing(server.board(tmp_path, live=True)))
        outages = []
        live.follow(lambda board: board.offline and outages.append(board.offline))
        ask = b"GET /api/stream?project=shop HTTP/1.1\r\nHost: x\r\n" + KEY + b"\r\n"
        stream = stack.enter_context(sent(server.port, ask))
        params = {"card": card, "name": "plan.txt", "content": base64.b64encode(b"x" * 900_000).decode()}
        body = json.dumps({"project": "shop", "op": {"kind": "task.attach", "params": params}}).encode()
        upload = stack.enter_context(
            sent(server.port, POST + KEY + b"Content-Length: %d\r\n\r\n" % len(body))
        )
        held = [stack.enter_context(sent(server.port, data)) for data in list(HALVES.values()) * 7]
        began, done = time.monotonic(), 0
        while held := [peer for peer in held if not is_dropped(peer)]:
            assert time.monotonic() < began + PATIENCE_S
            # By the clock, so that it is never below the server's least rate, nor done too soon.
            due = int((time.monotonic() - began) * 2 * request_deadline.BODY_BYTES_PER_S)
            upload.sendall(body[done:due])
            done = due
        upload.sendall(body[done:])
        assert read_until(upload, b"\r\n").startswith(b"HTTP/1.1 200")
        read_until(stream, b"plan.txt")
        assert not outages
