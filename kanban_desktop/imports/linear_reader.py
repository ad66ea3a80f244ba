"""What is particular to Linear's CSV export."""

import re
from collections.abc import Sequence

from kanban_desktop.imports import described_criteria, status_names
from kanban_desktop.imports.drafts import CardDraft, StatusCategory, folded
from kanban_desktop.imports.source_table import SourceTable

# Linear puts an apostrophe before text that a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?=[-+=@<>＜＞＝≤≥≠±÷×∑√∏])")
# Teams name their own statuses, but Linear stamps a date as an issue enters each kind.
_CATEGORY_OF_DATE = {
    "canceled": StatusCategory.CANCELLED,
    "completed": StatusCategory.DONE,
    "started": StatusCategory.STARTED,
}
_BOOKKEEPING = {"projectid", "projectmilestoneid", "uuid", "timeinstatusminutes"}


def is_export(headings: Sequence[str]) -> bool:
    names = set(map(folded, headings))
    return {"team", "title"} <= names and not names.isdisjoint({"cyclenumber", "cyclename", "canceled"})


def _category(table: SourceTable, row: list[str]) -> StatusCategory | None:
    stamped = (category for name, category in _CATEGORY_OF_DATE.items() if table.under(row, name))
    is_known = status_names.role_of(table.field(row, "status"))
    return next(stamped, None if is_known else StatusCategory.UNSTARTED)


def _draft(table: SourceTable, guarded: list[str]) -> CardDraft:
    row = [_GUARD.sub("", cell) for cell in guarded]
    draft = table.draft(row)
    draft.category, draft.is_archived = _category(table, row), bool(table.under(row, "archived"))
    draft.extras += [cell for cell in table.rest(row) if folded(cell.heading) not in _BOOKKEEPING]
    described_criteria.take(draft)
    return draft


def drafts_of(table: SourceTable) -> list[CardDraft]:
    return [_draft(table, row) for row in table.rows]
