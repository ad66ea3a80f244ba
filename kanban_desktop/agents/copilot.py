"""GitHub Copilot, by itself or through `gh copilot`."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from kanban_desktop.agents.agent_process import AgentProcess, Json
from kanban_desktop.agents.driver import Ability, Driver, Models, OwnSandbox
from kanban_desktop.agents.events import ContextChanged, PermissionWithheld
from kanban_desktop.agents.json_rpc import CallError, JsonRpc
from kanban_desktop.agents.one_shot import EventTurn
from kanban_desktop.agents.output import OutputKind, OutputLine, changed_line, tool_line
from kanban_desktop.agents.request import Access, AgentRequest
from kanban_desktop.agents.turn import UNKNOWN_SHAPE, TurnContext
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.spending import Payment, PaymentKind
from kanban_desktop.model.usage import Usage, epoch_seconds
from kanban_desktop.model.vocabulary import Cause
from kanban_desktop.process import environment, program_lookup
from kanban_desktop.sandbox.agent_state import AgentState, under
from kanban_desktop.sandbox.places import Places
from kanban_desktop.settings import system_keyring

# It refuses a command that names a path outside its folder, as a venv's Python does, or any address.
_COMMANDS = ["--allow-tool=shell", "--allow-all-paths", "--allow-all-urls"]
_PERMISSIONS = {Access.READ: [], Access.RUN: _COMMANDS, Access.EDIT: [*_COMMANDS, "--allow-tool=write"]}
# By `errorCode`, else by `errorType`. The type `rate_limit` alone may be either kind of limit.
_CAUSES = {
    **dict.fromkeys(
        ("quota", "user_weekly_rate_limited", "session_quota_exceeded", "billing_not_configured"),
        Cause.ALLOWANCE,
    ),
    **dict.fromkeys(("rate_limited", "user_model_rate_limited"), Cause.RATE_LIMIT),
    **dict.fromkeys(("authorization", "authentication"), Cause.SIGN_IN),
}
_HOME = "$COPILOT_HOME"
# In the order in which it looks at them.
_TOKENS = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")


class CopilotTurn(EventTurn):
    def __init__(self, context: TurnContext) -> None:
        super().__init__(context)
        self._calls: dict[str, OutputLine] = {}

    def read_event(self, kind: str, event: Json) -> None:
        data, state = event.get("data", {}), self.state
        if kind == "result":
            state.conversation = str(event.get("sessionId", ""))
            self.note_figures(event.get("usage", {}), "premiumRequests")
            state.is_complete = not event.get("exitCode")
        elif kind == "session.error":
            cause = _CAUSES.get(data.get("errorCode")) or _CAUSES.get(data.get("errorType"))
            self.fail(str(data["message"]), cause)
            # After such an error it hangs, waiting to be asked about another model.
            state.is_complete = bool(data.get("eligibleForAutoSwitch"))
        elif event.get("ephemeral"):
            return
        elif kind == "assistant.message":
            state.error, state.cause, state.model = "", None, str(data.get("model", ""))
            self.say(str(data.get("content") or ""))
        elif kind == "tool.execution_start":
            self.use_tool(line := tool_line(data["toolName"], data.get("arguments")))
            self._calls[data["toolCallId"]] = line
        elif kind == "tool.execution_complete":
            self._read_tool_result(self._calls.pop(data["toolCallId"]), data)

    def _read_tool_result(self, call: OutputLine, data: Json) -> None:
        metrics = data.get("toolTelemetry", {}).get("metrics", {})
        if not data.get("success") and data["error"].get("code") == "denied":
            self.emit(PermissionWithheld(call))
        elif not data.get("success"):
            self.show(OutputLine(OutputKind.OUTPUT, str(data["error"]["message"])))
        elif "shellExecution" in data:
            self.show(
                OutputLine(OutputKind.OUTPUT, str(data["result"]["content"]).rpartition("<shellId:")[0])
            )
        elif "linesAdded" in metrics:
            self.show(changed_line(call.text, metrics["linesAdded"], metrics["linesRemoved"]))
        self.emit(ContextChanged(int(metrics["context_current_tokens"]), int(metrics["context_token_limit"])))


def _is_installed_by_gh() -> bool:
    """By its file: asking `gh` would download it in CI, and old versions have no such command."""
    variables = environment.of_person()
    if data := variables.get("XDG_DATA_HOME"):
        folder = os.path.join(data, "gh")
    elif sys.platform == "win32":
        folder = os.path.join(variables.get("LOCALAPPDATA", ""), "GitHub CLI")
    else:
        folder = os.path.expanduser("~/.local/share/gh")
    return bool(program_lookup.at(os.path.join(folder, "copilot", "copilot")))


async def _connect(process: AgentProcess) -> JsonRpc:
    await (server := JsonRpc(process, framed=True)).call("connect", {})
    return server


class Copilot(Driver):
    name = "copilot"
    label = "Copilot"
    abilities = (
        Ability.TAKE_ID
        | Ability.TAKE_PICTURES
        | Ability.OPEN_IN_TERMINAL
        | Ability.TELL_MODELS
        | Ability.TELL_USAGE
    )
    programs = ("copilot", "gh")
    install = "npm install -g @github/copilot"
    levels = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    permissions = Message("Edits files, and runs any command.")
    key_variables = ("COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN")
    usual_payment = Payment(PaymentKind.SUBSCRIPTION)
    probe_arguments = ("--headless", "--stdio", "--no-auto-update", "--log-level", "error")

    def opening(self, message: str) -> list[str]:
        return ["-i", message]

    def continuing(self, conversation: str) -> list[str]:
        return [f"--resume={conversation}"]

    def command(self, program: str) -> list[str] | None:
        if Path(program).stem.lower() != "gh":
            return [program]
        return [program, "copilot", "--"] if _is_installed_by_gh() else None

    def arguments(self, request: AgentRequest) -> list[str]:
        # No `-p`: with it, Copilot ignores standard input.
        return [
            *("--output-format", "json", "--no-ask-user"),
            *(("--model", request.model) if request.model else ()),
            *(("--reasoning-effort", request.thinking) if request.thinking else ()),
            *(("--session-id", request.fresh_id) if request.fresh_id else ()),
            *(self.continuing(request.resume) if request.resume else ()),
            *(word for folder in request.other_folders for word in ("--add-dir", folder)),
            *(word for picture in request.pictures for word in ("--attachment", str(picture.path))),
            *_PERMISSIONS[request.access],
            *(
                ("--allow-tool=kanban", f"--additional-mcp-config=@{request.tools.file}")
                if request.tools
                else ()
            ),
        ]

    def state(self) -> AgentState:
        return AgentState(
            copied=(_HOME,),
            folders=under(_HOME, "session-state"),
            settings=(
                *under(_HOME, "hooks/", "agents/", "skills/", "extensions/", "installed-plugins/", "pkg/"),
                "$XDG_DATA_HOME/gh/copilot/",
            ),
            caches=("$COPILOT_CACHE_HOME",),
            logins=("COPILOT_*", *_TOKENS),
        )

    def login_from_keyring(self) -> Mapping[str, str]:
        """As `copilot login` keeps it. Without one, Copilot says that it is signed out."""
        import json5

        places = Places()
        if any(map(places.variables.get, (*_TOKENS, "COPILOT_PROVIDER_BASE_URL"))):
            return {}
        with suppress(OSError, BoardError, *UNKNOWN_SHAPE):
            config = json5.loads(places.of(f"{_HOME}/config.json").read_text(encoding="utf-8-sig"))
            user = config["lastLoggedInUser"]
            if token := system_keyring.read(f"{user['host']}:{user['login']}", "copilot-cli"):
                return {_TOKENS[0]: token, "COPILOT_GH_HOST": user["host"].removeprefix("https://")}
        return {}

    def own_sandbox(self, platform: str) -> OwnSandbox | None:
        return OwnSandbox(
            ("--sandbox",),
            Message(
                "Its shell commands and MCP servers follow its own sandbox settings. "
                "Its own file edits are outside it."
            ),
        )

    def turn(self, context: TurnContext) -> CopilotTurn:
        return CopilotTurn(context)

    async def models(self, process: AgentProcess) -> Models:
        listed = (await (await _connect(process)).call("models.list", {}))["models"]
        return {model["id"]: model.get("supportedReasoningEfforts", []) for model in listed}

    async def usage(self, process: AgentProcess) -> Usage | None:
        server = await _connect(process)
        quota = (await server.call("account.getQuota", {}))["quotaSnapshots"].get("premium_interactions")
        if not quota:
            return None
        # The quota's `resetDate` is when it was fetched. This reply may hold a token, so it goes no further.
        resets_at = None
        with suppress(CallError, KeyError, TypeError):
            account = await server.call("account.getCurrentAuth", {})
            resets_at = epoch_seconds(account["authInfo"]["copilotUser"]["quota_reset_date_utc"])
        is_unlimited = quota.get("isUnlimitedEntitlement")
        return Usage.after(100 - quota["remainingPercentage"], None if is_unlimited else resets_at)
