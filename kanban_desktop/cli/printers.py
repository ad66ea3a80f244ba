"""Prints the replies whose look depends on the terminal or on a flag. `reply_texts.py` has the others.

What a list in JSON does not need is imported where it is used.
"""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import cache

from kanban_desktop.api.call_steps import CallResult, RecordsText
from kanban_desktop.cli.output import emit, print_utf8, warn
from kanban_desktop.model.card import labelled_values, short_id
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.snapshot import status_of
from kanban_desktop.model.spending import Spending
from kanban_desktop.model.text import printable, shortened
from kanban_desktop.ops import task_json
from kanban_desktop.ops.queries import CardDetail, CardListing


def print_changed(options: Namespace, reply: CallResult) -> None:
    from kanban_desktop.model import pull_request

    task, found = reply
    lines = [f"{found.card.id}  {task['column_title']}  {found.card.title}"]
    if found.card.on_hold:
        lines.append("It is on hold.")
    if task["holder_name"]:
        lines.append(f"Held by {task['holder_name']}, at {task['progress']}%.")
    if task.get("worktree"):
        lines.append(f"Its work is in {task['worktree']}. Go on there.")
    if task.get("unblocked"):
        lines.append(f"No longer waiting: {', '.join(task['unblocked'])}")
    if task.get("landing"):
        lines.append(f"Landed. {task['landing']['text']}")
    if pull_request.waits(found.card):
        lines.append(f"It waits for its pull request: {found.card.pull_request}")
    emit(options, task, "\n".join(lines))


def _is_plain(options: Namespace) -> bool:
    return bool(options.no_color or os.environ.get("NO_COLOR"))


def events_wanted(options: Namespace) -> dict[str, int | None]:
    if options.tail is not None and options.tail < 1:
        raise UsageError("--tail takes a number from 1.")
    return {"last_events": options.tail or (None if options.timeline else 0)}


def print_detail(options: Namespace, reply: CallResult) -> None:
    from kanban_desktop.cli import reply_texts
    from kanban_desktop.model import activity
    from kanban_desktop.model.event_text import describe_event

    task = reply.data
    found: CardDetail = reply.result
    card, events = found.card, found.events if options.timeline or options.tail else None
    facts = {
        "Id": card.id,
        "Column": f"{found.columns.showing(card.column).title} ({status_of(found.summary, found.columns)})",
        "Priority": f"P{card.priority}",
        "Assignee": card.assignee.label if card.assignee else "",
        "Labels": ", ".join(card.labels),
        "Waits for": ", ".join(card.depends_on),
        "Part of": f"{card.parent}  {found.ancestors[0].title}" if found.ancestors else card.parent,
        "On hold": "yes" if card.on_hold else "",
        "Held by": found.lease.holder if found.lease else "",
        "Progress": f"{task['progress']}%" if task["progress"] else "",
        "Plan": task["plan_id"],
        "Cancelled": card.cancelled,
        "Forced by": card.forced,
        "Blocked": "\n           ".join(card.questions) or card.blocked,
        "Stopped": card.stopped,
        "Checks": card.proof,
        "Lands on": f"{card.lands_on}  {card.changed}".strip() if card.lands_on else "",
        "Used": Spending.from_json(task).in_words(),
        "Refused": "\n           ".join(task["refused"]),
        **dict(labelled_values(card)),
    }
    event_lines = ((event, describe_event(event, found.columns)) for event in events or ())
    sections = {
        "Description": card.description,
        "Acceptance criteria": card.criteria,
        "Children": "\n".join(f"{one['id']}  {one['status']:<9}  {one['title']}" for one in task["children"]),
        "Attachments": "\n".join(reply_texts.attachments(task)),
        "Activity": card.activity,
        "Timeline": "\n".join(
            f"{activity.iso(event.at)}  {line.who} {line.what}" for event, line in event_lines
        ),
    }
    lines = [card.title, "", *(f"{name:<10} {value}" for name, value in facts.items() if value)]
    lines += (f"\n## {name}\n{text}" for name, text in sections.items() if text)
    timeline = (
        {} if events is None else {"timeline": [task_json.event_record(one, found.columns) for one in events]}
    )
    emit(options, task | timeline, "\n".join(lines))
    if found.skipped_events:
        warn(f"{found.skipped_events} lines of its journal cannot be read, and were passed over.")


@cache
def _short_name(name: str) -> str:
    return shortened(name, 16)


def _rows(found: CardListing) -> Iterator[tuple[str, ...]]:
    from kanban_desktop.model.status_line import status_line_of

    for card in found.cards:
        lease = found.board.leases.get(card.id)
        yield (
            short_id(card.id),
            found.board.column_of(card).title,
            f"P{card.priority}",
            _short_name(lease.holder if lease else card.assignee.label if card.assignee else "-"),
            card.title,
            status_line_of(found.board, card).text,
        )


def _table(rows: Iterable[tuple[str, ...]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("Id", "Column", "", "Assignee", "Title", "", box=None, pad_edge=False)
    for row in rows:
        # Text, not str: rich would read a title's brackets as markup.
        styles = ("dim", "", "dim", "", "bold", "yellow")
        table.add_row(*(Text(printable(cell), style) for cell, style in zip(row, styles, strict=True)))
    Console().print(table)


def print_listing(options: Namespace, reply: CallResult) -> None:
    found: CardListing = reply.result
    if options.json:
        text: RecordsText = reply.data
        print_utf8(text())
    elif not found.cards:
        warn("No card fits.")
    elif sys.stdout.isatty() and not _is_plain(options):
        _table(_rows(found))
    else:
        print(printable("\n".join("\t".join(row).rstrip() for row in _rows(found))))
    if len(found.cards) < found.total:
        warn(f"Showing {len(found.cards):,} of {found.total:,} cards. `--limit 0` shows all.")
    for card in found.board.files.values():
        if card.broken or card.file in found.board.twinned:
            from kanban_desktop.model.status_line import status_line_of

            warn(status_line_of(found.board, card).detail)


def print_board(options: Namespace, reply: CallResult) -> None:
    if options.json:
        emit(options, reply.data, "")
    else:
        from kanban_desktop.cli import board_drawing

        board_drawing.draw(reply.data, plain=_is_plain(options))


def print_snapshot(options: Namespace, reply: CallResult) -> None:
    emit(options, reply.data, reply.data["path"])
    for problem in reply.data["oversized"]:
        warn(f"Left out: {problem}")


def print_plan(options: Namespace, reply: CallResult) -> None:
    from kanban_desktop.cli import reply_texts

    plan = reply.data
    emit(options, plan, plan["body"] if options.raw else "\n".join(reply_texts.plan(plan)))
