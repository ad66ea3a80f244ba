"""The dialogs with which the window answers what a runtime asks before a run."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QWidget

from kanban_desktop.runtime.front_end import AgentAnswer, Purpose, SetupAnswer
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.session import BoardSession

if TYPE_CHECKING:
    from kanban_desktop.agents.discovery import Agent
    from kanban_desktop.loop.payments import AgentPayment
    from kanban_desktop.ui.loop.preview_dialog import PreviewDialog
    from kanban_desktop.ui.loop.setup_dialog import Ending, SetupDialog

_ACCEPT = {Purpose.START: tr("Start"), Purpose.PREVIEW: tr("Preview"), Purpose.SAVE: tr("Save")}


class RunQuestions(QObject):
    """The runtime's `FrontEnd`."""

    # The project's checks or approvals may have changed.
    setup_changed = Signal()

    def __init__(
        self, dialog_parent: QWidget, session: BoardSession, open_transcript: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._parent, self._session, self._open_transcript = dialog_parent, session, open_transcript
        self._dialogs: set[SetupDialog | PreviewDialog] = set()
        self._closing = False

    async def offer_setup(self) -> SetupAnswer:
        from kanban_desktop.ui.loop.setup_dialog import Ending

        answers = {
            Ending.CLOSED: SetupAnswer.CANCEL,
            Ending.START_WITHOUT_CHECKS: SetupAnswer.START_WITHOUT_CHECKS,
            Ending.RUN_ANYWAY: SetupAnswer.RUN_ANYWAY,
        }
        return answers.get(await self.guide(starting=True), SetupAnswer.START)

    async def choose_agent(
        self, agents: Mapping[str, Agent], current: str, purpose: Purpose, /
    ) -> AgentAnswer | None:
        from kanban_desktop.ui.loop.agent_choice import AgentDialog

        dialog = AgentDialog(self._parent, agents, _ACCEPT[purpose], current)
        if not await finished(dialog):
            return None
        return AgentAnswer(dialog.chosen(), dialog.remember.isChecked())

    async def approve_commands(self) -> bool:
        from kanban_desktop.ui.review import approval

        for ask in (approval.propose, approval.approved):
            if not await ask(self._parent, self._session.board.folder, tr("Start without")):
                return False
        self.setup_changed.emit()
        return True

    async def accept_billing(self, paid: Sequence[AgentPayment], max_cost: float, /) -> float | None:
        from kanban_desktop.loop import payments
        from kanban_desktop.ui.loop.billing_dialog import BillingDialog

        if not (metered := await asyncio.to_thread(payments.untold, paid, payments.Notice.ASKED)):
            return max_cost
        dialog = BillingDialog(self._parent, self._session, metered, max_cost)
        return dialog.cap.dollars() if await finished(dialog) else None

    async def guide(self, *, starting: bool) -> Ending:
        from kanban_desktop.ui.loop.setup_dialog import Ending, SetupDialog

        dialog = SetupDialog(self._parent, self._session, self._open_transcript, starting=starting)
        return Ending(await self.answer_of(dialog))

    async def answer_of(self, dialog: SetupDialog | PreviewDialog) -> int:
        """These run programs, which must have ended before a run starts or the board closes."""
        self._dialogs.add(dialog)
        try:
            answer = await finished(dialog, delete=False)
            for inner in dialog.findChildren(QDialog):
                inner.reject()
            await dialog.settled()
        finally:
            self._dialogs.remove(dialog)
            dialog.deleteLater()
        self.setup_changed.emit()
        return 0 if self._closing else answer

    async def close(self) -> None:
        self._closing = True
        for dialog in list(self._dialogs):
            dialog.reject()
            await dialog.settled()
