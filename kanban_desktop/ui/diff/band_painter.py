"""Paints the rows that span the diff: a file's heading, a gap, a remark and a pair of pictures."""

from enum import Enum, auto
from functools import cache

from PySide6.QtCore import QMargins, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter

from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.diff import code_text, wording
from kanban_desktop.ui.diff.metrics import PICTURE_PADDING, DiffMetrics
from kanban_desktop.ui.diff.pictures import Pictures
from kanban_desktop.ui.diff.rows import DiffRow
from kanban_desktop.ui.diff.section import FileSection
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.workspace.file_diffs import FileSide

_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_PADDING, _BOX, _ARROW = 10, 14, 26
# In a narrower heading the box stands without its word.
_VIEWED_WORD_FROM = 520


class GapPart(Enum):
    """Which of a gap's lines to show."""

    TOP = auto()
    BOTTOM = auto()
    ALL = auto()


@cache
def _checks() -> QImage:
    tile = QImage(16, 16, QImage.Format.Format_RGB32)
    tile.fill(QColor("#e4e6ea"))
    with QPainter(tile) as painter:
        for corner in (0, 8):
            painter.fillRect(corner, corner, 8, 8, QColor("#c9cdd4"))
    return tile


def paint_tick_box(painter: QPainter, box: QRectF, *, is_ticked: bool) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(theme.color("accent" if is_ticked else "muted"))
    painter.setBrush(theme.color("accent" if is_ticked else "card"))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 3.5, 3.5)
    if is_ticked:
        theme.paint_icon(painter, "tick", box, "on_accent")
    painter.restore()


