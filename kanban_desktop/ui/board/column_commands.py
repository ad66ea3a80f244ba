"""What a person can do to columns."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from kanban_desktop.model.columns import Column
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted, quoted
from kanban_desktop.ops import columns
from kanban_desktop.ui.parts.controls import label, named, paragraph
from kanban_desktop.ui.parts.dialogs import Question, finished
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.session import Session

_ROLES = {
    "backlog": "Backlog: ideas that the loop defines",
    "ready": "Ready: can be started",
    "in-progress": "In progress: being worked on",
    "verify": "Verify: waits for review",
    "done": "Done: closed",
    "custom": "Custom: AI cards here are implemented",
}


def _limit_field(name: str, value: int | None) -> LineField:
    field = LineField(name, "None")
    field.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,6}"), field))
    field.setText("" if value is None else str(value))
    return field


class ColumnDialog(Question):
    """Stays open, with what was typed, until the board has taken it."""

    def __init__(
        self, parent: QWidget, session: Session, column: Column, save: Callable[..., Awaitable[object]]
    ) -> None:
        self.title = LineField("Title")
        self.title.setText(column.title)
        self.title.selectAll()
        self.role = named(QComboBox(), "Role")
        for role, words in _ROLES.items():
            self.role.addItem(words, role)
        self.role.setCurrentIndex(self.role.findData(column.role))
        self.wip_limit = _limit_field("WIP limit", column.wip_limit)
        self.minimum = _limit_field("Minimum", column.minimum)
        form = QFormLayout(verticalSpacing=10, horizontalSpacing=14)
        for field in (self.title, self.role, self.wip_limit, self.minimum):
            form.addRow(label(field.accessibleName(), "muted"), field)
        about = paragraph(
            "The loop brings no card into a column that is at its WIP limit. "
            "While Ready is under its minimum, the loop defines and triages before it builds.",
            "small",
        )
        heading, accept = ("Edit the column", "Save") if column.id else ("Add a column", "Add")
        super().__init__(parent, heading, form, about, accept=accept)
        self._session, self._save = session, save

    def accept(self) -> None:
        self._session.spawn(self._try_saving())

    async def _try_saving(self) -> None:
        limits = (int(field.text()) if field.text() else None for field in (self.wip_limit, self.minimum))
        self.go_ahead.setEnabled(False)
        try:
            await self._save(self.title.text(), self.role.currentData(), *limits)
        except BoardError as error:
            self.problem.setText(str(error))
            self.problem.show()
            self.go_ahead.setEnabled(True)
        else:
            super().accept()


async def add_column(parent: QWidget, session: Session) -> None:
    await finished(
        ColumnDialog(parent, session, Column("", ""), session.editor("adding a column", columns.add))
    )


async def edit_column(parent: QWidget, session: Session, column: Column) -> None:
    save = partial(session.editor(f"the change to {column.title}", columns.edit), column.id)
    await finished(ColumnDialog(parent, session, column, save))


def shift_column(session: Session, column: Column, step: int) -> None:
    session.do(
        f"moving {column.title}", columns.move, column.id, session.snapshot.columns.all.index(column) + step
    )


async def delete_column(parent: QWidget, session: Session, column: Column) -> None:
    cards_to = None
    if count := len(session.snapshot.lane(column)):
        target = named(QComboBox(), "Where its cards go")
        for other in session.snapshot.columns:
            if other != column:
                target.addItem(other.title, other.id)
        ask = paragraph(
            f"It holds {counted(count, 'card')}. Where should {'it' if count == 1 else 'they'} go?"
        )
        if not await finished(
            Question(parent, f"Delete {quoted(column.title)}?", ask, target, accept="Move and delete")
        ):
            return
        cards_to = target.currentData()
    await session.edit(f"deleting {column.title}", columns.delete, column.id, cards_to)
    session.notices.tell(
        f"Deleted the column {column.title}.", Offer("Undo", lambda: session.spawn(session.undo()))
    )
