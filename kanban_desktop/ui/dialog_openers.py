"""Opens the dialogs of the table of actions. Each is imported when it is first wanted, for a quick start."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.ui.drawer.drafts import Drafts
from kanban_desktop.ui.parts.notices import Notices
from kanban_desktop.ui.ports import CardNavigator
from kanban_desktop.ui.review.work_commands import WorkCommands
from kanban_desktop.ui.session import BoardSession


async def importing(parent: QWidget, session: BoardSession) -> None:
    from kanban_desktop.ui.imports.dialog import ImportDialog

    await ImportDialog(parent, session).run()


async def split_card(parent: QWidget, session: BoardSession, drafts: Drafts, card_id: str) -> None:
    from kanban_desktop.ui.imports import split_dialog

    await drafts.save()
    await split_dialog.split_card(parent, session, card_id)


async def questions_first(parent: QWidget, session: BoardSession, drafts: Drafts) -> None:
    from kanban_desktop.ui.imports.questions_dialog import QuestionsDialog

    await drafts.save()
    await QuestionsDialog(parent, session).run()


async def worktrees(parent: QWidget, session: BoardSession, work: WorkCommands) -> None:
    from kanban_desktop.ui.review.worktrees_dialog import WorktreesDialog

    await WorktreesDialog(parent, session, work).run()


async def project_plan(parent: QWidget, session: BoardSession) -> None:
    from kanban_desktop.ui.drawer.plan_view import show_project_plan

    await show_project_plan(parent, session)


async def doctor(parent: QWidget, session: BoardSession, open_card: Callable[[str], None]) -> None:
    from kanban_desktop.ui.board.doctor_dialog import DoctorDialog

    await DoctorDialog(parent, session, open_card).run()


async def commit_board(session: BoardSession, drafts: Drafts) -> None:
    from kanban_desktop.ui.board import git_commands

    await drafts.save()
    await git_commands.commit_board(session)


async def card_models(parent: QWidget, session: BoardSession, card_id: str) -> None:
    from kanban_desktop.ui.settings.card_models import edit_card_models

    await edit_card_models(parent, session, card_id)


async def templates(parent: QWidget, session: BoardSession, navigator: CardNavigator) -> None:
    from kanban_desktop.ui.templates import dialog

    await dialog.show_templates(parent, session, navigator)


async def save_as_template(parent: QWidget, session: BoardSession, drafts: Drafts, card: Summary) -> None:
    from kanban_desktop.ui.templates import dialog

    await drafts.save()
    await dialog.save_as_template(parent, session, card)


async def update(parent: QWidget, notices: Notices) -> None:
    from kanban_desktop.ui.update_dialog import UpdateDialog

    await UpdateDialog(parent, notices).run()
