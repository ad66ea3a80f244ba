"""Reading CSV, by itself or in a zip such as Vibe Kanban's export."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kanban_desktop.imports import column_mapping, jira_reader, linear_reader, source_files, stray_rows
from kanban_desktop.imports.drafts import ImportBatch, ImportKind, check_count, folded
from kanban_desktop.imports.source_table import SourceTable
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, counted, one_line, quoted, some
from kanban_desktop.store.disk import MAX_FILE_BYTES

# The first is in no table. It reads one of a single column, whose cells may hold any of the others unquoted.
_DELIMITERS = "\x1f,;\t|"
_DECLARED = re.compile(r'\s*"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")
# How far down the headings are looked for, past a title or a comment.
_TOP_ROWS, _TOP_CHARACTERS = 20, 1_000_000
# Jira adds a column for each comment, link and watcher of the issue that has the most.
_MAX_COLUMNS = 20_000


class _Layout(NamedTuple):
    delimiter: str
    # How many filled rows stand above the headings.
    above: int
    headings: list[str]


class _Row(NamedTuple):
    # The number of its first.
    line: int
    # Without the empty ones at the end, which `width` counts.
    cells: list[str]
    width: int


def _rows(text: str, delimiter: str, name: str) -> Iterator[_Row]:
    """The rows that have something in them."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    # Strict, or a quote that is never closed would swallow every row after it.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in filter(None, reader):
            width = len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            # A table that was copied from a chat has a code fence around it.
            if cells and not (len(cells) == 1 and _FENCE.fullmatch(cells[0])):
                yield _Row(line, cells, width)
            line = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise UsageError(
                Message(
                    "{name}, line {line}: a cell is over the limit of 2 MB for a card.",
                    name=name,
                    line=f"{line:,}",
                )
            ) from None
        raise UsageError(
            Message(
                "{name}, line {line}: a quoted cell is not closed, or has text after its closing "
                'quote. A quote inside a cell is written twice ("").',
                name=name,
                line=f"{line:,}",
            )
        ) from None


def _layout(text: str, delimiters: str, corrections: Mapping[str, str]) -> _Layout | None:
    """The delimiter and the row that give the most headings which we know."""
    known = column_mapping.KNOWN | {folded(heading) for heading in corrections.values() if heading}
    found: list[tuple[tuple[int, bool, int, int, bool], _Layout]] = []
    for delimiter in delimiters:
        with suppress(UsageError):
            for above, (_, cells, _) in enumerate(
                islice(_rows(text[:_TOP_CHARACTERS], delimiter, ""), _TOP_ROWS)
            ):
                fitting = len(known.intersection(map(folded, cells)))
                # One familiar word further down is more likely a card than the headings.
                score = fitting if fitting > 1 or not above else 0
                names = [one_line(cell) or f"Column {number}" for number, cell in enumerate(cells, 1)]
                is_split = set(cells[-1]).isdisjoint(_DELIMITERS)
                rank = (score, len(cells) > 1, -above, len(cells), is_split)
                found.append((rank, _Layout(delimiter, above, names)))
    return max(found, key=lambda ranked: ranked[0])[1] if found else None


def looks_like_one(text: str) -> bool:
    layout = _layout(text, _DELIMITERS, {})
    return bool(_DECLARED.match(text) or (layout and "title" in column_mapping.mapped(layout.headings, {})))


def _tracker(headings: list[str], named: str) -> str:
    if linear_reader.is_export(headings):
        return ImportKind.LINEAR
    if jira_reader.is_export(headings):
        return ImportKind.JIRA
    return "" if named == ImportKind.CSV else named


def _mapping(headings: list[str], corrections: Mapping[str, str], tracker: str) -> dict[str, str]:
    guesses = jira_reader.guesses(headings) if tracker == ImportKind.JIRA else {}
    taken = set(map(folded, corrections.values()))
    free = {field: heading for field, heading in guesses.items() if folded(heading) not in taken}
    return column_mapping.mapped(headings, {**free, **corrections})


