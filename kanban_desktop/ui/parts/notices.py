"""One message at a time, over the bottom of the window. It never takes the keyboard."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QDesktopServices
from PySide6.QtWidgets import QFrame, QWidget

from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import IconButton, button, paragraph, row, styled, unmarked

_WIDEST = 620


class Offer(NamedTuple):
    text: str
    run: Callable[[], object]


class Notices(QFrame):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over = over
        self._offer: Offer | None = None
        self.text = paragraph()
        self.text.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.offer = button("", self._take_offer, "primary")
        layout = row(spacing=12, margins=(16, 10, 8, 10))
        layout.addWidget(self.text, 1)
        layout.addWidget(self.offer)
        layout.addWidget(IconButton("close", tr("Dismiss"), self.hide))
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str, offer: Offer | None = None, *, tone: str = "") -> None:
        self._offer = offer
        styled(self, "notice", tone)
        self.text.setText(text[:1200])
        self.offer.setText(unmarked(offer.text) if offer else "")
        self.offer.setVisible(offer is not None)
        self.show()
        self.place()
        self.raise_()
        self._timer.start((12_000 if tone or offer else 4000) + 30 * len(self.text.text()))
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.text.text()))

    def refuse(self, text: str, offer: Offer | None = None) -> None:
        self.tell(text, offer, tone=Tone.BAD)

    def place(self) -> None:
        around = 70 + (self.offer.sizeHint().width() + 12 if self._offer else 0)
        wanted = self.text.fontMetrics().horizontalAdvance(self.text.text()) + around
        width = min(wanted, _WIDEST, self._over.width() - 32)
        height = max(self.heightForWidth(width), 50)
        self.setGeometry((self._over.width() - width) // 2, self._over.height() - height - 28, width, height)

    def _take_offer(self) -> None:
        self.hide()
        if self._offer:
            self._offer.run()


def open_path(notices: Notices, path: Path) -> None:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        notices.refuse(tr("No program is set up to open {path}.", path=path))
