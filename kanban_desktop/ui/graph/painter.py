"""Draws a graph's cards and edges. There may be thousands, so none of them is a widget."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPainterPath, QPen, QPolygonF

from kanban_desktop.model.dependency_graph import GraphNode
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import CardState, Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.board.text_layout import TextLayout
from kanban_desktop.ui.graph.layout import GraphEdge
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.wording import shown_id

_PAD = 10
_ARROW = 7
_LOOP = 44


def state_of(board: Snapshot, node: GraphNode) -> tuple[str, Tone]:
    """Short, since the edges say what it waits for."""
    status = node.status
    if status.state is CardState.WAITING:
        return tr("Waiting"), Tone.QUIET
    if status.state is CardState.DONE:
        return f"✓ {translate(board.column_of(node.card).title)}", Tone.GOOD
    return translate(status.text or board.column_of(node.card).title), status.tone


class GraphPainter:
    def __init__(self) -> None:
        self._title = TextLayout(theme.font("normal", QFont.Weight.Medium))
        self._small = TextLayout(theme.font("small"))
        self._chip = TextLayout(theme.font("small", QFont.Weight.Medium))
        self._line = round(self._title.height + 1)
        self._row = round(self._chip.height + 4)
        self.width = round(self._title.width("n") * 26)
        self.height = 2 * _PAD + 2 * self._line + 2 * self._row + 2

    def paint_edge(self, painter: QPainter, edge: GraphEdge, *, is_met: bool, is_chosen: bool) -> None:
        ink = "bad" if edge.is_in_cycle else "accent" if is_chosen else "faint" if is_met else "muted"
        points = [QPointF(*point) for point in edge.points]
        tip, back = points[-1], _ARROW if edge.is_in_cycle else -_ARROW
        points[-1] = end = tip + QPointF(back, 0)
        if edge.is_in_cycle:
            # It leaves under the middle and arrives over it, so that the edges of a pair do not coincide.
            apart = QPointF(0, 10)
            start, end, tip = points[0] + apart, end - apart, tip - apart
            path = QPainterPath(start)
            path.cubicTo(start + QPointF(_LOOP, 0), end + QPointF(_LOOP, 0), end)
        else:
            path = QPainterPath(points[0])
            for start, stop in zip(points[::2], points[1::2], strict=True):
                bend = QPointF((stop.x() - start.x()) / 2, 0)
                path.lineTo(start)
                path.cubicTo(start + bend, stop - bend, stop)
        pen = QPen(theme.color(ink), 2 if is_chosen else 1.3)
        # Qt works out every dash, even those far out of sight.
        if is_met and edge.bottom - edge.top + abs(tip.x() - points[0].x()) < 5000:
            pen.setDashPattern([3, 3])
        painter.strokePath(path, pen)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color(ink))
        painter.drawPolygon(QPolygonF([tip, end + QPointF(0, -4), end + QPointF(0, 4)]))

    def _paint_chip(self, painter: QPainter, area: QRectF, text: str, tone: str) -> None:
        text = self._chip.elided(text, area.width() - 12)
        box = QRectF(area.left(), area.top(), self._chip.width(text) + 13, area.height())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color(f"{tone}_wash"))
        painter.drawRoundedRect(box, 5, 5)
        self._chip.paint(painter, box, text, tone, indent=6.5)

    def paint_card(
        self,
        painter: QPainter,
        box: QRectF,
        board: Snapshot,
        node: GraphNode,
        *,
        is_blocker: bool,
        is_in_cycle: bool,
        ring: str = "",
    ) -> None:
        """`ring` is the colour that marks the chosen card."""
        lease = board.leases.get(node.card.id)
        border = "bad" if is_in_cycle else "accent" if lease else "amber" if is_blocker else "line"
        pen = QPen(theme.color(border), 1 if border == "line" else 1.5)
        if node.is_outside:
            pen = QPen(theme.color("faint" if border == "line" else border), 1.5, Qt.PenStyle.DashLine)
        if ring:
            painter.setPen(QPen(theme.color(ring), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(-3, -3, 3, 3), 11, 11)
        painter.setPen(pen)
        painter.setBrush(theme.color("accent_wash" if lease else "window" if node.is_met else "card"))
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

        head = QRectF(box.left() + _PAD, box.top() + _PAD - 3, box.width() - 2 * _PAD, self._row)
        if node.blocks:
            text = tr("Blocks {count}", count=f"{node.blocks:,}")
            taken = QRectF(head)
            taken.setLeft(head.right() - self._chip.width(text) - (13 if is_blocker else 0))
            if is_blocker:
                self._paint_chip(painter, taken, text, Tone.WARNING)
            else:
                self._small.paint(painter, taken, text, "muted")
            head.setRight(taken.left() - 6)
        self._small.paint(painter, head, self._small.elided(shown_id(node.card), head.width()), "muted")
        line = QRectF(box.left() + _PAD, head.bottom() + 2, box.width() - 2 * _PAD, self._line)
        for text in self._title.wrapped(node.card.title, round(line.width()), 2):
            self._title.paint(painter, line, text, "muted" if node.is_met else "text")
            line.translate(0, self._line)
        foot = QRectF(line.left(), box.bottom() - _PAD - self._row + 1, line.width(), self._row)
        text, tone = (tr("In a cycle"), Tone.BAD) if is_in_cycle and not lease else state_of(board, node)
        if lease and node.status.state is CardState.RUNNING:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("accent"))
            painter.drawEllipse(QPointF(foot.left() + 4, foot.center().y()), 4, 4)
            text = " · ".join(dict.fromkeys((text, translate(lease.holder))))
            self._chip.paint(painter, foot, self._chip.elided(text, foot.width() - 13), "accent", indent=13)
        else:
            self._paint_chip(painter, foot, text, tone)
