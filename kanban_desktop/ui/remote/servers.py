"""The window's dealings with servers: connecting, and the other projects that a token reaches."""

import asyncio
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model.address import Address
from kanban_desktop.model.errors import BoardError
from kanban_desktop.remote import connections
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.menus import add_choice
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.ports import BoardSwitcher
from kanban_desktop.ui.tasks import Tasks


def _projects_at(server: str) -> list[str]:
    from kanban_desktop.remote import connecting

    return connecting.reach_of(server).projects


class Servers:
    def __init__(self, dialog_parent: QWidget, tasks: Tasks, switcher: BoardSwitcher) -> None:
        self._parent, self._tasks, self._switcher = dialog_parent, tasks, switcher
        # A menu cannot wait for a server, so it shows what was last heard.
        self.projects: dict[str, list[str]] = {}

    async def look(self, address: Address | None) -> None:
        with suppress(BoardError):
            if address:
                self.projects[address.server] = await abandonable(partial(_projects_at, address.server))

    def fill(self, menu: QMenu, address: Address | None) -> None:
        if address:
            menu.addSeparator()
            for key in self.projects.get(address.server, ()):
                other = address._replace(project=key)
                text = f"{key} · {address.server.partition('//')[2]}"
                add_choice(menu, text, partial(self._switch, other), chosen=other == address)
            self._tasks.spawn(self.look(address))

    def _switch(self, address: Address) -> None:
        async def switch() -> None:
            folder = await asyncio.to_thread(connections.folder_for, address)
            await asyncio.to_thread(connections.save, folder, address)
            await self._switcher.open_board(folder.project)

        self._tasks.spawn(switch())

    async def connect(self, current: Address | None) -> None:
        from kanban_desktop.ui.remote.connect_form import ConnectForm

        form = ConnectForm(self._parent, self._tasks, current.server if current else "")
        if await finished(form) and form.opened:
            # If it is open, it still has its old connection.
            await self._switcher.close_board(form.opened.project)
            await self._switcher.open_board(form.opened.project)

    async def disconnect(self, folder: BoardFolder) -> None:
        if await self._switcher.close_board(folder.project):
            await abandonable(partial(connections.forget, folder))
            await self._switcher.refresh_welcome()
