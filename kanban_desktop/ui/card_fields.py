"""What every field has in which a person writes about a card."""

from collections.abc import Callable

from kanban_desktop.ui.attachments.field_files import accept_files
from kanban_desktop.ui.parts.completion import complete_mentions
from kanban_desktop.ui.parts.fields import TextField
from kanban_desktop.ui.session import BoardSession


def with_files_and_mentions(field: TextField, session: BoardSession, card_id: Callable[[], str]) -> None:
    accept_files(field, session, card_id)
    # Last, so that its list sees each key first.
    complete_mentions(field, session)
