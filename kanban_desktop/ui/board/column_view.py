"""One column: its heading with the WIP and minimum signals, the quick-add field, and its cards."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QFrame, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.columns import Column
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.board.card_list import CardList
from kanban_desktop.ui.board.card_painter import CardPainter
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts import controls
from kanban_desktop.ui.parts.controls import STRETCH, ElidedLabel, IconButton, label, row, styled, tooltip
from kanban_desktop.ui.parts.fields import LineField

_NARROWEST = 180
_HINTS = {
    "backlog": tr("Add an idea with +. A title is enough for the loop."),
    "ready": tr("Drop cards here when they can be started."),
    "in-progress": tr("Start the loop, or drop a card here to work on it."),
    "verify": tr("Finished work waits here for your review."),
    "done": tr("Drop a card here once you have checked it."),
    "custom": tr("Drop cards here, or add one with +."),
}


class ColumnView(QFrame):
    menu_wanted = Signal()

    def __init__(self, column: Column, painter: CardPainter, board: Snapshot, *, read_only: bool) -> None:
        super().__init__()
        self._read_only = read_only
        self.column = column
        self.cards = CardList(painter, board)
        self._title = ElidedLabel(look="strong")
        self.count, self.minimum = label(), label(look="chip")
        self._add = IconButton("plus", "", self.begin_adding, 22)
        self.more = IconButton("more", "", self.menu_wanted.emit, 22)
        self.quick_add = LineField(tr("New card's title"), tr("Title, then Enter"), "card")
        self.quick_add.keeps_escape = True
        self.quick_add.escaped.connect(self._end_adding)
        self.quick_add.editingFinished.connect(self._hide_if_unused)
        buttons = row(self._add, self.more, spacing=0)
        self._head = row(
            self._title, self.count, self.minimum, STRETCH, buttons, spacing=5, margins=(4, 2, 5, 2)
        )
        adding = row(self.quick_add, margins=(0, 0, 8, 0))
        styled(self, "column").setLayout(
            controls.column(self._head, adding, self.cards, spacing=2, margins=(8, 8, 0, 6))
        )
        for control in (self.quick_add, *((self._add, self.more) if read_only else ())):
            control.hide()
        self.setMaximumWidth(420)

    def begin_adding(self) -> None:
        self.quick_add.show()
        self.quick_add.setFocus()

    def _end_adding(self) -> None:
        self.quick_add.clear()
        self.cards.setFocus()
        self.quick_add.hide()

    def _hide_if_unused(self) -> None:
        if not self.quick_add.text() and not self.quick_add.hasFocus():
            self.quick_add.hide()

    def show_lane(self, board: Snapshot, column: Column, cards: Sequence[Summary]) -> None:
        self.column, total = column, len(board.lane(column))
        self._title.setText(column.title)
        self._title.setToolTip(tooltip(column.title))
        self._add.describe(tr("Add a card to {title}", title=column.title))
        self.more.describe(tr("Options of {title}", title=column.title))
        self._show_count(len(cards), total)
        self._show_minimum(0 if board.loading else board.shortfall(column))
        count = translate(counted(total, "card", "cards"))
        self.cards.setAccessibleName(f"{column.title}, {count}")
        hint = (
            ""
            if board.loading or self._read_only
            else tr("No card here fits the filter.")
            if total
            else _HINTS[column.acts_as]
        )
        self.cards.show_cards(board, cards, hint)

    def minimumSizeHint(self) -> QSize:
        """Never too narrow for the heading's signals."""
        return QSize(max(_NARROWEST, self._head.minimumSize().width() + 8), 0)

    def controls(self) -> tuple[QWidget, ...]:
        return self._add, self.more, self.quick_add, self.cards

    def _show_count(self, shown: int, total: int) -> None:
        limit = self.column.wip_limit
        text = (
            f"{total:,}"
            if shown == total
            else tr("{shown} of {total}", shown=f"{shown:,}", total=f"{total:,}")
            if limit is None
            else tr("{shown} shown · {total}", shown=f"{shown:,}", total=f"{total:,}")
        )
        if limit is None or total < limit:
            styled(self.count, "muted")
        else:
            styled(self.count, "chip", Tone.BAD if total > limit else Tone.WARNING)
        self.count.setSizePolicy(self.minimum.sizePolicy())
        self.count.setText(text if limit is None else f"{text} / {limit}")
        explained = tr("WIP limit {limit}: the loop brings no card here while it is reached.", limit=limit)
        self.count.setToolTip("" if limit is None else tooltip(explained))

    def _show_minimum(self, missing: int) -> None:
        minimum = self.column.minimum
        self.minimum.setVisible(bool(minimum))
        styled(self.minimum, "chip", Tone.WARNING if missing else "")
        self.minimum.setText(
            tr("{missing} below min", missing=missing) if missing else tr("min {minimum}", minimum=minimum)
        )
        explained = tr(
            "Its minimum is {minimum}. Only cards that are defined, not blocked and wait for no other count.",
            minimum=minimum,
        )
        self.minimum.setToolTip(tooltip(explained))
