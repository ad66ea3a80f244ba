"""The tray icon: the loop's state at a glance, its controls, and notifications."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from kanban_desktop.model.lease import DOING
from kanban_desktop.model.text import shortened
from kanban_desktop.ui import theme
from kanban_desktop.ui.loop.dock import HEADLINES
from kanban_desktop.ui.parts.controls import unmarked

if TYPE_CHECKING:
    from kanban_desktop.ui.window import MainWindow

# Fixed colours: the panel behind the icon does not follow our theme.
_BADGES = {"running": "#2fbf71", "paused": "#aab2c0", "needs you": "#f5a623"}


def _icon(state: str) -> QIcon:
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


class Tray(QSystemTrayIcon):
    """Desktops read markup in a tooltip and in a notification's body, so a card's words go in neither."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.state = ""
        self._waiting: set[tuple[str, str]] = set()
        self._about = ""
        self.menu = QMenu(window)
        self._headline, self._current = self.menu.addAction(""), self.menu.addAction("")
        self._headline.setEnabled(False)
        self._current.triggered.connect(self._show_current)
        self.menu.addSeparator()
        window.actions_.fill(self.menu, "tray")
        self.setContextMenu(self.menu)
        self.activated.connect(self._activated)
        self.messageClicked.connect(self._message_clicked)

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._window.come_forward()

    def _message_clicked(self) -> None:
        # On X11 the click that opens the menu also counts as one on a notification that is up.
        if not self.menu.isVisible():
            self._show_card(self._about)

    def _show_current(self) -> None:
        self._show_card(self._current.data())

    def _show_card(self, card_id: str) -> None:
        self._window.come_forward()
        if self._window.page:
            self._window.page.open_card_with_id(card_id)

    def refresh(self) -> None:
        page = self._window.page
        status, needs = (page.loop.status, page.session.needs_you) if page else (None, [])
        if status and not status.ended and status.phase != "waiting":
            state = "running"
        elif status and status.ended in ("", "paused", "budget"):
            state = "paused"
        else:
            state = "needs you" if needs else "idle"
        if state != self.state:
            self.state = state
            self.setIcon(_icon(state))
        headline = (
            HEADLINES[status.ended or status.phase][0]
            if status and state in ("running", "paused")
            else "Idle"
        )
        headline += f" · {len(needs):,} for you" if needs else ""
        self._headline.setText(headline)
        self.setToolTip(f"Kanban Desktop: {headline}")
        working = status.working[0] if status and status.working else None
        self._current.setVisible(bool(working))
        if status and working:
            more = f", and {len(status.working) - 1} more" * (len(status.working) > 1)
            self._current.setText(unmarked(f"{DOING[working.stage]}: {shortened(working.title, 50)}{more}"))
            self._current.setData(working.card)
        for entry in self.menu.actions():
            if entry is not self._current and (name := entry.data()):
                entry.setEnabled(self._window.actions_.is_enabled(name, []))

        # A card that is about to be tried again does not need anyone yet.
        busy = {*status.retrying, *(one.card for one in status.working)} if status else set()
        needs = [(card, now) for card, now in needs if card.id not in busy]
        new = [(card, now) for card, now in needs if (card.file, now.state) not in self._waiting]
        self._waiting = {(card.file, now.state) for card, now in needs}
        for card, now in new[:1] if state == "running" else ():
            self._notify(shortened(card.title, 80), f"{now.text}.", card.id)

    def announce_end(self) -> None:
        if (page := self._window.page) and (status := page.loop.status):
            needs = len(page.session.needs_you)
            self._notify(HEADLINES[status.ended][0], status.tally() + f" · {needs:,} for you" * bool(needs))

    def _notify(self, title: str, text: str, card_id: str = "") -> None:
        if not self._window.isActiveWindow():
            self._about = card_id
            self.showMessage(title, text, self.icon())
