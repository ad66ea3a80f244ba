"""What a card is waiting for, at the top of the drawer, with the way to deal with it."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame

from kanban_desktop.ui.card_fields import with_files_and_mentions
from kanban_desktop.ui.drawer.unsent_text import UnsentText
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    AnswerButton,
    column,
    label,
    paragraph,
    refill,
    row,
    scrolling,
    styled,
)
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.session import BoardSession

_TALLEST_TEXT = 130


class Callout(QFrame):
    def __init__(self, session: BoardSession, deliver: Callable[[str, str], Awaitable[object]]) -> None:
        super().__init__()
        self._session, self._deliver = session, deliver
        self._offers: Sequence[Offer] = ()
        self.heading, self.text = label(look="strong"), paragraph()
        self._scroll = scrolling(column(self.text))
        self._scroll.viewport().installEventFilter(self)
        self.answer = TextField(tr("Your answer"), tr("Your answer"), enter_submits=True)
        self.answer.submitted.connect(self.send_answer)
        self.unsent = UnsentText(self.answer)
        with_files_and_mentions(self.answer, session, self.unsent.card_id)
        self._buttons = row()
        self.setLayout(
            column(
                self.heading, self._scroll, self.answer, row(self._buttons, STRETCH), spacing=6, margins=12
            )
        )

    def show_message(
        self, heading: str, text: str, tone: str, offers: Sequence[Offer] = (), *, asks: bool = False
    ) -> None:
        styled(self, "box", tone)
        styled(self.heading, "strong", tone).setText(heading)
        self.text.setText(text)
        self.answer.setVisible(asks)
        if [offer.text for offer in offers] != [offer.text for offer in self._offers]:
            refill(
                self._buttons,
                [
                    AnswerButton(offer.text, partial(self._take, place), "")
                    for place, offer in enumerate(offers)
                ],
            )
        self._offers = offers
        self._fit()

    def _take(self, place: int) -> None:
        self._offers[place].run()

    def _fit(self) -> None:
        wanted = self.text.heightForWidth(self._scroll.viewport().width())
        self._scroll.setFixedHeight(max(0, min(wanted, _TALLEST_TEXT)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def send_answer(self) -> None:
        self._session.spawn(self.unsent.send(self._deliver))
