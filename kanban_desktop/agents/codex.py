"""Codex, through its app server."""

import json
import tomllib
from contextlib import suppress
from typing import Any

from kanban_desktop.agents.agent_process import AgentProcess
from kanban_desktop.agents.codex_turn import CodexTurn, greet, usage_in
from kanban_desktop.agents.driver import Ability, Driver, Models, OwnSandbox
from kanban_desktop.agents.json_rpc import JsonRpc
from kanban_desktop.agents.request import AgentRequest
from kanban_desktop.agents.turn import TurnContext
from kanban_desktop.model.message import Message
from kanban_desktop.model.spending import Payment, PaymentKind
from kanban_desktop.model.usage import Usage
from kanban_desktop.sandbox.agent_state import AgentState, under
from kanban_desktop.sandbox.places import Places

_SETTINGS = {
    # Otherwise it waits for the network without end.
    "features.unbounded_connection_retries": False,
    "tools.update_plan.enabled": True,
    # A login shell sets PATH afresh, and so loses the worktree's own Python and Node.
    "allow_login_shell": False,
}
_HOME = "$CODEX_HOME"


def _has_windows_sandbox() -> bool:
    with suppress(OSError, ValueError):
        config = tomllib.loads(Places().of(f"{_HOME}/config.toml").read_text(encoding="utf-8-sig"))
        return "sandbox" in config.get("windows", {})
    return False


async def _ask(process: AgentProcess, method: str, params: Any = None) -> Any:
    await greet(server := JsonRpc(process))
    return await server.call(method, params)


class Codex(Driver):
    name = "codex"
    label = "Codex"
    abilities = ~(Ability.TAKE_ID | Ability.REPORT_COST)
    programs = ("codex",)
    install = "npm install -g @openai/codex"
    permissions = Message(
        "Edits files and runs commands in its sandbox, which writes only to the project and to caches."
    )
    key_variables = ("CODEX_API_KEY",)
    probe_arguments = ("app-server",)

    def continuing(self, conversation: str) -> list[str]:
        return ["resume", conversation]

    def arguments(self, request: AgentRequest) -> list[str]:
        # The key is then kept in memory, and does not replace the person's sign-in.
        for_key = {"cli_auth_credentials_store": "ephemeral"} if request.api_key else {}
        settings = (f"{key}={json.dumps(value)}" for key, value in {**_SETTINGS, **for_key}.items())
        return ["app-server", *(word for setting in settings for word in ("-c", setting))]

    def state(self) -> AgentState:
        return AgentState(
            folders=(_HOME,),
            settings=under(
                _HOME,
                "config.toml",
                "hooks.json",
                "AGENTS.md",
                "rules/",
                "prompts/",
                "skills/",
                "plugins/",
                "packages/",
            ),
            temporary=under(_HOME, "shell_snapshots", "tmp"),
            logins=("CODEX_*", "OPENAI_API_KEY"),
        )

    def own_sandbox(self, platform: str) -> OwnSandbox | None:
        covers = Message(
            "Its commands and edits write only to the worktree and to caches. They can read all that you can."
        )
        # On macOS it is always on. The stronger kind on Windows needs an administrator to set it up.
        is_off = platform == "win32" and not _has_windows_sandbox()
        return OwnSandbox(("-c", 'windows.sandbox="unelevated"') if is_off else (), covers)

    def turn(self, context: TurnContext) -> CodexTurn:
        return CodexTurn(context)

    async def models(self, process: AgentProcess) -> Models:
        return {
            model["id"]: [level["reasoningEffort"] for level in model.get("supportedReasoningEfforts", ())]
            for model in (await _ask(process, "model/list", {}))["data"]
        }

    async def usage(self, process: AgentProcess) -> Usage | None:
        return usage_in((await _ask(process, "account/rateLimits/read"))["rateLimits"])

    async def payment(self, process: AgentProcess) -> Payment:
        await greet(server := JsonRpc(process))
        # Unlike `account/read`, this needs no network.
        status = await server.call("getAuthStatus", {"includeToken": False, "refreshToken": False})
        match status["authMethod"] if status.get("requiresOpenaiAuth") else None:
            case "chatgpt":
                return Payment(PaymentKind.SUBSCRIPTION)
            case "apikey":
                return Payment(PaymentKind.METERED, "codex login --with-api-key")
        config = (await server.call("config/read", {}))["config"]
        provider = (config.get("model_providers") or {}).get(config.get("model_provider")) or {}
        return (
            Payment(PaymentKind.METERED, str(provider["env_key"])) if provider.get("env_key") else Payment()
        )
