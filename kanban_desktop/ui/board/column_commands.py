"""What a person can do to columns."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from kanban_desktop.model.columns import Column
from kanban_desktop.model.text import quoted
from kanban_desktop.ops import columns, holds
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import label, named, paragraph
from kanban_desktop.ui.parts.dialogs import Form, Question, finished
from kanban_desktop.ui.parts.fields import LineField, count_field
from kanban_desktop.ui.session import BoardSession

_ROLES = {
    "backlog": tr("Backlog: ideas that the loop defines"),
    "ready": tr("Ready: can be started"),
    "in-progress": tr("In progress: being worked on"),
    "verify": tr("Verify: waits for review"),
    "done": tr("Done: closed"),
    "custom": tr("Custom: AI cards are implemented, unless it follows Done"),
}


class ColumnDialog(Form):
    def __init__(
        self, parent: QWidget, session: BoardSession, column: Column, save: Callable[..., Awaitable[object]]
    ) -> None:
        self.title = LineField(tr("Title"))
        self.title.setText(column.title)
        self.title.selectAll()
        self.role = named(QComboBox(), tr("Role"))
        for role, words in _ROLES.items():
            self.role.addItem(words, role)
        self.role.setCurrentIndex(self.role.findData(column.role))
        self.wip_limit = count_field(tr("WIP limit"), column.wip_limit)
        self.minimum = count_field(tr("Minimum"), column.minimum)
        form = QFormLayout(verticalSpacing=10, horizontalSpacing=14)
        for field in (self.title, self.role, self.wip_limit, self.minimum):
            form.addRow(label(field.accessibleName(), "muted"), field)
        about = paragraph(
            tr(
                "The loop brings no card into a column that is at its WIP limit. "
                "While Ready is under its minimum, the loop defines and triages before it builds."
            ),
            "small",
        )
        heading, accept = (
            (tr("Edit the column"), tr("Save")) if column.id else (tr("Add a column"), tr("Add"))
        )
        super().__init__(parent, heading, form, about, accept=accept, spawn=session.spawn)
        self._save = save

    async def save(self) -> None:
        limits = (int(field.text()) if field.text() else None for field in (self.wip_limit, self.minimum))
        await self._save(self.title.text(), self.role.currentData(), *limits)


async def add_column(parent: QWidget, session: BoardSession) -> None:
    await finished(
        ColumnDialog(parent, session, Column("", ""), session.editor(tr("adding a column"), columns.add))
    )


async def edit_column(parent: QWidget, session: BoardSession, column: Column) -> None:
    save = partial(session.editor(tr("the change to {title}", title=column.title), columns.edit), column.id)
    await finished(ColumnDialog(parent, session, column, save))


def hold_column(session: BoardSession, column: Column) -> None:
    session.do(tr("holding {named}", named=column.title), holds.hold_column, column.id)


def unhold_column(session: BoardSession, column: Column) -> None:
    session.do(tr("taking {named} off hold", named=column.title), holds.unhold_column, column.id)


def shift_column(session: BoardSession, column: Column, step: int) -> None:
    session.do(
        tr("moving {title}", title=column.title),
        columns.move,
        column.id,
        session.snapshot.columns.all.index(column) + step,
    )


async def delete_column(parent: QWidget, session: BoardSession, column: Column) -> None:
    cards_to = None
    if count := len(session.snapshot.lane(column)):
        target = named(QComboBox(), tr("Where its cards go"))
        for other in session.snapshot.columns:
            if other != column:
                target.addItem(other.title, other.id)
        ask = paragraph(
            tr("It holds 1 card. Where should it go?")
            if count == 1
            else tr("It holds {count} cards. Where should they go?", count=f"{count:,}")
        )
        if not await finished(
            Question(
                parent,
                tr("Delete {title}?", title=quoted(column.title)),
                ask,
                target,
                accept=tr("Move and delete"),
            )
        ):
            return
        cards_to = target.currentData()
    await session.edit(tr("deleting {title}", title=column.title), columns.delete, column.id, cards_to)
    session.offer_undo(tr("Deleted the column {title}.", title=column.title))
