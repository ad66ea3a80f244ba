"""Starting an agent CLI's process, for a dispatch or a probe."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from kanban_desktop.agents.discovery import Agent
from kanban_desktop.process import environment, pipes, start
from kanban_desktop.process.pipes import Pipes
from kanban_desktop.settings import withheld_tokens

# Fits the person's environment to the folder in which the agent works.
Adapt = Callable[[Mapping[str, str]], Mapping[str, str]]
# The agent's own `kanban` commands need it on a server's board.
_SERVER_TOKEN = "KANBAN_KEY"


def environment_of(agent: Agent) -> dict[str, str]:
    inherited, persons = environment.for_programs(withheld_tokens.variables()), environment.of_person()
    if _SERVER_TOKEN in persons:
        inherited[_SERVER_TOKEN] = persons[_SERVER_TOKEN]
    usual = environment.folders_in(inherited["PATH"])
    # Moving a folder that is there already would change which `node` or `python` the project gets.
    missing = [folder for folder in agent.folders if folder not in usual]
    return inherited | {"PATH": environment.as_path([*missing, *usual])}


async def spawn(
    agent: Agent,
    arguments: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    *,
    limit: int,
    adapt: Adapt = dict,
) -> tuple[asyncio.SubprocessTransport, Pipes]:
    """Raises OSError if it cannot start."""

    def prepare() -> start.PreparedLaunch:
        return start.prepare([*agent.command, *arguments], folder, variables, adapt(environment_of(agent)))

    return await pipes.begin(await asyncio.to_thread(prepare), limit=limit)
