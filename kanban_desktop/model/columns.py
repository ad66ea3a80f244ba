"""A board's columns, and what their roles mean."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kanban_desktop.model.by_value import ByValue
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import Role, Status

ROLES, STATUSES = tuple(Role), tuple(Status)
_STATUS_OF_ROLE = {
    Role.BACKLOG: Status.BACKLOG,
    Role.READY: Status.TODO,
    Role.IN_PROGRESS: Status.DOING,
    Role.VERIFY: Status.REVIEW,
    Role.DONE: Status.DONE,
    Role.CUSTOM: Status.DOING,
}


class Column(NamedTuple):
    id: str
    title: str
    role: Role = Role.CUSTOM
    wip_limit: int | None = None
    minimum: int | None = None
    # The loop keeps its hands off the cards in it.
    on_hold: bool = False

    @property
    def acts_as(self) -> Role:
        # Boards made before MWNN Kanban had a verify role rely on the title.
        return Role.VERIFY if self.role == Role.CUSTOM and "verify" in self.title.lower() else self.role

    @property
    def status(self) -> Status:
        return _STATUS_OF_ROLE[self.acts_as]

    def has_room(self, count: int) -> bool:
        return self.wip_limit is None or count < self.wip_limit


@dataclass(frozen=True, eq=False, repr=False)
class Columns(ByValue):
    """From left to right."""

    all: tuple[Column, ...]

    def __iter__(self) -> Iterator[Column]:
        return iter(self.all)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        """Later entries win: an id over a title, a title over a role, the left column over the right."""
        names: dict[str, Column] = {}
        for attribute in ("status", "acts_as", "title", "id"):
            names |= {getattr(column, attribute).casefold(): column for column in reversed(self.all)}
        return names | {column.id: column for column in self.all}

    def find(self, name: str) -> Column | None:
        """The column with this id, title, role or status. People type any of them into card files."""
        return self._by_name.get(name) or self._by_name.get(name.casefold())

    def named(self, name: str) -> Column:
        if column := self.find(name):
            return column
        titles = ", ".join(column.title for column in self.all)
        raise UsageError(
            Message("There is no column {name}. The columns are {titles}.", name=quoted(name), titles=titles)
        )

    def showing(self, name: str) -> Column:
        """Where a card appears: in the first column, if its own does not exist."""
        return self._by_name.get(name) or self.find(name) or self.all[0]

    def names_of(self, column: Column) -> list[str]:
        return [name for name, found in self._by_name.items() if found.id == column.id]

    def with_role(self, role: str, *, after: Column | None = None) -> Column | None:
        start = self.all.index(after) + 1 if after else 0
        return next((column for column in self.all[start:] if column.acts_as == role), None)

    def is_at_rest(self, column: Column) -> bool:
        """Done, or a column of the person's own after it, such as Shipped or Icebox."""
        done = self.with_role(Role.DONE)
        after_done = done is not None and self.all.index(column) > self.all.index(done)
        return column.role == Role.DONE or (column.acts_as == Role.CUSTOM and after_done)

    def past_ready(self, column: Column) -> bool:
        if column.acts_as == Role.CUSTOM:
            ready = self.with_role(Role.READY)
            return ready is not None and self.all.index(column) > self.all.index(ready)
        return column.acts_as not in (Role.BACKLOG, Role.READY)


DEFAULT_COLUMNS = Columns(
    (
        Column("col-backlog", "Backlog", Role.BACKLOG),
        Column("col-ready", "Ready", Role.READY, minimum=3),
        Column("col-in-progress", "In Progress", Role.IN_PROGRESS),
        Column("col-verify", "Verify", Role.VERIFY),
        Column("col-done", Message("Done"), Role.DONE),
    )
)
