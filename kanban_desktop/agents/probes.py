"""Asking a CLI for its version, usage and models. No prompt is sent, so nothing is spent."""

import asyncio
import json
import tempfile
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from kanban_desktop import __version__
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.spawn import spawn
from kanban_desktop.model.agent_names import CURSOR_OTHER, is_argument
from kanban_desktop.model.card import new_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import printable, shortened
from kanban_desktop.model.usage import Usage, binding
from kanban_desktop.process import environment
from kanban_desktop.process.pipes import Pipes
from kanban_desktop.process.process_tree import ProcessTree, marks
from kanban_desktop.process.redaction import Redactor

TIMEOUT_S = 20.0
_MAX_REPLY_BYTES = 8 * 1024 * 1024
T = TypeVar("T")
# model -> the thinking levels that it takes
Models = dict[str, list[str]]


class ProbeError(BoardError):
    pass


class _Connection:
    def __init__(self, pipes: Pipes) -> None:
        assert pipes.stdin and pipes.stdout and pipes.stderr
        self._in, self.out, self._errors = pipes.stdin, pipes.stdout, pipes.stderr
        self._last_id = 0

    def send(self, message: Mapping[str, Any], *, framed: bool = False) -> None:
        data = json.dumps(message).encode()
        self._in.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data) if framed else data + b"\n")

    def next_id(self) -> int:
        self._last_id += 1
        return self._last_id

    async def all_output(self) -> str:
        self._in.close()
        return (await self.out.read(-1)).decode("utf-8", "replace")

    async def receive(self, wanted: Callable[[Any], bool]) -> Any:
        """Replies come out of order, among notifications."""
        while line := await self.out.readline():
            if line.lower().startswith(b"content-length:"):
                await self.out.readline()
                line = await self.out.readexactly(int(line.partition(b":")[2]))
            with suppress(ValueError):
                if wanted(message := json.loads(line)):
                    return message
        complaint = (await self._errors.read(4000)).decode("utf-8", "replace").strip()
        raise ProbeError(complaint or Message("It ended without an answer."))

    async def call(self, method: str, params: Any = None, *, framed: bool = False) -> Any:
        number = self.next_id()
        request = {"id": number, "method": method} | ({} if params is None else {"params": params})
        self.send({"jsonrpc": "2.0"} | request if framed else request, framed=framed)
        reply = await self.receive(lambda message: message.get("id") == number and "method" not in message)
        if "error" in reply:
            raise ProbeError(str(reply["error"]["message"]))
        return reply["result"]


def _left(used_percent: float, resets_at: float | None) -> Usage:
    return Usage(
        max(0.0, min(100.0, 100 - float(used_percent))), round(resets_at * 1000) if resets_at else None
    )


def _seconds(iso: str | None) -> float | None:
    return datetime.fromisoformat(iso).timestamp() if iso else None


async def _codex(connection: _Connection, method: str, params: Any = None) -> Any:
    await connection.call("initialize", {"clientInfo": {"name": "kanban-desktop", "version": __version__}})
    connection.send({"method": "initialized"})
    return await connection.call(method, params)


async def _codex_usage(connection: _Connection) -> Usage | None:
    limits = (await _codex(connection, "account/rateLimits/read"))["rateLimits"]
    windows = filter(None, (limits.get("primary"), limits.get("secondary")))
    return binding(_left(window["usedPercent"], window.get("resetsAt")) for window in windows)


async def _codex_models(connection: _Connection) -> Models:
    return {
        model["id"]: [level["reasoningEffort"] for level in model.get("supportedReasoningEfforts", ())]
        for model in (await _codex(connection, "model/list", {}))["data"]
    }


async def _copilot_usage(connection: _Connection) -> Usage | None:
    await connection.call("connect", {}, framed=True)
    quota = (await connection.call("account.getQuota", {}, framed=True))["quotaSnapshots"].get(
        "premium_interactions"
    )
    if not quota:
        return None
    # The quota's own `resetDate` is when it was fetched. This reply may hold a token, so it goes no further.
    resets_at = None
    with suppress(ProbeError, KeyError, TypeError):
        account = await connection.call("account.getCurrentAuth", {}, framed=True)
        resets_at = _seconds(account["authInfo"]["copilotUser"]["quota_reset_date_utc"])
    return _left(
        100 - quota["remainingPercentage"], None if quota.get("isUnlimitedEntitlement") else resets_at
    )


async def _copilot_models(connection: _Connection) -> Models:
    await connection.call("connect", {}, framed=True)
    listed = (await connection.call("models.list", {}, framed=True))["models"]
    return {model["id"]: model.get("supportedReasoningEfforts", []) for model in listed}


