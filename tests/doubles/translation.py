"""A language that needs no catalog: the app's words in capitals, and anybody else's as they are."""

import re

from kanban_desktop.model.message import Message


def _translated(template):
    return re.sub(r"\{\w+\}|[^{]+", lambda part: part[0] if part[0][0] == "{" else part[0].upper(), template)


def in_capitals(text):
    return text.rendered(_translated) if isinstance(text, Message) else text
