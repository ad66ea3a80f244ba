"""Split into cards: an agent proposes a card's children, and the person edits them and adds them."""

import asyncio

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from kanban_desktop.imports import split_operations
from kanban_desktop.loop import card_splitting
from kanban_desktop.loop.card_reader import CardReader
from kanban_desktop.model import split_proposal
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.split_proposal import ProposedCard, SplitProposal
from kanban_desktop.model.text import counted, quoted, shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops import queries, split_proposals
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.imports.agent_reading import AgentReading
from kanban_desktop.ui.imports.proposal_editor import ProposalEditor
from kanban_desktop.ui.imports.reading_form import ReadingForm
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, paragraph, row, styled
from kanban_desktop.ui.session import BoardSession


class SplitDialog(ReadingForm):
    def __init__(self, parent: QWidget, session: BoardSession, detail: CardDetail) -> None:
        self._card = card = detail.card
        # As the journal has it.
        self._kept = SplitProposal(())
        self._parts = len(split_proposals.parts_of(session.snapshot, card.id))
        reading = AgentReading(session, self._propose)
        self.about, self.editor, self.message = paragraph(), ProposalEditor(), paragraph(look="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._by_hand = button(tr("Write the cards myself"), self.editor.add_card)
        centred = column(STRETCH, self.message, row(STRETCH, self._by_hand, STRETCH), STRETCH, spacing=14)
        self._empty = frame(column(centred, margins=(60, 12, 60, 12)), "box")
        for one in (self.editor, self._empty):
            one.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        title = tr("Split {title}", title=quoted(card.title))
        content = (self.about, reading.progress, self.editor, self._empty)
        super().__init__(parent, session, reading, title, *content, size=QSize(920, 640))
        self.editor.changed.connect(self._refresh)
        reading.changed.connect(self._refresh)
        self._show(split_proposal.pending(card, detail.events) or self._kept)

    def _show(self, proposal: SplitProposal) -> None:
        self._kept = proposal
        if proposal.is_outdated:
            styled(self.about, tone=Tone.WARNING).setText(tr("The card has changed since this was proposed."))
        else:
            usual = tr(
                "The cards become its children. Nothing is added until you say so, and your edits are kept."
            )
            styled(self.about, "muted").setText(shortened(proposal.reason, 400) or usual)
        self.editor.show_cards(proposal.cards)

    def _refresh(self) -> None:
        count, is_busy = len(self.editor.cards), self.reading.is_busy
        self.editor.setVisible(bool(count))
        self.editor.setEnabled(not is_busy)
        self._empty.setVisible(not count)
        self._by_hand.setVisible(not is_busy)
        if is_busy:
            self.message.setText(tr("The agent only reads the project. This can take a few minutes."))
        elif self._parts:
            words = counted(self._parts, "card", "cards")
            self.message.setText(
                tr("It has {cards} under it already. An agent can propose what is left.", cards=words)
            )
        else:
            self.message.setText(
                tr("An agent reads the project, and proposes cards with criteria and dependencies.")
            )
        self.reading.offer(tr("Split again") if count else tr("Propose cards"), is_next_step=not count)
        self.go_ahead.setEnabled(bool(count) and not (is_busy or self.is_saving))
        self.go_ahead.setText(
            tr("Add {cards}", cards=counted(count, "card", "cards")) if count else tr("Add")
        )

    async def _propose(self, reader: CardReader, stop: asyncio.Event) -> None:
        self.show_problem("")
        self.reading.progress.doing(tr("{agent} is reading the project", agent=reader.agent.label))
        # The journal then has what was typed, even though a new proposal takes its place.
        await self._keep_edits()
        if proposal := await card_splitting.propose(reader, self._card.id, stop):
            self._show(proposal)

    async def _keep_edits(self) -> bool:
        cards = tuple(self.editor.cards)
        if cards == self._kept.cards or set(cards) <= {ProposedCard("")}:
            return False
        await self.session.call(split_proposals.propose, self._card.id, cards, self._kept.reason)
        self._kept = SplitProposal(cards, self._kept.reason)
        return True

    async def save(self) -> None:
        cards, self.is_saving = tuple(self.editor.cards), True
        try:
            await self.session.edit(tr("the split"), split_operations.add, self._card.id, cards)
        except UsageError as error:
            if number := error.details.get("number"):
                self.editor.choose(min(number, len(self.editor.cards)))
            raise
        finally:
            self.is_saving = False
        count = counted(len(cards), "card", "cards")
        self.session.offer_undo(
            tr("Split {title} into {cards}.", title=quoted(self._card.title), cards=count)
        )

    async def run(self) -> None:
        if await self.reading.find_agents() and not (self._kept.cards or self._parts):
            self.reading.start()
        if not await self.shown_until_closed() and await self._keep_edits():
            self.session.notices.tell(tr("Nothing was added. The proposal is kept with your edits."))


async def split_card(parent: QWidget, session: BoardSession, card_id: str) -> None:
    await SplitDialog(parent, session, await session.call(queries.show, card_id)).run()
