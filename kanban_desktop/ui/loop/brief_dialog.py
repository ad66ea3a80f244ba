"""After a run: what is ready for review, what asks a question and what failed, each one key from its card."""

import string
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from kanban_desktop.loop.morning_brief import SECTIONS, Brief
from kanban_desktop.model.text import cut
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    named,
    paragraph,
    row,
    scrolling,
)
from kanban_desktop.ui.parts.rows import Row, RowList

_KEYS = "123456789" + string.ascii_uppercase
# Not green for review: that has cards that are not proven, and some whose proof has gone stale since.
_TONES = {"review": Tone.ACCENT, "questions": Tone.WARNING, "failed": Tone.BAD}


class BriefDialog(QDialog):
    def __init__(self, parent: QWidget, briefs: Sequence[Brief], review: Callable[[str], object]) -> None:
        """`review` gets the id of a card, or "" for all that wait."""
        super().__init__(parent)
        self.setWindowTitle(tr("Brief"))
        self.resize(720, 540)
        self._briefs, self._review = briefs, review
        self.runs = named(QComboBox(), tr("Which run"))
        self.runs.addItems([times.exact(brief.started_at) for brief in briefs])
        self.headline, self.spending = paragraph(), paragraph(look="small")
        self.list = RowList(tr("Cards"))
        self._review_all = button(tr("Start reviewing"), partial(self._go_to, ""), "primary")
        self._hint = label(look="muted")
        self.warnings = paragraph()
        self._warnings = frame(column(self.warnings, margins=10), "box", Tone.WARNING)
        spending = scrolling(column(self.spending, STRETCH))
        spending.setFixedHeight(86)
        top = column(
            row(label(tr("Brief"), "heading"), STRETCH, self.runs),
            self.headline,
            self._warnings,
            self._hint,
            margins=(14, 16, 14, 0),
        )
        layout = column(top)
        layout.addWidget(self.list, 1)
        close = column(STRETCH, row(button(tr("Close"), self.reject), self._review_all))
        layout.addWidget(frame(row(spending, close, margins=(14, 10, 14, 16)), "bottom"))
        self.setLayout(layout)
        for place, key in enumerate(_KEYS):
            shortcut = QShortcut(QKeySequence(key), self)
            shortcut.setContext(Qt.ShortcutContext.WindowShortcut)
            shortcut.activated.connect(partial(self._choose, place))
        self.runs.currentIndexChanged.connect(self._show)
        self._show(0)
        self._review_all.setFocus()

    def _show(self, place: int) -> None:
        brief = self._briefs[place]
        self.headline.setText(translate(brief.headline)[:600])
        self.warnings.setText(cut("\n".join(map(translate, brief.warnings)), 900))
        self._warnings.setVisible(bool(brief.warnings))
        self.spending.setText("\n".join(map(translate, brief.spending)))
        self._hint.setText(
            tr("Enter starts the review. A card's key starts it there.")
            if brief.items
            else tr("This run left no card for you.")
        )
        self.list.show_rows(
            [
                Row(
                    f"{_KEYS[at : at + 1]}   {item.title}",
                    partial(self._choose, at),
                    translate(item.note),
                    translate(SECTIONS[item.section]),
                    _TONES.get(item.section, "muted"),
                )
                for at, item in enumerate(brief.items)
            ]
        )
        self._review_all.setVisible(bool(brief.items))

    def _choose(self, place: int) -> None:
        for item in self._briefs[self.runs.currentIndex()].items[place : place + 1]:
            self._go_to(item.card)

    def _go_to(self, card_id: str) -> None:
        self.accept()
        self._review(card_id)
