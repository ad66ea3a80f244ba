"""Finding text in the diff, in folded files too."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from kanban_desktop.delivery.review_diff import SideLine
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.diff.document import Spot
from kanban_desktop.ui.diff.rows import DiffRowKind
from kanban_desktop.ui.diff.section import FileSection
from kanban_desktop.ui.diff.view import DiffView
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import ENTER, IconButton, label, row, styled
from kanban_desktop.ui.parts.fields import LineField

_MOST_MATCHES = 2000


class _Match(NamedTuple):
    section: int
    line: SideLine
    start: int
    end: int


def _lines_of(section: FileSection) -> Iterator[SideLine]:
    for one in section.code_rows() if section.is_folded else section.rows:
        if one.kind is DiffRowKind.CHANGE and one.old:
            yield SideLine(one.old, True)
        if one.new and not one.hidden:
            yield SideLine(one.new)


class _SearchField(LineField):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            event.ignore()
        else:
            super().keyPressEvent(event)


class DiffSearchBar(QFrame):
    def __init__(self, view: DiffView) -> None:
        super().__init__()
        self._view = view
        self._matches: list[_Match] = []
        self.field, self.count = (
            _SearchField(tr("Find in the diff"), tr("Find in the diff")),
            label(look="small"),
        )
        self.field.keeps_escape = True
        self.field.textChanged.connect(lambda: self.step(0))
        self.field.submitted.connect(lambda: self.step(1))
        self.field.escaped.connect(self.end)
        buttons = (
            IconButton("up", tr("Previous match"), lambda: self.step(-1)),
            IconButton("down", tr("Next match"), lambda: self.step(1)),
            IconButton("close", tr("Close the search"), self.end),
        )
        self.setLayout(row(self.field, self.count, row(*buttons, spacing=0), margins=(18, 0, 10, 6)))
        self.hide()

    def begin(self) -> None:
        document = self._view.document
        self.show()
        if document.has_selection and document.anchor.start == document.cursor.start:
            self.field.setText(document.selected_text())
        self.field.selectAll()
        self.field.setFocus()
        self.refresh()

    def end(self) -> None:
        """The cursor stays on the last match."""
        if self.isAncestorOf(self.window().focusWidget() or self._view):
            self._view.setFocus()
        self.hide()
        self.refresh()
        if self._view.sections:
            self._view.put_cursor(self._view.document.cursor.start)

    def _find(self, sought: re.Pattern[str]) -> Iterator[_Match]:
        for place, section in enumerate(self._view.sections):
            for line in _lines_of(section):
                if sought.search(section.source(line)):
                    yield from (
                        _Match(place, line, *one.span()) for one in sought.finditer(section.text(line))
                    )

    def refresh(self) -> None:
        """Case counts only once a capital is typed."""
        text = "" if self.isHidden() else self.field.text()
        sought = re.compile(re.escape(text), re.IGNORECASE if text == text.lower() else 0) if text else None
        self._matches = list(islice(self._find(sought), _MOST_MATCHES)) if sought else []
        self._view.code.sought = sought
        self._view.viewport().update()
        self._show_count(None)

    def _show_count(self, place: int | None) -> None:
        total = f"{len(self._matches):,}" + ("+" if len(self._matches) == _MOST_MATCHES else "")
        words = total if place is None else tr("{number} of {total}", number=place + 1, total=total)
        is_fruitless = bool(self.field.text()) and not self._matches
        self.count.setText(tr("No match") if is_fruitless else words if self._matches else "")
        styled(self.count, "small", Tone.BAD if is_fruitless else "")

    def _spot_of(self, match: _Match) -> Spot:
        return Spot(match.section, self._view.sections[match.section].index_of(match.line), match.start)

    def _order_of(self, match: _Match) -> tuple[int, int, bool, int]:
        spot = self._spot_of(match)
        is_right = self._view.sections[spot.section].is_split and not match.line.is_old
        return spot.section, spot.row, is_right, spot.column

    def step(self, step: int) -> None:
        """With no step, to the first match from the cursor on."""
        self.refresh()
        if not self._matches:
            return
        view, document = self._view, self._view.document
        view.catch_up()
        start = min(document.anchor, document.cursor)
        line = document.line_at(start)
        is_right = view.sections[start.section].is_split and not (line and line.is_old)
        here = (start.section, start.row, is_right, start.column)
        place = bisect_left(self._matches, here, key=self._order_of)
        is_on_one = place < len(self._matches) and self._order_of(self._matches[place]) == here
        if step < 0 or (is_on_one and document.has_selection):
            place += step
        match = self._matches[place := place % len(self._matches)]
        view.fold(view.sections[match.section], False)
        document.is_left = match.line.is_old
        view.reveal(spot := self._spot_of(match), with_room=True)
        view.select(spot, match.end)
        self._show_count(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.step(-1)
        elif event.key() not in ENTER:
            super().keyPressEvent(event)
