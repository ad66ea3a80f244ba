"""The scrolling picture of a graph, with its keys and its pointer. It paints only what is in sight."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from kanban_desktop.model.dependency_graph import DependencyGraph
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.ui import theme
from kanban_desktop.ui.graph.layout import MARGIN, GraphEdge, GraphLayout
from kanban_desktop.ui.graph.painter import GraphPainter
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import ENTER, tooltip
from kanban_desktop.ui.wording import spoken_card

_ZOOMS = (0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.5)
# Thousands may pass through the view from one card. More than these are only a smear, and slow to draw.
_MOST_EDGES = 400
_WHEEL_NOTCH = 120


class GraphCanvas(QAbstractScrollArea):
    opened = Signal(str)
    chosen_changed = Signal()

    def __init__(self, board: Snapshot) -> None:
        super().__init__()
        self.painter = GraphPainter()
        self.board, self.graph = board, DependencyGraph({}, [], [])
        self.placed = GraphLayout({}, [], 0, 0)
        self.chosen = ""
        self.zoom = 1.0
        self._in_cycle: set[str] = set()
        self._dragged_from: QPointF | None = None
        self._wheel = 0
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(tr("Dependency graph"))
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setSingleStep(24)

    def show_graph(self, board: Snapshot, graph: DependencyGraph, placed: GraphLayout) -> None:
        """A chosen card that is in sight keeps its place on the screen, however the others move."""
        old = self.area_of(self.chosen) if self.chosen else None
        self.board, self.graph, self.placed = board, graph, placed
        self._in_cycle = {one for cycle in graph.cycles for one in cycle}
        self._fit_bars()
        if old and self.chosen in graph.nodes and old.intersects(QRectF(self.viewport().rect())):
            self._scroll_by(self.area_of(self.chosen).topLeft() - old.topLeft())
        self._mark(self.chosen if self.chosen in graph.nodes else "")

    def _box_of(self, card_id: str) -> QRectF:
        return QRectF(*self.placed.corners[card_id], self.painter.width, self.painter.height)

    @property
    def _offset(self) -> QPointF:
        return QPointF(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def area_of(self, card_id: str) -> QRectF:
        """In the viewport."""
        box = self._box_of(card_id)
        return QRectF(box.topLeft() * self.zoom - self._offset, box.size() * self.zoom)

    def _cards_in(self, area: QRectF) -> list[str]:
        left, top = area.left() - self.painter.width, area.top() - self.painter.height
        right, bottom = area.right(), area.bottom()
        return [
            one for one, (x, y) in self.placed.corners.items() if top <= y <= bottom and left <= x <= right
        ]

    def _card_at(self, point: QPointF) -> str:
        at = (point + self._offset) / self.zoom
        return next(iter(self._cards_in(QRectF(at, at))), "")

    def _fit_bars(self) -> None:
        for bar, whole, room in (
            (self.horizontalScrollBar(), self.placed.width, self.viewport().width()),
            (self.verticalScrollBar(), self.placed.height, self.viewport().height()),
        ):
            bar.setRange(0, max(0, round(whole * self.zoom) - room))
            bar.setPageStep(room)

    def _scroll_by(self, step: QPointF) -> None:
        to = (self._offset + step).toPoint()
        self.horizontalScrollBar().setValue(to.x())
        self.verticalScrollBar().setValue(to.y())

    def _mark(self, card_id: str) -> None:
        self.chosen = card_id
        node = self.graph.nodes.get(card_id)
        self.setAccessibleDescription(spoken_card(self.board, node.card) if node else "")
        self.viewport().update()
        self.chosen_changed.emit()

    def choose(self, card_id: str) -> None:
        if card_id in self.graph.nodes:
            self._mark(card_id)
            area = self.area_of(card_id).adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
            across = min(area.left(), max(0, area.right() - self.viewport().width()))
            down = min(area.top(), max(0, area.bottom() - self.viewport().height()))
            self._scroll_by(QPointF(across, down))

    def zoom_by(self, steps: int, around: QPointF | None = None) -> None:
        around = around or (self.area_of(self.chosen).center() if self.chosen else QPointF())
        fixed = (around + self._offset) / self.zoom
        self.zoom = _ZOOMS[max(0, min(_ZOOMS.index(self.zoom) + steps, len(_ZOOMS) - 1))]
        self._fit_bars()
        self._scroll_by(fixed * self.zoom - around - self._offset)
        self.viewport().update()

    def _edges_in(self, sight: QRectF, cards: set[str]) -> list[GraphEdge]:
        left, top, right, bottom = sight.left() - 2 * MARGIN, sight.top(), sight.right(), sight.bottom()
        edges = [
            edge
            for edge in self.placed.edges
            if edge.top <= bottom and edge.bottom >= top and edge.points[0][0] <= right
            if edge.points[-1][0] >= left
        ]
        edges.sort(key=lambda edge: -(edge.need in cards) - (edge.waiting in cards))
        # The chosen card's come last, to lie on top.
        return sorted(edges[:_MOST_EDGES], key=lambda edge: self.chosen in (edge.need, edge.waiting))

    def paintEvent(self, event: QPaintEvent) -> None:
        sight = QRectF(self._offset / self.zoom, self.viewport().size().toSizeF() / self.zoom)
        cards, nodes = self._cards_in(sight.adjusted(-4, -4, 4, 4)), self.graph.nodes
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), theme.color("column"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(-self._offset)
            painter.scale(self.zoom, self.zoom)
            for edge in self._edges_in(sight, set(cards)):
                is_chosen = self.chosen in (edge.need, edge.waiting)
                self.painter.paint_edge(painter, edge, is_met=nodes[edge.need].is_met, is_chosen=is_chosen)
            ring = "accent" if self.hasFocus() else "faint"
            for one in cards:
                self.painter.paint_card(
                    painter,
                    self._box_of(one),
                    self.board,
                    nodes[one],
                    is_blocker=one in self.graph.blockers,
                    is_in_cycle=one in self._in_cycle,
                    ring=ring if one == self.chosen else "",
                )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_bars()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            node = self.graph.nodes.get(self._card_at(QPointF(event.pos())))
            text = spoken_card(self.board, node.card) if node else ""
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()
        if card_id := self._card_at(event.position()):
            self._mark(card_id)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_from is not None:
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self._scroll_by(self._dragged_from - event.position())
            self._dragged_from = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = None
        self.viewport().unsetCursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if card_id := self._card_at(event.position()):
            self._mark(card_id)
            self.opened.emit(card_id)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
            return
        # A touchpad sends many small turns.
        self._wheel += event.angleDelta().y()
        if steps := int(self._wheel / _WHEEL_NOTCH):
            self._wheel -= steps * _WHEEL_NOTCH
            self.zoom_by(steps, event.position())

    def _beside(self, side: int) -> str:
        """Along an edge if there is one, and otherwise the nearest card on that side."""
        corners, nodes = self.placed.corners, self.graph.nodes
        x, y = corners[self.chosen]
        beyond = [one for one, corner in corners.items() if (corner[0] - x) * side > 0]
        linked = [one for one in beyond if one in nodes[self.chosen].needs or self.chosen in nodes[one].needs]
        return min(
            linked or beyond, key=lambda one: (abs(corners[one][0] - x), abs(corners[one][1] - y)), default=""
        )

    def _over_or_under(self, side: int) -> str:
        corners = self.placed.corners
        x, y = corners[self.chosen]
        beyond = [one for one, corner in corners.items() if (corner[1] - y) * side > 0]
        return min(beyond, key=lambda one: (corners[one][0] != x, abs(corners[one][1] - y)), default="")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, keys = event.key(), Qt.Key
        if key in (keys.Key_Plus, keys.Key_Equal, keys.Key_Minus):
            self.zoom_by(-1 if key == keys.Key_Minus else 1)
        elif key in ENTER and self.chosen:
            self.opened.emit(self.chosen)
        elif key == keys.Key_Home or (keys.Key_Left <= key <= keys.Key_Down and not self.chosen):
            self.choose(next(iter(self.placed.corners), ""))
        elif key == keys.Key_End:
            self.choose(next(reversed(self.placed.corners), ""))
        elif key in (keys.Key_Left, keys.Key_Right):
            self.choose(self._beside(-1 if key == keys.Key_Left else 1))
        elif key in (keys.Key_Up, keys.Key_Down):
            self.choose(self._over_or_under(-1 if key == keys.Key_Up else 1))
        else:
            super().keyPressEvent(event)
