"""The tray icon: the loop's state at a glance, its controls, and notifications."""

from collections.abc import Set
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from kanban_desktop.loop.status import RunEnding, RunPhase, RunStatus
from kanban_desktop.model.card import Summary
from kanban_desktop.model.lease import DOING
from kanban_desktop.model.status_line import CardStatusLine, most_pressing
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import CardState
from kanban_desktop.ui import theme
from kanban_desktop.ui.app_context import AppContext
from kanban_desktop.ui.board_controls import BoardControls
from kanban_desktop.ui.desktop_notifications import DesktopNotifications
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.dock import headline as headline_of
from kanban_desktop.ui.menu_table import OCCASIONAL
from kanban_desktop.ui.open_boards import OpenBoards
from kanban_desktop.ui.parts.controls import unmarked
from kanban_desktop.ui.ports import BoardSwitcher
from kanban_desktop.ui.wording import translated_status


class TrayState(StrEnum):
    IDLE = "idle"
    RUNNING = "running"
    PAUSED = "paused"
    NEEDS_YOU = "needs you"


# Fixed colours: the panel behind the icon does not follow our theme.
_BADGES = {TrayState.RUNNING: "#2fbf71", TrayState.PAUSED: "#aab2c0", TrayState.NEEDS_YOU: "#f5a623"}


def _icon(state: TrayState) -> QIcon:
    picture = QPixmap(64, 64)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        theme.paint_icon(painter, "app", QRectF(0, 0, 64, 64))
        if state in _BADGES:
            painter.setPen(QPen(QColor("white"), 4))
            painter.setBrush(QColor(_BADGES[state]))
            painter.drawEllipse(QRectF(32, 32, 30, 30))
    return QIcon(picture)


def _for_you(needs: int) -> str:
    return " · " + tr("{needs} for you", needs=f"{needs:,}") if needs else ""


class _Seen(NamedTuple):
    """Of one board, when it was last looked at."""

    needs: object
    busy: set[str]
    # The files and states of the cards that then waited.
    waiting: Set[tuple[str, str]]


