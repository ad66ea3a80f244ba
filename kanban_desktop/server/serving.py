"""Listening."""

import asyncio
import socket
import ssl

import uvicorn

from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.server import request_deadline
from kanban_desktop.server.app import Routes
from kanban_desktop.server.host import Host


class Server(uvicorn.Server):
    """Whatever can be wrong with its options is found here, before it runs."""

    def __init__(
        self, host: Host, at: tuple[str, int], reap_every_s: float, certificate: tuple[str, str] | None = None
    ) -> None:
        self._routes, (chain, key) = Routes(host, reap_every_s), certificate or (None, None)
        config = uvicorn.Config(
            self._routes.app(),
            ssl_certfile=chain,
            ssl_keyfile=key,
            # An address may hold a token that was sent there by mistake.
            access_log=False,
            log_config=None,
            http=request_deadline.DeadlineProtocol,
            ws="none",
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        try:
            config.load()
        except (OSError, ssl.SSLError) as error:
            raise UsageError(f"The certificate or its key cannot be used: {error}.") from error
        try:
            self._socket = socket.create_server(
                at, family=socket.AF_INET6 if ":" in at[0] else socket.AF_INET
            )
        except (OSError, OverflowError) as error:
            raise BoardError(f"Cannot listen on {at[0]}, port {at[1]}: {error}.") from error
        # Connections inherit it. Without it each reply waits 40 ms for the client to acknowledge its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = f"[{at[0]}]" if ":" in at[0] else at[0]
        scheme = "https" if certificate else "http"
        self.url = f"{scheme}://{name}:{self._socket.getsockname()[1]}"

    def listen(self) -> None:
        self.run([self._socket])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        """Uvicorn is given no socket, since it has no option for the time that a TLS handshake may take."""
        await super().startup([])
        config = self.config
        listener = await asyncio.get_running_loop().create_server(
            lambda: request_deadline.DeadlineProtocol(config, self.server_state, self.lifespan.state),
            sock=self._socket,
            backlog=config.backlog,
            ssl=config.ssl,
            ssl_handshake_timeout=request_deadline.HEAD_S if config.ssl else None,
        )
        self.servers.append(listener)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._routes.wake_all(closing=True)
        await super().shutdown(sockets)
