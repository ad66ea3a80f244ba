"""The menu that says how one criterion is checked."""

import asyncio
from functools import partial

from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget
from shiboken6 import isValid

from kanban_desktop.model.errors import BoardError
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.menus import add_choice
from kanban_desktop.ui.parts.controls import pop_up
from kanban_desktop.workspace import approvals, check_profile
from kanban_desktop.workspace.check_profile import CriterionMapping, Profile


def _save(folder: BoardFolder, criterion: str, mapped: CriterionMapping | None) -> None:
    old = check_profile.read(folder)
    new = (old or Profile(commands=[])).with_mapping(criterion, mapped)
    check_profile.write(folder, new)
    # One choice is no approval of what someone else has changed in the file.
    if not old or approvals.knows(folder, old):
        approvals.grant(folder, approvals.ApprovalRequest([], new))


async def offer(parent: QWidget, context: DrawerContext, criterion: str, at: QWidget) -> None:
    folder = context.session.board.folder
    if not criterion.strip():
        raise BoardError(tr("Write the criterion first."))
    profile = await asyncio.to_thread(check_profile.read, folder) or Profile(commands=[])
    mapped = profile.mapping(criterion)

    async def save(new: CriterionMapping | None) -> None:
        await asyncio.to_thread(_save, folder, criterion, new)
        context.work.review_again()

    def choose(new: CriterionMapping | None) -> None:
        context.session.spawn(save(new))

    menu, own = QMenu(parent), mapped or CriterionMapping(text=criterion)
    add_choice(menu, tr("By its own tests, or the verifier"), partial(choose, None), chosen=mapped is None)
    menu.addSeparator()
    for name in (one.id for one in profile.to_run()):
        checks = [other for other in own.checks if other != name]
        if name not in own.checks:
            checks.append(name)
        toggled = own.model_copy(update={"checks": checks})
        add_choice(
            menu, tr("Proven by {name}", name=name), partial(choose, toggled), chosen=name in own.checks
        )
    by_person = own.model_copy(update={"human": not own.human})
    kept = by_person if by_person.human or by_person.checks else None
    add_choice(menu, tr("A person judges it"), partial(choose, kept), chosen=own.human)
    menu.addSeparator()
    add_choice(menu, tr("Edit the checks…"), partial(context.actions.run, "board.checks"))
    pop_up(menu, at if isValid(at) else QCursor.pos())
