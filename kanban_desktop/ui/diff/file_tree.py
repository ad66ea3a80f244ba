"""The changed files in their folders, each with its box for Viewed."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QStyleOptionViewItem, QTreeView

from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.diff import wording
from kanban_desktop.ui.diff.band_painter import paint_tick_box
from kanban_desktop.ui.diff.metrics import DiffMetrics
from kanban_desktop.ui.diff.section import FileSection
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import ENTER, named, styled, tooltip
from kanban_desktop.ui.parts.rows import Index
from kanban_desktop.ui.review import diff_margin
from kanban_desktop.ui.review.diff_margin import MARKS, LineHold
from kanban_desktop.workspace.diffs import ChangeStatus

_Role, _Key = Qt.ItemDataRole, Qt.Key
# A file's index among the sections. A folder has none.
_PLACE = _Role.UserRole
_INDENT, _LEFT, _BOX = 12, 10, 14
_MOVES = (
    *(_Key.Key_Up, _Key.Key_Down, _Key.Key_Left, _Key.Key_Right),
    *(_Key.Key_Home, _Key.Key_End, _Key.Key_PageUp, _Key.Key_PageDown),
)
_SIGNS = {
    ChangeStatus.ADDED: ("+", Tone.GOOD),
    ChangeStatus.DELETED: ("−", Tone.BAD),
    ChangeStatus.RENAMED: ("→", "muted"),
}


def _left_of(index: Index) -> int:
    return _left_of(index.parent()) + _INDENT if index.parent().isValid() else _LEFT


class FileTree(QTreeView):
    # Each with the file's index.
    chosen = Signal(int)
    viewed_clicked = Signal(int)
    # The person is done choosing.
    finished = Signal()

    def __init__(self, metrics: DiffMetrics) -> None:
        super().__init__()
        self._metrics, self._model = metrics, QStandardItemModel(self)
        self._sections: Sequence[FileSection] = ()
        self._paths: list[str] = []
        self._items: list[QStandardItem] = []
        self._is_following = False
        named(styled(self, "files"), tr("Changed files"))
        self.setModel(self._model)
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _item(self, name: str) -> QStandardItem:
        item = QStandardItem(wording.path_shown(name))
        item.setSizeHint(QSize(0, self._metrics.band))
        return item

    def _fill(self, parent: QStandardItem, files: Sequence[tuple[int, list[str]]]) -> None:
        """Each file comes with the parts of its path below `parent`."""
        for folder, group in groupby(files, key=lambda file: file[1][:-1][:1]):
            own = list(group)
            if not folder:
                for place, (name,) in own:
                    parent.appendRow(item := self._item(name))
                    item.setData(place, _PLACE)
                    self._items.append(item)
                continue
            # A folder that holds only another shares its row.
            depth = 1
            while all(len(parts) > depth + 1 and parts[depth] == own[0][1][depth] for _, parts in own):
                depth += 1
            parent.appendRow(item := self._item("/".join(own[0][1][:depth])))
            self._fill(item, [(place, parts[depth:]) for place, parts in own])

    def show_sections(self, sections: Sequence[FileSection]) -> None:
        self._sections, self._is_following = sections, True
        if (paths := [section.file.path for section in sections]) != self._paths:
            self._paths, self._items = paths, []
            self._model.clear()
            self._fill(self._model.invisibleRootItem(), list(enumerate(path.split("/") for path in paths)))
            self.expandAll()
        for item, section in zip(self._items, sections, strict=True):
            if (words := wording.of_file(section)) != item.accessibleText():
                item.setAccessibleText(words)
                item.setToolTip(tooltip(words))
        self._is_following = False
        self.viewport().update()

    def follow(self, place: int) -> None:
        """Marks the file that is being read."""
        if place < len(self._items) and self.currentIndex().data(_PLACE) != place:
            self._is_following = True
            index = self._items[place].index()
            if not self.viewport().rect().contains(self.visualRect(index).center()):
                self.scrollTo(index, QTreeView.ScrollHint.PositionAtCenter)
            self.setCurrentIndex(index)
            self._is_following = False

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self._is_following and (place := current.data(_PLACE)) is not None:
            self.chosen.emit(place)

    def _paint_signs(self, painter: QPainter, area: QRect, section: FileSection) -> None:
        """At the right of the area, which then ends before them."""
        signs = [_SIGNS[status]] if (status := section.file.change.status) in _SIGNS else []
        if loose := diff_margin.counts(section.holds or {})[LineHold.NOT_HELD]:
            signs.append((f"{MARKS[LineHold.NOT_HELD].sign}{loose}", Tone.WARNING))
        if section.comment_count:
            signs.append((str(section.comment_count), "muted"))
        for text, ink in signs:
            painter.setPen(theme.color(ink))
            painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
            area.setRight(area.right() - self._metrics.small.horizontalAdvance(text) - 6)
        if section.comment_count:
            theme.stamp_icon(painter, "comment", QPointF(area.right() - 9, area.center().y() - 6), 14)
            area.setRight(area.right() - 14)

    def drawRow(self, painter: QPainter, options: QStyleOptionViewItem, index: Index) -> None:
        area, left = (
            QRect(0, options.rect.top(), self.viewport().width(), options.rect.height()),
            _left_of(index),
        )
        painter.save()
        if index == self.currentIndex():
            painter.fillRect(area, theme.color("accent_wash"))
            if self.hasFocus():
                painter.setPen(theme.color("accent"))
                painter.drawRect(area.adjusted(0, 0, -1, -1))
        painter.setFont(self._metrics.small_font)
        name, middle, ink = area.adjusted(left + _BOX + 6, 0, -8, 0), area.top() + area.height() // 2, "muted"
        if (place := index.data(_PLACE)) is None:
            theme.stamp_icon(
                painter, "down" if self.isExpanded(index) else "right", QPointF(left - 1, middle - 8), 16
            )
        else:
            section = self._sections[place]
            paint_tick_box(painter, QRectF(left, middle - _BOX // 2, _BOX, _BOX), is_ticked=section.is_viewed)
            self._paint_signs(painter, name, section)
            ink = "muted" if section.is_viewed or section.file.is_generated else "text"
        painter.setPen(theme.color(ink))
        text = self._metrics.small.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, name.width())
        painter.drawText(name, Qt.AlignmentFlag.AlignVCenter, text)
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if event.button() != Qt.MouseButton.LeftButton or not (index := self.indexAt(point)).isValid():
            return
        if (place := index.data(_PLACE)) is None:
            self.setExpanded(index, not self.isExpanded(index))
        elif abs(point.x() - _left_of(index) - _BOX // 2) <= _BOX // 2 + 3:
            self.viewed_clicked.emit(place)
        else:
            self.follow(place)
            self.chosen.emit(place)
        # While the tree has the keyboard, its mark does not follow the diff.
        self.finished.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Letters are the diff's keys and the page's, so typing looks for no name."""
        index = self.currentIndex()
        if event.key() in _MOVES:
            super().keyPressEvent(event)
        elif event.key() not in (*ENTER, _Key.Key_Space) or not index.isValid():
            event.ignore()
        elif (place := index.data(_PLACE)) is None:
            self.setExpanded(index, not self.isExpanded(index))
        elif event.key() == _Key.Key_Space:
            self.viewed_clicked.emit(place)
        else:
            self.finished.emit()
