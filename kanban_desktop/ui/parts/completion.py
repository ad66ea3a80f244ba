"""`@` completes the project's files in a text field, and `#` its cards."""

import asyncio
import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from kanban_desktop.model import mentions
from kanban_desktop.model.card import short_id
from kanban_desktop.model.mentions import Sign
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.projects.file_finder import FileFinder
from kanban_desktop.ui.parts.controls import ENTER
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.parts.rows import Row
from kanban_desktop.ui.parts.suggestions import ROWS_SHOWN, Suggestions
from kanban_desktop.ui.session import BoardSession

_MOST_OFFERED = 40
_STEPS: dict[int, int] = {
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_PageUp: -ROWS_SHOWN,
    Qt.Key.Key_PageDown: ROWS_SHOWN,
}
_TAKE = (*ENTER, Qt.Key.Key_Tab)


@dataclass
class _ProjectFiles:
    """As last listed. A board's fields share them."""

    finder: FileFinder | None = None


_files: WeakKeyDictionary[BoardSession, _ProjectFiles] = WeakKeyDictionary()


class _Mention(NamedTuple):
    sign: Sign
    # Of the sign, in the field's document.
    position: int


class _Search(NamedTuple):
    query: str
    among: FileFinder | Snapshot


def _file_rows(finder: FileFinder, query: str, insert: Callable[[str], None]) -> list[Row]:
    return [
        Row(posixpath.basename(path), partial(insert, mentions.of_file(path)), posixpath.dirname(path))
        for path in finder.matching(query, _MOST_OFFERED)
    ]


def _card_rows(board: Snapshot, query: str, insert: Callable[[str], None]) -> list[Row]:
    def choose(card_id: str) -> None:
        insert(mentions.of_card(card_id, board.carriers))

    return [
        Row(card.title, partial(choose, card.id), board.column_of(card).title, short_id(card.id))
        for card in mentions.matching_cards(board, query, _MOST_OFFERED)
    ]


