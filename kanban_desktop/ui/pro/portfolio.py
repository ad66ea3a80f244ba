"""The Portfolio: every known board on one page."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from kanban_desktop.insights.portfolio import BoardOverview, glance_at
from kanban_desktop.loop import recovery
from kanban_desktop.model.clock import in_words
from kanban_desktop.model.status_line import NEEDS_A_PERSON
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.app_context import AppContext
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.dock import headline
from kanban_desktop.ui.open_boards import OpenBoards
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    IconButton,
    button,
    column,
    frame,
    label,
    named,
    paragraph,
    refill,
    row,
    scrolling,
    styled,
)
from kanban_desktop.ui.parts.dialogs import choose_folder
from kanban_desktop.ui.parts.panel import Panel
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.parts.switch import Switch
from kanban_desktop.ui.ports import BoardSwitcher
from kanban_desktop.ui.pro.time_tab import TimeTab
from kanban_desktop.ui.pro.usage_tab import UsageTab
from kanban_desktop.ui.wording import translated_status

# Boards that are not open here are not watched.
_LOOK_EVERY_MS = 10_000
_FIGURES = (
    tr("In progress"),
    tr("Finished, 7 days"),
    tr("Oldest in progress"),
    tr("Agent time, 7 days"),
    tr("Needs you"),
)


class BoardRow(QWidget):
    def __init__(self, portfolio: "Portfolio", project: Path) -> None:
        super().__init__()
        self.glance: BoardOverview | None = None
        self.runs_elsewhere = False
        self.state, self._place = label(look="chip"), ElidedLabel(str(project), "small")
        self._problem = paragraph(tone=Tone.BAD)
        self.figures = [label("", "heading") for _ in _FIGURES]
        self._open = named(
            button(tr("Open"), partial(portfolio.open, project)), tr("Open {project}", project=project.name)
        )
        self._start = named(
            button(tr("Start loop"), partial(portfolio.start, project), "primary"),
            tr("Start the loop of {project}", project=project.name),
        )
        self._stop = named(
            button(tr("■ Stop loop"), partial(portfolio.stop, project), "danger"),
            tr("Stop the loop of {project}", project=project.name),
        )
        self._forget = IconButton(
            "close",
            tr("Take {project} off the Portfolio", project=project.name),
            partial(portfolio.forget, project),
        )
        head = row(
            ElidedLabel(project.name, "strong"),
            self.state,
            STRETCH,
            self._open,
            self._start,
            self._stop,
            self._forget,
        )
        self._numbers = frame(grid := QGridLayout())
        grid.setContentsMargins(0, 8, 0, 0)
        grid.setVerticalSpacing(0)
        for place, (name, figure) in enumerate(zip(_FIGURES, self.figures, strict=True)):
            grid.addWidget(figure, 0, place)
            grid.addWidget(ElidedLabel(name, "small"), 1, place)
            grid.setColumnStretch(place, 1)
        self.setLayout(
            column(
                frame(
                    column(
                        head, self._place, self._problem, self._numbers, spacing=0, margins=(16, 12, 12, 14)
                    ),
                    "panel",
                )
            )
        )

    def show_state(self, own_loop: tuple[str, str] | None, is_running: bool) -> None:
        glance = self.glance
        is_there = bool(glance and not glance.is_missing and not glance.problem)
        text, tone = (
            (tr("Loop running elsewhere"), Tone.ACCENT)
            if self.runs_elsewhere and not is_running
            else own_loop or (tr("Idle"), "")
        )
        if not is_there:
            text, tone = (
                (tr("Reading…"), "")
                if not glance
                else (tr("Missing") if glance.is_missing else tr("Cannot be read"), Tone.BAD)
            )
        styled(self.state, "chip", tone).setText(text)
        self._problem.setText(translate(glance.problem) if glance else "")
        self._problem.setVisible(bool(self._problem.text()))
        self._open.setVisible(is_there)
        self._start.setVisible(is_there and not (is_running or self.runs_elsewhere))
        self._stop.setVisible(is_running or self.runs_elsewhere)
        self._forget.setEnabled(not is_running)
        self._numbers.setVisible(is_there)
        if glance:
            self._place.setText(glance.server or str(glance.project))
            oldest, agents = (
                translate(in_words(ms)) if ms else "–" for ms in (glance.oldest_ms, glance.agent_ms)
            )
            values = (
                f"{glance.in_progress:,}",
                f"{glance.finished:,}",
                oldest,
                agents,
                f"{len(glance.needs_you):,}",
            )
            for figure, value in zip(self.figures, values, strict=True):
                figure.setText(value)


class Portfolio(QWidget):
    def __init__(self, app: AppContext, open_boards: OpenBoards, switcher: BoardSwitcher) -> None:
        super().__init__()
        self._app, self._boards, self._switcher = app, open_boards, switcher
        self._looking = self._outdated = False
        self.rows: dict[Path, BoardRow] = {}
        self._list, self.queue = column(spacing=10), RowList(tr("Needs you, on all boards"))
        self._needs = Panel(tr("Needs you"), self.queue, fills=True)
        self._needs.setFixedWidth(380)
        add = button(tr("Add a board…"), lambda: app.tasks.spawn(self._add()))
        boards = row(
            scrolling(column(self._list, row(add, STRETCH), STRETCH, spacing=10)),
            self._needs,
            spacing=12,
            margins=12,
        )
        self.time = TimeTab(app.tasks, app.notices)
        self.usage = UsageTab(app.tasks, lambda: list(self.rows))
        self._stack = stack = QStackedWidget()
        for part in (frame(boards), *(scrolling(column(tab, margins=12)) for tab in (self.time, self.usage))):
            stack.addWidget(part)
        parts = Switch({0: tr("Boards"), 1: tr("Time"), 2: tr("Agent usage")}, 0, self._show_part)
        self.menu = IconButton("menu", tr("Main menu"), partial(app.actions.run, "app.menu"), 32)
        back = button(tr("Back to the board"), lambda: app.tasks.spawn(switcher.leave_portfolio()))
        top = row(
            label(tr("Portfolio"), "heading"),
            parts,
            STRETCH,
            row(back, self.menu),
            spacing=18,
            margins=(18, 9, 10, 10),
        )
        self.setLayout(column(frame(top, "top"), stack, spacing=0))
        self._clock = QTimer(self, interval=_LOOK_EVERY_MS)
        self._clock.timeout.connect(self.refresh)
        open_boards.changed.connect(self.refresh)

    def _show_part(self, place: int) -> None:
        # Or Qt hands the keyboard to some button, whose ring then looks like a choice.
        if (focused := self.focusWidget()) and self._stack.isAncestorOf(focused):
            self._stack.setFocus()
        self._stack.setCurrentIndex(place)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._clock.start()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._clock.stop()

    def open(self, project: Path, file: str = "") -> None:
        self._app.tasks.spawn(self._switcher.open_card(project, file))

    def start(self, project: Path) -> None:
        self._app.tasks.spawn(self._switcher.start_loop_of(project))

    def stop(self, project: Path) -> None:
        if (board := self._boards.get(project)) and board.loop.is_own:
            board.loop.stop()
        else:
            self._app.tasks.spawn(self._ask_to_stop(project))

    async def _ask_to_stop(self, project: Path) -> None:
        await asyncio.to_thread(recovery.ask_to_stop, BoardFolder(project))
        self._app.notices.tell(tr("That loop has been asked to stop."))

    def forget(self, project: Path) -> None:
        self._app.remembered.forget(project)
        self.refresh()

    async def _add(self) -> None:
        if path := await choose_folder(self, tr("Add a project's board")):
            self._app.remembered.know((await asyncio.to_thread(BoardFolder.find, path)).project)
            self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if (projects := self._app.remembered.known) != list(self.rows):
            old, self.rows = self.rows, {project: BoardRow(self, project) for project in projects}
            for project in old.keys() & self.rows.keys():
                self.rows[project].glance = old[project].glance
            refill(self._list, list(self.rows.values()))
        self._show()
        self._outdated = True
        if not self._looking:
            self._looking = True
            self._app.tasks.spawn(self._look())

    async def _look(self) -> None:
        try:
            while self._outdated and self.isVisible():
                self._outdated = False
                for project, one in list(self.rows.items()):
                    is_running = await asyncio.to_thread(recovery.is_running, BoardFolder(project))
                    one.glance = await asyncio.to_thread(glance_at, project)
                    board = self._boards.get(project)
                    one.runs_elsewhere = is_running and not (board and board.loop.is_own)
                    self._show()
                self.time.show_time(
                    [entry for one in self.rows.values() if one.glance for entry in one.glance.time]
                )
                # A running loop changes its board many times a second.
                await asyncio.sleep(0.5)
        finally:
            self._looking = False

    def _show(self) -> None:
        waiting = []
        for project, one in self.rows.items():
            board = self._boards.get(project)
            status = board and board.loop.status
            one.show_state(
                headline(status) if status else None,
                bool(board and board.loop.is_own),
            )
            waiting += [(project, *pair) for pair in one.glance.needs_you] if one.glance else []
        waiting.sort(key=lambda found: NEEDS_A_PERSON.index(found[2].state))
        self.queue.show_rows(
            [
                Row(
                    card.title,
                    partial(self.open, project, card.file),
                    project.name,
                    translated_status(now).text,
                    now.tone,
                )
                for project, card, now in waiting
            ]
        )
        self._needs.summary.setText(
            tr("{cards}, the most pressing first.", cards=counted(len(waiting), "card", "cards"))
            if waiting
            else tr("Nothing waits for you.")
        )
