"""A proposed split, to edit: its cards at the left, and the chosen one's fields at the right."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from kanban_desktop.model import split_proposal
from kanban_desktop.model.split_proposal import ProposedCard
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    refill,
    row,
    scrolling,
    unmarked,
)
from kanban_desktop.ui.parts.fields import LineField, TextField
from kanban_desktop.ui.parts.rows import Row, RowList


def _name(number: int, card: ProposedCard) -> str:
    title = card.title or tr("Untitled")
    return f"{number}.  {title}"


def _row(number: int, card: ProposedCard) -> Row:
    count = translate(counted(len(card.acceptance_criteria), "criterion", "criteria"))
    waits = tr("Waits for {waits}", waits=", ".join(map(str, card.depends_on))) if card.depends_on else ""
    return Row(_name(number, card), None, " · ".join(filter(None, (count, waits))))


class ProposalEditor(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[ProposedCard] = []
        # The place of the card in the fields, from 1. With no cards it is 0.
        self._number = 0
        self._is_listing = False
        self.list = RowList(tr("The proposed cards"))
        self.list.selectionModel().currentChanged.connect(self._row_chosen)
        self._add = button(tr("Add a card"), self.add_card)
        self._drop = button(tr("Drop this card"), self._drop_card, "danger")
        self._title = LineField(tr("Title"), tr("Title"))
        self._description = TextField(tr("Description"), tr("What is wanted, and why"), lines=4)
        self._criteria = TextField(tr("Acceptance criteria"), tr("One on each line"), lines=3)
        self._title.textEdited.connect(self._typed)
        self._description.typed.connect(self._typed)
        self._criteria.typed.connect(self._typed)
        self._waits_heading, self._waits = label(tr("Waits for"), "section"), column(spacing=7)
        self._fields = scrolling(
            column(
                column(label(tr("Title"), "section"), self._title, spacing=5),
                column(label(tr("Description"), "section"), self._description, spacing=5),
                column(
                    label(tr("Acceptance criteria, one on each line"), "section"), self._criteria, spacing=5
                ),
                column(self._waits_heading, self._waits, spacing=7),
                STRETCH,
                spacing=14,
                margins=(0, 0, 4, 0),
            )
        )
        listed = frame(column(self.list, margins=(1, 6, 1, 6)), "panel")
        layout = row(column(listed, row(self._add, STRETCH, self._drop)), self._fields, spacing=18)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)

    def show_cards(self, cards: Sequence[ProposedCard], number: int = 1) -> None:
        self.cards = list(cards)
        self.choose(min(number, len(cards)))

    def choose(self, number: int) -> None:
        self._number = number
        self._list_cards()
        self._fill_fields()

    def add_card(self) -> None:
        self.show_cards([*self.cards, ProposedCard("")], len(self.cards) + 1)
        self._title.setFocus()

    def _drop_card(self) -> None:
        self.show_cards(split_proposal.without(self.cards, self._number), self._number)

    def _list_cards(self) -> None:
        self._is_listing = True
        self.list.show_rows([_row(number, card) for number, card in enumerate(self.cards, 1)])
        self.list.select_row(self._number - 1)
        self._is_listing = False
        self._add.setEnabled(len(self.cards) < split_proposal.MOST_CARDS)
        self._drop.setEnabled(bool(self.cards))
        self.changed.emit()

    def _row_chosen(self) -> None:
        if not self._is_listing and self.list.currentIndex().isValid():
            self._number = self.list.currentIndex().row() + 1
            self._fill_fields()

    def _fill_fields(self) -> None:
        card = self.cards[self._number - 1] if self.cards else ProposedCard("")
        self._fields.setEnabled(bool(self.cards))
        self._title.setText(card.title)
        self._title.setCursorPosition(0)
        self._description.start_with(card.description)
        self._criteria.start_with("\n".join(card.acceptance_criteria))
        boxes: list[QWidget] = []
        for number, other in enumerate(self.cards, 1):
            if number != self._number:
                boxes.append(box := QCheckBox(unmarked(shortened(_name(number, other), 60))))
                box.setChecked(number in card.depends_on)
                box.toggled.connect(partial(self._set_wait, number))
        refill(self._waits, boxes)
        self._waits_heading.setVisible(bool(boxes))

    def _change(self, card: ProposedCard) -> None:
        self.cards[self._number - 1] = card.tidied()
        self._list_cards()

    def _typed(self) -> None:
        checks, needs = self._criteria.text().split("\n"), self.cards[self._number - 1].depends_on
        self._change(ProposedCard(self._title.text(), self._description.text(), tuple(checks), needs))

    def _set_wait(self, other: int, waits: bool) -> None:
        card = self.cards[self._number - 1]
        rest = tuple(number for number in card.depends_on if number != other)
        self._change(card._replace(depends_on=(*rest, other) if waits else rest))