class _Completer(QObject):
    """Only a sign that is typed begins a mention, so pasted and loaded text never opens the list."""

    def __init__(self, field: TextField, session: BoardSession) -> None:
        super().__init__(field)
        self._field, self._session = field, session
        self._files = _files.setdefault(session, _ProjectFiles())
        self._mention: _Mention | None = None
        self._popup: Suggestions | None = None
        # What the popup's rows answer.
        self._answered: _Search | None = None
        self._is_searching = self._is_listing = False
        self._watched: list[QWidget] = []
        field.installEventFilter(self)
        field.textChanged.connect(self._update)
        field.cursorPositionChanged.connect(self._update)
        field.verticalScrollBar().valueChanged.connect(self._place)

    def _text_between(self, start: int, end: int) -> str:
        cursor = QTextCursor(self._field.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        return cursor.selectedText().replace("\u2029", "\n").replace("\u2028", "\n")

    def _begin(self, typed: str) -> None:
        """Before the field has the text."""
        if typed not in tuple(Sign) or self._field.isReadOnly():
            return
        position = self._field.textCursor().selectionStart()
        if not mentions.may_begin_after(self._text_between(0, position)):
            return
        self._end()
        self._mention = _Mention(Sign(typed), position)
        above = self._field.parentWidget()
        while above:
            self._watched.append(above)
            above.installEventFilter(self)
            above = None if above.isWindow() else above.parentWidget()
        if typed == Sign.FILE and not self._is_listing:
            self._is_listing = True
            self._session.spawn_for(self, self._list_files())

    def _end(self) -> None:
        self._mention = None
        self._close_popup()
        while self._watched:
            if isValid(widget := self._watched.pop()):
                widget.removeEventFilter(self)

    def _close_popup(self) -> None:
        if self._popup and isValid(self._popup):
            self._popup.hide()
            self._popup.deleteLater()
        self._popup = self._answered = None

    async def _list_files(self) -> None:
        try:
            self._files.finder = await asyncio.to_thread(FileFinder.of, self._session.board.folder.project)
        finally:
            self._is_listing = False
        self._update()

    def _query(self) -> str | None:
        cursor, mention = self._field.textCursor(), self._mention
        if not mention or cursor.hasSelection() or cursor.position() <= mention.position:
            return None
        typed = self._text_between(mention.position, cursor.position())
        return mentions.query_in(mention.sign, typed[1:]) if typed[0] == mention.sign else None

    def _wanted(self) -> _Search | None:
        if not self._mention or (query := self._query()) is None or self._field.composing:
            return None
        if self._mention.sign is Sign.FILE:
            return _Search(query, self._files.finder) if self._files.finder else None
        # A lone `#` mostly starts a heading. After a space, Enter is meant for the field.
        is_alone = not query and self._field.textCursor().positionInBlock() == 1
        return None if is_alone or query.endswith(" ") else _Search(query, self._session.snapshot)

    def _is_answered(self, search: _Search) -> bool:
        last = self._answered
        return bool(last and last.query == search.query and last.among is search.among)

    def _update(self) -> None:
        # While it composes, the field tells of changes that are not in its text yet.
        if not self._mention or self._field.composing:
            return
        if self._query() is None:
            self._end()
        elif not self._wanted():
            self._close_popup()
        elif not self._is_searching:
            self._is_searching = True
            self._session.spawn_for(self, self._search())

    def _rows(self, search: _Search) -> list[Row]:
        if isinstance(search.among, FileFinder):
            return _file_rows(search.among, search.query, self._insert)
        return _card_rows(search.among, search.query, self._insert)

    async def _search(self) -> None:
        try:
            while (search := self._wanted()) and not self._is_answered(search):
                rows = await asyncio.to_thread(self._rows, search)
                if (now := self._wanted()) and now.query == search.query:
                    self._show(search, rows)
        finally:
            self._is_searching = False

    def _show(self, search: _Search, rows: list[Row]) -> None:
        is_same_query = bool(self._answered and self._answered.query == search.query)
        if not rows:
            self._close_popup()
        else:
            if not self._popup:
                self._popup = Suggestions(self._field.window())
                self._field.destroyed.connect(self._popup.deleteLater)
            self._popup.offer(rows, keep_choice=is_same_query)
            self._place()
        self._answered = search

    def _place(self) -> None:
        if not self._popup or not self._mention:
            return
        field, cursor = self._field, self._field.textCursor()
        line = field.cursorRect(cursor)
        cursor.setPosition(min(self._mention.position, cursor.position()))
        if (at_sign := field.cursorRect(cursor)).top() == line.top():
            line = at_sign
        line.moveTopLeft(field.viewport().mapTo(field.window(), line.topLeft()))
        self._popup.show_beside(line)

    def _insert(self, written: str) -> None:
        if not self._mention:
            return
        cursor, start = self._field.textCursor(), self._mention.position
        self._end()
        has_space = self._field.document().characterAt(cursor.position()) == " "
        end = cursor.position() + 1 if has_space else cursor.position()
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(f"{written} ")
        self._field.setTextCursor(cursor)

    def _press(self, key: int) -> None:
        # A quick typist's Enter comes before the rows for the last letters do.
        if key != Qt.Key.Key_Escape and (search := self._wanted()) and not self._is_answered(search):
            self._show(search, self._rows(search))
        if key == Qt.Key.Key_Escape or not self._popup:
            self._end()
        elif key in _STEPS:
            self._popup.step(_STEPS[key])
        elif (row := self._popup.list.current_row()) and row.run:
            row.run()

    def _is_for_popup(self, event: QKeyEvent) -> bool:
        is_plain = event.modifiers() in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.KeypadModifier)
        is_known = event.key() in (*_STEPS, *_TAKE, Qt.Key.Key_Escape)
        return bool(self._popup) and (event.key() in ENTER or (is_plain and is_known))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.Move, QEvent.Type.Resize):
            self._place()
        elif watched is not self._field:
            return False
        elif kind in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self._end()
        elif isinstance(event, QInputMethodEvent):
            if event.preeditString():
                self._close_popup()
            else:
                self._begin(event.commitString())
        elif isinstance(event, QKeyEvent) and self._is_for_popup(event):
            if kind == QEvent.Type.KeyPress:
                self._press(event.key())
            # Accepted as an override, the key does not reach the window's shortcuts.
            event.accept()
            return True
        elif isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyPress and not self._field.composing:
            self._begin(event.text())
        return False


def complete_mentions(field: TextField, session: BoardSession) -> None:
    """For as long as the field lives."""
    _Completer(field, session)
