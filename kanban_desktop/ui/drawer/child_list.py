"""A parent's children, with how far each has got."""

from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.card_filter import term
from kanban_desktop.model.snapshot import Snapshot, is_met
from kanban_desktop.model.status_line import NEEDS_A_PERSON, children_done, status_line_of
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import CardState, Tone
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    named,
    paragraph,
    refill,
    row,
)

_MOST_SHOWN = 50
_TELLING = (*NEEDS_A_PERSON, CardState.RUNNING, CardState.CANCELLED, CardState.ON_HOLD)


def _standing(board: Snapshot, child: Summary) -> tuple[str, str]:
    """Words and a tone: what is happening to it, or else where it is."""
    now = status_line_of(board, child)
    if now.state in _TELLING:
        return translate(now.text), now.tone
    return board.column_of(child).title, Tone.GOOD if is_met(child, board.columns) else Tone.QUIET


class ChildList(QWidget):
    def __init__(self, context: DrawerContext) -> None:
        super().__init__()
        self._context = context
        self._card: Summary | None = None
        self._shown: object = None
        self.heading = label("", "section")
        add = button(tr("Add…"), self._add, "link")
        add.setAccessibleName(tr("Add a child"))
        self._bar = named(QProgressBar(textVisible=False), tr("Children done"))
        self._bar.setFixedHeight(4)
        self._rows = column(spacing=0)
        head = row(self.heading, STRETCH, add, margins=(6, 0, 2, 0))
        self.setLayout(column(head, row(self._bar, margins=(6, 2, 2, 2)), self._rows, spacing=4))
        self.hide()

    def _add(self) -> None:
        self._context.actions.run("card.add_child", [self._card] if self._card else [])

    def show_card(self, card: Summary) -> None:
        board, self._card = self._context.session.snapshot, card
        self.setVisible((progress := board.progress_of(card)) is not None)
        if not progress:
            return
        self.heading.setText(tr("Children · {progress}", progress=children_done(progress)))
        self._bar.setMaximum(max(progress.total, 1))
        self._bar.setValue(progress.done)
        # By age, so that a child keeps its line as it moves across the board.
        children = sorted(board.children(card), key=lambda child: child.created_at)
        lines = [(child.file, child.title, *_standing(board, child)) for child in children[:_MOST_SHOWN]]
        if (shown := (lines, len(children))) == self._shown:
            return
        self._shown, rows = shown, [self._row(*line) for line in lines]
        if (rest := len(children) - len(lines)) > 0:
            text = tr(
                "And {count} more. The filter {term} shows all.", count=rest, term=term("parent", card.id)
            )
            rows.append(frame(row(paragraph(text, "muted"), margins=(6, 4, 0, 0))))
        refill(self._rows, rows)

    def _row(self, file: str, title: str, words: str, tone: str) -> QWidget:
        name = button(shortened(title, 80), partial(self._context.navigator.open_card, file), "value")
        name.setMinimumWidth(60)
        return frame(row(name, label(shortened(words, 24), "chip", tone), spacing=4, margins=(0, 0, 2, 0)))
