"""A text field that takes files: each is attached to the card, and the text gets a reference to it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from shiboken6 import isValid

from kanban_desktop.model.attachments import Attachment
from kanban_desktop.ui.attachments.intake import FileIntake, FileSource
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import IconButton, tooltip
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.session import BoardSession

_PICK_KEYS = "Ctrl+Shift+A"
_BUTTON_SIZE, _BUTTON_MARGIN = 22, 4


class FieldIntake(FileIntake):
    def __init__(self, field: TextField, session: BoardSession, card_id: Callable[[], str]) -> None:
        self._field = field
        self.button = IconButton("attach", tr("Attach a file"), self.pick, _BUTTON_SIZE)
        super().__init__(field, session, card_id)
        keys = QKeySequence(_PICK_KEYS).toString(QKeySequence.SequenceFormat.NativeText)
        hint = tr("Paste or drop a file of up to 10 MB, or pick one with {keys}.", keys=keys)
        field.setAccessibleDescription(hint)
        self.button.setToolTip(tooltip(hint))
        # It has its keys, and Tab should lead from a field to what comes after it.
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button.setParent(field)
        self.button.show()
        field.setViewportMargins(0, 0, _BUTTON_SIZE, 0)
        # It also narrows when the scroll bar comes.
        field.viewport().installEventFilter(self)

    def _begin(self, card_id: str, sources: Sequence[FileSource]) -> None:
        field, place = self._field, self._field.textCursor()
        place.clearSelection()
        field.setTextCursor(place)
        field.setFocus()
        # What is typed meanwhile comes after the reference.
        place.setKeepPositionOnInsert(True)

        def refer_to(attachment: Attachment) -> bool:
            if not isValid(field) or self._card_id() != card_id:
                return False
            cursor = QTextCursor(field.document())
            cursor.setPosition(place.position())
            before = field.document().characterAt(cursor.position() - 1) if cursor.position() else ""
            cursor.insertText(f"{' ' if before.strip() else ''}{attachment.reference} ")
            place.setPosition(cursor.position())
            return True

        async def attach() -> None:
            has_all = False
            try:
                has_all = await self._attach(card_id, sources, refer_to)
            finally:
                # A text whose file was refused is not sent without it.
                if isValid(field):
                    field.release_submit(is_still_wanted=has_all and self._card_id() == card_id)

        field.hold_submit()
        self._session.spawn(attach())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            field, inset = self._field, _BUTTON_SIZE + _BUTTON_MARGIN
            bottom_margin = min(_BUTTON_MARGIN, (field.height() - _BUTTON_SIZE) // 2)
            left = min(field.width() - inset, field.viewport().geometry().right() + _BUTTON_MARGIN + 2)
            self.button.move(left, field.height() - _BUTTON_SIZE - bottom_margin)
        elif isinstance(event, QKeyEvent) and QKeySequence(event.keyCombination()) == QKeySequence(
            _PICK_KEYS
        ):
            # Accepting its ShortcutOverride keeps these keys from the window's own shortcuts.
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.pick()
            return True
        # The field itself passes on what is pasted or dropped, once it has placed its cursor.
        return False


def accept_files(field: TextField, session: BoardSession, card_id: Callable[[], str]) -> FieldIntake:
    """`card_id` gives the card that the text is for just now, or "" for none.

    While a file is on its way, the field's `submitted` waits for the reference. So should a button that
    sends the text: have it call `field.submit`.
    """
    return FieldIntake(field, session, card_id)
