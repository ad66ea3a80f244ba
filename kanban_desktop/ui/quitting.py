"""Asks before a board is left or the app quits, if that would stop work or lose what was typed."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from kanban_desktop.ui.board_controls import BoardControls
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.dialogs import confirmed


def losses(closing: Sequence[BoardControls], unsaved_titles: str) -> list[str]:
    running = sum(board.loop.is_own for board in closing)
    found = []
    if running == 1:
        found.append(tr("The loop is running. Its agents will be stopped, and each card gets a handoff."))
    elif running:
        found.append(
            tr(
                "{running} loops are running. Their agents will be stopped, and each card gets a handoff.",
                running=running,
            )
        )
    if any(board.runtime.jobs.is_busy for board in closing):
        found.append(tr("Checks are running, or a card is landing. That will be stopped."))
    if unsaved_titles:
        found.append(tr("What you typed in {titles} has not been saved or sent.", titles=unsaved_titles))
    return found


async def confirm(parent: QWidget, lost: Sequence[str], *, stops_work: bool, to_quit: bool) -> bool:
    title, stop, discard = (
        (tr("Quit Kanban Desktop?"), tr("Stop and quit"), tr("Discard and quit"))
        if to_quit
        else (tr("Leave this board?"), tr("Stop and leave"), tr("Discard and leave"))
    )
    return await confirmed(parent, title, "\n\n".join(lost), stop if stops_work else discard)
