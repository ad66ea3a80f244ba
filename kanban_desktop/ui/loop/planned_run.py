"""Preview's plan: which cards to run, their dispatches in order, and how long those may take."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from kanban_desktop.loop.preview import PlannedDispatch, RunPreview
from kanban_desktop.loop.run_selection import RunSelection
from kanban_desktop.model.columns import Column
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops import holds
from kanban_desktop.settings import declared, editing, user_folders
from kanban_desktop.settings.files import key_of
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.run_choices import RunChoice
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    paragraph,
    refill,
    row,
    styled,
)
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.parts.switch import Switch
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.ui.wording import stage_title

Replan = Callable[[RunSelection], Awaitable[RunPreview]]
_WAITING_SHOWN = 50


def _detail(one: PlannedDispatch) -> str:
    sandbox = "" if one.sandbox is SandboxKind.NONE else translate(one.sandbox.words)
    parts = (stage_title(one.stage), one.agent, sandbox, *translate(one.account).split("\n"))
    return " · ".join(filter(None, parts))


class PlannedRun(QWidget):
    def __init__(
        self,
        session: BoardSession,
        preview: RunPreview,
        choices: Sequence[RunChoice],
        chosen: int,
        replan: Replan,
    ) -> None:
        super().__init__()
        self._session, self.preview, self._choices, self._replan = session, preview, choices, replan
        self._budget = 0
        # By card: its rows and their places. They stay there, so that nothing moves under the pointer.
        self._struck: dict[str, list[tuple[int, Row]]] = {}
        self._cards_of_rows: list[str] = []
        self._titles: dict[str, str] = {}
        self.is_planning = self._is_outdated = False
        self.switch = Switch(dict(enumerate(one.words for one in choices)), chosen, self._choose)
        self._about = paragraph(look="muted")
        self.list = RowList(tr("The dispatches, in order"))
        self.list.setMinimumHeight(110)
        self.length, self._basis = label(look="strong"), ElidedLabel(look="muted")
        self._estimate = frame(row(self.length, self._basis, STRETCH, spacing=10))
        self._offers = column(spacing=4)
        head = row(label(tr("Cards"), "strong"), self.switch, STRETCH, spacing=10)
        self.setLayout(column(head, self._about, self.list, self._estimate, self._offers, spacing=6))

    @property
    def selection(self) -> RunSelection:
        return self._choices[self.switch.chosen].selection._replace(skipped=frozenset(self._struck))

    def show_with_budget(self, budget: int) -> None:
        self._budget = budget
        self._show()

    def plan_again(self) -> None:
        self._is_outdated = True
        if not self.is_planning:
            self.is_planning = True
            self._session.spawn_for(self, self._plan())

    def _choose(self, _number: int) -> None:
        self.plan_again()

    async def _plan(self) -> None:
        try:
            while self._is_outdated:
                self._is_outdated = False
                preview = await self._replan(self.selection)
            self.preview = preview
            self._show()
        except BoardError as error:
            self._show_fault(error)
        finally:
            self.is_planning = False

    def _show_fault(self, error: BoardError) -> None:
        styled(self._about, "muted", Tone.BAD).setText(translate(str(error)))

    def _toggle(self, card_id: str) -> None:
        if self._struck.pop(card_id, None) is None:
            self._struck[card_id] = [
                (
                    place,
                    one._replace(
                        title=self._titles[card_id], hint=tr("Struck out"), tone="muted", is_struck=True
                    ),
                )
                for place, one in enumerate(self.list.rows)
                if self._cards_of_rows[place] == card_id
            ]
        self._show()
        self.plan_again()

    async def _hold(self, backlog: Column) -> None:
        try:
            await self._session.edit(
                tr("holding {named}", named=backlog.title), holds.hold_column, backlog.id
            )
        except BoardError as error:
            self._show_fault(error)
        else:
            self.plan_again()

    def _backlog_offer(self, backlog: Column, count: int) -> QWidget:
        title, cards = shortened(backlog.title, 24), counted(count, "card", "cards")
        hold = button(
            tr("Put {column} on hold", column=title),
            lambda: self._session.spawn_for(self, self._hold(backlog)),
            "link",
        )
        words = label(tr("It would build {cards} from {column}.", cards=cards, column=title), "muted")
        return frame(row(words, hold, STRETCH, spacing=10))

    async def _run_chains(self) -> None:
        try:
            await asyncio.to_thread(
                editing.put, user_folders.user_settings_file(), key_of(declared.STACK), True
            )
        except BoardError as error:
            self._show_fault(error)
        else:
            self.plan_again()

    def _chain_offer(self, count: int) -> QWidget:
        words = tr("{cards} would wait for your review of another.", cards=counted(count, "card", "cards"))
        run = button(
            tr("Run chains overnight"), lambda: self._session.spawn_for(self, self._run_chains()), "link"
        )
        return frame(row(label(words, "muted", Tone.WARNING), run, STRETCH, spacing=10))

    def _rows(self) -> list[tuple[str, Row]]:
        rows: list[tuple[str, Row]] = []
        for number, one in enumerate(
            (one for one in self.preview.dispatches if one.card not in self._struck), 1
        ):
            hint = tr("Past the budget") if 0 < self._budget < number else ""
            line = Row(
                f"{number}. {one.title}", partial(self._toggle, one.card), _detail(one), hint, Tone.WARNING
            )
            rows.append((one.card, line))
        struck = [(place, card_id, one) for card_id, kept in self._struck.items() for place, one in kept]
        for place, card_id, line in sorted(struck, key=lambda entry: entry[0]):
            rows.insert(place, (card_id, line))
        waiting = [one for one in self.preview.waiting if one.card not in self._struck][:_WAITING_SHOWN]
        return rows + [(one.card, Row(one.title, None, translate(one.waits), tr("Waits"))) for one in waiting]

    def _show(self) -> None:
        preview = self.preview
        about = tr("The order if every stage goes well and triage chooses AI. Click a card to strike it out.")
        if not preview.dispatches:
            about = tr("There is nothing to dispatch. Add a card, or assign one to AI.")
        if preview.cut_short:
            about += " " + tr("Only the start is shown.")
        styled(self._about, "muted").setText(about)
        rows, bar = self._rows(), self.list.verticalScrollBar()
        scrolled, current = bar.value(), self.list.currentIndex().row()
        self._titles |= {one.card: one.title for one in preview.dispatches}
        self._cards_of_rows = [card_id for card_id, _ in rows]
        self.list.show_rows([line for _, line in rows])
        if current >= 0:
            self.list.select_row(current)
        bar.setValue(scrolled)
        estimate = preview.estimate(self._budget)
        styled(self.length, "strong" if estimate.lengths_ms else "muted").setText(
            translate(estimate.headline)
        )
        self._basis.setText(translate(estimate.basis))
        self._estimate.setVisible(bool(preview.dispatches))
        chain = [self._chain_offer(preview.stalled)] if preview.stalled else []
        refill(self._offers, [*chain, *(self._backlog_offer(*one) for one in preview.from_backlog)])
