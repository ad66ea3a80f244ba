"""Why a request failed, in plain words."""

import socket
import threading
from contextlib import closing

import pytest

from kanban_desktop.remote.http import Connection, NoReplyError
from tests.helpers import wait_for
from tests.remote.proxy import Fault, Proxy


def cause_at(scheme, listener, wait_s=60):
    url = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"
    with closing(Connection(url)) as connection, pytest.raises(NoReplyError) as raised:
        connection.ask("GET", "/", wait_s=wait_s)
    return str(raised.value)


def test_nobody_listens():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        assert cause_at("http", bound) == "no connection could be made"


def test_the_server_says_nothing():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert cause_at("http", silent, wait_s=0.05) == "it took too long to answer"


def test_a_reply_that_trickles_is_given_up(server):
    with Proxy(server.url) as proxy, closing(Connection(proxy.url)) as connection:
        proxy.fault = Fault.TRICKLES
        with pytest.raises(NoReplyError, match="too long"):
            connection.ask("GET", "/api/health", wait_s=0.3)


def test_https_is_asked_of_a_plain_server():
    def refuse():
        with plain.accept()[0] as peer:
            peer.recv(65536)
            peer.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as plain:
        (serving := threading.Thread(target=refuse)).start()
        assert cause_at("https", plain) == "no encrypted connection could be made"
        serving.join()


def test_closing_while_it_connects_leaves_no_socket(server, monkeypatch):
    connection, made, connect = Connection(server.url), [], socket.create_connection

    def closed_meanwhile(*args, **more):
        connection.close()
        made.append(connect(*args, **more))
        return made[0]

    monkeypatch.setattr(socket, "create_connection", closed_meanwhile)
    with pytest.raises(NoReplyError):
        connection.ask("GET", "/api/health", wait_s=60)
    wait_for(lambda: made and made[0].fileno() == -1)
    with pytest.raises(NoReplyError):
        connection.ask("GET", "/api/health", wait_s=60)
