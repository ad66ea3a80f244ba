"""Values of the model in the window's language, with what is somebody's own left as it is."""

from collections.abc import Sequence

from kanban_desktop.loop.status import STAGE_NAMES
from kanban_desktop.model.card import Assignee
from kanban_desktop.model.event_text import who
from kanban_desktop.model.events import Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.status_line import CardStatusLine
from kanban_desktop.model.text import some
from kanban_desktop.model.vocabulary import Stage
from kanban_desktop.ui.language import translate


def translated_status(now: CardStatusLine) -> CardStatusLine:
    return CardStatusLine(now.state, translate(now.text), now.tone, translate(now.detail))


def stage_title(stage: str) -> str:
    name = Message("landing") if stage == Stage.LANDING else STAGE_NAMES.get(stage, stage)
    return translate(name).capitalize()


def assignee_name(assignee: Assignee) -> str:
    return assignee.name or translate(assignee.label)


def actor_name(actor: Actor, reader: Actor) -> str:
    return translate(who(actor, reader))


def file_names(paths: Sequence[str], most: int = 8) -> str:
    return translate(some(paths, most))
