"""The main window: which board is open, and the one way to quit."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget, QSystemTrayIcon

from kanban_desktop.model.errors import BoardError, NoBoardError
from kanban_desktop.model.message import Message
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui import theme
from kanban_desktop.ui.actions import Actions
from kanban_desktop.ui.garbage_collector import collect_here
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.menus import add_choice
from kanban_desktop.ui.open_boards import OpenBoards, is_busy
from kanban_desktop.ui.page import BoardPage
from kanban_desktop.ui.parts.controls import paragraph, pop_up
from kanban_desktop.ui.parts.dialogs import Question, choose_folder, finished
from kanban_desktop.ui.parts.notices import Notices, Offer
from kanban_desktop.ui.pro.licensing import Licensing
from kanban_desktop.ui.pro.timer import Stopwatch
from kanban_desktop.ui.remote.servers import Servers
from kanban_desktop.ui.saved_state import SavedState
from kanban_desktop.ui.tasks import Tasks
from kanban_desktop.ui.tray import Tray

if TYPE_CHECKING:
    from kanban_desktop.ui.pro.portfolio import Portfolio
    from kanban_desktop.ui.welcome import Welcome

NAME = "Kanban Desktop"
# Room for the title bar and borders that the desktop adds.
_FRAME = QSize(16, 48)


class MainWindow(QMainWindow):
    def __init__(self, app: QApplication, *, for_a_board: bool = False) -> None:
        """`for_a_board` says that one is about to be opened, so the first screen need not flash by."""
        super().__init__()
        self._app = app
        collect_here(self)
        self.page: BoardPage | None = None
        self.has_quit = asyncio.Event()
        self.remembered = SavedState()
        self._apply_theme()
        app.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._switching = asyncio.Lock()
        self._stack = QStackedWidget()
        self.setCentralWidget(self._stack)
        self.notices = Notices(self)
        self.tasks = Tasks(self.notices)
        self.licensing: Licensing = Licensing(self, self.tasks)
        self.licensing.changed.connect(self._license_changed)
        self.servers: Servers = Servers(self)
        self.stopwatch: Stopwatch = Stopwatch(self)
        self.boards: OpenBoards = OpenBoards(self, self._stack)
        self.portfolio: Portfolio | None = None
        # `actions` is a method of every widget.
        self.actions_: Actions = Actions(self)
        self._welcome: Welcome | None = None
        if not for_a_board:
            self._stack.setCurrentWidget(self.welcome)
        self.tray = Tray(self)
        self.boards.changed.connect(self.tray.refresh)
        self.boards.run_ended.connect(self._run_ended)
        self.boards.knocked.connect(lambda page: self.tasks.spawn(self.open_card(page.project)))
        self.tray.refresh()
        self.tray.show()
        self.setWindowTitle(NAME)
        self.setWindowIcon(theme.icon("app"))
        self.setMinimumSize(820, 520)
        if not self.restoreGeometry(self.remembered.geometry):
            self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1440, 900)))

    @property
    def welcome(self) -> "Welcome":
        if not self._welcome:
            from kanban_desktop.ui.welcome import Welcome

            self._welcome = Welcome(self)
            self._stack.addWidget(self._welcome)
        return self._welcome

    def _apply_theme(self) -> None:
        theme.apply(self._app, self.remembered.appearance)

    def set_appearance(self, name: str) -> None:
        self.remembered.appearance = name
        self._apply_theme()

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def show_menu(self) -> None:
        portfolio = self.portfolio if self.portfolio and self.portfolio.isVisible() else None
        at = self.page.top.menu if self.page else portfolio.menu if portfolio else self.welcome.menu
        self.actions_.pop_up("main" if self.page else "boardless", at)

    def show_boards_menu(self, page: BoardPage) -> None:
        def switch(project: Path) -> None:
            self.tasks.spawn(self.open_board(project))

        menu = QMenu(self)
        for project in self.remembered.recent:
            add_choice(
                menu,
                project.name,
                partial(switch, project),
                chosen=project == page.session.board.folder.project,
            )
        self.servers.fill(menu, page.session.board.address)
        menu.addSeparator()
        self.actions_.fill(menu, "boards")
        pop_up(menu, page.top.project)

    async def open_settings(self, page: str = "", *, importing: bool = False) -> None:
        from kanban_desktop.ui.settings.dialog import SettingsDialog

        dialog = SettingsDialog(self, self.page, self.licensing)
        await dialog.run(Message("Models") if importing else page or Message("Loop"), importing=importing)
        if self.page:
            self.page.review_again()
            self.page.setup_offer.refresh()
        else:
            await self.welcome.refresh()

    async def _greet(self, page: BoardPage) -> None:
        """Offer, once each, the brief of a run that this window did not see, or settings to import."""
        await page.session.shown.wait()
        from kanban_desktop.loop import morning_brief
        from kanban_desktop.settings import files, vscode

        folder = page.session.board.folder
        settings = await asyncio.to_thread(files.load, folder.settings)
        for report in await asyncio.to_thread(morning_brief.past, folder, 1):
            if report["ended"] and self.remembered.is_news("brief", folder.project, report["started_at"]):
                self.notices.tell(
                    tr("The loop has run since you were last here."),
                    Offer(tr("Read the brief"), page.loop.show_brief),
                )
                return
        offer = await asyncio.to_thread(vscode.offer, folder.project, settings)
        if offer.values and self.remembered.is_news("import", folder.project, 1):
            review = Offer(
                tr("Review and import"), lambda: self.tasks.spawn(self.open_settings(importing=True))
            )
            self.notices.tell(tr("This project has MWNN Kanban settings in .vscode/settings.json."), review)

    def _run_ended(self, page: BoardPage) -> None:
        # The brief of a board that is not on show is still news when it is opened.
        if page is self.page and page.loop.status:
            self.remembered.is_news("brief", page.project, page.loop.status.started_at)
        self.tray.announce_end(page)

    async def choose_board(self, *, create: bool = False) -> None:
        if project := await choose_folder(
            self, tr("Create a board in this project") if create else tr("Open a project's board")
        ):
            folder = BoardFolder.at(project)
            if create and not folder.exists():
                await asyncio.to_thread(folder.create)
            await self.open_board(project)

    async def start_demo(self, project: Path | None = None) -> None:
        from kanban_desktop.loop import demo

        project = await asyncio.to_thread(demo.create, project)
        if page := await self.open_board(project):
            page.loop.start()
            self.notices.tell(
                tr("This is a real project and a real loop. Only the agent is a script, not an AI.")
            )

    async def _board_at(self, path: Path) -> BoardFolder | None:
        if not await asyncio.to_thread(path.is_dir):
            raise BoardError(tr("There is no folder {path}.", path=path))
        try:
            return await asyncio.to_thread(BoardFolder.find, path)
        except NoBoardError:
            folder = BoardFolder.at(path)
        text = paragraph(
            tr("{project} has none. Creating one adds a folder named .mwnn to it.", project=folder.project)
        )
        if not await finished(Question(self, tr("Create a board here?"), text, accept=tr("Create"))):
            return None
        await asyncio.to_thread(folder.create)
        return folder

    async def open_board(self, path: Path) -> BoardPage | None:
        async with self._switching:
            folder = await self._board_at(path)
            was = self.boards.pages.get(folder.project) if folder else None
            if folder and was and folder.opened_from not in (None, was.session.board.folder.opened_from):
                # New cards start from the branch of the worktree that the board is opened from.
                if not await self.boards.may_close([was], ask=True):
                    return None
                await self.close_page(was)
            if not folder or (self.page and self.page.session.board.folder == folder):
                return None
            page = await self.boards.open(folder.project, folder.opened_from)
            leaving = [self.page] if self.page else []
            # With Pro, a board's loop goes on behind the next board.
            leaving = [one for one in leaving if not (self.licensing.is_pro and is_busy(one))]
            if not await self.boards.may_close(leaving, ask=True):
                await self.boards.close_idle()
                return None
            await self.boards.close(leaving)
            self._show(page)
            await self.boards.close_idle()
            self.tasks.spawn(self._greet(page))
            self.tasks.spawn(self.servers.look(page.session.board.address))
            return page

    async def open_card(self, project: Path, file: str = "") -> None:
        self.come_forward()
        await self.open_board(project)
        if file and self.page and self.page.project == project:
            self.page.open_card(file)

    async def start_loop_of(self, project: Path) -> None:
        async with self._switching:
            (await self.boards.open(project)).loop.start()

    async def close_board(self) -> None:
        async with self._switching:
            if (page := self.page) and await self.boards.may_close([page], ask=True):
                await self.close_page(page)

    async def close_page(self, page: BoardPage) -> None:
        await self.boards.close([page])
        if not self.page:
            self._show(None)
            await self.welcome.refresh()

    def _put_behind(self) -> None:
        if self.page and self.page.open_file:
            self.page.close_drawer()
        self.page = None

    def _show(self, page: BoardPage | None) -> None:
        self._put_behind()
        self.page = page
        self._stack.setCurrentWidget(page or self.welcome)
        self.setWindowTitle(f"{page.project.name} — {NAME}" if page else NAME)
        entrance = page.session.board.folder.entrance if page else None
        self.remembered.opened(page.project if page else None, entrance)
        if page:
            page.show_board()
        self.tray.refresh()

    def show_portfolio(self) -> None:
        if not self.portfolio:
            from kanban_desktop.ui.pro.portfolio import Portfolio

            self.portfolio = Portfolio(self)
            self._stack.addWidget(self.portfolio)
        self._put_behind()
        self._stack.setCurrentWidget(self.portfolio)
        self.portfolio.queue.setFocus()
        self.setWindowTitle(tr("Portfolio — {name}", name=NAME))
        self.tray.refresh()

    async def leave_portfolio(self) -> None:
        self._show(page := self.boards.pages.get(self.remembered.last_board or Path()))
        if not page:
            await self.welcome.refresh()

    def _license_changed(self) -> None:
        if not self.licensing.is_pro and self._stack.currentWidget() is self.portfolio:
            self.notices.tell(translate(self.licensing.standing.message))
            self.tasks.spawn(self.leave_portfolio())

    async def quit(self, *, ask: bool = True) -> None:
        """Safe to call twice. When `has_quit` is set, no agent, lease or thread of ours is left."""
        if ask and self._switching.locked():
            return
        # A signal cannot wait for the answer to a question.
        while dialog := self._app.activeModalWidget():
            dialog.close()
        async with self._switching:
            pages = list(self.boards.pages.values())
            if self.has_quit.is_set() or not await self.boards.may_close(pages, ask=ask, to_quit=True):
                return
            await self.boards.close(pages)
            self.licensing.close()
            self.remembered.geometry = self.saveGeometry()
            self.tray.hide()
            self.hide()
            await self.tasks.close()
            self.has_quit.set()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        pages = self.boards.pages.values()
        if any(page.loop.is_running for page in pages) and QSystemTrayIcon.isSystemTrayAvailable():
            for page in pages:
                page.drafts.save_soon()
            self.hide()
            self.tray.showMessage(
                tr("The loop goes on"), tr("Click the tray icon to come back."), self.tray.icon()
            )
        else:
            self.tasks.spawn(self.quit())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # The person may be back from editing a worktree.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.page:
            self.page.review_again()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.notices.place()
