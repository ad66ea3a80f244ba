"""The Handoffs tab: what earlier workers left, and a form to leave one."""

from PySide6.QtWidgets import QWidget

from kanban_desktop.model.events import Event
from kanban_desktop.model.handoff import BY_APP, Handoff, handoffs
from kanban_desktop.ops import notes
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.drawer.unsent_text import UnsentText
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.old_journal_text import translate_old
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    pairs,
    paragraph,
    refill,
    row,
)
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.wording import actor_name


def handoff_box(event: Event, handoff: Handoff) -> QWidget:
    if handoff.by_app and event.predates_messages:
        # Its questions and files are the agent's own.
        handoff = handoff._replace(
            summary=translate_old(handoff.summary),
            next_step=translate_old(handoff.next_step),
            blockers=[translate_old(text) for text in handoff.blockers],
        )
    grid = pairs(4, (12, 9, 12, 9))
    rows = handoff.rows()
    for place, (name, text) in enumerate(rows):
        grid.addWidget(heading := label(translate(name), "muted"), place, 0)
        grid.addWidget(words := paragraph(translate(text)[:3000]), place, 1)
        heading.setAlignment(words.alignment())
    if handoff.by_app:
        grid.addWidget(paragraph(translate(BY_APP), "small"), len(rows), 1)
    return frame(grid, "box")


class Handoffs(QWidget):
    def __init__(self, session: BoardSession) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.fields = (
            TextField(tr("Done so far"), tr("What is done?"), lines=2),
            TextField(tr("Next step"), tr("What comes next?")),
            TextField(tr("Blockers"), tr("Blockers, one on each line")),
            TextField(tr("Open questions"), tr("Open questions, one on each line")),
        )
        self.unsent = UnsentText(*self.fields)
        self.save = button(tr("Save the handoff"), self._send)
        for field in self.fields:
            field.submitted.connect(self._send)
        self._list = column(spacing=12, margins=(0, 0, 0, 8))
        form = (label(tr("Write a handoff"), "section"), *self.fields, row(STRETCH, self.save))
        self.setLayout(column(self._list, *form, STRETCH, margins=(18, 14, 18, 12)))

    def _send(self) -> None:
        self._session.spawn(self.unsent.send(self._write))

    async def _write(self, card_id: str, done: str, next_step: str, blockers: str, questions: str) -> None:
        lists = blockers.split("\n"), questions.split("\n")
        await self._session.edit(tr("the handoff"), notes.hand_off, card_id, done, next_step, *lists)

    def show_detail(self, detail: CardDetail) -> None:
        self.unsent.switch_to(detail.card.id)
        found = handoffs(detail.events)
        if (shown := [event.id for event, _ in found]) == self._shown:
            return
        self._shown = shown
        boxes: list[QWidget] = []
        for event, handoff in reversed(found):
            author = ElidedLabel(actor_name(event.actor, self._session.board.actor), "strong")
            heading = row(author, STRETCH, label(times.exact(event.at), "small"))
            boxes.append(frame(column(heading, handoff_box(event, handoff), spacing=5)))
        empty = tr("No handoff yet. One tells whoever takes the card next where the work stands.")
        refill(self._list, boxes or [paragraph(empty, "muted")])