def _add_drafts(batch: ImportBatch, table: SourceTable) -> None:
    if batch.tracker == ImportKind.JIRA:
        reader = jira_reader.JiraReader(table)
        batch.drafts = reader.drafts()
        batch.warnings += reader.warnings()
    elif batch.tracker == ImportKind.LINEAR:
        batch.drafts = linear_reader.drafts_of(table)
    else:
        for row in table.rows:
            batch.drafts.append(draft := table.draft(row))
            draft.extras += table.rest(row)
    batch.warnings += table.dates.warnings()
    batch.has_ambiguous_dates = table.dates.is_unsettled


def _left_out(rows: list[_Row]) -> str:
    return Message(
        "What is on line {lines} is left out, since it has no title or does not fit the headings: {cells}.",
        lines=some([f"{row.line:,}" for row in rows]),
        cells=some([quoted(" ".join(filter(None, row.cells))) for row in rows]),
    )


def read(
    content: source_files.SourceContent,
    corrections: Mapping[str, str],
    kind: str = ImportKind.CSV,
    date_order: str = "",
) -> ImportBatch:
    """A refusal for want of a title has the `headings` and the `mapping`, so that it can be corrected."""
    batch = ImportBatch(ImportKind.CSV, content.name, [])
    if content.is_zip:
        content, others = source_files.table_in_zip(content)
        if others:
            batch.warnings.append(
                Message(
                    "Only {name} is imported from the zip, not {others}.",
                    name=content.name,
                    others=some(others),
                )
            )
    text, delimiters = content.text(source_files.AS_CSV), _DELIMITERS
    if declared := _DECLARED.match(text):
        text, delimiters = "\n" + text[declared.end() :], declared[1]
    if not (layout := _layout(text, delimiters, corrections)):
        next(_rows(text, delimiters[0], content.name), None)
        raise UsageError(Message("{name} has no row of headings.", name=content.name))
    names = layout.headings
    if len(names) > _MAX_COLUMNS:
        raise UsageError(
            Message(
                "{name} is over the limit of {count} columns.",
                name=content.name,
                count=f"{_MAX_COLUMNS:,}",
            )
        )
    batch.tracker = _tracker(names, kind)
    batch.headings, batch.mapping = list(dict.fromkeys(names)), _mapping(names, corrections, batch.tracker)
    if "title" not in batch.mapping:
        raise UsageError(
            Message(
                "No column of {name} is known to hold the titles. Its headings are {names}.",
                name=content.name,
                names=some(names, 30),
            ),
            hint="Name one with --map title=HEADING.",
            headings=batch.headings,
            mapping=batch.mapping,
        )
    # Counted first, since making drafts of too many rows takes far longer than refusing them.
    for count, _ in enumerate(_rows(text, layout.delimiter, content.name)):
        check_count(count - layout.above)
    rows = _rows(text, layout.delimiter, content.name)
    *above, heading_row = islice(rows, layout.above + 1)
    if above:
        passed_over = some([quoted(" ".join(row.cells)) for row in above])
        batch.warnings.append(
            Message(
                "Passed over {rows} above the headings: {cells}.",
                rows=counted(len(above), "row", "rows"),
                cells=passed_over,
            )
        )
    body = [
        row._replace(cells=[block(cell).strip() for cell in row.cells])
        for row in rows
        if row.cells != heading_row.cells or len(row.cells) == 1
    ]
    if batch.tracker == ImportKind.JIRA:
        body = [row for row in body if not jira_reader.is_footer(row.cells)]
    table = SourceTable(names, [row.cells for row in body], batch.mapping, corrections, date_order)
    short = {number for number, row in enumerate(body) if row.width < len(names)}
    if stray := stray_rows.found_in(table, short, is_export=bool(batch.tracker)):
        batch.warnings.append(_left_out([body[number] for number in sorted(stray)]))
        body = [row for number, row in enumerate(body) if number not in stray]
        table = SourceTable(names, [row.cells for row in body], batch.mapping, corrections, date_order)
    _add_drafts(batch, table)
    if long_lines := [f"{row.line:,}" for row in body if len(row.cells) > len(names)]:
        batch.warnings.append(
            Message(
                "There are more cells than headings on line {lines}. The rest go into Activity; a "
                "cell that holds the separator needs quotes.",
                lines=some(long_lines),
            )
        )
    return batch
