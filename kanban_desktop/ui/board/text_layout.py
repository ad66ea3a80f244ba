"""Text in one font, laid out once however often it is painted."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QStaticText, QTextLayout, QTextOption

from kanban_desktop.ui import theme

_KEPT = 1000


class TextLayout:
    def __init__(self, font: QFont) -> None:
        self._font, self._metrics = font, QFontMetricsF(font)
        self.height = self._metrics.height()
        self.width = lru_cache(_KEPT)(self._width)
        self.wrapped = lru_cache(_KEPT)(self._wrapped)
        self._prepared = lru_cache(_KEPT)(self._prepare)

    def _width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def _prepare(self, text: str) -> tuple[QStaticText, float]:
        """With how far to raise it: a taller fallback font, as for Chinese, would push its baseline down."""
        prepared = QStaticText(text)
        prepared.setTextFormat(Qt.TextFormat.PlainText)
        if text.isascii():
            return prepared, 0
        layout = QTextLayout(text, self._font)
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        return prepared, line.ascent() - self._metrics.ascent()

    def elided(self, text: str, width: float) -> str:
        if self.width(text) <= width:
            return text
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)

    def _wrapped(self, text: str, width: int, most: int) -> list[str]:
        text = text[:400]
        layout, option = QTextLayout(text, self._font), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        # Qt counts UTF-16 units.
        units, lines = text.encode("utf-16-le"), list[str]()
        layout.beginLayout()
        while len(lines) < most and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            end = None if len(lines) == most - 1 else start + 2 * line.textLength()
            part = units[start:end].decode("utf-16-le", "ignore").rstrip()
            lines.append(part if end else self.elided(part, width))
        layout.endLayout()
        return lines

    def paint(self, painter: QPainter, area: QRectF, text: str, ink: str, indent: float = 0) -> None:
        """One line at the left of `area`, in the middle of its height."""
        painter.setFont(self._font)
        painter.setPen(theme.color(ink))
        prepared, rise = self._prepared(text)
        top = area.top() + (area.height() - self.height) / 2 - rise
        painter.drawStaticText(QPointF(area.left() + indent, top), prepared)
