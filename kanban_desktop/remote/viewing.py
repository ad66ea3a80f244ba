"""What a window needs of a server's board beyond `Board`. It brings none of the client's heavy imports."""

import threading
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from kanban_desktop.model.card import Summary
from kanban_desktop.model.message import Message

if TYPE_CHECKING:
    from kanban_desktop.ops.queries import CardDetail

READ_ONLY = Message("The board is read-only until its server is back.")


class Viewer(NamedTuple):
    """A person who opens a board in order to look at it."""

    # Set, they no longer wait for it to open.
    has_left: threading.Event


@runtime_checkable
class KeepsCopy(Protocol):
    def copied_detail(self, card: Summary) -> "CardDetail | None":
        """Blocks. What is kept here of a card whose server is away: to show, and never to act on."""
