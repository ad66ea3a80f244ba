"""The agents that speak the Agent Client Protocol: three that are known, and any command."""

import asyncio
import json
import os
import re
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path

from kanban_desktop.agents.agent_process import AgentProcess
from kanban_desktop.agents.custom import CustomCommand
from kanban_desktop.agents.driver import Ability, Driver, Models, OwnSandbox
from kanban_desktop.agents.request import Access, AgentRequest
from kanban_desktop.agents.turn import Turn, TurnContext
from kanban_desktop.model.message import Message
from kanban_desktop.process import environment
from kanban_desktop.sandbox.agent_state import AgentState, under

# The folders with what a person has added to Gemini or Qwen.
_ADDITIONS = ("extensions/", "commands/", "agents/", "skills/", "hooks/")


class AcpDriver(Driver):
    abilities = (
        Ability.ASK_PERMISSION | Ability.TAKE_PICTURES | Ability.TELL_MODELS | Ability.OPEN_IN_TERMINAL
    )
    permissions = Message("Edits files in the project, and runs any command.")
    # On a busy machine these take a minute to start.
    probe_patience = 6
    # The flag that names its model, if the protocol's option cannot.
    model_flag = ""
    # The flag that lets it reach another folder: the attachments, or the rest of a repository.
    folder_flag = ""
    # Whether the tokens in its reply are those of the whole prompt.
    counts_tokens = True
    # Where it mentions a failed request that it will make again. The first group is the error.
    retry_pattern: re.Pattern[str] | None = None

    async def prepare(self) -> None:
        # The SDK takes a second to load, in which the window would not answer.
        await asyncio.to_thread(import_module, "kanban_desktop.agents.acp_turn")

    def arguments(self, request: AgentRequest) -> list[str]:
        model = (self.model_flag, request.model) if self.model_flag and request.model else ()
        folders = request.other_folders if self.folder_flag else ()
        return [*self.probe_arguments, *model, *(word for one in folders for word in (self.folder_flag, one))]

    def log_of(self, conversation: str) -> Path | None:
        """The file to look in for `retry_pattern`, if it tells of retries nowhere else."""
        return None

    def turn(self, context: TurnContext) -> Turn:
        from kanban_desktop.agents.acp_turn import AcpTurn

        return AcpTurn(context, self)

    async def models(self, process: AgentProcess) -> Models:
        from kanban_desktop.agents.acp_connection import offered_models

        return await offered_models(process, has_model_flag=bool(self.model_flag))


def _seatbelt(platform: str) -> OwnSandbox | None:
    """Elsewhere, Gemini's and Qwen's sandbox is a container that lacks the project's tools."""
    covers = Message("It writes only to the worktree and to its own folders. It can read all that you can.")
    return OwnSandbox(("--sandbox",), covers) if platform == "darwin" else None


class Gemini(AcpDriver):
    name = "gemini"
    label = "Gemini CLI"
    programs = ("gemini",)
    install = "npm install -g @google/gemini-cli"
    levels = ()
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    probe_arguments = ("--acp", "--skip-trust")
    model_flag = "-m"
    folder_flag = "--include-directories"
    retry_pattern = re.compile(r"^\[Retry \d+/\d+\] (.*)", re.DOTALL)

    def state(self) -> AgentState:
        home = "$GEMINI_CLI_HOME/.gemini"
        return AgentState(
            folders=(home,),
            settings=under(
                home, "settings.json", "trustedFolders.json", "GEMINI.md", *_ADDITIONS, "policies/"
            ),
            optional_settings=under(home, ".env"),
            logins=("GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS"),
        )

    def own_sandbox(self, platform: str) -> OwnSandbox | None:
        return _seatbelt(platform)


class OpenCode(AcpDriver):
    name = "opencode"
    label = "OpenCode"
    abilities = AcpDriver.abilities | Ability.REPORT_COST
    programs = ("opencode",)
    install = "npm install -g opencode-ai"
    key_variables = (
        *("OPENCODE_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"),
        *("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
    )
    probe_arguments = ("acp", "--print-logs", "--log-level", "ERROR")
    # It names only those of its last call to the model.
    counts_tokens = False
    # The small model only writes titles.
    retry_pattern = re.compile(r'message="stream error".* small=false .*error\.error="(.*)"')

    def continuing(self, conversation: str) -> list[str]:
        return ["--session", conversation]

    def state(self) -> AgentState:
        config, data = "$XDG_CONFIG_HOME/opencode", "$XDG_DATA_HOME/opencode"
        additions = (
            f"{kind}{plural}/"
            for kind in ("agent", "command", "plugin", "skill", "tool")
            for plural in ("", "s")
        )
        return AgentState(
            copied=(config,),
            folders=(data,),
            settings=(*under(config, *additions, "node_modules/"), *under(data, "bin/")),
            logins=("OPENCODE_*", *self.key_variables),
        )

    def variables(self, request: AgentRequest) -> Mapping[str, str]:
        """It has no mode that asks. Its own rules stand for whatever the stage may do."""
        asked = {Access.READ: ("edit", "bash"), Access.RUN: ("edit",), Access.EDIT: ()}[request.access]
        return {"OPENCODE_PERMISSION": json.dumps(dict.fromkeys(asked, "ask"))} if asked else {}


class Qwen(AcpDriver):
    name = "qwen"
    label = "Qwen Code"
    programs = ("qwen",)
    install = "npm install -g @qwen-code/qwen-code"
    key_variables = ("OPENAI_API_KEY", "DASHSCOPE_API_KEY")
    probe_arguments = ("--acp",)
    model_flag = "-m"
    folder_flag = "--include-directories"
    retry_pattern = re.compile(r"\[OPENAI_ERROR\] OpenAI API Error: (.*?)(?: \{)?$")

    def default_variables(self, request: AgentRequest) -> Mapping[str, str]:
        # Without the second, the turn begins before the board's tools are there.
        return {"QWEN_DEBUG_LOG_FILE": "1", "QWEN_CODE_LEGACY_MCP_BLOCKING": "1"}

    def log_of(self, conversation: str) -> Path:
        variables = environment.of_person()
        folder = variables.get("QWEN_RUNTIME_DIR") or variables.get("QWEN_HOME") or "~/.qwen"
        return Path(os.path.expanduser(folder), "debug", f"{conversation}.txt")

    def state(self) -> AgentState:
        return AgentState(
            folders=("$QWEN_HOME", "$QWEN_RUNTIME_DIR"),
            settings=under("$QWEN_HOME", "settings.json", "trustedFolders.json", "QWEN.md", *_ADDITIONS),
            optional_settings=under("$QWEN_HOME", ".env"),
            logins=("QWEN_*", *self.key_variables),
        )

    def own_sandbox(self, platform: str) -> OwnSandbox | None:
        return _seatbelt(platform)


class CustomAcpAgent(AcpDriver):
    is_custom = True
    abilities = Ability.ASK_PERMISSION | Ability.TAKE_PICTURES | Ability.TELL_MODELS
    install, permissions = CustomCommand.install, CustomCommand.permissions

    def __init__(self, name: str, command: Sequence[str]) -> None:
        self.name = self.label = name
        self.programs, self.probe_arguments = (command[0],), tuple(command[1:])
