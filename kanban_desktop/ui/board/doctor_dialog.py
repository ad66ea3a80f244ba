"""What `kanban doctor --deep` finds, with the way to each card and to the fixes."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery import repository_doctor
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops.history import doctor
from kanban_desktop.ops.history.doctor import Severity
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    button,
    frame,
    label,
    paragraph,
    refill,
    row,
)
from kanban_desktop.ui.report_dialog import ReportDialog
from kanban_desktop.ui.session import BoardSession

_MOST_SHOWN = 200


class DoctorDialog(ReportDialog):
    def __init__(self, parent: QWidget, session: BoardSession, open_card: Callable[[str], None]) -> None:
        self._fix = button(
            tr("Mend what can be mended"), lambda: self.tasks.spawn(self.fill(fix=True)), "primary"
        )
        waiting = tr("Reading every card and replaying its journal…")
        super().__init__(parent, session.notices, tr("Check the board"), waiting, self._fix)
        self._session, self._open_card = session, open_card

    def _open(self, card_id: str) -> None:
        self.reject()
        board = self._session.snapshot
        if card := board.needed(card_id):
            self._open_card(card.file)

    def _row(self, found: dict[str, Any]) -> QWidget:
        tone = (
            Tone.GOOD if found["fixed"] else Tone.BAD if found["severity"] == Severity.ERROR else Tone.WARNING
        )
        chip = label(
            tr("Mended")
            if found["fixed"]
            else tr("Error")
            if found["severity"] == Severity.ERROR
            else tr("Warning"),
            "chip",
            tone,
        )
        chip.setMinimumWidth(66)
        chip.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = row(spacing=10)
        layout.addWidget(chip, 0, Qt.AlignmentFlag.AlignTop)
        layout.addWidget(paragraph(translate(found["message"])), 1)
        if found["task_id"] and self._session.snapshot.needed(found["task_id"]):
            show = button(tr("Show the card"), partial(self._open, found["task_id"]), "link")
            layout.addWidget(show, 0, Qt.AlignmentFlag.AlignTop)
        return frame(layout)

    async def fill(self, *, fix: bool = False) -> None:
        self._fix.hide()
        session = self._session
        of_board = await session.call(doctor.doctor, deep=True, fix=fix)
        found = (
            await asyncio.to_thread(repository_doctor.with_repository, session.board, of_board, fix=fix)
        )["issues"]
        left = [one for one in found if not one["fixed"]]
        more = (
            " " + tr("The first {most_shown} are shown.", most_shown=_MOST_SHOWN)
            if len(found) > _MOST_SHOWN
            else ""
        )
        sound = tr("Nothing is wrong. The card files match their journals.")
        self.summary.setText(
            tr("{things} to look at.{more}", things=counted(len(left), "thing", "things"), more=more)
            if left
            else sound
        )
        self._fix.setVisible(any(one["fixable"] for one in left))
        refill(self.list, list(map(self._row, found[:_MOST_SHOWN])))
