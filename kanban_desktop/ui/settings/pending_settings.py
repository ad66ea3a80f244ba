"""The settings as the dialog shows them: the files' values, under the changes that are not saved yet."""

import asyncio
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from kanban_desktop.agents.discovery import Agent, find_agents
from kanban_desktop.agents.driver import Models
from kanban_desktop.model.agent_names import ARGUMENT_WORDS, is_argument
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.text import quoted
from kanban_desktop.settings import editing, files, user_folders
from kanban_desktop.settings.files import Key, Settings, SettingScope
from kanban_desktop.ui.language import tr


class PendingSettings(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, board_file: Path | None) -> None:
        super().__init__(parent)
        self.paths = {SettingScope.USER: user_folders.user_settings_file()} | (
            {SettingScope.BOARD: board_file} if board_file else {}
        )
        self.scope = SettingScope.USER
        self.saved = Settings()
        self.agents: dict[str, Agent] = {}
        # What each CLI said of its models, once it was asked.
        self.offered: dict[str, Models] = {}
        self.edits: dict[str, dict[Key, Any]] = {SettingScope.USER: {}, SettingScope.BOARD: {}}
        # (scope, key) -> (the text as typed, why it cannot be saved)
        self.invalid: dict[tuple[str, Key], tuple[str, str]] = {}
        # (scope, key) -> a list as it was before its first entry was typed over
        self._lists: dict[tuple[str, Key], list[str]] = {}

    @property
    def both(self) -> Settings:
        return self.saved.with_values(SettingScope.USER, self.edits[SettingScope.USER]).with_values(
            SettingScope.BOARD, self.edits[SettingScope.BOARD]
        )

    @property
    def in_scope(self) -> Settings:
        """What holds in the chosen scope. The user's own values inherit nothing from a board."""
        return self.both if self.scope == SettingScope.BOARD else Settings(self.both.user)

    def own(self, key: Key) -> Any:
        return self.both.own(self.scope).get(key)

    async def reload(self) -> None:
        self.saved = await asyncio.to_thread(files.load, self.paths.get(SettingScope.BOARD))
        await self.look_for_agents()

    async def look_for_agents(self) -> None:
        self.agents = await asyncio.to_thread(find_agents, self.both)
        self.changed.emit()

    def choose_scope(self, scope: SettingScope) -> None:
        self.scope = scope
        self.changed.emit()

    def put(self, key: Key, value: Any, scope: str = "") -> None:
        """None resets it."""
        scope = scope or self.scope
        self.invalid.pop((scope, key), None)
        self.edits[scope][key] = value
        if value == self.saved.own(scope).get(key):
            del self.edits[scope][key]
        self.changed.emit()

    def _refuse(self, key: Key, text: str, reason: str) -> None:
        self.invalid[self.scope, key] = (text, reason)
        self.changed.emit()

    def typed(self, key: Key, text: str) -> None:
        self._lists.pop((self.scope, key), None)
        try:
            self.put(key, files.from_text(key, text, self.scope, self.both) if text.strip() else None)
        except UsageError as error:
            self._refuse(key, text, str(error))

    def typed_first(self, key: Key, text: str) -> None:
        """Set a list's first entry, the default. The rest is only ever this scope's own."""
        name = text.strip()
        if name and not is_argument(name):
            self._refuse(
                key,
                text,
                tr("{name} must be {argument_words}.", name=quoted(name), argument_words=ARGUMENT_WORDS),
            )
        else:
            before = self._lists.setdefault((self.scope, key), self.own(key) or [])
            others = [other for other in before if other != name]
            self.put(key, [name, *others] if name else None)

    async def save(self) -> None:
        for scope, path in self.paths.items():
            await asyncio.to_thread(editing.change, path, self.edits[scope])
