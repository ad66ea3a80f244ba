"""The columns that a source's lists add to the board."""

from collections.abc import Collection, Sequence

from kanban_desktop.imports import status_names
from kanban_desktop.imports.drafts import folded
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.events import id_from
from kanban_desktop.model.text import one_line, printable, shortened
from kanban_desktop.model.vocabulary import Role


def _column_id(name: str) -> str:
    """It follows from the list's name, so that a second import finds a column that has been renamed."""
    return "col-" + id_from("list", folded(name))[:10]


def own_column(columns: Columns, name: str) -> Column | None:
    """The column with this title, or the one that was added for a list of this name."""
    titled = (column for column in columns if folded(column.title) == folded(name))
    return next(titled, None) or columns.find(_column_id(name))


def with_lists(columns: Columns, lists: Sequence[str], filled: Collection[str]) -> Columns:
    """Each of the `filled` lists that fits no column gets one, after that of the list to its left."""
    left = columns.with_role(Role.BACKLOG) or columns.all[0]
    for name in lists:
        title, role = shortened(printable(one_line(name)), 80), status_names.role_of(name)
        if column := own_column(columns, name) or (columns.with_role(role) if role else None):
            left = column
        elif title and name in filled and role != status_names.CANCELLED:
            at, left = columns.all.index(left) + 1, Column(_column_id(name), title)
            columns = Columns((*columns.all[:at], left, *columns.all[at:]))
    return columns
