"""The cards' worktrees, with their sizes."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery import upkeep
from kanban_desktop.delivery.upkeep import Listed
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted, megabytes, one_line
from kanban_desktop.ui.parts.controls import (
    Elided,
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
from kanban_desktop.ui.report import Report

if TYPE_CHECKING:
    from kanban_desktop.ui.page import BoardPage

_STATES = {"open": ("Not landed", "quiet"), "landed": ("Landed", "good"), "missing": ("Missing", "bad")}


class WorktreesDialog(Report):
    def __init__(self, page: "BoardPage") -> None:
        tidy = partial(upkeep.remove_landed, page.session.board)
        self._tidy = button("Remove the landed ones", lambda: self.tasks.spawn(self._change(tidy)), "primary")
        self._tidy.setEnabled(False)
        super().__init__(page, page.session.notices, "Worktrees", "Measuring…", self._tidy)
        self._page, self._board = page, page.session.board

    def _row(self, one: Listed) -> QWidget:
        path = Elided(one_line(str(one.path)), "small")
        path.setToolTip(tooltip(path.text()))
        name = one.title or f"{one.card}, which is not on the board"
        remove = IconButton(
            "close", f"Remove the worktree of {name}", lambda: self.tasks.spawn(self._remove(one)), 22
        )
        state, tone = _STATES[one.state]
        layout = row(
            label(megabytes(one.size), "muted"),
            label(state, "chip", tone),
            remove,
        )
        layout.insertLayout(0, column(Elided(name, "strong"), path, spacing=1), 1)
        return frame(layout)

    async def _remove(self, one: Listed) -> None:
        text = "Its branch and a snapshot keep the work. Files that git ignores are deleted with the folder."
        if one.state == "landed" or await confirmed(self, "Remove this worktree?", text, "Remove"):
            await self._change(partial(upkeep.remove, self._board, one.card))

    async def _change(self, work: Callable[[], object]) -> None:
        self.problem.clear()
        try:
            await self._page.work.in_git(work)
        except BoardError as error:
            self.problem.setText(str(error))
        await self.fill()

    async def fill(self) -> None:
        found = await asyncio.to_thread(upkeep.listed, self._board)
        total = f"{counted(len(found), 'worktree')}, {megabytes(sum(one.size for one in found))} in all."
        self.summary.setText(
            total if found else "There is none. A card gets one when an agent begins to build it."
        )
        self._tidy.setEnabled(any(one.state == "landed" for one in found))
        refill(self.list, list(map(self._row, found)))
