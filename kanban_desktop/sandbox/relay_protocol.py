"""What the two ends of the relay agree on. Every command looks at it, so it imports next to nothing.

The client sends one line of JSON, with `argv` and perhaps a plan's `body` or the `files` to attach. For
`kanban mcp` the connection then carries that protocol. Any other command is answered with one JSON object:
`code`, `out` and `err`. Only the client opens a path that the agent names.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import socket

# In the sandbox. It is no variable, since Codex passes none to an MCP server.
FOLDER = "/run/kanban/relay"
SOCKET_NAME = "socket"
# A file with the path of the board that the relay is for.
BOARD_NAME = "board"
# Outside, on the `kanban` that answers one connection: the id of the agent's card.
CARD_VARIABLE = "KANBAN_RELAY_CARD"
# To a call of this tool the client adds that argument, with the file's `content` in base64 or an `error`.
ATTACH_TOOL, FILE_ARGUMENT = "kanban_task_attach", "_file"
# Of all the files in one command.
MOST_FILE_BYTES = 50_000_000


def new_socket() -> "socket.socket":
    import socket

    if sys.platform == "win32":
        raise OSError("Windows has no relay.")
    return socket.socket(socket.AF_UNIX)