async def _claude(connection: _Connection, subtype: str, **more: Any) -> Any:
    number = str(connection.next_id())
    connection.send(
        {"type": "control_request", "request_id": number, "request": {"subtype": subtype, **more}}
    )
    reply = (
        await connection.receive(lambda message: message.get("response", {}).get("request_id") == number)
    )["response"]
    if reply["subtype"] != "success":
        raise ProbeError(str(reply.get("error")))
    return reply["response"]


async def _claude_usage(connection: _Connection) -> Usage | None:
    await _claude(connection, "initialize")
    limits = (await _claude(connection, "get_usage", skip_behaviors=True)).get("rate_limits") or {}
    # Its other windows each bind one model only.
    windows = [limits.get(name) or {} for name in ("five_hour", "seven_day")]
    known = (window for window in windows if window.get("utilization") is not None)
    return binding(_left(window["utilization"], _seconds(window.get("resets_at"))) for window in known)


async def _claude_models(connection: _Connection) -> Models:
    listed = (await _claude(connection, "initialize"))["models"]
    return {model["value"]: model.get("supportedEffortLevels", []) for model in listed}


async def _cursor_models(connection: _Connection) -> Models:
    lines = printable(await connection.all_output()).split("\n")
    return {line.split()[0]: [] for line in lines if " - " in line or len(line.split()) == 1}


class _Probe(NamedTuple):
    arguments: Sequence[str]
    usage: Callable[[_Connection], Awaitable[Usage | None]] | None
    models: Callable[[_Connection], Awaitable[Models]]


_CLAUDE_STREAMS = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
_PROBES = {
    "codex": _Probe(["app-server"], _codex_usage, _codex_models),
    "copilot": _Probe(
        ["--headless", "--stdio", "--no-auto-update", "--log-level", "error"], _copilot_usage, _copilot_models
    ),
    "claude-code": _Probe(
        ["-p", *_CLAUDE_STREAMS, "--no-session-persistence", "--strict-mcp-config"],
        _claude_usage,
        _claude_models,
    ),
    **dict.fromkeys(("cursor", CURSOR_OTHER), _Probe(["--list-models"], None, _cursor_models)),
}


async def _run_probe(
    agent: Agent, arguments: Sequence[str], script: Callable[[_Connection], Awaitable[T]], folder: Path
) -> T:
    marked = marks(folder, new_id("probe"))
    transport, pipes = await spawn(agent, arguments, folder, marked, limit=_MAX_REPLY_BYTES)
    try:
        async with asyncio.timeout(TIMEOUT_S):
            return await script(_Connection(pipes))
    finally:
        await asyncio.to_thread(ProcessTree(marked, transport.get_pid()).end, 1)
        await pipes.exited.wait()
        transport.close()


async def _ask(agent: Agent, arguments: Sequence[str], script: Callable[[_Connection], Awaitable[T]]) -> T:
    """Raises ProbeError. By then, as on success, the process has ended."""
    if agent.problem:
        raise ProbeError(agent.problem)
    try:
        # Not in the project, whose hooks and instructions have no part in this.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            return await _run_probe(agent, arguments, script, Path(folder))
    except TimeoutError:
        reason: str = Message("It did not answer in {seconds} seconds.", seconds=f"{TIMEOUT_S:g}")
    except (ProbeError, OSError) as error:
        reason = str(error)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, EOFError):
        reason = Message("Its answer has a form that this version does not know.")
    raise ProbeError(shortened(Redactor(environment.of_person())(printable(reason)), 300))


def can_be_asked(agent: Agent) -> bool:
    """A custom agent would take any launch for a dispatch."""
    return agent.name in _PROBES


async def version(agent: Agent) -> str:
    output = await _ask(agent, ["--version"], _Connection.all_output)
    if not (line := printable(output).strip().partition("\n")[0]):
        raise ProbeError(Message("It printed no version."))
    return shortened(line, 80)


async def usage(agent: Agent) -> Usage | None:
    """None where the CLI has no figure to give."""
    probe = _PROBES.get(agent.name)
    return await _ask(agent, probe.arguments, probe.usage) if probe and probe.usage else None


async def models(agent: Agent) -> Models:
    probe = _PROBES[agent.name]
    found = await _ask(agent, probe.arguments, probe.models)
    return {
        name: [level for level in map(str, levels or ()) if is_argument(level)]
        for name, levels in found.items()
        if is_argument(str(name))
    }
