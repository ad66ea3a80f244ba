"""Claude Code."""

from collections.abc import Iterable, Mapping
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
from kanban_desktop.model.message import Message
from kanban_desktop.model.usage import Usage, binding
from kanban_desktop.model.vocabulary import Cause

# `bypassPermissions` would also allow writes outside the project, and refuses to run as root.
_PERMISSIONS = {
    Access.READ: ["--permission-mode", "dontAsk"],
    Access.RUN: ["--permission-mode", "dontAsk", "--allowedTools", "Bash"],
    Access.EDIT: ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
}

# A passing 429 is `rate_limit` too, as is a spent allowance; `api_error` tells them apart.
_CAUSES = {
    "billing_error": Cause.ALLOWANCE,
    "authentication_failed": Cause.SIGN_IN,
    "model_not_found": Cause.MODEL,
}


def _text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content or ())


class ClaudeReader(EventReader):
    def __init__(self) -> None:
        super().__init__()
        self._commands: set[str] = set()

    def event(self, kind: str, event: Mapping[str, Any]) -> Iterable[OutputLine]:
        self.conversation = str(event.get("session_id") or self.conversation)
        if kind == "result":
            self.ended = True
            self.note_figures(
                {**event, **event.get("usage", {})}, "total_cost_usd", "input_tokens", "output_tokens"
            )
            # `subtype` says "success" even after an API error.
            if event.get("is_error"):
                self.error = str(
                    event.get("result") or "; ".join(event.get("errors", ())) or event["subtype"]
                )
                yield OutputLine(OutputKind.ERROR, self.error)
            else:
                self.answer = str(event.get("result", ""))
        elif kind == "rate_limit_event":
            self._note_limits(event["rate_limit_info"])
        elif kind == "system" and event.get("subtype") == "init":
            self.model = str(event.get("model", ""))
        elif kind == "assistant" and event.get("error"):
            spent = event.get("api_error") == "usage_limit_reached"
            self.cause = Cause.ALLOWANCE if spent else _CAUSES.get(event["error"])
        elif kind == "system" and event.get("subtype") == "api_retry":
            yield OutputLine(
                OutputKind.NOTE,
                Message(
                    "Retrying after {error} (attempt {attempt})",
                    error=event.get("error"),
                    attempt=event.get("attempt"),
                ),
            )
        elif kind in ("assistant", "user"):
            self.ended, self.cause = False, None
            for part in event["message"]["content"]:
                yield from self._part(kind, part)

    def _note_limits(self, limits: Mapping[str, Any]) -> None:
        """A subscription's runs report these for free. Unlike in the probe, use is from 0 to 1."""
        if limits.get("status") == "rejected" and limits.get("resetsAt"):
            self.resets_at = round(limits["resetsAt"] * 1000)
        windows = (limits.get("unifiedWindows", {}).get(name) for name in ("five_hour", "seven_day"))
        self.usage = binding(
            Usage(max(0, round(100 - 100 * window["utilization"], 1)), round(window["resetsAt"] * 1000))
            for window in windows
            if window
        )

    def _part(self, speaker: str, part: Mapping[str, Any]) -> Iterable[OutputLine]:
        if part["type"] == "text" and speaker == "assistant":
            yield OutputLine(OutputKind.SAYS, str(part["text"]))
        elif part["type"] == "tool_use":
            yield (line := tool_line(part["name"], part.get("input")))
            if line.kind == OutputKind.RUN:
                self._commands.add(part["id"])
        elif part["type"] == "tool_result" and (
            part.get("is_error") or part["tool_use_id"] in self._commands
        ):
            yield OutputLine(OutputKind.OUTPUT, _text_of(part.get("content")))


class Claude(Adapter):
    name = "claude-code"
    label = "Claude Code"
    programs = ("claude",)
    install = "npm install -g @anthropic-ai/claude-code"
    levels = ("low", "medium", "high", "xhigh", "max")
    permissions = Message("Edits files in the project, and runs any command. No sandbox.")

    def arguments(self, request: AgentRequest) -> list[str]:
        return [
            *("-p", "--output-format", "stream-json", "--verbose"),
            *(("--model", request.model) if request.model else ()),
            *(("--effort", request.thinking) if request.thinking else ()),
            *(("--resume", request.resume) if request.resume else ()),
            *(("--add-dir", request.top) if request.top else ()),
            *_PERMISSIONS[request.access],
            *(("--allowedTools", "mcp__kanban", "--mcp-config", request.tools.file) if request.tools else ()),
        ]

    def reader(self) -> ClaudeReader:
        return ClaudeReader()
