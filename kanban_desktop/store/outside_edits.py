"""What has been done to a card's file outside the app, as the events that its journal lacks."""

from contextlib import suppress

from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import OUTSIDE, Event, id_from
from kanban_desktop.model.reducer import outside_edit, whole
from kanban_desktop.store import card_file, git_queries, stored_card
from kanban_desktop.store.store import Store
from kanban_desktop.store.stored_card import StoredCard


def _last_known(store: Store, found: StoredCard) -> Card:
    if found.known:
        return found.known
    source = store.index.first_seen(found.file)
    if not source or source == found.source:
        return found.card
    committed = f"HEAD:./cards/{found.file}"
    # With no journal to move along with it, only git can tell a checkout from an edit.
    source = (not store.is_served and git_queries.ask(store.folder, "cat-file", "blob", committed)) or source
    with suppress(UnreadableError):
        if (earlier := stored_card.interpret(store.folder, found.file, source).card).id == found.card.id:
            return earlier
    return found.card


def pending(store: Store, found: StoredCard, now: int) -> Event | None:
    """The edit that has yet to reach the journal."""
    with suppress(OSError):
        now = min(now, (store.folder.cards / found.file).stat().st_mtime_ns // 1_000_000)
    at, last = max(now, found.digest.last_at), "".join(found.digest.last_ids[-1:])
    return outside_edit(_last_known(store, found), found.card, at, last or found.card.id)


def unjournaled(store: Store, found: StoredCard, now: int) -> list[Event]:
    """The events that bring the journal level with the file."""
    edits = list(filter(None, [pending(store, found, now)]))
    if found.known:
        return edits
    earlier, digest = _last_known(store, found), found.digest
    data = {"card": whole(earlier), "source": card_file.shell(found.source, found.written)}
    at = max(min([earlier.created_at or now, now, *(edit.at for edit in edits)]), digest.last_at)
    event_id = id_from(data["card"], digest.last_ids[-1:])
    return [Event(earlier.id, EventType.ADOPTED, at, OUTSIDE, data=data, id=event_id), *edits]
