"""GitHub Copilot, by itself or through `gh copilot`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from kanban_desktop.agents.adapter import Access, Adapter, EventReader, Line, Request, tool_line

_PERMISSIONS = {
    Access.READ: [],
    Access.RUN: ["--allow-tool=shell"],
    Access.EDIT: ["--allow-tool=shell", "--allow-tool=write"],
}


class CopilotReader(EventReader):
    def event(self, kind: str, event: Mapping[str, Any]) -> Iterable[Line]:
        data = event.get("data", {})
        if kind == "result":
            self.ended, self.conversation = True, str(event.get("sessionId", ""))
        elif kind == "session.error":
            self.error = str(data["message"])
            # After such an error it hangs, waiting to be asked about another model.
            self.ended = bool(data.get("eligibleForAutoSwitch"))
            yield Line("error", self.error)
        elif event.get("ephemeral"):
            return
        elif kind == "assistant.message":
            self.error = ""
            if data.get("content"):
                self.answer = str(data["content"])
                yield Line("says", self.answer)
        elif kind == "tool.execution_start":
            yield tool_line(data["toolName"], data.get("arguments"))
        elif kind == "tool.execution_complete" and not data.get("success"):
            yield Line("output", str(data["error"]["message"]))
        elif kind == "tool.execution_complete" and "shellExecution" in data:
            yield Line("output", str(data["result"]["content"]).rpartition("<shellId:")[0])


class Copilot(Adapter):
    name = "copilot"
    label = "Copilot"
    programs = ("copilot", "gh")
    install = "npm install -g @github/copilot"

    def command(self, program: str) -> list[str]:
        return [program, "copilot", "--"] if Path(program).stem.lower() == "gh" else [program]

    def arguments(self, request: Request) -> list[str]:
        # No `-p`: with it, Copilot ignores standard input.
        return [
            *("--output-format", "json", "--no-ask-user"),
            *(("--model", request.model) if request.model else ()),
            *((f"--resume={request.resume}",) if request.resume else ()),
            *_PERMISSIONS[request.access],
        ]

    def reader(self) -> CopilotReader:
        return CopilotReader()
