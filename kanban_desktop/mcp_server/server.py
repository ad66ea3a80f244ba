"""The protocol's side, with the official SDK."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from kanban_desktop import __version__
from kanban_desktop.mcp_server.tool_dispatch import ToolDispatcher
from kanban_desktop.mcp_server.tools import TOOLS, Tool, in_tool_words
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.declarations import OperationKind

_INSTRUCTIONS = (
    "This project's kanban board, shared with people and other agents. Unless the board's loop started you, "
    "call kanban_session_start and then kanban_bootstrap, and claim a card before you work on it."
)


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=in_tool_words(tool.operation.help),
        input_schema=tool.model.model_json_schema(),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.operation.kind is OperationKind.READS, open_world_hint=False
        ),
    )


async def _run(dispatcher: ToolDispatcher) -> None:
    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, TOOLS.values())))

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        answer = await asyncio.to_thread(dispatcher.answer, params.name, params.arguments or {})
        text = json.dumps(answer, ensure_ascii=False)
        return types.CallToolResult(
            content=[types.TextContent(text=text)],
            structured_content=json.loads(text),
            is_error=not answer["ok"],
        )

    server: Server[Any] = Server(
        "kanban",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    try:
        async with stdio_server() as (read, write):
            await server.run(read, write, server.create_initialization_options())
    finally:
        dispatcher.closing.set()


def serve(open_board: Callable[[], Board], session: str | None) -> None:
    """The board is looked for at each call, so the server starts even where there is none yet."""
    asyncio.run(_run(ToolDispatcher(open_board, session)))
