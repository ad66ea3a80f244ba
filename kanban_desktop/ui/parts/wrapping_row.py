"""A row of buttons that goes on in a second line, where Qt's own would clip their words."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect
from PySide6.QtWidgets import QWidget


class WrappingRow(QWidget):
    def __init__(self, widgets: Iterable[QWidget], spacing: int) -> None:
        super().__init__()
        self._widgets, self._spacing = list(widgets), spacing
        for widget in self._widgets:
            widget.setParent(self)
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # At once: until a LayoutRequest arrived, a button would lie where it last was, over its neighbour.
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._place()
        return False

    def event(self, event: QEvent) -> bool:
        # A child that is reworded sends a LayoutRequest.
        if event.type() in (QEvent.Type.Show, QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place()
        return super().event(event)

    def _place(self) -> None:
        left = top = bottom = 0
        for widget in (one for one in self._widgets if one.isVisibleTo(self)):
            size = widget.sizeHint()
            if left and left + size.width() > self.width():
                left, top = 0, bottom + self._spacing
            widget.setGeometry(QRect(QPoint(left, top), size))
            left, bottom = left + size.width() + self._spacing, max(bottom, top + size.height())
        self.setFixedHeight(bottom)