class BandPainter:
    def __init__(self, metrics: DiffMetrics, pictures: Pictures) -> None:
        self._metrics, self._pictures = metrics, pictures

    def viewed_left(self, width: int) -> int:
        """From here to the right, a click on a heading ticks the file."""
        word = self._metrics.small.horizontalAdvance(tr("Viewed")) + 6 if width >= _VIEWED_WORD_FROM else 0
        return width - 2 * _PADDING - _BOX - word

    @staticmethod
    def gap_arrows(section: FileSection, row: DiffRow) -> list[GapPart]:
        """Lines are shown next to those that are there already."""
        is_first, is_last = row.new == 1, row.new + row.hidden > len(section.file.new.lines)
        return [part for part, lacks in ((GapPart.TOP, is_first), (GapPart.BOTTOM, is_last)) if not lacks]

    def gap_part_at(self, section: FileSection, row: DiffRow, x: int) -> GapPart:
        arrows = self.gap_arrows(section, row)
        return arrows[x // _ARROW] if 0 <= x < len(arrows) * _ARROW else GapPart.ALL

    def _write(self, painter: QPainter, area: QRect, text: str, ink: str) -> None:
        """At the left of the area, which then begins after it."""
        metrics = painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width() + 1)
        painter.setPen(theme.color(ink))
        painter.drawText(area, _LEFT, text)
        area.setLeft(area.left() + metrics.horizontalAdvance(text))

    def _paint_badge(self, painter: QPainter, area: QRect, words: str, tone: str) -> None:
        small = self._metrics.small
        if (width := small.horizontalAdvance(words) + 10) + 8 > area.width():
            return
        chip = QRect(area.left() + 8, area.center().y() - small.height() // 2 - 1, width, small.height() + 4)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color(f"{tone}_wash"))
        painter.drawRoundedRect(chip, 5, 5)
        painter.setPen(theme.color(tone))
        painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, words)
        area.setLeft(chip.right() + 1)

    def _paint_counts(self, painter: QPainter, area: QRect, section: FileSection) -> None:
        """At the right of the area, which then ends before them."""
        change = section.file.change
        for count, sign, ink in ((change.removed, "−", Tone.BAD), (change.added, "+", Tone.GOOD)):
            if count:
                width = self._metrics.small.horizontalAdvance(text := f"{sign}{count:,}")
                self._write(
                    painter, QRect(area.right() - width, area.top(), width + 2, area.height()), text, ink
                )
                area.setRight(area.right() - width - 6)

    def _paint_name(self, painter: QPainter, area: QRect, section: FileSection) -> None:
        metrics, badges = self._metrics, list(wording.badges(section))
        if section.is_folded and section.comment_count:
            badges.append((translate(counted(section.comment_count, "comment", "comments")), Tone.WARNING))
        folder, slash, name = wording.path_shown(section.file.path).rpartition("/")
        name = metrics.name.elidedText(name, Qt.TextElideMode.ElideMiddle, area.width())
        taken = metrics.name.horizontalAdvance(name)
        taken += sum(metrics.small.horizontalAdvance(words) + 20 for words, _ in badges)
        folder = metrics.small.elidedText(folder + slash, Qt.TextElideMode.ElideLeft, area.width() - taken)
        self._write(painter, area, folder, "muted")
        painter.setFont(metrics.name_font)
        self._write(painter, area, name, "muted" if section.is_viewed else "text")
        painter.setFont(metrics.small_font)
        for words, tone in badges:
            self._paint_badge(painter, area, words, tone)

    def paint_heading(self, painter: QPainter, area: QRect, section: FileSection) -> None:
        painter.fillRect(area, theme.color("diff_band"))
        for y in (area.top() - 1, area.bottom()):
            painter.fillRect(area.left(), y, area.width(), 1, theme.color("line"))
        middle = area.top() + area.height() // 2
        theme.stamp_icon(painter, "right" if section.is_folded else "down", QPointF(6, middle - 8), 16)
        viewed = self.viewed_left(area.width())
        box = QRectF(viewed + _PADDING, middle - _BOX // 2, _BOX, _BOX)
        paint_tick_box(painter, box, is_ticked=section.is_viewed)
        if area.width() >= _VIEWED_WORD_FROM:
            self._write(painter, area.adjusted(int(box.right()) + 6, 0, 0, 0), tr("Viewed"), "muted")
        rest = QRect(26, area.top(), viewed - 26, area.height())
        self._paint_counts(painter, rest, section)
        self._paint_name(painter, rest, section)

    def paint_gap(
        self, painter: QPainter, area: QRect, section: FileSection, row: DiffRow, hovered: GapPart | None
    ) -> None:
        painter.fillRect(area, theme.color("accent_wash"))
        for place, part in enumerate(self.gap_arrows(section, row)):
            button = QRect(place * _ARROW, area.top(), _ARROW, area.height())
            if part is hovered:
                painter.fillRect(button, theme.color("selection"))
            at = QPointF(button.center().x() - 7, button.center().y() - 7)
            theme.stamp_icon(painter, "down" if part is GapPart.TOP else "up", at, 16)
        rest = area.adjusted(max(section.panes[0].text, 2 * _ARROW + 4), 0, -_PADDING, 0)
        words = wording.of_gap(row)
        self._write(
            painter, rest, tr("Show {lines}", lines=words) if hovered is GapPart.ALL else words, "accent"
        )
        if row.text:
            painter.setFont(self._metrics.code_font)
            self._write(painter, rest.adjusted(14, 0, 0, 0), code_text.shown(row.text), "muted")

    def paint_remark(self, painter: QPainter, area: QRect, row: DiffRow) -> None:
        self._write(painter, area.adjusted(26, 0, -_PADDING, 0), wording.path_shown(row.text), "muted")

    def _paint_picture(
        self, painter: QPainter, area: QRect, path: str, side: FileSide, title: tuple[str, str]
    ) -> None:
        picture = self._pictures.of(path, side)
        facts = [title[0], translate(counted(side.size, "byte", "bytes"))]
        room = area.adjusted(0, self._metrics.band, 0, 0)
        if picture and not picture.image.isNull():
            facts.insert(1, f"{picture.size.width()} × {picture.size.height()}")
            frame = QRect(
                room.topLeft(), self._metrics.fitted(picture.size, area.width() + 2 * PICTURE_PADDING)
            )
            frame.moveCenter(room.center())
            painter.fillRect(frame.adjusted(-1, -1, 1, 1), theme.color(title[1]))
            # What is transparent shows as such, and neither black nor white lines vanish.
            painter.fillRect(frame, QBrush(_checks()))
            painter.setRenderHint(
                QPainter.RenderHint.SmoothPixmapTransform, frame.width() < picture.image.width()
            )
            painter.drawImage(frame, picture.image)
        elif picture:
            painter.setPen(theme.color("muted"))
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, tr("It cannot be shown."))
        caption = self._metrics.small.elidedText(" · ".join(facts), Qt.TextElideMode.ElideRight, area.width())
        painter.setPen(theme.color(title[1]))
        painter.drawText(area, Qt.AlignmentFlag.AlignHCenter, caption)

    def paint_pictures(self, painter: QPainter, area: QRect, section: FileSection) -> None:
        width = area.width() // len(section.pictures)
        for place, side in enumerate(section.pictures):
            title = (tr("Before"), Tone.BAD) if side is section.file.old else (tr("After"), Tone.GOOD)
            own = QRect(place * width, area.top(), width, area.height()).marginsRemoved(
                QMargins() + PICTURE_PADDING
            )
            self._paint_picture(painter, own, section.file.path, side, title)
