"""Calls to the servers that Codex and Copilot have built in."""

from collections.abc import Callable
from typing import Any

from kanban_desktop.agents.agent_process import AgentProcess, Json


class CallError(Exception):
    """The CLI answered with an error. The text is its own."""


class JsonRpc:
    def __init__(
        self,
        process: AgentProcess,
        on_message: Callable[[Json], object] = lambda _message: None,
        *,
        framed: bool = False,
    ) -> None:
        """`on_message` gets the notifications and requests that come while a reply is awaited."""
        self._on_message, self._last_id = on_message, 0
        self._send = process.send_framed if framed else process.send
        self._receive = process.receive_framed if framed else process.receive

    def send(self, **message: Any) -> None:
        self._send({"jsonrpc": "2.0", **message})

    def request(self, method: str, params: Any = None) -> int:
        """Does not wait for the reply."""
        self._last_id += 1
        self.send(id=self._last_id, method=method, **({} if params is None else {"params": params}))
        return self._last_id

    async def receive(self) -> Json:
        if "method" in (message := await self._receive()):
            self._on_message(message)
        return message

    async def call(self, method: str, params: Any = None) -> Any:
        number, reply = self.request(method, params), await self.receive()
        while reply.get("id") != number or "method" in reply:
            reply = await self.receive()
        if "error" in reply:
            raise CallError(str(reply["error"]["message"]))
        return reply["result"]
