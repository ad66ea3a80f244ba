"""Offering the board's MCP server to an agent that the loop launches."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from kanban_desktop.agents.adapter import Tools
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder


@contextmanager
def offered(folder: BoardFolder, session: str) -> Iterator[Tools]:
    # Codex passes a server no variables. With -P, no file of the project can stand in for a module.
    command = [
        sys.executable,
        "-P",
        "-m",
        "kanban_desktop.cli",
        "mcp",
        f"--board={folder.project}",
        f"--session={session}",
    ]
    file = folder.local / "mcp" / f"{session}.json"
    disk.replace_text(
        file, json.dumps({"mcpServers": {"kanban": {"command": command[0], "args": command[1:]}}})
    )
    try:
        yield Tools(command, str(file))
    finally:
        file.unlink(missing_ok=True)
