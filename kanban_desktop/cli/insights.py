"""`kanban insights`. It has a module of its own so that no other command loads the figures."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from kanban_desktop.api.call_steps import CallResult
from kanban_desktop.cli import output
from kanban_desktop.cli.operation_commands import operation_handler
from kanban_desktop.cli.reply_texts import Json, section
from kanban_desktop.insights import figures
from kanban_desktop.model.card import short_id
from kanban_desktop.model.clock import in_words
from kanban_desktop.model.text import counted, printable


def _age(card: Json) -> str:
    plus = "+" if card["at_least"] else ""
    return f"{short_id(card['id'])}  {in_words(card['age_ms'])}{plus}  {card['title']}"


def _wait(wait: Json) -> str:
    if not wait["count"]:
        return ""
    return f"{wait['kind']}: {in_words(wait['total_ms'])}, {counted(wait['count'], 'time', 'times')}"


def _score(agent: Json) -> str:
    spent = f"{counted(agent['dispatches'], 'dispatch', 'dispatches')} in {in_words(agent['total_ms'])}"
    passed = f"{agent['first_try_passed']} of {agent['first_tries']} first tries passed"
    fared = f"{passed}, {agent['rework']} sent back"
    return f"{agent['agent']}, {agent['model'] or 'default model'}: {spent}, {fared}"


def _lines(found: Json) -> Iterator[str]:
    cycle, forecast, few = found["cycle_time"], found["forecast"], "too little history"
    finished = counted(found["throughput"]["total"], "card", "cards")
    yield f"In {counted(found['days'], 'day', 'days')} of history, {finished} finished."
    times = (f"{share}% within {in_words(cycle[f'p{share}_ms'])}" for share in (50, 85, 95))
    measured = counted(cycle["count"], "card", "cards")
    yield f"Cycle time, of {measured}: {', '.join(times) if cycle['enough'] else few}."
    dates = ", ".join(f"{share}% by {forecast[f'p{share}'] or 'more than ten years'}" for share in (50, 85))
    if forecast["open"]:
        cards = counted(forecast["open"], "open card", "open cards")
        yield f"Forecast for {cards}: {dates if forecast['enough'] else few}."
    yield from section(f"Oldest of {len(found['ageing']):,} in progress", map(_age, found["ageing"][:10]))
    yield from section("Waiting for a person", map(_wait, found["waiting"]))
    yield from section("Agents", map(_score, found["agents"]))


def _print(options: Namespace, reply: CallResult) -> None:
    if options.csv:
        from kanban_desktop.insights import csv_export

        sys.stdout.write(printable(csv_export.as_csv(csv_export.rows_of(reply.data))))
    else:
        output.emit(options, reply.data, "" if options.json else "\n".join(_lines(reply.data)))


run = operation_handler(figures.insights, _print)
