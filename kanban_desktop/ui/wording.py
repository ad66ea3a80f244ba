"""Values of the model in the window's language, with what is somebody's own left as it is."""

from collections.abc import Sequence

from kanban_desktop.model.card import Assignee
from kanban_desktop.model.event_text import who
from kanban_desktop.model.events import Actor
from kanban_desktop.model.status_line import CardStatusLine
from kanban_desktop.model.text import one_line
from kanban_desktop.ui.language import tr, translate


def worded(now: CardStatusLine) -> CardStatusLine:
    # Why a card was cancelled is in a person's words.
    detail = now.detail if now.state == "cancelled" else translate(now.detail)
    return CardStatusLine(now.state, translate(now.text), now.tone, detail)


def assignee_name(assignee: Assignee) -> str:
    return assignee.name or translate(assignee.label)


def actor_name(actor: Actor, reader: Actor) -> str:
    name = who(actor, reader)
    return name if name == actor.name and actor.kind in ("person", "agent") else translate(name)


def file_names(paths: Sequence[str], most: int = 8) -> str:
    names = ", ".join(map(one_line, paths[:most]))
    return (
        tr("{names} and {count} more", names=names, count=f"{len(paths) - most:,}")
        if len(paths) > most
        else names
    )
