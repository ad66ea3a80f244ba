"""Opens the dialogs of the table of actions. Each is imported when it is first wanted, for a quick start."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kanban_desktop.ui.action_table import Target


async def importing(target: "Target") -> None:
    from kanban_desktop.ui.imports.dialog import ImportDialog

    await ImportDialog(target.page, target.page.session).run()


async def worktrees(target: "Target") -> None:
    from kanban_desktop.ui.review.worktrees_dialog import WorktreesDialog

    await WorktreesDialog(target.page).run()


async def project_plan(target: "Target") -> None:
    from kanban_desktop.ui.drawer.plan_view import show_project_plan

    await show_project_plan(target.page, target.page.session)


async def doctor(target: "Target") -> None:
    from kanban_desktop.ui.board.doctor_dialog import DoctorDialog

    await DoctorDialog(target.page).run()


async def commit_board(target: "Target") -> None:
    from kanban_desktop.ui.board import git_commands

    await git_commands.commit_board(target.page)


async def card_models(target: "Target") -> None:
    from kanban_desktop.ui.settings.card_models import edit_card_models

    await edit_card_models(target.page, target.page.session, target.cards[0].id)


async def update(target: "Target") -> None:
    from kanban_desktop.ui.update_dialog import UpdateDialog

    await UpdateDialog(target.window).run()
