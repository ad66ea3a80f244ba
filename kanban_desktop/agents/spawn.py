"""Starting an agent CLI's process, for a dispatch or a probe."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from kanban_desktop.agents.agent_process import CHUNK_BYTES, AgentProcess
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.process import environment, pipes, start
from kanban_desktop.sandbox.confinement import Confinement
from kanban_desktop.settings import withheld_tokens

# Fits the person's environment to the folder in which the agent works.
Adapt = Callable[[Mapping[str, str]], Mapping[str, str]]
# The agent's own `kanban` commands need it on a server's board.
_SERVER_TOKEN = "KANBAN_KEY"


def server_token() -> dict[str, str]:
    return {name: value for name, value in environment.of_person().items() if name == _SERVER_TOKEN}


def environment_of(agent: Agent) -> dict[str, str]:
    withheld = [*withheld_tokens.variables(), *(agent.driver.key_variables if agent.ignores_key else ())]
    inherited = environment.for_programs(withheld) | server_token()
    usual = environment.folders_in(inherited["PATH"])
    # Moving a folder that is there already would change which `node` or `python` the project gets.
    missing = [folder for folder in agent.folders if folder not in usual]
    return inherited | {"PATH": environment.as_path([*missing, *usual])}


def api_key_of(agent: Agent) -> tuple[str, str]:
    """The variable that makes it bill by use, and its value. Both are empty if it has none."""
    variables = environment_of(agent) if agent.driver.key_variables else {}
    names = (name for name in agent.driver.key_variables if variables.get(name))
    return next(((name, variables[name]) for name in names), ("", ""))


async def spawn(
    agent: Agent,
    arguments: Sequence[str],
    folder: Path,
    marked_with: Mapping[str, str],
    confinement: Confinement,
    variables: Mapping[str, str] | None = None,
    adapt: Adapt = dict,
) -> AgentProcess:
    """Raises OSError if it cannot start."""

    def prepare() -> start.PreparedLaunch:
        own = {**(variables or {}), **marked_with}
        inherited = adapt(confinement.environment(environment_of(agent)))
        return start.prepare([*agent.command, *arguments], folder, own, inherited, confinement.sandbox)

    await agent.driver.prepare()
    transport, streams = await pipes.begin(await asyncio.to_thread(prepare), limit=CHUNK_BYTES)
    return AgentProcess(transport, streams, marked_with)
