"""Cursor Agent. Written from its documentation; the real CLI has not been run."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from kanban_desktop.agents.adapter import (
    Access,
    Adapter,
    AgentRequest,
    EventReader,
    OutputKind,
    OutputLine,
    tool_line,
)
from kanban_desktop.model.agent_names import CURSOR_OTHER
from kanban_desktop.model.message import Message


class CursorReader(EventReader):
    def __init__(self) -> None:
        super().__init__()
        self._last_message = ""

    def event(self, kind: str, event: Mapping[str, Any]) -> Iterable[OutputLine]:
        self.conversation = str(event.get("session_id") or self.conversation)
        if kind == "assistant":
            self._last_message = "".join(part.get("text", "") for part in event["message"]["content"])
            yield OutputLine(OutputKind.SAYS, self._last_message)
        elif kind == "tool_call" and event.get("subtype") == "started":
            for name, call in event["tool_call"].items():
                if name.endswith("ToolCall"):
                    yield tool_line(name.removesuffix("ToolCall"), call.get("args"))
        elif kind == "result" and event.get("is_error"):
            self.ended, self.error = True, str(event.get("result") or event.get("subtype"))
            yield OutputLine(OutputKind.ERROR, self.error)
        elif kind == "result":
            # `result` may join all the messages of the run, and only the last is the report.
            self.ended, self.answer = True, self._last_message or str(event.get("result", ""))


class Cursor(Adapter):
    name = "cursor"
    label = "Cursor Agent"
    programs = ("cursor-agent", "agent")
    install = Message("See cursor.com/cli (the npm package of that name is unrelated)")
    # Its effort is part of the model's name.
    levels = ()
    permissions = Message("Edits files, and runs any command that its own settings do not forbid.")

    def command(self, program: str) -> list[str] | None:
        path = Path(program)
        if path.stem == "agent" and not any("cursor" in part.lower() for part in path.resolve().parts[-4:]):
            return None
        # On Windows the .cmd goes through PowerShell, which loses standard input.
        if path.suffix.lower() == ".cmd" and (scripts := sorted(path.parent.glob("versions/*/index.js"))):
            return [str(scripts[-1].with_name("node.exe")), str(scripts[-1])]
        return [program]

    def arguments(self, request: AgentRequest) -> list[str]:
        return [
            *("-p", "--output-format", "stream-json", "--trust"),
            *(() if request.access is Access.READ else ("--force",)),
            *(("--model", request.model) if request.model else ()),
            *(("--resume", request.resume) if request.resume else ()),
        ]

    def reader(self) -> CursorReader:
        return CursorReader()


class CursorOther(Cursor):
    """Named models draw on another pool than Auto, so one can be spent while the other is not."""

    name = CURSOR_OTHER
    label = Message("Cursor, other models")
