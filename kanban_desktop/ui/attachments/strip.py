"""A card's attachments: a row of thumbnails, and under it a row of chips."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from kanban_desktop.model.attachments import Attachment, distinct
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.attachments import commands
from kanban_desktop.ui.attachments.thumbnails import Thumbnails
from kanban_desktop.ui.attachments.tiles import Tile
from kanban_desktop.ui.attachments.viewer import show_attachment
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import ENTER, column, pop_up, styled, tooltip
from kanban_desktop.ui.session import BoardSession

_GAP = 8
_OPENING = (*ENTER, Qt.Key.Key_Space)
_REMOVING = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_MOVING = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End)


class _TilePainter(QStyledItemDelegate):
    def __init__(self, parent: QWidget, tile_at: Callable[[int], Tile]) -> None:
        super().__init__(parent)
        self._tile_at = tile_at

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        painter.save()
        self._tile_at(index.row()).paint(
            painter,
            QRectF(option.rect.adjusted(0, 0, -_GAP, -_GAP)),
            is_hovered=bool(option.state & QStyle.StateFlag.State_MouseOver),
            has_focus=bool(option.state & QStyle.StateFlag.State_HasFocus),
        )
        painter.restore()


class _TileRow(QListWidget):
    """One stop for Tab, with the arrow keys inside it. It wraps, and is as high as it needs."""

    opened = Signal(int)
    removed = Signal(int)
    copied = Signal(int)
    menu_wanted = Signal(int, QPoint)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()
        styled(self, "attachments").setAccessibleName(name)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_TilePainter(self, lambda row: self.tiles[row]))
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_tiles(self, tiles: Sequence[Tile]) -> None:
        is_same = [(one.attachment, one.is_missing) for one in tiles] == [
            (one.attachment, one.is_missing) for one in self.tiles
        ]
        self.tiles, row = tiles, self.currentRow()
        self.viewport().update()
        self.setVisible(bool(tiles))
        if is_same:
            return
        self.clear()
        for tile in tiles:
            item = QListWidgetItem(f"{tile.attachment.name}, {tile.remark}", self)
            item.setToolTip(tooltip(f"{tile.attachment.name} · {tile.remark}"))
            item.setSizeHint(tile.size() + QSize(_GAP, _GAP))
        self.setCurrentRow(min(max(row, 0), len(tiles) - 1))
        self._fit()

    def _fit(self) -> None:
        if self.count():
            self.doItemsLayout()
            first, last = (self.visualItemRect(self.item(row)) for row in (0, self.count() - 1))
            self.setFixedHeight(last.bottom() + 1 - first.top())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    @staticmethod
    def _uses(event: QKeyEvent) -> bool:
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        is_own = is_plain and event.key() in (*_OPENING, *_REMOVING, *_MOVING)
        return is_own or event.matches(QKeySequence.StandardKey.Copy)

    def event(self, event: QEvent) -> bool:
        # Or the window's own Delete would take the whole card.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and self._uses(event)
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._uses(event) or self.currentRow() < 0:
            event.ignore()
        elif event.key() in _MOVING:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            others = self.removed if event.key() in _REMOVING else self.copied
            (self.opened if event.key() in _OPENING else others).emit(self.currentRow())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        row = self.indexAt(event.position().toPoint()).row()
        if event.button() == Qt.MouseButton.LeftButton and row >= 0:
            self.opened.emit(row)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        is_by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        index = self.currentIndex() if is_by_key else self.indexAt(event.pos())
        if index.isValid():
            middle = self.viewport().mapToGlobal(self.visualRect(index).center())
            self.menu_wanted.emit(index.row(), middle if is_by_key else event.globalPos())


class AttachmentStrip(QWidget):
    """Hidden while the card has none."""

    def __init__(self, session: BoardSession) -> None:
        super().__init__()
        self._session, self._thumbnails = session, Thumbnails.of(session)
        self._detail: CardDetail | None = None
        self.pictures, self.files = _TileRow(tr("Attached pictures")), _TileRow(tr("Attached files"))
        for tiles in (self.pictures, self.files):
            tiles.opened.connect(partial(self._act, self._open, tiles))
            tiles.removed.connect(partial(self._act, self._remove, tiles))
            tiles.copied.connect(partial(self._act, self._copy, tiles))
            tiles.menu_wanted.connect(partial(self._offer, tiles))
        self.setLayout(column(self.pictures, self.files, spacing=0))
        self._thumbnails.arrived.connect(self._fill)
        self.hide()

    def show_detail(self, detail: CardDetail) -> None:
        self._detail = detail
        self._fill()
        self.setVisible(bool(detail.card.attachments))

    def _tile(self, detail: CardDetail, attachment: Attachment) -> Tile:
        is_missing = attachment.sha256 in detail.missing_contents
        is_picture = attachment.is_named_as_picture and not self._thumbnails.cannot_show(attachment)
        return Tile(
            attachment, is_missing, is_picture and not is_missing, self._thumbnails.get(detail, attachment)
        )

    def _fill(self) -> None:
        if detail := self._detail:
            tiles = [self._tile(detail, one) for one in distinct(detail.card.attachments)]
            self.pictures.show_tiles([tile for tile in tiles if tile.is_thumbnail])
            self.files.show_tiles([tile for tile in tiles if not tile.is_thumbnail])

    def _act(self, action: Callable[[CardDetail, Attachment], None], tiles: _TileRow, row: int) -> None:
        if self._detail:
            action(self._detail, tiles.tiles[row].attachment)

    def _open(self, detail: CardDetail, attachment: Attachment) -> None:
        show_attachment(self, self._session, detail, attachment)

    def _save(self, detail: CardDetail, attachment: Attachment) -> None:
        self._session.spawn_for(self, commands.save_copy(self, self._session, detail.card.id, attachment))

    def _copy(self, _detail: CardDetail, attachment: Attachment) -> None:
        commands.copy_reference(self._session, attachment)

    def _remove(self, detail: CardDetail, attachment: Attachment) -> None:
        self._session.spawn(commands.remove(self._session, detail.card.id, attachment))

    def _offer(self, tiles: _TileRow, row: int, at: QPoint) -> None:
        if not self._detail:
            return
        menu = QMenu(self)
        for text, action in {
            tr("Show"): self._open,
            tr("Save a copy…"): self._save,
            tr("Copy the reference"): self._copy,
            tr("Remove"): self._remove,
        }.items():
            menu.addAction(text, partial(action, self._detail, tiles.tiles[row].attachment))
        pop_up(menu, at)
