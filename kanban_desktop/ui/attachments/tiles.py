"""How an attachment is drawn in the strip: a picture as a thumbnail, any other file as a chip."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QPen

from kanban_desktop.model.attachments import Attachment, size_in_words
from kanban_desktop.ui import theme
from kanban_desktop.ui.attachments.thumbnails import paint_rounded
from kanban_desktop.ui.language import tr

_PICTURE = QSize(112, 76)
_WIDEST_NAME = 190
_PADDING, _ICON, _GAP = 8, 14, 6
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


def _metrics() -> QFontMetrics:
    return QFontMetrics(theme.font("small"))


def _shortened(name: str, width: float) -> str:
    """In the middle, since the suffix says what a file is."""
    return _metrics().elidedText(name, Qt.TextElideMode.ElideMiddle, round(width))


class Tile(NamedTuple):
    attachment: Attachment
    is_missing: bool
    is_thumbnail: bool
    # None until it has been made.
    image: QImage | None

    @property
    def remark(self) -> str:
        return tr("Missing") if self.is_missing else size_in_words(self.attachment.size)

    def size(self) -> QSize:
        metrics = _metrics()
        if self.is_thumbnail:
            return _PICTURE + QSize(0, metrics.height() + 3)
        words = sum(
            map(metrics.horizontalAdvance, (_shortened(self.attachment.name, _WIDEST_NAME), self.remark))
        )
        return QSize(2 * _PADDING + _ICON + 2 * _GAP + words, metrics.height() + 12)

    def paint(self, painter: QPainter, area: QRectF, *, is_hovered: bool, has_focus: bool) -> None:
        box = QRectF(area.topLeft(), _PICTURE.toSizeF()) if self.is_thumbnail else area
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font("small"))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color("warning_wash" if self.is_missing else "quiet_wash"))
        painter.drawRoundedRect(box, 6, 6)
        if self.is_thumbnail:
            self._paint_thumbnail(painter, area, box)
        else:
            self._paint_chip(painter, box)
        if is_hovered or has_focus:
            width = 2 if has_focus else 1
            painter.setPen(QPen(theme.color("accent" if has_focus else "muted"), width))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(width / 2, width / 2, -width / 2, -width / 2), 6, 6)

    def _paint_thumbnail(self, painter: QPainter, area: QRectF, box: QRectF) -> None:
        if self.image is not None:
            paint_rounded(painter, self.image, box)
        painter.setPen(theme.color("muted"))
        caption = area.adjusted(1, box.height() + 3, -1, 0)
        painter.drawText(caption, _MIDDLE, _shortened(self.attachment.name, caption.width()))

    def _paint_chip(self, painter: QPainter, box: QRectF) -> None:
        ink = "warning" if self.is_missing else "muted"
        icon = QRectF(box.left() + _PADDING, box.center().y() - _ICON / 2, _ICON, _ICON)
        theme.paint_icon(painter, "file", icon, ink)
        words = box.adjusted(_PADDING + _ICON + _GAP, 0, -_PADDING, 0)
        painter.setPen(theme.color("text"))
        painter.drawText(words, _MIDDLE, _shortened(self.attachment.name, _WIDEST_NAME))
        painter.setPen(theme.color(ink))
        painter.drawText(words, _MIDDLE | Qt.AlignmentFlag.AlignRight, self.remark)
