"""`kanban board`: the columns side by side, or one under another where the terminal is narrow."""

import sys
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from kanban_desktop.model.card import DEFAULT_PRIORITY, short_id
from kanban_desktop.model.text import printable, shortened
from kanban_desktop.model.vocabulary import Tone

_NARROWEST = 18
_STYLES = {
    Tone.QUIET: "dim",
    Tone.ACCENT: "blue",
    Tone.GOOD: "green",
    Tone.WARNING: "yellow",
    Tone.BAD: "red",
}


def _heading(column: dict[str, Any]) -> Text:
    limit = "" if column["wip_limit"] is None else f"/{column['wip_limit']}"
    return Text.assemble((printable(column["title"]), "bold"), (f" {column['count']}{limit}", "dim"))


def _parts(task: dict[str, Any]) -> list[Text]:
    """Text, not str: rich would read a title's brackets as markup."""
    facts = short_id(task["id"])
    if task["priority"] != DEFAULT_PRIORITY:
        facts += f" P{task['priority']}"
    state = f"{task['holder_name']} · {task['progress']}%" if task["holder_name"] else task["standing"]
    parts = ((facts, "dim"), (shortened(task["title"], 100), ""), (state, _STYLES[task["tone"]]))
    return [Text(printable(text), style) for text, style in parts if text]


def _cards(column: dict[str, Any], within: str, between: str) -> Text:
    more = [Text(f"and {column['more']:,} more", "dim")] if column["more"] else []
    return Text(between).join([*(Text(within).join(_parts(task)) for task in column["tasks"]), *more])


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # rich would exit with 1.
        raise BrokenPipeError


def draw(board: dict[str, Any], *, plain: bool) -> None:
    console, columns = _Console(color_system=None if plain else "auto"), board["columns"]
    console.print(Text(printable(board["project"]), "bold"))
    if sys.stdout.isatty() and console.width >= _NARROWEST * len(columns):
        table = Table(box=box.ROUNDED, expand=True, border_style="dim")
        for column in columns:
            table.add_column(_heading(column), ratio=1, overflow="fold")
        table.add_row(*(_cards(column, "\n", "\n\n") for column in columns))
        console.print(table)
        return
    for column in columns:
        cards = _cards(column, "  ", "\n  ")
        console.print(Text.assemble("\n", _heading(column), "\n  " if cards else "", cards), soft_wrap=True)
