"""What is sent, and how a card's words are kept from meaning anything to a chat."""

import re
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import printable


class NoticeKind(StrEnum):
    QUESTION = "question"
    PERMISSION = "permission"
    FAILURE = "failure"
    NO_WORK = "no-work"
    BRIEF = "brief"


KIND_NAMES = {
    NoticeKind.QUESTION: Message("Questions"),
    NoticeKind.PERMISSION: Message("Permission requests"),
    NoticeKind.FAILURE: Message("Failures"),
    NoticeKind.NO_WORK: Message("No work"),
    NoticeKind.BRIEF: Message("The brief"),
}


class PhoneNotice(NamedTuple):
    # An address that wants any of these gets it: a failed run's brief is also a failure.
    kinds: tuple[NoticeKind, ...]
    title: str
    body: str


# Chats ping on `@everyone`, `<!channel>` and `<at>`, and have no escape in common. Escaping is not enough
# either: apprise turns even `!channel&gt;` into a ping for Slack. The full-width forms only look alike.
_LOOK_ALIKES = str.maketrans("@<>", "＠＜＞")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")


def inert(text: str) -> str:
    """With no mention, no tag, and no link or picture that hides its address."""
    text = printable(text).translate(_LOOK_ALIKES)
    return _ENTITY_START.sub("＆", text).replace("](", "] (")
