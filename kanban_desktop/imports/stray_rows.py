"""Rows that stand for no card: units under the headings, totals, and the pieces of a broken row."""

import re
from collections.abc import Collection

from kanban_desktop.imports import dates
from kanban_desktop.imports.card_ids import project_of
from kanban_desktop.imports.source_table import SourceTable

_UNIT = re.compile(r"\([^()]{1,30}\)|\[[^\[\]]{1,30}\]|-{2,}")
_OWN_ID = re.compile(r"[\w.#-]{0,30}\d[\w.-]{0,30}")
_NAMING = ("id", "title", "description")


def _is_of_units(row: list[str]) -> bool:
    filled = list(filter(None, row))
    return len(filled) > 1 and all(map(_UNIT.fullmatch, filled))


def _without_a_key(table: SourceTable, short: Collection[int]) -> set[int]:
    """A tracker gives each issue a key. A row that a person has added lacks one too, and stays."""
    keys = [table.field(row, "id") for row in table.rows]
    keyed = {number for number, key in enumerate(keys) if project_of(key)}
    # Otherwise the column holds some other kind of id.
    if not keyed or 3 * len(keyed) < sum(map(bool, keys)):
        return set()
    statuses = {table.field(table.rows[number], "status") for number in keyed} - {""}

    def is_added(number: int, row: list[str]) -> bool:
        created = table.field(row, "created")
        is_aligned = dates.is_date(created) or table.field(row, "status") in statuses
        # A line break in a cell without quotes leaves both halves of the row short.
        is_broken = number in short and number - 1 in short
        is_shifted = created or (keys[number] and not _OWN_ID.fullmatch(keys[number]))
        return bool(table.field(row, "title")) and (is_aligned or not (is_shifted or is_broken))

    return {number for number, row in enumerate(table.rows) if not (number in keyed or is_added(number, row))}


def found_in(table: SourceTable, short: Collection[int], *, is_export: bool) -> set[int]:
    """By their place in `table.rows`, as are the `short` ones, which have fewer cells than the headings."""
    found = {
        number
        for number, row in enumerate(table.rows)
        if not any(table.field(row, name) for name in _NAMING) or (number == 0 and _is_of_units(row))
    }
    return found | _without_a_key(table, short) if is_export else found
