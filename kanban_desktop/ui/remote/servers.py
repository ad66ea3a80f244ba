"""The window's dealings with servers: connecting, and the other projects that a token reaches."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from kanban_desktop.model.address import Address
from kanban_desktop.model.errors import BoardError
from kanban_desktop.remote import connections
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.menus import add_choice
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.tasks import abandonable

if TYPE_CHECKING:
    from kanban_desktop.ui.page import BoardPage
    from kanban_desktop.ui.window import MainWindow


def _projects_at(server: str) -> list[str]:
    from kanban_desktop.remote import connecting

    return connecting.reach_of(server).projects


class Servers:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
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
            self._window.tasks.spawn(self.look(address))

    def _switch(self, address: Address) -> None:
        async def switch() -> None:
            folder = await asyncio.to_thread(connections.folder_for, address)
            await asyncio.to_thread(connections.save, folder, address)
            await self._window.open_board(folder.project)

        self._window.tasks.spawn(switch())

    async def _open_afresh(self, folder: BoardFolder) -> None:
        if (page := self._window.boards.pages.get(folder.project)) and await self._window.boards.may_close(
            [page], ask=True
        ):
            await self._window.close_page(page)
        await self._window.open_board(folder.project)

    async def connect(self) -> None:
        from kanban_desktop.ui.remote.connect_form import ConnectForm

        address = self._window.page and self._window.page.session.board.address
        form = ConnectForm(self._window, self._window.tasks, address.server if address else "")
        if await finished(form) and form.opened:
            await self._open_afresh(form.opened)

    async def disconnect(self, page: "BoardPage") -> None:
        if await self._window.boards.may_close([page], ask=True):
            await self._window.close_page(page)
            await abandonable(partial(connections.forget, page.session.board.folder))
            await self._window.welcome.refresh()
