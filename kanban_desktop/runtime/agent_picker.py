"""Which agent a run uses: the one that was named, or else the one that the person picks."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from kanban_desktop.model import agent_names
from kanban_desktop.runtime.context import RuntimeContext
from kanban_desktop.runtime.events import SettingsProblems
from kanban_desktop.runtime.front_end import Purpose
from kanban_desktop.settings import declared, files, user_folders
from kanban_desktop.settings.files import Settings

if TYPE_CHECKING:
    from kanban_desktop.agents.discovery import Agent


class AgentPicker:
    def __init__(self, context: RuntimeContext) -> None:
        self._context = context

    async def load(self, *, strictly: bool = False) -> tuple[Settings, dict[str, "Agent"]]:
        """`strictly` refuses settings that cannot be read, where the defaults would be used."""
        from kanban_desktop.agents.discovery import find_agents

        settings = await asyncio.to_thread(files.load, self._context.board.folder.settings)
        if strictly:
            settings.refuse_if_unreadable()
        if settings.problems:
            self._context.emit(SettingsProblems(settings.problems))
        return settings, await asyncio.to_thread(find_agents, settings)

    async def choose(self, purpose: Purpose) -> str:
        """Asks, whatever the settings say. Empty if the person cancels."""
        settings, agents = await self.load()
        return await self._ask(settings, agents, settings.get(declared.AGENT), purpose)

    async def chosen(
        self, settings: Settings, agents: Mapping[str, "Agent"], purpose: Purpose, named: str = ""
    ) -> str:
        """Empty if the person had to be asked, and cancelled."""
        from kanban_desktop.loop.run_preconditions import is_choice

        # A board may name an agent that only its author has.
        name = named or settings.get(declared.AGENT)
        return name if is_choice(name, agents) else await self._ask(settings, agents, name, purpose)

    async def _ask(
        self, settings: Settings, agents: Mapping[str, "Agent"], current: str, purpose: Purpose
    ) -> str:
        answer = await self._context.front_end.choose_agent(agents, current, purpose)
        if not answer:
            return ""
        if answer.remember is not None:
            await asyncio.to_thread(self._save, settings, answer.name if answer.remember else agent_names.ASK)
        return answer.name

    def _save(self, settings: Settings, name: str) -> None:
        from kanban_desktop.settings import editing

        if name != settings.get(declared.AGENT):
            key = files.key_of(declared.AGENT)
            # Where the board names an agent, the user's own setting would have no effect.
            is_boards = key in settings.board
            path = self._context.board.folder.settings if is_boards else user_folders.user_settings_file()
            editing.put(path, key, name)
