"""Questions first: an agent reads the queued cards, and the person answers all that it asks in one list."""

import asyncio
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from kanban_desktop.loop import question_pass
from kanban_desktop.loop.card_reader import CardReader
from kanban_desktop.loop.question_pass import PassResult
from kanban_desktop.model.card import Summary, short_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted, quoted, shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops import early_questions
from kanban_desktop.ops.early_questions import EarlyAnswer, WaitingCard
from kanban_desktop.ui.imports.agent_reading import AgentReading
from kanban_desktop.ui.imports.reading_form import ReadingForm
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts import dialogs
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    column,
    frame,
    label,
    paragraph,
    row,
    scrolling,
    styled,
)
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.session import BoardSession

_FAILURES_SHOWN = 3


class _CardPanel(QFrame):
    def __init__(self, card: WaitingCard) -> None:
        super().__init__()
        self.card = card
        self.fields = {
            question: TextField(question, tr("Your answer"), enter_submits=True)
            for question in card.questions
        }
        heading = row(ElidedLabel(card.title, "strong"), STRETCH, label(short_id(card.id), "small"))
        self._parts = {
            question: frame(column(paragraph(question), field, spacing=6))
            for question, field in self.fields.items()
        }
        styled(self, "panel").setLayout(column(heading, *self._parts.values(), spacing=12, margins=14))

    def remove(self, question: str) -> None:
        del self.fields[question]
        self._parts.pop(question).hide()
        self.card = self.card._replace(questions=tuple(self.fields))

    def answers(self) -> list[EarlyAnswer]:
        typed = ((question, field.text().strip()) for question, field in self.fields.items())
        return [EarlyAnswer(self.card.id, question, text) for question, text in typed if text]


def _shortfall(result: PassResult) -> str:
    lines = [
        tr(
            "{title} was not read. {reason}",
            title=quoted(one.title),
            reason=shortened(translate(one.reason), 300),
        )
        for one in result.failed[-_FAILURES_SHOWN:]
    ]
    return "\n".join(lines if result.was_stopped else filter(None, [*lines, translate(result.cut_short)]))


class QuestionsDialog(ReadingForm):
    def __init__(self, parent: QWidget, session: BoardSession) -> None:
        self._unread: list[Summary] = []
        self._panels: list[_CardPanel] = []
        self._listing = asyncio.Lock()
        reading = AgentReading(session, self._read)
        about = paragraph(
            tr(
                "An agent reads each queued card, and asks now what would stop it at night. A card waits "
                "until its questions are answered. Answering starts no run."
            ),
            "muted",
        )
        self.summary, self.message = label(look="chip", tone=Tone.WARNING), paragraph(look="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty = frame(column(STRETCH, self.message, STRETCH, margins=(60, 12, 60, 12)), "box")
        self._list = column(spacing=10)
        self._scroll = scrolling(column(self._list, STRETCH, margins=(0, 0, 2, 0)))
        for one in (self._scroll, self._empty):
            one.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        content = (about, reading.progress, self.summary, self._scroll, self._empty)
        super().__init__(parent, session, reading, tr("Questions first"), *content, size=QSize(720, 660))
        reading.changed.connect(self._refresh)

    def _answers(self) -> list[EarlyAnswer]:
        return [answer for panel in self._panels for answer in panel.answers()]

    def _refresh(self) -> None:
        asked, given = sum(len(panel.fields) for panel in self._panels), len(self._answers())
        unread = counted(len(self._unread), "card", "cards")
        self._scroll.setVisible(bool(asked))
        self._empty.setVisible(not asked)
        self.summary.setVisible(bool(asked))
        cards = counted(len(self._panels), "card", "cards")
        self.summary.setText(
            tr("{questions} on {cards}", questions=counted(asked, "question", "questions"), cards=cards)
        )
        if self.reading.is_busy:
            self.message.setText(tr("Questions show here as they come."))
        elif self._unread:
            self.message.setText(tr("No question waits for you. Not read yet: {cards}.", cards=unread))
        else:
            self.message.setText(tr("No question waits for you, and no queued card is left to read."))
        offer = tr("Read {cards}", cards=unread) if self._unread else tr("Nothing new to read")
        self.reading.offer(offer, is_offered=bool(self._unread), is_next_step=not asked)
        self.go_ahead.setEnabled(bool(given) and not self.is_saving)
        self.go_ahead.setText(
            tr("Save {answers}", answers=counted(given, "answer", "answers")) if given else tr("Save")
        )

    def _go_past(self, field: TextField) -> None:
        fields = [one for panel in self._panels for one in panel.fields.values()]
        if following := fields[fields.index(field) + 1 :]:
            following[0].setFocus()
            self._scroll.ensureWidgetVisible(following[0])
        else:
            self.go_ahead.setFocus()

    def _show(self, waiting: Sequence[WaitingCard]) -> None:
        """New cards go to the end, and a card with typed text stays, so nothing moves under the person."""
        for panel in [one for one in self._panels if one.card not in waiting and not one.answers()]:
            self._panels.remove(panel)
            panel.hide()
            panel.deleteLater()
        shown = {panel.card.id for panel in self._panels}
        for card in (one for one in waiting if one.id not in shown):
            self._panels.append(panel := _CardPanel(card))
            self._list.addWidget(panel)
            for field in panel.fields.values():
                field.typed.connect(self._refresh)
                field.submitted.connect(partial(self._go_past, field))
        self._refresh()

    async def _load(self) -> None:
        async with self._listing:
            self._unread = await asyncio.to_thread(question_pass.to_read, self.session.board)
            waiting = await self.session.call(early_questions.waiting)
            if not self._is_closed:
                self._show(waiting)

    async def _read(self, reader: CardReader, stop: asyncio.Event) -> None:
        self.show_problem("")
        await self._load()
        cards = self._unread

        def begins(number: int, card: Summary) -> None:
            words = tr(
                "Reading {number} of {count}: {title}", number=number, count=len(cards), title=card.title
            )
            self.reading.progress.doing(words)
            self.session.spawn(self._load())

        self.show_problem(_shortfall(await question_pass.run(reader, cards, stop, begins)))
        await self._load()

    async def save(self) -> None:
        answers, self.is_saving = self._answers(), True
        try:
            await self.session.edit(tr("the answers"), early_questions.answer, answers)
        finally:
            self.is_saving = False
        self.session.offer_undo(tr("Saved {answers}.", answers=counted(len(answers), "answer", "answers")))

    def accept(self) -> None:
        if self.reading.is_busy:
            self.go_ahead.setEnabled(False)
            self.session.spawn(self._save_and_stay())
        else:
            super().accept()

    async def _save_and_stay(self) -> None:
        """Closing would stop the agent, which has more cards to read."""
        saved = self._answers()
        try:
            await self.save()
        except BoardError as error:
            self.show_problem(translate(str(error)))
        else:
            self.show_problem("")
            panels = {panel.card.id: panel for panel in self._panels}
            for answer in saved:
                panels[answer.card].remove(answer.question)
        await self._load()

    def reject(self) -> None:
        if self._answers() and not self.is_saving:
            self.session.spawn(self._discard_if_confirmed())
        else:
            super().reject()

    async def _discard_if_confirmed(self) -> None:
        text = tr("They have not been saved. The questions stay on their cards.")
        if await dialogs.confirmed(self, tr("Discard your answers?"), text, tr("Discard")):
            super().reject()

    async def run(self) -> None:
        await self.reading.find_agents()
        await self._load()
        if self._panels:
            next(iter(self._panels[0].fields.values())).setFocus()
        elif self._unread:
            self.reading.setFocus()
        await self.shown_until_closed()
