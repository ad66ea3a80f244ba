"""One file's diff, with the reviewer's comments under their lines. Only the rows on show are painted."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QGuiApplication, QHelpEvent, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QAbstractItemView, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from kanban_desktop.delivery.review_comments import Comment
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import ENTER, styled, tooltip
from kanban_desktop.ui.parts.rows import NO_PARENT, Index
from kanban_desktop.ui.review.diff_margin import MARKS, LineHold
from kanban_desktop.ui.review.highlighting import Runs
from kanban_desktop.workspace.diffs import DiffLine, DiffLineKind

_WASHES = {"+": "good_wash", "-": "bad_wash", "@": "window", "comment": "warning_wash"}
_SIGNS = {"+": ("+", Tone.GOOD), "-": ("−", Tone.BAD)}
# In characters.
_MARGIN = 3
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine


class DiffRow(NamedTuple):
    line: DiffLine
    runs: Runs
    is_comment: bool = False
    hold: LineHold | None = None


def place_of(line: DiffLine) -> tuple[int, bool]:
    """As a comment has it."""
    return line.new or line.old, line.kind is DiffLineKind.REMOVED


class _Model(QAbstractListModel):
    rows: Sequence[DiffRow] = ()
    widest = digits = margin = 0

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if row.hold and role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(MARKS[row.hold].meaning)
        if row.hold and role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return MARKS[row.hold].meaning
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        sign = row.line.kind if row.line.kind.is_code else ""
        lead = (tr("Comment:") + " ") if row.is_comment else sign
        return lead + "".join(text for text, _ in row.runs)


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model, view: QListView) -> None:
        super().__init__(view)
        self._model, self._font = model, theme.fixed_font()
        self._metrics = QFontMetrics(self._font)
        self._cell = self._metrics.horizontalAdvance("0")

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        cells = self._model.margin + self._model.widest + 2 * self._model.digits + 7
        return QSize(cells * self._cell, self._metrics.height() + 4)

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        """Only over the margin, or it would cover the code that is being read."""
        is_over_margin = event.x() - option.rect.left() < self._model.margin * self._cell
        return is_over_margin and super().helpEvent(event, view, option, index)

    def _paint_mark(self, painter: QPainter, area: QRect, hold: LineHold) -> None:
        if hold is LineHold.NOT_HELD:
            painter.fillRect(area, theme.color("warning_wash"))
        painter.setFont(theme.font("small"))
        painter.setPen(theme.color(MARKS[hold].tone))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, MARKS[hold].sign)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        (line, runs, is_comment, hold), area = self._model.rows[index.row()], QRect(option.rect)
        if wash := _WASHES.get("comment" if is_comment else line.kind):
            painter.fillRect(area, theme.color(wash))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.color("accent_wash"))
        margin = QRect(area.left(), area.top(), self._model.margin * self._cell, area.height())
        if hold:
            self._paint_mark(painter, margin, hold)
        area.setLeft(area.left() + margin.width())
        painter.setFont(self._font)

        def write(text: str, ink: str) -> None:
            painter.setPen(theme.color(ink))
            painter.drawText(area, _LEFT, text)
            area.setLeft(area.left() + self._metrics.horizontalAdvance(text))

        if not line.kind.is_code:
            write(f" {translate(line.text)}", "muted")
            return
        numbers = (0, 0) if is_comment else (line.old, line.new)
        write("".join(f"{number or '':>{self._model.digits + 1}}" for number in numbers), "muted")
        sign, ink = ("›", Tone.WARNING) if is_comment else _SIGNS.get(line.kind, (" ", "text"))
        write(f" {sign} ", ink)
        for text, ink in runs:
            write(text, ink)


class DiffView(QListView):
    # A click or Enter, on a line of code or its comment.
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Model(self)
        styled(self, "rows").setAccessibleName(tr("Diff"))
        self.setModel(self._rows)
        self.setItemDelegate(_Painter(self._rows, self))
        self.setUniformItemSizes(True)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(2000)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.clicked.connect(self._choose)

    @property
    def rows(self) -> Sequence[DiffRow]:
        return self._rows.rows

    def show_diff(
        self,
        code: Sequence[DiffRow],
        comments: Sequence[Comment],
        holds: Mapping[int, LineHold] | None,
        *,
        keep_place: bool,
    ) -> None:
        """Without `holds` there is no margin."""
        under, rows = {(one.line, one.removed): one.text for one in comments}, []
        for row in code:
            if holds is not None and row.line.kind is DiffLineKind.ADDED:
                rows.append(row._replace(hold=holds.get(row.line.new, LineHold.NOT_TRIED)))
            else:
                rows.append(row)
            if text := under.get(place_of(row.line)):
                rows += [DiffRow(row.line, [(part, "text")], True) for part in text.split("\n")]
        if rows == self.rows:
            return
        top, current = self.verticalScrollBar().value(), self.currentIndex().row()
        self._rows.beginResetModel()
        self._rows.rows = rows
        self._rows.margin = 0 if holds is None else _MARGIN
        self._rows.widest = max(
            (len(row.runs[0][0] if row.is_comment else row.line.text) for row in rows), default=0
        )
        self._rows.digits = len(str(max((max(row.line.old, row.line.new) for row in rows[-50:]), default=0)))
        self._rows.endResetModel()
        if keep_place and rows:
            self.setLayoutMode(QListView.LayoutMode.SinglePass)
            self.doItemsLayout()
            self.setCurrentIndex(self._rows.index(min(current, len(rows) - 1)))
            self.verticalScrollBar().setValue(top)
            self.setLayoutMode(QListView.LayoutMode.Batched)
        else:
            self.scrollToTop()

    def _current(self) -> DiffLine | None:
        return self.rows[self.currentIndex().row()].line if self.currentIndex().isValid() else None

    def _choose(self) -> None:
        if (line := self._current()) and line.kind.is_code:
            self.chosen.emit(line)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self._choose()
        elif event.matches(QKeySequence.StandardKey.Copy) and (line := self._current()):
            QGuiApplication.clipboard().setText(line.text)
        else:
            super().keyPressEvent(event)
