"""Figures as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def _as_text(cell: object) -> object:
    """A spreadsheet would run a title that begins like a formula."""
    is_live = isinstance(cell, str) and (cell.lstrip().startswith(_FORMULA) or cell.startswith(("\t", "\r")))
    return f"'{cell}" if is_live else cell


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    # All text is quoted, or a spreadsheet that splits at semicolons would find a formula after one.
    csv.writer(out := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(
        map(_as_text, row) for row in rows
    )
    return out.getvalue()


def rows_of(figures: dict[str, Any]) -> Iterator[Sequence[object]]:
    """One value on each row, so that all figures fit one table."""
    yield "figure", "of", "name", "measure", "value"
    flow, cycle, finished, forecast = (
        figures[key] for key in ("flow", "cycle_time", "throughput", "forecast")
    )
    for column in flow["columns"]:
        yield from (
            ("flow", day, column["title"], "cards", n)
            for day, n in zip(flow["days"], column["counts"], strict=True)
        )
    yield from (
        ("throughput", day, "", "cards", n)
        for day, n in zip(finished["days"], finished["counts"], strict=True)
    )
    yield from (("cycle_time", "all", "", key, cycle[key]) for key in ("count", "p50_ms", "p85_ms", "p95_ms"))
    yield from (("cycle_time", card["id"], card["title"], "ms", card["ms"]) for card in cycle["cards"])
    yield from (("ageing", card["id"], card["title"], "age_ms", card["age_ms"]) for card in figures["ageing"])
    yield from (("forecast", "open cards", "", key, forecast[key]) for key in ("open", "p50", "p85"))
    for wait in figures["waiting"]:
        yield from (("waiting", wait["kind"], "", key, value) for key, value in wait.items() if key != "kind")
    for agent in figures["agents"]:
        measures = (key for key in agent if key not in ("agent", "model"))
        yield from (("agents", agent["agent"], agent["model"], key, agent[key]) for key in measures)
