"""The diff's keys."""

from enum import Enum, auto

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from kanban_desktop.ui.language import tr

_Key, _Held = Qt.Key, Qt.KeyboardModifier


class DiffCommand(Enum):
    NEXT_CHANGE = auto()
    PREVIOUS_CHANGE = auto()
    NEXT_FILE = auto()
    PREVIOUS_FILE = auto()
    NEXT_NOT_HELD = auto()
    VIEWED = auto()
    COMMENT = auto()
    DELETE_COMMENT = auto()
    EXPAND = auto()
    WHOLE_FILE = auto()
    SIDE_BY_SIDE = auto()
    SINCE_REVIEW = auto()
    FILES = auto()
    EDITOR = auto()
    SEARCH = auto()
    NEXT_MATCH = auto()
    PREVIOUS_MATCH = auto()


_PLAIN: dict[int, DiffCommand] = {
    _Key.Key_J: DiffCommand.NEXT_CHANGE,
    _Key.Key_K: DiffCommand.PREVIOUS_CHANGE,
    _Key.Key_N: DiffCommand.NEXT_FILE,
    _Key.Key_P: DiffCommand.PREVIOUS_FILE,
    _Key.Key_H: DiffCommand.NEXT_NOT_HELD,
    _Key.Key_V: DiffCommand.VIEWED,
    _Key.Key_C: DiffCommand.COMMENT,
    _Key.Key_Delete: DiffCommand.DELETE_COMMENT,
    _Key.Key_Backspace: DiffCommand.DELETE_COMMENT,
    _Key.Key_X: DiffCommand.EXPAND,
    _Key.Key_W: DiffCommand.SIDE_BY_SIDE,
    _Key.Key_D: DiffCommand.SINCE_REVIEW,
    _Key.Key_F: DiffCommand.FILES,
    _Key.Key_E: DiffCommand.EDITOR,
    _Key.Key_F3: DiffCommand.NEXT_MATCH,
}
_SHIFTED: dict[int, DiffCommand] = {
    _Key.Key_X: DiffCommand.WHOLE_FILE,
    _Key.Key_F3: DiffCommand.PREVIOUS_MATCH,
}

# (keys, what they do), for a page of help.
DIFF_KEYS: tuple[tuple[str, str], ...] = (
    ("J / K", tr("Next or previous change or comment")),
    ("N / P", tr("Next or previous file")),
    ("H", tr("Next line that no test holds")),
    ("V", tr("Tick the file as viewed, and go to the next")),
    (tr("C, Enter"), tr("Comment on the lines, or edit the comment")),
    (tr("Shift+↑ / ↓"), tr("Select lines")),
    (tr("Del"), tr("Delete the comment")),
    ("X", tr("Show more context; on a file's name, fold it")),
    (tr("Shift+X"), tr("Show the whole file")),
    ("W", tr("Side by side")),
    ("← / →", tr("The old or the new side")),
    ("D", tr("Since the last review, or all changes")),
    ("F", tr("Show or hide the files")),
    ("E", tr("Open in editor")),
    (tr("/, Ctrl+F"), tr("Find in the diff")),
    ("Ctrl+C", tr("Copy")),
)


def command_of(event: QKeyEvent) -> DiffCommand | None:
    # On some keyboards a slash needs Shift, and on others Shift makes it a question mark.
    if event.matches(QKeySequence.StandardKey.Find) or event.text() == "/":
        return DiffCommand.SEARCH
    held = event.modifiers() & ~_Held.KeypadModifier
    keys = _PLAIN if held == _Held.NoModifier else _SHIFTED if held == _Held.ShiftModifier else {}
    return keys.get(event.key())
