"""Dragging cards. The board as a whole takes the drop, so there is no dead spot in or between columns."""

import json
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QDrag, QDropEvent, QPainter, QPixmap

from kanban_desktop.model.card import Summary
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.board.column_view import ColumnView
from kanban_desktop.ui.language import tr

if TYPE_CHECKING:
    from kanban_desktop.ui.board.board_view import BoardView

MIME = "application/x-kanban-desktop-cards"
_EDGE = 48


def mime_of(cards: list[Summary]) -> QMimeData:
    """Files, never row numbers: the board may change while the cards are in the air."""
    data = QMimeData()
    data.setData(MIME, json.dumps([card.file for card in cards]).encode())
    return data


def _pull(at: int, length: int) -> int:
    """Pixels to scroll in one tick: more, the deeper the pointer is in an edge."""
    depth = min(at - _EDGE, 0) or max(at - length + _EDGE, 0)
    return round(max(-_EDGE, min(depth, _EDGE)) / 2)


class Dragging(QObject):
    # The files, the column's id, and the id of the card to go over ("" for the bottom).
    dropped = Signal(list, str, str)

    def __init__(self, view: "BoardView") -> None:
        super().__init__(view)
        self._view = view
        self._at: QPoint | None = None
        self._scroller = QTimer(self, interval=16)
        self._scroller.timeout.connect(self._scroll)
        view.viewport().setAcceptDrops(True)
        view.viewport().installEventFilter(self)

    def start(self, source: ColumnView) -> None:
        cards, lane = self._view.selected(), source.cards
        if not cards:
            return
        face, ratio = lane.current() or cards[0], lane.devicePixelRatioF()
        area = QRectF(0, 0, lane.columnWidth(0), lane.painter.height(lane.board, face, lane.columnWidth(0)))
        picture = QPixmap((area.size() * ratio).toSize())
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            face = face._replace(title=tr("{count} cards", count=len(cards))) if len(cards) > 1 else face
            lane.painter.paint(painter, area, lane.board, face, Tone.ACCENT)
        drag = QDrag(self._view)
        drag.setMimeData(mime_of(cards))
        drag.setPixmap(picture)
        # Beside the pointer, so that it does not cover the drop marker.
        drag.setHotSpot(QPoint(-12, -12))
        self._lift({card.file for card in cards})
        # Safe here: this runs from a mouse event, not from inside a coroutine.
        drag.exec(Qt.DropAction.MoveAction)
        self._lift(set())

    def _lift(self, files: set[str]) -> None:
        for column in self._view.columns:
            column.cards.lifted = files
            column.cards.viewport().update()

    def _target(self, at: QPoint) -> tuple[ColumnView, int]:
        viewport = self._view.viewport()
        column = min(self._view.columns, key=lambda one: abs(one.mapFrom(viewport, at).x() - one.width() / 2))
        return column, column.cards.viewport().mapFrom(viewport, at).y()

    def _hover(self, at: QPoint | None) -> None:
        self._at = at
        target, y = self._target(at) if at is not None else (None, 0)
        for column in self._view.columns:
            if column is target or column.cards.drop_y is not None:
                column.cards.drop_y = y if column is target else None
                column.cards.viewport().update()
        if at is None:
            self._scroller.stop()
        elif not self._scroller.isActive():
            self._scroller.start()

    def _scroll(self) -> None:
        if self._at is not None:
            column, y = self._target(self._at)
            across, down = self._view.horizontalScrollBar(), column.cards.verticalScrollBar()
            across.setValue(across.value() + _pull(self._at.x(), self._view.viewport().width()))
            down.setValue(down.value() + _pull(y, column.cards.height()))
            self._hover(self._at)

    def _drop(self, event: QDropEvent) -> None:
        files = json.loads(bytes(event.mimeData().data(MIME).data()))
        column, y = self._target(event.position().toPoint())
        below = () if column.cards.is_by_date else column.cards.cards[column.cards.drop_row(y) :]
        before = next((card.id for card in below if card.file not in files and not card.broken), "")
        self.dropped.emit(files, column.column.id, before)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self._hover(None)
        if not isinstance(event, QDropEvent) or not event.mimeData().hasFormat(MIME):
            return False
        event.acceptProposedAction()
        if event.type() == QEvent.Type.Drop:
            self._hover(None)
            self._drop(event)
        else:
            self._hover(event.position().toPoint())
        return True
