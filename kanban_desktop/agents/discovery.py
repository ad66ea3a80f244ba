"""Which agents this machine has, and where."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.agents.adapter import Adapter
from kanban_desktop.agents.claude import Claude
from kanban_desktop.agents.codex import Codex
from kanban_desktop.agents.copilot import Copilot
from kanban_desktop.agents.cursor import Cursor, CursorOther
from kanban_desktop.agents.custom import CustomAdapter
from kanban_desktop.model.message import Message
from kanban_desktop.process import environment, program_lookup
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings

BUILT_IN: tuple[Adapter, ...] = (Copilot(), Codex(), Claude(), Cursor(), CursorOther())


class Agent(NamedTuple):
    adapter: Adapter
    # Empty when it was not found.
    command: tuple[str, ...] = ()
    # The folders that its own PATH needs: a Node wrapper must find `node`.
    folders: tuple[str, ...] = ()
    # Why it was not found, and what to do.
    problem: str = ""

    @property
    def name(self) -> str:
        return self.adapter.name

    @property
    def label(self) -> str:
        return self.adapter.label


def search_folders() -> list[str]:
    """Where agent CLIs and `gh` are looked for."""
    variables = environment.of_person()
    return environment.folders_in(variables.get("KANBAN_AGENT_PATH", variables["PATH"]))


def locate(adapter: Adapter, configured: str, folders: Sequence[str]) -> Agent:
    names = [os.path.expanduser(name) for name in ((configured,) if configured else adapter.programs)]
    for name in names:
        for place in [name] if os.path.isabs(name) else [os.path.join(folder, name) for folder in folders]:
            if (program := program_lookup.at(place)) and (command := adapter.command(program)):
                beside = () if isinstance(adapter, CustomAdapter) else (str(Path(program).parent),)
                return Agent(adapter, tuple(command), (*beside, *folders))
    if os.path.isabs(names[0]):
        problem = Message(
            "{agent} was not found: {program} is not a program. Correct it in your settings.",
            agent=adapter.label,
            program=names[0],
        )
    else:
        problem = Message(
            "{agent} was not found. To get it: {install}. Looked for `{program}` in: {folders}.",
            agent=adapter.label,
            install=adapter.install,
            program=names[0],
            folders=", ".join(folders) or Message("no folder"),
        )
    return Agent(adapter, problem=problem)


def find_agents(settings: Settings) -> dict[str, Agent]:
    """Every known agent, found or not. May wait for the login shell."""
    adapters = {adapter.name: adapter for adapter in BUILT_IN}
    adapters |= {
        name: CustomAdapter(name, settings.get(declared.COMMAND, agent=name))
        for name in settings.custom_agents()
    }
    folders = search_folders()
    paths = {name: settings.get(declared.PATH, agent=name) for name in adapters}
    paths[CursorOther.name] = paths[CursorOther.name] or paths[Cursor.name]
    return {name: locate(adapter, paths[name], folders) for name, adapter in adapters.items()}
