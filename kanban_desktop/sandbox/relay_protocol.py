"""What the two ends of the relay agree on. Every command looks at it, so it imports next to nothing.

The client sends one line of JSON, with `argv` and perhaps a plan's `body`. For `kanban mcp` the connection
then carries that protocol. Any other command is answered with one JSON object: `code`, `out` and `err`.
"""

# In the sandbox. It is no variable, since Codex passes none to an MCP server.
FOLDER = "/run/kanban/relay"
SOCKET_NAME = "socket"
# A file with the path of the board that the relay is for.
BOARD_NAME = "board"
# Outside, on the `kanban` that answers one connection: the id of the agent's card.
CARD_VARIABLE = "KANBAN_RELAY_CARD"
