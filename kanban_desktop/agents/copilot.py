"""GitHub Copilot, by itself or through `gh copilot`."""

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
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import Cause

_PERMISSIONS = {
    Access.READ: [],
    Access.RUN: ["--allow-tool=shell"],
    Access.EDIT: ["--allow-tool=shell", "--allow-tool=write"],
}
# By `errorCode`, else by `errorType`. The type `rate_limit` alone may be either kind of limit.
_CAUSES = {
    **dict.fromkeys(
        ("quota", "user_weekly_rate_limited", "session_quota_exceeded", "billing_not_configured"),
        Cause.ALLOWANCE,
    ),
    **dict.fromkeys(("rate_limited", "user_model_rate_limited"), Cause.RATE_LIMIT),
    **dict.fromkeys(("authorization", "authentication"), Cause.SIGN_IN),
}


class CopilotReader(EventReader):
    def event(self, kind: str, event: Mapping[str, Any]) -> Iterable[OutputLine]:
        data = event.get("data", {})
        if kind == "result":
            self.ended, self.conversation = True, str(event.get("sessionId", ""))
            self.note_figures(event.get("usage", {}), "premiumRequests")
        elif kind == "session.error":
            self.error = str(data["message"])
            self.cause = _CAUSES.get(data.get("errorCode")) or _CAUSES.get(data.get("errorType"))
            # After such an error it hangs, waiting to be asked about another model.
            self.ended = bool(data.get("eligibleForAutoSwitch"))
            yield OutputLine(OutputKind.ERROR, self.error)
        elif event.get("ephemeral"):
            return
        elif kind == "assistant.message":
            self.error, self.cause, self.model = "", None, str(data.get("model", ""))
            if data.get("content"):
                self.answer = str(data["content"])
                yield OutputLine(OutputKind.SAYS, self.answer)
        elif kind == "tool.execution_start":
            yield tool_line(data["toolName"], data.get("arguments"))
        elif kind == "tool.execution_complete" and not data.get("success"):
            yield OutputLine(OutputKind.OUTPUT, str(data["error"]["message"]))
        elif kind == "tool.execution_complete" and "shellExecution" in data:
            yield OutputLine(OutputKind.OUTPUT, str(data["result"]["content"]).rpartition("<shellId:")[0])


class Copilot(Adapter):
    name = "copilot"
    label = "Copilot"
    programs = ("copilot", "gh")
    install = "npm install -g @github/copilot"
    levels = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    permissions = Message("Edits files in the project, and runs any command. No sandbox.")
    takes_fresh_id = True

    def opening(self, message: str) -> list[str]:
        return ["-i", message]

    def continuing(self, conversation: str) -> list[str]:
        return [f"--resume={conversation}"]

    def command(self, program: str) -> list[str]:
        return [program, "copilot", "--"] if Path(program).stem.lower() == "gh" else [program]

    def arguments(self, request: AgentRequest) -> list[str]:
        # No `-p`: with it, Copilot ignores standard input.
        return [
            *("--output-format", "json", "--no-ask-user"),
            *(("--model", request.model) if request.model else ()),
            *(("--reasoning-effort", request.thinking) if request.thinking else ()),
            *(("--session-id", request.fresh_id) if request.fresh_id else ()),
            *(self.continuing(request.resume) if request.resume else ()),
            *(("--add-dir", request.top) if request.top else ()),
            *_PERMISSIONS[request.access],
            *(
                ("--allow-tool=kanban", f"--additional-mcp-config=@{request.tools.file}")
                if request.tools
                else ()
            ),
        ]

    def reader(self) -> CopilotReader:
        return CopilotReader()
