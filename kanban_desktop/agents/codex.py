"""Codex, through its app server."""

import json
from typing import Any

from kanban_desktop.agents.agent_process import AgentProcess
from kanban_desktop.agents.codex_turn import CodexTurn, greet, usage_in
from kanban_desktop.agents.driver import Ability, Driver, Models
from kanban_desktop.agents.json_rpc import JsonRpc
from kanban_desktop.agents.request import AgentRequest
from kanban_desktop.agents.turn import TurnContext
from kanban_desktop.model.message import Message
from kanban_desktop.model.spending import Payment, PaymentKind
from kanban_desktop.model.usage import Usage

_SETTINGS = {
    # Otherwise it waits for the network without end.
    "features.unbounded_connection_retries": False,
    "tools.update_plan.enabled": True,
    # A login shell sets PATH afresh, and so loses the worktree's own Python and Node.
    "allow_login_shell": False,
}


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
