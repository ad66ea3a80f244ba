"""Cursor Agent. Written from its documentation; the real CLI has not been run."""

from pathlib import Path

from kanban_desktop.agents.agent_process import AgentProcess, Json
from kanban_desktop.agents.driver import Ability, Driver, Models, OwnSandbox
from kanban_desktop.agents.one_shot import EventTurn
from kanban_desktop.agents.output import tool_line
from kanban_desktop.agents.request import Access, AgentRequest
from kanban_desktop.agents.turn import TurnContext
from kanban_desktop.model.agent_names import CURSOR_OTHER
from kanban_desktop.model.message import Message
from kanban_desktop.model.spending import Payment, PaymentKind
from kanban_desktop.model.text import printable
from kanban_desktop.sandbox.agent_state import AgentState, under


class CursorTurn(EventTurn):
    def read_event(self, kind: str, event: Json) -> None:
        state = self.state
        state.conversation = str(event.get("session_id") or state.conversation)
        if kind == "assistant":
            self.say("".join(part.get("text", "") for part in event["message"]["content"]))
        elif kind == "tool_call" and event.get("subtype") == "started":
            for name, call in event["tool_call"].items():
                if name.endswith("ToolCall"):
                    self.use_tool(tool_line(name.removesuffix("ToolCall"), call.get("args")))
        elif kind == "result":
            state.is_complete = True
            if event.get("is_error"):
                self.fail(str(event.get("result") or event.get("subtype")))
            # `result` may join all the messages of the run.
            elif not state.messages:
                self.say(str(event.get("result", "")))


class Cursor(Driver):
    name = "cursor"
    label = "Cursor Agent"
    abilities = Ability.OPEN_IN_TERMINAL | Ability.TELL_MODELS
    usual_payment = Payment(PaymentKind.SUBSCRIPTION)
    probe_arguments = ("--list-models",)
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
            # Leaving out `--force` is not enough: it would still edit files.
            "--mode=ask" if request.access is Access.READ else "--force",
            *(("--model", request.model) if request.model else ()),
            *(("--resume", request.resume) if request.resume else ()),
        ]

    def state(self) -> AgentState:
        return AgentState(
            folders=("$HOME/.cursor", "$XDG_CONFIG_HOME/cursor"),
            settings=(
                *under("$HOME/.cursor", "hooks/", "rules/", "commands/", "extensions/"),
                "$XDG_DATA_HOME/cursor-agent/",
            ),
            optional_settings=under("$HOME/.cursor", "mcp.json", "hooks.json"),
            logins=("CURSOR_*",),
        )

    def own_sandbox(self, platform: str) -> OwnSandbox | None:
        covers = Message("Its shell commands follow its own sandbox settings.")
        return OwnSandbox(("--sandbox", "enabled"), covers) if platform == "darwin" else None

    def turn(self, context: TurnContext) -> CursorTurn:
        return CursorTurn(context)

    async def models(self, process: AgentProcess) -> Models:
        lines = printable(await process.read_all()).split("\n")
        return {line.split()[0]: [] for line in lines if " - " in line or len(line.split()) == 1}


class CursorOther(Cursor):
    """Named models draw on another pool than Auto, so one can be spent while the other is not."""

    name = CURSOR_OTHER
    label = Message("Cursor, other models")
