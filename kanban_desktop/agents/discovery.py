"""Which agents this machine has, and where."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.agents.acp_agents import CustomAcpAgent, Gemini, OpenCode, Qwen
from kanban_desktop.agents.claude import Claude
from kanban_desktop.agents.codex import Codex
from kanban_desktop.agents.copilot import Copilot
from kanban_desktop.agents.cursor import Cursor, CursorOther
from kanban_desktop.agents.custom import CustomCommand
from kanban_desktop.agents.driver import Driver
from kanban_desktop.model.agent_names import ON_CARDS
from kanban_desktop.model.message import Message
from kanban_desktop.process import environment, program_lookup
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings

BUILT_IN: tuple[Driver, ...] = (
    Copilot(),
    Codex(),
    Claude(),
    Cursor(),
    CursorOther(),
    Gemini(),
    OpenCode(),
    Qwen(),
)


class Agent(NamedTuple):
    driver: Driver
    # Empty when it was not found.
    command: tuple[str, ...] = ()
    # The folders that its own PATH needs: a Node wrapper must find `node`.
    folders: tuple[str, ...] = ()
    # Why it was not found, and what to do.
    problem: str = ""
    # It gets none of the variables that would make it bill by use.
    ignores_key: bool = False

    @property
    def name(self) -> str:
        return self.driver.name

    @property
    def label(self) -> str:
        return self.driver.label


def search_folders() -> list[str]:
    """Where agent CLIs and `gh` are looked for."""
    variables = environment.of_person()
    return environment.folders_in(variables.get("KANBAN_AGENT_PATH", variables["PATH"]))


def locate(driver: Driver, configured: str, folders: Sequence[str]) -> Agent:
    names = [os.path.expanduser(name) for name in ((configured,) if configured else driver.programs)]
    for name in names:
        for place in [name] if os.path.isabs(name) else [os.path.join(folder, name) for folder in folders]:
            if (program := program_lookup.at(place)) and (command := driver.command(program)):
                beside = () if driver.is_custom else (str(Path(program).parent),)
                return Agent(driver, tuple(command), (*beside, *folders))
    if os.path.isabs(names[0]):
        problem = Message(
            "{agent} was not found: {program} is not a program. Correct it in your settings.",
            agent=driver.label,
            program=names[0],
        )
    else:
        problem = Message(
            "{agent} was not found. To get it: {install}. Looked for `{program}` in: {folders}.",
            agent=driver.label,
            install=driver.install,
            program=names[0],
            folders=", ".join(folders) or Message("no folder"),
        )
    return Agent(driver, problem=problem)


def _custom(name: str, settings: Settings) -> Driver:
    speaks_acp = settings.get(declared.PROTOCOL, agent=name) == declared.ACP
    return (CustomAcpAgent if speaks_acp else CustomCommand)(name, settings.get(declared.COMMAND, agent=name))


def find_agents(settings: Settings) -> dict[str, Agent]:
    """Every known agent, found or not. May wait for the login shell."""
    drivers = {driver.name: driver for driver in BUILT_IN}
    drivers |= {name: _custom(name, settings) for name in settings.custom_agents()}
    folders = search_folders()
    paths = {name: settings.get(declared.PATH, agent=name) for name in drivers}
    paths[CursorOther.name] = paths[CursorOther.name] or paths[Cursor.name]
    return {
        name: locate(driver, paths[name], folders)._replace(
            ignores_key=settings.get(declared.IGNORE_KEY, agent=name)
        )
        for name, driver in drivers.items()
    }


def found_clis(agents: Mapping[str, Agent]) -> list[str]:
    """The built-in ones. A custom agent may have the name of one."""
    return [name for name in ON_CARDS if agents[name].command and not agents[name].driver.is_custom]
