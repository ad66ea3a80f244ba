"""Asking the person to approve the commands that a board names, or those proposed for it."""

import asyncio
from contextlib import suppress

from PySide6.QtWidgets import QWidget

from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.message import joined
from kanban_desktop.model.text import visible
from kanban_desktop.projects import check_proposal
from kanban_desktop.runtime import no_checks_choice
from kanban_desktop.settings import files
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, label, paragraph, scrolling
from kanban_desktop.ui.parts.dialogs import Question, finished
from kanban_desktop.workspace import approvals, check_profile
from kanban_desktop.workspace.approvals import ApprovalRequest
from kanban_desktop.workspace.check_profile import Profile

_WITHOUT = 2


async def _ask(parent: QWidget, wanted: ApprovalRequest, title: str, about: str, without: str) -> int:
    boxes: list[QWidget] = []
    for command in wanted.commands:
        (text := paragraph(visible(command.text))).setFont(theme.fixed_font())
        boxes.append(frame(column(label(command.id[:60], "section"), text, spacing=3, margins=10), "box"))
    if checks := wanted.profile:
        nothing, person = tr("no check"), tr("a person")
        lines = [
            tr("Run for each card: {names}", names=", ".join(one.id for one in checks.to_run()) or nothing)
        ]
        for criterion in checks.criteria:
            judges = [*criterion.checks, person] if criterion.human else criterion.checks
            lines.append(f"{criterion.text}: {', '.join(judges) or nothing}")
        boxes += [label(tr("What proves what"), "section"), paragraph("\n".join(lines), "small")]
    dialog = Question(
        parent, title, paragraph(about, "muted"), scrolling(column(*boxes, STRETCH)), accept=tr("Approve")
    )
    if without:
        dialog.buttons.insertWidget(0, button(without, lambda: dialog.done(_WITHOUT)))
    dialog.resize(600, 400)
    return await finished(dialog)


def _wanted(folder: BoardFolder) -> ApprovalRequest:
    checks = None
    with suppress(UnreadableError):
        checks = check_profile.read(folder)
    return approvals.wanted(folder, checks, files.load(folder.settings))


async def approved(parent: QWidget, folder: BoardFolder, without: str = "") -> bool:
    """Whether to go on. `without` names the button that goes on with nothing approved."""
    if not (wanted := await asyncio.to_thread(_wanted, folder)):
        return True
    title, about = (
        (
            tr("Run this board's commands?"),
            tr("They come from the board's files, and run under your account. Each is asked for once."),
        )
        if wanted.commands
        else (
            tr("The check profile has changed"),
            tr("Until you approve it, no card counts as proven by it."),
        )
    )
    if (answer := await _ask(parent, wanted, title, about, without)) == Question.DialogCode.Accepted:
        await asyncio.to_thread(approvals.grant, folder, wanted)
    return bool(answer)


async def proposed(folder: BoardFolder) -> Profile:
    found = await asyncio.to_thread(check_proposal.propose, folder.project)
    if not found.profile:
        raise BoardError(joined(" ", found.problems))
    return found.profile


async def propose(parent: QWidget, folder: BoardFolder, without: str = "") -> bool:
    """Whether to go on. With `without`, it is a run that asks, and only until the person has declined."""
    if folder.profile.exists() or (without and no_checks_choice.has_declined(folder)):
        return True
    try:
        found = await proposed(folder)
    except BoardError:
        if without:
            return True
        raise
    wanted = ApprovalRequest(found.to_run(), found)
    about = tr(
        "The app would run these itself after each agent's work. They are saved in .mwnn/verification.json."
    )
    answer = await _ask(parent, wanted, tr("Check the work with the project's tests?"), about, without)
    if answer == Question.DialogCode.Accepted:
        await asyncio.to_thread(check_profile.write, folder, found)
        await asyncio.to_thread(approvals.grant, folder, wanted)
    elif answer:
        await asyncio.to_thread(no_checks_choice.decline, folder)
    return bool(answer)
