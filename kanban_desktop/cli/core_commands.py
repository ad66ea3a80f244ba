"""The rows of the command table that agents call constantly. These run without loading the rest."""

from argparse import SUPPRESS
from collections.abc import Iterator
from functools import cache

from kanban_desktop.cli import printers
from kanban_desktop.cli.command_rows import CliCommand, argument, group, switch
from kanban_desktop.cli.operation_commands import operation_command
from kanban_desktop.ops import queries

TASK = group("task", "Add, claim, change and list cards.")
CORE_READS = (
    operation_command(
        queries.show,
        printers.print_detail,
        extra=[
            switch("--timeline", "add its events"),
            argument("--tail", type=int, metavar="N", help="add its last N events"),
            switch("--body", SUPPRESS),
        ],
        more_arguments=printers.events_wanted,
    ),
    operation_command(queries.list_cards),
    operation_command(queries.ready_cards),
    operation_command(queries.search),
)


@cache
def core_writes() -> tuple[CliCommand, ...]:
    from kanban_desktop.ops import cards, notes

    return operation_command(cards.add), operation_command(cards.edit), operation_command(notes.note)


def core_tables() -> Iterator[tuple[CliCommand, ...]]:
    """The reads come first, so that they do not load the writes."""
    yield TASK, *CORE_READS
    yield TASK, *core_writes()
