"""An ACP agent's tool calls: what each is, and whether the stage may make it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from acp import schema

from kanban_desktop.agents.output import OutputKind, OutputLine, changed_between, changed_line, with_arguments
from kanban_desktop.agents.request import Access, AgentRequest

_KINDS = {
    "read": OutputKind.READ,
    "search": OutputKind.READ,
    "edit": OutputKind.EDIT,
    "delete": OutputKind.EDIT,
    "move": OutputKind.EDIT,
    "execute": OutputKind.RUN,
}
_PATH_KEYS = ("path", "file_path", "filePath", "dir_path")
_BOARD_TOOL = re.compile(r"(mcp_+)?kanban_+kanban_\w+")
# They change nothing but the agent's own notes.
_PLAN_TOOLS = ("write_todos", "todowrite", "todo_write", "update_topic")
# A program runs what these hold, outside the agent's turn.
_GUARDED_FOLDERS = {".git", ".husky", ".vscode"}


@dataclass
class ToolCall:
    """An agent tells of one in several updates, each with only what is new."""

    name: str = ""
    kind: str = ""
    title: str = ""
    status: str = "pending"
    paths: list[str] = field(default_factory=list)
    arguments: dict[str, Any] = field(default_factory=dict)
    diffs: list[schema.FileEditToolCallContent] = field(default_factory=list)
    output: str = ""
    is_shown: bool = False

    def update(self, news: schema.ToolCallUpdate | schema.ToolCallStart | schema.ToolCallProgress) -> None:
        # Qwen Code names its tool in `_meta`, Gemini in the call's id, and OpenCode in the first title.
        in_id, has_name, _ = news.tool_call_id.partition("__")
        named = news.name or (news.field_meta or {}).get("toolName") or (in_id if has_name else "")
        self.name = str(named or self.name or news.title or "")
        # OpenCode asks about a folder outside the project as a call of the kind `other`.
        if news.kind and (news.kind != "other" or not self.kind):
            self.kind = news.kind
        if news.kind in (None, self.kind):
            self.title = news.title or self.title
        self.status = news.status or self.status
        content = news.content or ()
        self.diffs = [one for one in content if isinstance(one, schema.FileEditToolCallContent)] or self.diffs
        self.paths = [one.path for one in (*(news.locations or ()), *self.diffs)] or self.paths
        if isinstance(news.raw_input, dict):
            self.arguments |= news.raw_input
        blocks = (one.content for one in content if isinstance(one, schema.ContentToolCallContent))
        self.output = "\n".join(one.text for one in blocks if isinstance(one, schema.TextContentBlock))

    @property
    def has_ended(self) -> bool:
        return self.status in ("completed", "failed")

    @property
    def is_planning(self) -> bool:
        return self.kind not in _KINDS and self.name in _PLAN_TOOLS

    def line(self) -> OutputLine:
        kind = _KINDS.get(self.kind, OutputKind.TOOL)
        if kind is OutputKind.RUN and isinstance(command := self.arguments.get("command"), str):
            return OutputLine(kind, command)
        if self.paths and self.kind != "search" and kind in (OutputKind.READ, OutputKind.EDIT):
            return OutputLine(kind, ", ".join(dict.fromkeys(self.paths)))
        title, address = self.title or self.name, str(self.arguments.get("url", ""))
        return OutputLine(kind, title if address in title else f"{title} {address}")

    def request_line(self) -> OutputLine:
        if self.kind == "fetch" and isinstance(address := self.arguments.get("url"), str):
            return OutputLine(OutputKind.TOOL, f"fetch {address}")
        return with_arguments(self.line(), self.title or self.name, self.arguments)

    def results(self) -> Iterator[OutputLine]:
        if self.status == "failed" or self.kind == "execute":
            yield OutputLine(OutputKind.OUTPUT, self.output)
        elif self.diffs:
            yield from (changed_between(one.path, one.old_text or "", one.new_text) for one in self.diffs)
        elif self.kind == "edit" and self.paths and isinstance(text := self.arguments.get("content"), str):
            yield changed_line(self.paths[0], len(text.splitlines()), 0)

    def is_allowed(self, request: AgentRequest) -> bool:
        """Whether the stage has this permission. If not, it is for a person to give."""
        top = Path(os.path.realpath(request.top or request.folder))
        named = (path for key in _PATH_KEYS if isinstance(path := self.arguments.get(key), str))
        places = [Path(os.path.realpath(request.folder / path)) for path in (*self.paths, *named)]
        is_inside = all(place.is_relative_to(top) for place in places)
        match _KINDS.get(self.kind):
            case OutputKind.READ:
                readable = [top, *(Path(os.path.realpath(folder)) for folder in request.other_folders)]
                may_read = all(any(map(place.is_relative_to, readable)) for place in places)
                # A search that names no place is of the project.
                return may_read and (bool(places) or self.kind == "search")
            case OutputKind.RUN:
                return request.access is not Access.READ
            case OutputKind.EDIT if request.access is Access.EDIT and places and is_inside:
                return not any(_GUARDED_FOLDERS & set(place.relative_to(top).parts) for place in places)
            case OutputKind.EDIT:
                return False
        is_board_tool = bool(request.tools and _BOARD_TOOL.fullmatch(self.name))
        return is_board_tool or self.is_planning or self.kind == "think"
