"""An area that is as high as its content, up to a limit, and scrolls past that."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QLayout, QScrollArea

from kanban_desktop.ui.parts.controls import frame


class FittedArea(QScrollArea):
    def __init__(self, content: QLayout, tallest: int) -> None:
        self._content, self._tallest = content, tallest
        super().__init__()
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedHeight(0)
        self.setWidget(frame(content))
        self._fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A scroll area watches its widget already."""
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        elif event.type() == QEvent.Type.Resize:
            # The content is yet to be laid out for this size, which would undo a resize made now.
            QTimer.singleShot(0, self, self._fit)
        return super().eventFilter(watched, event)

    def _fit(self) -> None:
        content, width = self._content, self.viewport().width()
        wanted = content.heightForWidth(width) if content.hasHeightForWidth() else content.sizeHint().height()
        self.setFixedHeight(max(0, min(wanted, self._tallest)))
