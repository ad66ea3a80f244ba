"""Asking the person for the command that Try it starts, or to approve the one that is proposed or set."""

import asyncio

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery import run_command, worktree_admin
from kanban_desktop.delivery.run_command import RunOffer
from kanban_desktop.model.card import Summary
from kanban_desktop.model.text import visible
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import files
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import paragraph
from kanban_desktop.ui.parts.dialogs import Form, finished
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.workspace.check_profile import CheckCommand


class RunCommandField(TextField):
    def __init__(self, offered: CheckCommand | None) -> None:
        super().__init__(tr("Run command"), tr("Command, such as npm run dev"), enter_submits=True)
        self._offered = offered
        self.setFont(theme.fixed_font())
        self.start_with(visible(offered.line) if offered else "")

    @property
    def is_edited(self) -> bool:
        return self.text() != (visible(self._offered.line) if self._offered else "")

    def command(self) -> CheckCommand | None:
        if not self.is_edited:
            return self._offered
        return CheckCommand.typed("run", self.text()) if self.text().strip() else None


def _origin(offer: RunOffer) -> str:
    if offer.is_proposed:
        return tr("This is proposed from the project's files.")
    if offer.needs_approval:
        return tr("This comes from the board's files, and you have not approved it yet.")
    return "" if offer.command else tr("The project's files do not say how to start it.")


class RunCommandForm(Form):
    def __init__(self, parent: QWidget, session: BoardSession, offer: RunOffer) -> None:
        self._folder, self._field = session.board.folder, RunCommandField(offer.command)
        about = tr("It runs the card's code under your account, in the card's worktree.")
        hint = tr("A free port is in the variable PORT, and takes the place of {port}.", port="{port}")
        super().__init__(
            parent,
            tr("How is the project started?"),
            paragraph(f"{_origin(offer)} {about}".strip(), "muted"),
            self._field,
            paragraph(hint, "small"),
            accept=tr("Approve and start"),
            spawn=session.spawn,
        )
        self.setMinimumWidth(520)
        self._field.submitted.connect(self.go_ahead.click)
        self._field.typed.connect(self._show_button)
        self._field.setFocus()
        self._show_button()

    def _show_button(self) -> None:
        self.go_ahead.setEnabled(bool(self._field.text().strip()))

    async def save(self) -> None:
        if command := self._field.command():
            await asyncio.to_thread(run_command.approve, self._folder, command)


def _offer(board: Board, card: Summary) -> RunOffer:
    settings = files.load(board.folder.settings)
    return run_command.offer(board.folder, settings, worktree_admin.folder_of(board, card))


async def ensure_approved(parent: QWidget, session: BoardSession, card: Summary, *, always_ask: bool) -> bool:
    """Whether there is an approved command, and the person wants it started."""
    offer = await asyncio.to_thread(_offer, session.board, card)
    if offer.is_approved and not always_ask:
        return True
    return bool(await finished(RunCommandForm(parent, session, offer)))
