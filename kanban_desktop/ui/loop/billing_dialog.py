"""Asking, before the first run on a key that bills by use."""

import asyncio
from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from kanban_desktop.loop import payments
from kanban_desktop.loop.payments import AgentPayment, Notice
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.settings import declared, editing, user_folders
from kanban_desktop.settings.files import Key, key_of
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, column, frame, label, paragraph, row
from kanban_desktop.ui.parts.dialogs import Form
from kanban_desktop.ui.parts.fields import DollarField
from kanban_desktop.ui.session import BoardSession


class BillingDialog(Form):
    def __init__(
        self, parent: QWidget, session: BoardSession, metered: Sequence[AgentPayment], max_cost: float
    ) -> None:
        self._metered, self._max_cost = metered, max_cost
        self.use_plan = {
            one.name: QCheckBox(tr("Ignore the key, and use my subscription"))
            for one in metered
            if one.has_plan
        }
        self.cap = DollarField(tr("Spending cap"), max_cost)
        self.cap.setFixedWidth(110)
        cap = frame(row(label(tr("End each run at, in dollars")), self.cap, STRETCH))
        about = tr("Every token is charged to that account, even if you have a subscription as well.")
        super().__init__(
            parent,
            tr("The agent is billed by use"),
            paragraph(about, "muted"),
            *map(self._box, metered),
            cap,
            accept=tr("Start"),
            spawn=session.spawn,
        )
        cap.setVisible(any(one.reports_cost for one in metered))
        self.setMinimumWidth(500)
        # With the cap's field hidden, Qt would give the keyboard to Cancel.
        self.go_ahead.setFocus()

    def _box(self, one: AgentPayment) -> QWidget:
        lines = column(paragraph(translate(one.in_words()), "strong"), spacing=6, margins=12)
        if not one.reports_cost:
            words = tr("It reports no cost, so no spending cap can hold it. The dispatch budget does.")
            lines.addWidget(paragraph(words, "small"))
        if one.name in self.use_plan:
            lines.addWidget(self.use_plan[one.name])
        return frame(lines, "box", Tone.WARNING)

    async def save(self) -> None:
        ignored = [name for name, box in self.use_plan.items() if box.isChecked()]
        values: dict[Key, Any] = {key_of(declared.IGNORE_KEY, agent=name): True for name in ignored}
        if (cap := self.cap.dollars()) != self._max_cost:
            values[key_of(declared.MAX_COST)] = cap or None
        if values:
            await asyncio.to_thread(editing.change, user_folders.user_settings_file(), values)
        accepted = [one for one in self._metered if one.name not in ignored]
        await asyncio.to_thread(payments.note_told, accepted, Notice.ASKED)
