"""The first screen: open or create a board, recent boards, and the agents that were found."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from kanban_desktop.agents.discovery import find_agents
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.settings import files
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui import theme
from kanban_desktop.ui.app_context import AppContext
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.loop.agent_choice import agent_rows
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    IconButton,
    button,
    column,
    frame,
    label,
    paragraph,
    refill,
    row,
    scrolling,
)
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.ports import BoardSwitcher


class Welcome(QWidget):
    def __init__(self, app: AppContext, switcher: BoardSwitcher) -> None:
        super().__init__()
        self._app, self._switcher = app, switcher
        run = app.actions.run
        logo = QLabel()
        logo.setPixmap(theme.icon("app").pixmap(56, 56))
        about = label(tr("Write cards in the evening. Review your agents' work in the morning."), "muted")
        self.open = button(tr("Open a board…"), partial(run, "app.open"), "primary")
        self.create_board = button(tr("Create a board…"), partial(run, "app.create"))
        self.server = button(tr("Connect to a server…"), partial(run, "app.connect"))
        self.demo = button(tr("Try the demo"), partial(run, "app.demo"))
        self.portfolio = button(tr("Portfolio"), partial(run, "app.portfolio"))
        self.menu = IconButton("menu", tr("Main menu"), partial(run, "app.menu"), 32)
        app.licensing.changed.connect(self._show_pro)
        self.recent = RowList(tr("Recent boards"))
        self._no_recent = paragraph(
            tr("None yet. A board is a folder of Markdown files inside your project."), "muted"
        )
        self._no_recent.setContentsMargins(14, 0, 14, 0)
        self._agents = column(label(tr("Looking…"), "muted"), spacing=12)
        again = button(tr("Look again"), lambda: app.tasks.spawn(self.refresh()), "link")
        boards = column(
            row(label(tr("Recent boards"), "section"), margins=(14, 14, 14, 2)), margins=(1, 0, 1, 10)
        )
        boards.addWidget(self.recent, 1)
        boards.addWidget(self._no_recent, 1)
        agents = column(
            row(label(tr("Agents on this computer"), "section"), STRETCH, again),
            self._agents,
            STRETCH,
            spacing=10,
            margins=14,
        )
        panels = row(spacing=14)
        for panel in (boards, agents):
            panels.addWidget(frame(panel, "panel"), 1)
        content = frame(
            column(
                row(logo, column(label("Kanban Desktop", "display"), about, spacing=2), STRETCH, spacing=16),
                row(
                    self.open,
                    self.create_board,
                    self.portfolio,
                    self.server,
                    self.demo,
                    label(tr("The demo needs no account."), "small"),
                    STRETCH,
                ),
                panels,
                spacing=22,
            )
        )
        content.setFixedWidth(760)
        middle = scrolling(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, margins=(20, 0, 20, 40)))
        self.setLayout(column(row(STRETCH, self.menu, margins=(10, 9, 10, 0)), middle, spacing=0))
        self._show_pro()

    def showEvent(self, event: QShowEvent) -> None:
        self.open.setFocus()

    def _show_pro(self) -> None:
        self.portfolio.setVisible(self._app.licensing.is_pro)

    def _open(self, project: Path) -> None:
        self._app.tasks.spawn(self._switcher.open_board(project))

    async def refresh(self) -> None:
        recent = self._app.remembered.recent
        there = await asyncio.to_thread(lambda: [BoardFolder(project).exists() for project in recent])
        rows = [
            Row(
                project.name,
                partial(self._open, project),
                str(project),
                "" if exists else tr("Missing"),
                Tone.WARNING,
            )
            for project, exists in zip(recent, there, strict=True)
        ]
        self.recent.show_rows(rows)
        self.recent.setVisible(bool(rows))
        self._no_recent.setVisible(not rows)
        agents = await asyncio.to_thread(lambda: find_agents(files.load()))
        refill(self._agents, agent_rows(agents))