class Tray(QSystemTrayIcon):
    """Desktops read markup in a tooltip, so a card's words never go there."""

    def __init__(self, parent: QWidget, app: AppContext, boards: OpenBoards, switcher: BoardSwitcher) -> None:
        super().__init__(parent)
        self._parent, self._app, self._boards, self._switcher = parent, app, boards, switcher
        self.state: TrayState | None = None
        self._seen: dict[Path, _Seen] = {}
        # A project and a card's file: of the last notification, and of the card that is being worked on.
        self._about: tuple[Path, str] | None = None
        self._working: tuple[Path, str] | None = None
        self.menu = QMenu(parent)
        self._headline, self._current = self.menu.addAction(""), self.menu.addAction("")
        self._headline.setEnabled(False)
        self._current.triggered.connect(self._show_current)
        self.menu.addSeparator()
        app.actions.fill(self.menu, "tray")
        self.setContextMenu(self.menu)
        self.activated.connect(self._activated)
        self.messageClicked.connect(self._message_clicked)
        self._notifications = DesktopNotifications(app.tasks)

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._switcher.come_forward()

    def _message_clicked(self) -> None:
        # On X11 the click that opens the menu also counts as one on a notification that is up.
        if not self.menu.isVisible():
            self._show_card(self._about)

    def _show_current(self) -> None:
        self._show_card(self._working)

    def _show_card(self, about: tuple[Path, str] | None) -> None:
        self._switcher.come_forward()
        if about:
            self._app.tasks.spawn(self._switcher.open_card(*about))

    def _show_headline(self, statuses: list[RunStatus], needs: int) -> None:
        running = [one for one in statuses if not one.ended and one.phase is not RunPhase.WAITING]
        paused = [one for one in statuses if one.ended in (None, RunEnding.PAUSED, RunEnding.BUDGET)]
        if running:
            state = TrayState.RUNNING
        elif paused:
            state = TrayState.PAUSED
        else:
            state = TrayState.NEEDS_YOU if needs else TrayState.IDLE
        if state != self.state:
            self.state = state
            self.setIcon(_icon(state))
        headline = next((headline_of(one)[0] for one in running or paused), tr("Idle"))
        headline = tr("{count} loops running", count=len(running)) if len(running) > 1 else headline
        headline += _for_you(needs)
        self._headline.setText(headline)
        self.setToolTip(tr("Kanban Desktop: {headline}", headline=headline))

    def refresh(self) -> None:
        """It sums up every open board."""
        boards, state_before = list(self._boards), self.state
        statuses = {board.project: board.loop.status for board in boards if board.loop.status}
        self._show_headline(list(statuses.values()), sum(len(board.session.needs_you) for board in boards))
        working = [(project, one) for project, status in statuses.items() for one in status.working]
        self._current.setVisible(bool(working))
        for project, one in working[:1]:
            doing = f"{translate(DOING[one.stage])}: {shortened(one.title, 50)}"
            doing = (
                tr("{doing}, and {count} more", doing=doing, count=len(working) - 1)
                if len(working) > 1
                else doing
            )
            self._current.setText(unmarked(doing))
            self._working = project, f"{one.card}.md"
        for entry in self.menu.actions():
            if name := entry.data():
                # Not `entry.isEnabled()`, which is false for as long as the entry is hidden.
                is_enabled = self._app.actions.is_enabled(name, [])
                entry.setEnabled(is_enabled)
                entry.setVisible(is_enabled or name not in OCCASIONAL)

        # A card that is about to be tried again does not need anyone yet.
        busy = {
            *(card for one in statuses.values() for card in one.retrying),
            *(one.card for _, one in working),
        }
        # The last card's question and the run's end may come in one refresh.
        in_run = TrayState.RUNNING in (state_before, self.state)
        self._seen = {board.project: self._announce_new(board, busy, in_run=in_run) for board in boards}

    def _announce_new(self, board: BoardControls, busy: set[str], *, in_run: bool) -> _Seen:
        needs, before = board.session.needs_you, self._seen.get(board.project)
        if before and before.needs is needs and before.busy == busy:
            return before
        waiting: dict[tuple[str, str], tuple[Summary, CardStatusLine]]
        waiting = {(card.file, now.state): (card, now) for card, now in needs if card.id not in busy}
        # Each request of an agent's is news, though its card is still being worked on.
        waiting |= {
            (card.file, now.detail): (card, now) for card, now in needs if now.state is CardState.ASKS
        }
        new = [pair for key, pair in waiting.items() if not before or key not in before.waiting]
        for card, now in most_pressing(new)[:1] if in_run else ():
            shown = translated_status(now)
            text = f"{shown.text}: {shown.detail}" if now.state is CardState.ASKS else shown.text + tr(".")
            self._notify(shortened(card.title, 80), shortened(text, 200), (board.project, card.file))
        return _Seen(needs, busy, waiting.keys())

    def announce_end(self, board: BoardControls, *, is_on_show: bool) -> None:
        if status := board.loop.status:
            needs, title = len(board.session.needs_you), headline_of(status)[0]
            title = title if is_on_show else f"{shortened(board.project.name, 40)}: {title}"
            self._notify(title, translate(status.tally()) + _for_you(needs), (board.project, ""))

    def _notify(self, title: str, text: str, about: tuple[Path, str]) -> None:
        if not self._parent.isActiveWindow():
            self.announce(title, text, about)

    def announce(self, title: str, text: str, about: tuple[Path, str] | None = None) -> None:
        """A click on the notification brings the window forward, with the card that it is about."""

        def through_qt() -> None:
            self._about = about
            self.showMessage(title, text, self.icon())

        self._notifications.show(title, text, on_click=partial(self._show_card, about), otherwise=through_qt)
