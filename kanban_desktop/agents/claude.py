"""Claude Code."""

from collections.abc import Iterable, Mapping
from typing import Any

from kanban_desktop.agents.adapter import Access, Adapter, EventReader, Line, Request, tool_line

# `bypassPermissions` would also allow writes outside the project, and refuses to run as root.
_PERMISSIONS = {
    Access.READ: ["--permission-mode", "dontAsk"],
    Access.RUN: ["--permission-mode", "dontAsk", "--allowedTools", "Bash"],
    Access.EDIT: ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
}


def _text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content or ())


class ClaudeReader(EventReader):
    def __init__(self) -> None:
        super().__init__()
        self._commands: set[str] = set()

    def event(self, kind: str, event: Mapping[str, Any]) -> Iterable[Line]:
        self.conversation = str(event.get("session_id") or self.conversation)
        if kind == "result":
            self.ended = True
            # `subtype` says "success" even after an API error.
            if event.get("is_error"):
                self.error = str(
                    event.get("result") or "; ".join(event.get("errors", ())) or event["subtype"]
                )
                yield Line("error", self.error)
            else:
                self.answer = str(event.get("result", ""))
        elif kind == "system" and event.get("subtype") == "api_retry":
            yield Line("note", f"Retrying after {event.get('error')} (attempt {event.get('attempt')})")
        elif kind in ("assistant", "user") and not event.get("error"):
            self.ended = False
            for part in event["message"]["content"]:
                yield from self._part(kind, part)

    def _part(self, speaker: str, part: Mapping[str, Any]) -> Iterable[Line]:
        if part["type"] == "text" and speaker == "assistant":
            yield Line("says", str(part["text"]))
        elif part["type"] == "tool_use":
            yield (line := tool_line(part["name"], part.get("input")))
            if line.kind == "run":
                self._commands.add(part["id"])
        elif part["type"] == "tool_result" and (
            part.get("is_error") or part["tool_use_id"] in self._commands
        ):
            yield Line("output", _text_of(part.get("content")))


class Claude(Adapter):
    name = "claude-code"
    label = "Claude Code"
    programs = ("claude",)
    install = "npm install -g @anthropic-ai/claude-code"

    def arguments(self, request: Request) -> list[str]:
        return [
            *("-p", "--output-format", "stream-json", "--verbose"),
            *(("--model", request.model) if request.model else ()),
            *(("--resume", request.resume) if request.resume else ()),
            *_PERMISSIONS[request.access],
        ]

    def reader(self) -> ClaudeReader:
        return ClaudeReader()
