"""Codex."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from kanban_desktop.agents.adapter import (
    Access,
    Adapter,
    AgentRequest,
    EventReader,
    McpTools,
    OutputKind,
    OutputLine,
)
from kanban_desktop.model.message import Message


class CodexReader(EventReader):
    def event(self, kind: str, event: Mapping[str, Any]) -> Iterable[OutputLine]:
        item = event.get("item", {})
        match kind, item.get("type"):
            case "thread.started", _:
                self.conversation = str(event["thread_id"])
            case "turn.completed", _:
                self.ended = True
                self.note_figures(
                    event.get("usage", {}), "input_tokens", "cached_input_tokens", "output_tokens"
                )
            case "turn.failed", _:
                self.ended, self.error = True, str(event["error"]["message"])
                yield OutputLine(OutputKind.ERROR, self.error)
            case ("error", _) | ("item.completed", "error"):
                # Alone, this may be no more than a retry or a warning.
                yield OutputLine(OutputKind.NOTE, str((item or event)["message"]))
            case "item.started", "command_execution":
                yield OutputLine(OutputKind.RUN, str(item["command"]))
            case "item.started", "mcp_tool_call":
                yield OutputLine(OutputKind.TOOL, f"{item.get('server')} {item.get('tool')}")
            case "item.completed", "command_execution":
                yield OutputLine(OutputKind.OUTPUT, str(item.get("aggregated_output", "")))
            case "item.completed", "file_change":
                yield from (OutputLine(OutputKind.EDIT, str(change["path"])) for change in item["changes"])
            case "item.completed", "agent_message":
                self.answer = str(item["text"])
                yield OutputLine(OutputKind.SAYS, self.answer)


def _mcp_arguments(tools: McpTools) -> list[str]:
    program, *arguments = tools.command
    values = {
        "command": program,
        "args": arguments,
        "default_tools_approval_mode": "approve",
        # Otherwise the first turns begin without the tools.
        "required": True,
        "startup_timeout_sec": 60,
    }
    # JSON's strings and lists are TOML's too, unless an emoji is escaped.
    settings = (
        f"mcp_servers.kanban.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in values.items()
    )
    return [word for setting in settings for word in ("-c", setting)]


class Codex(Adapter):
    name = "codex"
    label = "Codex"
    programs = ("codex",)
    install = "npm install -g @openai/codex"
    permissions = Message("Edits files and runs commands in its sandbox: only the project, and no network.")

    def continuing(self, conversation: str) -> list[str]:
        return ["resume", conversation]

    def arguments(self, request: AgentRequest) -> list[str]:
        # Test runs write caches, so running commands needs a writable project too.
        sandbox = "read-only" if request.access is Access.READ else "workspace-write"
        return [
            *("exec", "--json", "--sandbox", sandbox, "--skip-git-repo-check", "-c", "approval_policy=never"),
            # Otherwise it waits for the network without end.
            *("-c", "features.unbounded_connection_retries=false"),
            # It reads everywhere, and this lets it write.
            *(("--add-dir", request.top) if request.top and request.access is not Access.READ else ()),
            *(("-m", request.model) if request.model else ()),
            *(("-c", f"model_reasoning_effort={request.thinking}") if request.thinking else ()),
            *(_mcp_arguments(request.tools) if request.tools else ()),
            *(("resume", request.resume) if request.resume else ()),
            "-",
        ]

    def reader(self) -> CodexReader:
        return CodexReader()
