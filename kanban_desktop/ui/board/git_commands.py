"""The window's ways to commit the board, and to merge a card that has git's conflict marks."""

import asyncio
import threading
from collections.abc import Sequence

from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from kanban_desktop.delivery import board_commit
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model.card_merge import FieldConflict, Side
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_text import FIELD_WORDS
from kanban_desktop.ops.history import conflict_repair
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, column, label, named, paragraph, row
from kanban_desktop.ui.parts.dialogs import Question, finished
from kanban_desktop.ui.parts.fitted_area import FittedArea
from kanban_desktop.ui.session import BoardSession

_TALLEST = 380


class ClashDialog(Question):
    def __init__(self, parent: QWidget, clashes: Sequence[FieldConflict], columns: Columns) -> None:
        self._groups: dict[str, QButtonGroup] = {}
        fields = column(spacing=6)
        for clash in clashes:
            name = translate(FIELD_WORDS.get(clash.field, clash.field)).capitalize()
            fields.addWidget(label(name, "strong"))
            self._groups[clash.field] = group = QButtonGroup(fields)
            for number, (side, value) in enumerate(((tr("Ours"), clash.ours), (tr("Theirs"), clash.theirs))):
                found = columns.find(value) if clash.field == "column" else None
                choice = named(QRadioButton(side), f"{name}: {side}")
                choice.setMinimumWidth(80)
                group.addButton(choice, number)
                line = row(column(choice, STRETCH))
                line.addWidget(paragraph(found.title if found else value or tr("(nothing)")), 1)
                fields.addLayout(line)
            group.idToggled.connect(self._chosen)
        about = tr(
            "Everything else is merged. The value that you do not choose stays in the card's timeline."
        )
        super().__init__(
            parent,
            tr("Both sides changed the same thing"),
            paragraph(about, "muted"),
            FittedArea(fields, _TALLEST),
            accept=tr("Merge"),
        )
        self.go_ahead.setEnabled(False)

    def _chosen(self) -> None:
        self.go_ahead.setEnabled(all(group.checkedButton() for group in self._groups.values()))

    def fields_of(self, side: Side) -> list[str]:
        return [name for name, group in self._groups.items() if group.checkedId() == list(Side).index(side)]


async def merge_card(parent: QWidget, session: BoardSession, file: str) -> None:
    try:
        await session.call(conflict_repair.merge, file)
    except BoardError as error:
        if not (clashes := error.details.get("clashes")):
            raise
        dialog = ClashDialog(parent, [FieldConflict(**one) for one in clashes], session.snapshot.columns)
        if not await finished(dialog):
            return
        await session.call(
            conflict_repair.merge, file, dialog.fields_of(Side.OURS), dialog.fields_of(Side.THEIRS)
        )
    session.notices.tell(tr("The card is merged."))


async def commit_board(session: BoardSession) -> None:
    stop = threading.Event()
    if session.snapshot.landing_queue():
        session.notices.tell(tr("The board is committed once the card that is landing has landed."))
    try:
        done = await on_own_thread(lambda: board_commit.commit(session.board, stop))
    except asyncio.CancelledError:
        stop.set()
        raise
    session.notices.tell(translate(done.words))
