"""The address at which a program that was started serves its pages. It is always on this machine."""

import re
import socket
from collections.abc import Mapping

# Long enough for a server to print its address, which may have a path or be https.
_WAIT_FOR_LOG_S = 1.0
# A port that nobody asked for or printed may be a helper's, with the real one still to come.
_WAIT_FOR_OTHER_PORT_S = 4.0
_LOGGED = re.compile(
    r"\b(https?)://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{1,5})(?![\w@:-]|\.\w)([/?][\w./~%?=&#+-]*)?",
    re.ASCII,
)
_HOSTS = {"127.0.0.1": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "localhost", "::1": "[::1]"}
_DEBUGGER_PORTS = (5678, 9229)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_answering(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(0.2)
        return probe.connect_ex(("127.0.0.1", port)) == 0


class AddressFinder:
    """A printed address counts only if the program listens there: a log also names what it connects to."""

    def __init__(self, given_port: int) -> None:
        self._given_port = given_port
        self._logged: dict[int, str] = {}
        self._listening_since: dict[int, float] = {}

    def read(self, line: str) -> None:
        for scheme, host, port, path in _LOGGED.findall(line):
            address = f"{scheme}://{_HOSTS.get(host.strip('[]'), host)}:{port}{path.rstrip('.') or '/'}"
            self._logged.setdefault(int(port), address)

    def choose(self, listening: Mapping[int, str], now_s: float) -> str:
        """`listening` has each port with the IP address that it is bound to. Empty while there is none."""
        hosts = {port: _HOSTS[ip] for port, ip in listening.items() if ip in _HOSTS}
        ports = [self._given_port] if self._given_port in hosts else sorted(hosts.keys() - _DEBUGGER_PORTS)
        # A copy, since `read` is called on another thread.
        for port, address in self._logged.copy().items():
            if port in ports:
                return address
        for port in ports:
            wait_s = _WAIT_FOR_LOG_S if port == self._given_port else _WAIT_FOR_OTHER_PORT_S
            if now_s - self._listening_since.setdefault(port, now_s) >= wait_s:
                return f"http://{hosts[port]}:{port}/"
        return ""
