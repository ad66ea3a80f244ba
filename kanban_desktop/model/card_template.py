"""What a new card starts from. A template has no field that could mark work as done, checked or allowed."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from kanban_desktop.model import criteria
from kanban_desktop.model.card import DEFAULT_PRIORITY, Assignee, Card
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.recurrence import Recurrence
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import Role

# It is part of the ids of recurring cards.
_LONGEST_NAME = 40
_DATE = "{date}"


@dataclass(frozen=True)
class CardTemplate:
    name: str
    title: str = ""
    # Blank is Ready.
    column: str = ""
    assignee: Assignee | None = None
    priority: int = DEFAULT_PRIORITY
    labels: tuple[str, ...] = ()
    estimate_ms: int = 0
    on_hold: bool = False
    description: str = ""
    criteria: str = ""
    repeat: Recurrence | None = None
    # No card recurs for a day before this one.
    starts: date | None = None
    # Blank for one that comes with the app.
    file: str = ""

    def column_in(self, columns: Columns) -> Column:
        if not self.column:
            return columns.with_role(Role.READY) or columns.all[0]
        if self.column == Role.BACKLOG and not columns.find(self.column):
            return columns.all[0]
        return starting_column(columns, self.column)

    def card(self, card_id: str, day: date) -> Card:
        """Without a place on the board."""

        def dated(text: str) -> str:
            return text.replace(_DATE, day.isoformat())

        return Card(
            card_id,
            dated(self.title),
            assignee=self.assignee,
            priority=self.priority,
            labels=self.labels,
            estimate_ms=self.estimate_ms,
            on_hold=self.on_hold,
            description=dated(self.description),
            criteria=dated(unticked(self.criteria)),
        )


class BrokenTemplate(NamedTuple):
    name: str
    file: str
    cause: str

    @property
    def words(self) -> str:
        return Message("The template {file} cannot be used: {cause}", file=self.file, cause=self.cause)


def starting_column(columns: Columns, name: str) -> Column:
    column = columns.named(name)
    if column != columns.all[0] and (
        columns.past_ready(column) or column.acts_as in (Role.VERIFY, Role.DONE)
    ):
        raise UsageError(
            Message("A template's cards start in Backlog or Ready, not in {column}.", column=column.title)
        )
    return column


def template_name(text: str) -> str:
    """One spelling for all the ways in which people and file systems write it."""
    name = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))
    if not 0 < len(name) <= _LONGEST_NAME:
        raise UsageError(
            Message(
                "A template's name is 1 to 40 letters, digits and hyphens, not {text}.", text=quoted(text)
            )
        )
    return name


def unticked(section: str) -> str:
    for number, item in enumerate(criteria.listed(section), 1):
        if item.done:
            section = criteria.changed(section, number, item.text, done=False)
    return section


def is_blank_form(description: str) -> bool:
    """Headings with nothing under them. They pass for a definition, so an agent would build from them."""
    lines = [line for line in description.split("\n") if line.strip()]
    return bool(lines) and all(re.match(r"#{1,6} ", line) for line in lines)


def _built_in(name: str, headings: tuple[str, ...], checks: tuple[str, ...]) -> CardTemplate:
    return CardTemplate(
        name,
        labels=(name,),
        description="\n\n".join(f"### {heading}" for heading in headings),
        criteria=criteria.added("", checks),
    )


BUILT_IN = (
    _built_in(
        "bug",
        ("Steps to reproduce", "What should happen", "What happens instead"),
        ("The steps no longer show the fault", "A test fails without the fix, and passes with it"),
    ),
    _built_in(
        "feature",
        ("Who needs it, and why", "What it does", "What it leaves out"),
        ("It does what the description says", "Tests cover the new behaviour", "The docs describe it"),
    ),
    _built_in(
        "chore",
        ("What to do", "Why now"),
        ("The work in the description is done", "Behaviour is unchanged, and the existing tests pass"),
    ),
)
