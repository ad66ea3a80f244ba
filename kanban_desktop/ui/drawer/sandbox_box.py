"""What the sandbox refused in a card's last stage or checks, with the button that allows it."""

import asyncio
from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QSizePolicy

from kanban_desktop.delivery import sandbox_refusals
from kanban_desktop.model import sandboxing
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.model.sandboxing import SandboxRefusal
from kanban_desktop.model.vocabulary import BlockKind, Tone
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.sandbox import openings
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, AnswerButton, column, frame, paragraph, row, styled
from kanban_desktop.ui.parts.fitted_area import FittedArea

_TALLEST_TEXT = 76


class SandboxBox(QFrame):
    def __init__(self, context: DrawerContext, run_action: Callable[[str], None]) -> None:
        super().__init__()
        self._context, self._run_action = context, run_action
        self._detail: CardDetail | None = None
        self._refusals: list[SandboxRefusal] = []
        self.text = paragraph()
        self.allow = AnswerButton(tr("Allow in this project, and go on"), self._allow, "")
        self._box = frame(
            column(
                FittedArea(column(self.text), _TALLEST_TEXT), row(self.allow, STRETCH), spacing=6, margins=12
            )
        )
        styled(self._box, "box", Tone.WARNING)
        self.setLayout(row(self._box, margins=(18, 8, 18, 4)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def show_card(self, detail: CardDetail | None) -> None:
        is_waiting = detail and not (
            detail.lease or detail.columns.is_at_rest(detail.columns.showing(detail.card.column))
        )
        if not (
            detail and is_waiting and any(one.type == EventType.SANDBOX_REFUSED for one in detail.events)
        ):
            detail = None
        old, self._detail = self._detail, detail
        if not (old and detail and old.summary == detail.summary):
            self._show([])
            if detail:
                self._context.session.spawn_for(self, self._load(detail))

    async def _load(self, detail: CardDetail) -> None:
        found = await asyncio.to_thread(
            sandbox_refusals.of_card, self._context.session.board.folder, detail.card.id
        )
        if self._detail and self._detail.summary == detail.summary:
            self._show(found)

    def _show(self, refusals: list[SandboxRefusal]) -> None:
        self._refusals = refusals
        self.text.setText(translate(sandboxing.account_of(refusals)))
        self.allow.setVisible(bool(sandboxing.allowable(refusals)))
        self.setVisible(bool(refusals))

    def _allow(self) -> None:
        if self._detail:
            self._context.session.spawn(self._allow_and_go_on(self._detail, self._refusals))

    async def _allow_and_go_on(self, detail: CardDetail, refusals: list[SandboxRefusal]) -> None:
        card, wanted = detail.card, sandboxing.allowable(refusals)
        await asyncio.to_thread(openings.allow, self._context.session.board.folder.project, wanted)
        # The actions are for the card in the drawer, which may be another by now.
        if not (self._detail and self._detail.card.id == card.id):
            return
        self._show([])
        if card.block_kind is BlockKind.QUESTION:
            answer = Message("The sandbox now allows {what}.", what=sandboxing.listed(wanted))
            await self._context.work.answer(card.id, answer)
        else:
            self._run_action("card.checks" if card.proof else "card.run")
