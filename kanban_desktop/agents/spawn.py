"""Starting an agent CLI's process, for a dispatch or a probe: no shell, its own session, its own PATH."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kanban_desktop.agents.finding import Agent
from kanban_desktop.settings import withheld

# They describe one dispatch and its board, so the app's own must not leak into another.
_NOT_INHERITED = ("KANBAN_MODEL", "KANBAN_THINKING", "KANBAN_MCP_CONFIG", "KANBAN_SERVER", "KANBAN_PROJECT")


class Pipes(asyncio.subprocess.SubprocessStreamProtocol):
    """`Process.wait` also waits for the pipes, which a stray child can hold open for ever."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit=limit, loop=asyncio.get_running_loop())
        self.exited = asyncio.Event()

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()


def own_group() -> dict[str, Any]:
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def path_for(agent: Agent) -> str:
    folders = dict.fromkeys([*agent.folders, *os.environ.get("PATH", "").split(os.pathsep)])
    return os.pathsep.join(filter(None, folders))


async def spawn(
    agent: Agent, arguments: Sequence[str], folder: Path, variables: Mapping[str, str], *, limit: int
) -> tuple[asyncio.SubprocessTransport, Pipes]:
    """Raises OSError or ValueError if it cannot start. `limit` bounds what waits unread in memory."""
    kept_back = {*_NOT_INHERITED, *withheld.variables()}
    inherited = {name: value for name, value in os.environ.items() if name not in kept_back}
    return await asyncio.get_running_loop().subprocess_exec(
        lambda: Pipes(limit),
        *agent.command,
        *arguments,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        env={**inherited, "PATH": path_for(agent), **variables},
        **own_group(),
    )
