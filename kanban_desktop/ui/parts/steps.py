"""One step of a guide: a numbered mark on a line that leads to the next, with its content beside it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.parts.controls import STRETCH, ElidedLabel, column, label, refill, row

_MARK = 24
_ICONS: dict[str, str] = {Tone.GOOD: "tick", Tone.BAD: "close"}


class GuideStep(QWidget):
    def __init__(self, number: int, title: str, *, is_last: bool = False) -> None:
        super().__init__()
        self._number, self._is_last = number, is_last
        # good, warning, bad, accent for the step that is next, or quiet.
        self.tone: str = Tone.QUIET
        self.summary = ElidedLabel(look="muted")
        self.head = row(label(title, "strong"), self.summary, STRETCH, spacing=10)
        self.head.addStrut(_MARK)
        self._content = column(spacing=6)
        self.body = column(
            self.head, self._content, spacing=4, margins=(_MARK + 12, 0, 0, 0 if is_last else 16)
        )
        self.setLayout(self.body)

    def show_state(self, tone: str, summary: str, content: list[QWidget] | None = None) -> None:
        """With no content, what is there stays."""
        self.tone = tone
        self.summary.setText(summary)
        if content is not None:
            refill(self._content, content)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        mark = QRectF(0, 0, _MARK, _MARK)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self._is_last:
                painter.setPen(QPen(theme.color("line"), 2))
                painter.drawLine(QPointF(_MARK / 2, _MARK + 5), QPointF(_MARK / 2, self.height() - 5))
            is_next = self.tone == Tone.ACCENT
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("accent" if is_next else f"{self.tone}_wash"))
            painter.drawEllipse(mark)
            if icon := _ICONS.get(self.tone):
                theme.paint_icon(painter, icon, mark.adjusted(4, 4, -4, -4), self.tone)
            else:
                painter.setPen(theme.color("on_accent" if is_next else self.tone))
                painter.setFont(theme.font("small", QFont.Weight.DemiBold))
                text = "!" if self.tone == Tone.WARNING else str(self._number)
                painter.drawText(mark, Qt.AlignmentFlag.AlignCenter, text)
