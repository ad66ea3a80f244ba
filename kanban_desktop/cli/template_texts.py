"""What the `kanban template` commands print."""

from argparse import Namespace
from collections.abc import Iterator

from kanban_desktop.api.call_steps import CallResult
from kanban_desktop.cli import output, printers
from kanban_desktop.cli.reply_texts import Json
from kanban_desktop.model.card import short_id
from kanban_desktop.model.card_template import is_blank_form


def _schedule(template: Json) -> str:
    if not template["repeat"]:
        return ""
    waits = f", once {short_id(template['waits_for'])} is finished" if template["waits_for"] else ""
    return f"{template['repeat']}; next {template['next']}{waits}"


def _warn_of_unreadable(found: Json) -> None:
    for one in found["unreadable"]:
        output.warn(one["message"])


def print_listed(options: Namespace, reply: CallResult) -> None:
    templates = reply.data["templates"]
    width = max((len(one["name"]) for one in templates), default=0)
    rows = (
        (one["name"].ljust(width), "(built in)" if one["built_in"] else one["title"], _schedule(one))
        for one in templates
    )
    output.emit(options, reply.data, "\n".join("  ".join(filter(None, row)).rstrip() for row in rows))
    _warn_of_unreadable(reply.data)


def print_used(options: Namespace, reply: CallResult) -> None:
    printers.print_changed(options, reply)
    if is_blank_form((card := reply.result.card).description) and not options.json:
        output.warn(
            "Its description has only headings, so it is on hold. "
            f"Fill it in, and then run `kanban task unhold {short_id(card.id)}`."
        )


def print_due(options: Namespace, reply: CallResult) -> None:
    lines = [f"{one['id']}  {one['title']}" for one in reply.data["created"]]
    lines += (f"Deleted {one}: another clone's card for it is still open." for one in reply.data["removed"])
    output.emit(options, reply.data, "\n".join(lines) or "No card is due.")
    _warn_of_unreadable(reply.data)


def saved(template: Json) -> Iterator[str]:
    yield f"Saved the template {template['name']}."
    if template["repeat"]:
        yield f"It recurs {_schedule(template)}."


def removed(found: Json) -> Iterator[str]:
    yield f"Removed the template {found['name']}. Its file is kept as {found['kept_as']}."
