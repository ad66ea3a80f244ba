"""Claude Code."""

import json
from collections.abc import Mapping
from typing import Any

from kanban_desktop.agents.agent_process import AgentProcess
from kanban_desktop.agents.claude_turn import ClaudeTurn, control_request
from kanban_desktop.agents.driver import Ability, Driver, Models, OwnSandbox
from kanban_desktop.agents.json_rpc import CallError
from kanban_desktop.agents.request import Access, AgentRequest
from kanban_desktop.agents.turn import TurnContext
from kanban_desktop.model.message import Message
from kanban_desktop.model.spending import Payment, PaymentKind
from kanban_desktop.model.usage import Usage, binding, epoch_seconds
from kanban_desktop.process import environment
from kanban_desktop.sandbox import system_folders
from kanban_desktop.sandbox.agent_state import AgentState, under
from kanban_desktop.sandbox.places import Places
from kanban_desktop.settings import user_folders

_STREAMS = ("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
# `bypassPermissions` would also allow writes outside the project, and refuses to run as root.
_PERMISSIONS = {
    Access.READ: ["--permission-mode", "default"],
    Access.RUN: ["--permission-mode", "default", "--allowedTools", "Bash"],
    Access.EDIT: ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
}
# They wait for a person at a terminal, or leave the card's worktree.
_USELESS_TOOLS = "AskUserQuestion,EnterPlanMode,ExitPlanMode,EnterWorktree,ExitWorktree"
_HOME = "$CLAUDE_CONFIG_DIR"
_CLOUD_LOGINS = {
    "CLAUDE_CODE_USE_BEDROCK": "AWS_*",
    "CLAUDE_CODE_USE_VERTEX": "GOOGLE_APPLICATION_CREDENTIALS",
}


async def _control(process: AgentProcess, subtype: str, **more: Any) -> Any:
    process.send(control_request(subtype, **more))
    while (reply := (await process.receive()).get("response", {})).get("request_id") != subtype:
        pass
    if reply["subtype"] != "success":
        raise CallError(str(reply.get("error")))
    return reply["response"]


class Claude(Driver):
    name = "claude-code"
    label = "Claude Code"
    abilities = ~Ability.TAKE_ID
    programs = ("claude",)
    install = "npm install -g @anthropic-ai/claude-code"
    levels = ("low", "medium", "high", "xhigh", "max")
    permissions = Message("Edits files in the project, and runs any command.")
    key_variables = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
    probe_arguments = (*_STREAMS, "--no-session-persistence", "--strict-mcp-config")

    def arguments(self, request: AgentRequest) -> list[str]:
        # Its own cap counts from a conversation's start, so only a new one gets it.
        cap = None if request.resume else request.max_cost
        return [
            *(*_STREAMS, "--replay-user-messages", "--permission-prompt-tool", "stdio"),
            f"--disallowedTools={_USELESS_TOOLS}",
            *(("--model", request.model) if request.model else ()),
            *(("--effort", request.thinking) if request.thinking else ()),
            *(("--resume", request.resume) if request.resume else ()),
            *(word for folder in request.other_folders for word in ("--add-dir", folder)),
            *(("--max-budget-usd", f"{max(cap, 0.0001):.4f}") if cap else ()),
            *_PERMISSIONS[request.access],
            *(("--allowedTools", "mcp__kanban", "--mcp-config", request.tools.file) if request.tools else ()),
        ]

    def default_variables(self, request: AgentRequest) -> Mapping[str, str]:
        return {
            # With a schema it demands the report as soon as the model pauses, even to wait for a background
            # task. So tests run in the foreground, where they need more than its usual two minutes.
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "BASH_DEFAULT_TIMEOUT_MS": str(10 * 60_000),
            "BASH_MAX_TIMEOUT_MS": str(60 * 60_000),
            **({"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"} if request.access is Access.EDIT else {}),
        }

    def state(self) -> AgentState:
        variables = environment.of_person()
        clouds = [names for switch, names in _CLOUD_LOGINS.items() if variables.get(switch)]
        return AgentState(
            folders=(_HOME,),
            settings=(
                "$HOME/.claude.json",
                *under(_HOME, "settings.json", "settings.local.json", "CLAUDE.md", "local/", "plugins/"),
                *under(_HOME, "hooks/", "commands/", "agents/", "skills/", "rules/"),
                *(under(_HOME, ".claude.json") if variables.get("CLAUDE_CONFIG_DIR") else ()),
            ),
            temporary=under(_HOME, "shell-snapshots", "session-env", "ide"),
            logins=("ANTHROPIC_*", "CLAUDE_CODE_*", *clouds),
        )

    def own_sandbox(self, platform: str) -> OwnSandbox | None:
        if platform != "darwin":
            return None
        unreadable = list(map(str, [*system_folders.keys(Places()), user_folders.config_folder()]))
        sandbox = {
            "enabled": True,
            "failIfUnavailable": True,
            "allowUnsandboxedCommands": False,
            "filesystem": {"denyRead": unreadable},
            "network": {"allowLocalBinding": True},
        }
        return OwnSandbox(
            ("--settings", json.dumps({"sandbox": sandbox})),
            Message(
                "Its shell commands write only in the worktree and cannot read your keys. They can change "
                "branches, and its own file tools are outside it."
            ),
        )

    def turn(self, context: TurnContext) -> ClaudeTurn:
        return ClaudeTurn(context)

    async def models(self, process: AgentProcess) -> Models:
        listed = (await _control(process, "initialize"))["models"]
        return {model["value"]: model.get("supportedEffortLevels", []) for model in listed}

    async def usage(self, process: AgentProcess) -> Usage | None:
        await _control(process, "initialize")
        limits = (await _control(process, "get_usage", skip_behaviors=True)).get("rate_limits") or {}
        # Its other windows each bind one model only.
        windows = [limits.get(name) or {} for name in ("five_hour", "seven_day")]
        return binding(
            Usage.after(window["utilization"], epoch_seconds(window.get("resets_at")))
            for window in windows
            if window.get("utilization") is not None
        )

    async def payment(self, process: AgentProcess) -> Payment:
        account = (await _control(process, "initialize"))["account"]
        if (provider := account.get("apiProvider", "firstParty")) != "firstParty":
            return Payment(PaymentKind.METERED, str(provider))
        if (key := account.get("apiKeySource", "none")) != "none":
            return Payment(PaymentKind.METERED, str(key))
        is_signed_in = account.get("subscriptionType") or account.get("tokenSource", "none") != "none"
        return Payment(PaymentKind.SUBSCRIPTION) if is_signed_in else Payment()
