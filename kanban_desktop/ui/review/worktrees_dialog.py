"""The cards' worktrees, with their sizes."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery import worktree_admin
from kanban_desktop.delivery.worktree_admin import WorktreeInfo, WorktreeState
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted, megabytes, one_line
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    ElidedLabel,
    IconButton,
    button,
    column,
    frame,
    label,
    refill,
    row,
    tooltip,
)
from kanban_desktop.ui.parts.dialogs import confirmed
from kanban_desktop.ui.report_dialog import ReportDialog
from kanban_desktop.ui.review.work_commands import WorkCommands
from kanban_desktop.ui.session import BoardSession

_STATES = {
    WorktreeState.OPEN: (tr("Not landed"), Tone.QUIET),
    WorktreeState.LANDED: (tr("Landed"), Tone.GOOD),
    WorktreeState.MISSING: (tr("Missing"), Tone.BAD),
}


class WorktreesDialog(ReportDialog):
    def __init__(self, parent: QWidget, session: BoardSession, work: WorkCommands) -> None:
        tidy = partial(worktree_admin.remove_landed, session.board)
        self._tidy = button(
            tr("Remove the landed ones"), lambda: self.tasks.spawn(self._change(tidy)), "primary"
        )
        self._tidy.setEnabled(False)
        super().__init__(parent, session.notices, tr("Worktrees"), tr("Measuring…"), self._tidy)
        self._work, self._board = work, session.board

    def _row(self, one: WorktreeInfo) -> QWidget:
        path = ElidedLabel(one_line(str(one.path)), "small")
        path.setToolTip(tooltip(path.text()))
        name = one.title or tr("{card}, which is not on the board", card=one.card)
        remove = IconButton(
            "close",
            tr("Remove the worktree of {name}", name=name),
            lambda: self.tasks.spawn(self._remove(one)),
            22,
        )
        state, tone = _STATES[one.state]
        layout = row(
            label(megabytes(one.size), "muted"),
            label(state, "chip", tone),
            remove,
        )
        layout.insertLayout(0, column(ElidedLabel(name, "strong"), path, spacing=1), 1)
        return frame(layout)

    async def _remove(self, one: WorktreeInfo) -> None:
        text = tr(
            "Its branch and a snapshot keep the work. Files that git ignores are deleted with the folder."
        )
        if one.state is WorktreeState.LANDED or await confirmed(
            self, tr("Remove this worktree?"), text, tr("Remove")
        ):
            await self._change(partial(worktree_admin.remove, self._board, one.card))

    async def _change(self, work: Callable[[], object]) -> None:
        self.problem.clear()
        try:
            await self._work.in_git(work)
        except BoardError as error:
            self.problem.setText(translate(str(error)))
        await self.fill()

    async def fill(self) -> None:
        found = await asyncio.to_thread(worktree_admin.listed, self._board)
        total = tr(
            "{worktrees}, {megabytes} in all.",
            worktrees=counted(len(found), "worktree", "worktrees"),
            megabytes=megabytes(sum(one.size for one in found)),
        )
        self.summary.setText(
            total if found else tr("There is none. A card gets one when an agent begins to build it.")
        )
        self._tidy.setEnabled(any(one.state is WorktreeState.LANDED for one in found))
        refill(self.list, list(map(self._row, found)))
