"""Text fields."""

import math
from contextlib import suppress

from PySide6.QtCore import QEvent, QMimeData, QObject, QRegularExpression, Qt, Signal
from PySide6.QtGui import (
    QDropEvent,
    QInputMethodEvent,
    QKeyEvent,
    QRegularExpressionValidator,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QLineEdit, QTextEdit, QWidget

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.settings.value_kinds import DOLLARS
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import ENTER, styled

_ARROWS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down)


class LineField(QLineEdit):
    """Enter submits, except while an input method is composing: that Enter picks a candidate."""

    submitted = Signal()
    escaped = Signal()

    def __init__(self, name: str, placeholder: str = "", look: str = "") -> None:
        super().__init__()
        self._composing = False
        # Whether Escape ends here, instead of going on to close what holds the field.
        self.keeps_escape = False
        styled(self, look).setAccessibleName(name)
        self.setPlaceholderText(placeholder)

    def event(self, event: QEvent) -> bool:
        # The keys that move cards must not do so from inside a field.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() in _ARROWS
        ):
            event.accept()
            return True
        return super().event(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._composing and event.key() in (*ENTER, Qt.Key.Key_Escape):
            return
        if event.key() in ENTER:
            self.submitted.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
            if self.keeps_escape:
                return
        super().keyPressEvent(event)


def count_field(name: str, value: int | None) -> LineField:
    field = LineField(name, tr("None"))
    field.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,6}"), field))
    field.setText("" if value is None else str(value))
    return field


class DollarField(LineField):
    """Blank is none."""

    def __init__(self, name: str, value: float) -> None:
        super().__init__(name, tr("None"))
        self.setText(f"{value:g}" if value else "")

    def dollars(self) -> float:
        """Raises UsageError: an amount that cannot be read is never taken for no limit."""
        with suppress(ValueError):
            if DOLLARS.accepts(amount := DOLLARS.parse(self.text().strip() or "0")):
                return float(amount)
        raise UsageError(
            Message("{name} must be {wanted}.", name=self.accessibleName(), wanted=DOLLARS.wanted)
        )


def fit_height(edit: QTextEdit, least_lines: int, most: int) -> None:
    margins = edit.contentsMargins()
    text = max(edit.document().size().height(), least_lines * edit.fontMetrics().lineSpacing())
    wanted = math.ceil(text) + margins.top() + margins.bottom()
    policy = Qt.ScrollBarPolicy
    edit.setVerticalScrollBarPolicy(policy.ScrollBarAsNeeded if wanted > most else policy.ScrollBarAlwaysOff)
    edit.setFixedHeight(min(wanted, most))


def _shared_start(one: str, other: str) -> int:
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


class FileTaker(QObject):
    """As a child of a text field, or of a widget around it, it gets the files that are pasted or dropped."""

    def takes(self, data: QMimeData) -> bool:
        raise NotImplementedError

    def take(self, data: QMimeData) -> None:
        raise NotImplementedError


def _taker_of(field: QWidget, data: QMimeData) -> FileTaker | None:
    """The nearest in the field's own window."""
    widget: QWidget | None = field
    while widget:
        if taker := next((one for one in widget.children() if isinstance(one, FileTaker)), None):
            return taker if taker.takes(data) else None
        widget = None if widget.isWindow() else widget.parentWidget()
    return None


class TextField(QTextEdit):
    """Plain text that wraps, as high as it needs. Ctrl+Enter submits; with `enter_submits`, so does Enter."""

    submitted = Signal()
    typed = Signal()

    def __init__(
        self, name: str, placeholder: str = "", look: str = "", *, lines: int = 1, enter_submits: bool = False
    ) -> None:
        super().__init__()
        self._lines, self._enter_submits, self._setting = lines, enter_submits, False
        self.most_height = 160 if enter_submits else 420
        self.composing = False
        self._holds, self._is_submit_due = 0, False
        styled(self, look).setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.textChanged.connect(self._text_changed)
        # Or a dialog would make room for Qt's usual twelve lines.
        self._fit()

    def _fit(self) -> None:
        fit_height(self, self._lines, self.most_height)

    def _text_changed(self) -> None:
        if not self._setting:
            self.typed.emit()

    def text(self) -> str:
        # `toPlainText` would turn the person's no-break spaces into plain ones.
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def start_with(self, text: str) -> None:
        self._setting = True
        self.setPlainText(text)
        self._setting = False

    def change_to(self, text: str) -> None:
        """Replace only the part that differs, so the cursor stays with its words."""
        old = self.text()
        head = _shared_start(old, text)
        tail = _shared_start(old[head:][::-1], text[head:][::-1])
        cursor, own = QTextCursor(self.document()), self.textCursor()
        # Qt counts UTF-16 units.
        cursor.setPosition(len(old[:head].encode("utf-16-le")) // 2)
        cursor.setPosition(len(old[: len(old) - tail].encode("utf-16-le")) // 2, cursor.MoveMode.KeepAnchor)
        own.setKeepPositionOnInsert(True)
        self._setting = True
        cursor.insertText(text[head : len(text) - tail])
        self._setting = False
        own.setKeepPositionOnInsert(False)
        self.setTextCursor(own)
        self.document().clearUndoRedoStacks()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self.composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.composing and event.key() in (*ENTER, Qt.Key.Key_Escape):
            return
        held, keys = event.modifiers(), Qt.KeyboardModifier
        alone = self._enter_submits and not held & keys.ShiftModifier
        if event.key() in ENTER and (alone or held & keys.ControlModifier):
            self.submit()
        else:
            super().keyPressEvent(event)

    def submit(self) -> None:
        self._is_submit_due = bool(self._holds)
        if not self._holds:
            self.submitted.emit()

    def hold_submit(self) -> None:
        """Until `release_submit`, since a part of the text is still to come."""
        self._holds += 1

    def release_submit(self, *, is_still_wanted: bool) -> None:
        self._holds -= 1
        self._is_submit_due &= is_still_wanted
        if self._is_submit_due:
            self.submit()

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return bool(_taker_of(self, source)) or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if taker := _taker_of(self, source):
            taker.take(source)
        else:
            super().insertFromMimeData(source)

    def dropEvent(self, event: QDropEvent) -> None:
        super().dropEvent(event)
        if _taker_of(self, event.mimeData()):
            # After a move, the file's manager might delete it.
            event.setDropAction(Qt.DropAction.CopyAction)
