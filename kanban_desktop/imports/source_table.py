"""A table's rows, and the draft that any row gives. A tracker's own reader adds to that."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kanban_desktop.imports.dates import DateReader
from kanban_desktop.imports.drafts import CardDraft, folded
from kanban_desktop.model import criteria
from kanban_desktop.model.criteria import Criterion

# A table may repeat their heading for each value, as Jira's does.
_LISTS = ("labels", "assignee", "depends_on", "criteria")


class Cell(NamedTuple):
    heading: str
    text: str


def items(text: str) -> list[str]:
    return [item for part in re.split(r"[,;\n]", text) if (item := part.strip())]


def criteria_in(text: str) -> list[Criterion]:
    lines = filter(None, map(str.strip, text.split("\n")))
    return [next(iter(criteria.listed(line)), Criterion(line, False)) for line in lines]


class SourceTable:
    def __init__(
        self,
        headings: list[str],
        rows: list[list[str]],
        mapping: Mapping[str, str],
        corrections: Mapping[str, str],
        date_order: str,
    ) -> None:
        self.headings, self.rows, self.mapping, self.corrections = headings, rows, mapping, corrections
        self._places = {
            field: [at for at, name in enumerate(headings) if name == heading][
                : None if field in _LISTS else 1
            ]
            for field, heading in mapping.items()
        }
        self._used = {at for taken in self._places.values() for at in taken}
        self._named: dict[str, list[int]] = defaultdict(list)
        for at, heading in enumerate(headings):
            self._named[folded(heading)].append(at)
        self.dates = DateReader(
            (self.field(row, name) for row in rows for name in ("created", "updated")),
            # Jira begins a comment with its date and a semicolon.
            (cell.text.partition(";")[0] for row in rows for cell in self.rest(row)),
            date_order,
        )

    def field(self, row: list[str], name: str) -> str:
        return "\n".join(row[at] for at in self._places.get(name, ()) if at < len(row)).strip()

    def under(self, row: list[str], *names: str) -> str:
        """The first filled cell under one of these folded headings."""
        places = (at for name in names for at in self._named.get(name, ()))
        return next((row[at] for at in places if at < len(row) and row[at]), "")

    def rest(self, row: list[str]) -> Iterator[Cell]:
        """The filled cells that no field takes."""
        for at, text in enumerate(row):
            if text and at not in self._used:
                yield Cell(self.headings[at] if at < len(self.headings) else f"Column {at + 1}", text)

    def draft(self, row: list[str]) -> CardDraft:
        """Without the cells of `rest`."""
        draft = CardDraft(
            key=self.field(row, "id"),
            title=self.field(row, "title"),
            description=self.field(row, "description"),
            criteria=criteria_in(self.field(row, "criteria")),
            status=self.field(row, "status"),
            priority=self.field(row, "priority"),
            labels=items(self.field(row, "labels")),
            assignees=items(self.field(row, "assignee")),
            needs=items(self.field(row, "depends_on")),
            parent=self.field(row, "parent"),
        )
        draft.created, draft.updated = self._date(draft, row, "created"), self._date(draft, row, "updated")
        return draft

    def _date(self, draft: CardDraft, row: list[str], name: str) -> str:
        if (moment := self.dates.iso(text := self.field(row, name))) is None:
            draft.extras.append((self.mapping[name], text))
        return moment or ""
