"""Bringing back a card's latest state from the loop's copy, after git has discarded it."""

from contextlib import suppress

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor, Event
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import replay
from kanban_desktop.model.reverted_cards import RevertCause
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.store import card_file, disk, journal, outside_edits, scan, stored_card
from kanban_desktop.store.revert_guard import CardCopy
from kanban_desktop.store.store import Store

_NOTE = Message("Git had discarded this card's latest changes. They were brought back from the loop's copy.")


def _bring_back(store: Store, card_id: str, copy: CardCopy, now: int) -> None:
    folder, path = store.folder, store.folder.journal(card_id)
    events = store.guard.lost_events(card_id)
    # What a person has edited in the older file since then counts too.
    with suppress(FileNotFoundError, UnreadableError):
        if events and (edit := outside_edits.pending(store, stored_card.load(folder, copy.file), now)):
            events.append(edit)
    events.append(Event(card_id, EventType.NOTICED, now, Actor(ActorKind.LOOP, APP), data={"text": _NOTE}))
    with disk.saving(Message("the card")):
        folder.prepare_journals()
        disk.append_text(path, "".join(map(journal.line, events)))
    written = card_file.parse(copy.text, copy.file).card
    text = card_file.render(copy.text, written, replay(journal.read(path).events) or written)
    disk.replace_text(folder.cards / copy.file, text)
    scan.reread(folder, store.index, [copy.file])


def bring_back(store: Store, now: int) -> None:
    """Every such card. Those that git still has are left for git to bring back."""
    with store.locked():
        for card_id, card in store.guard.look().cards.items():
            if card.cause == RevertCause.DISCARDED and (copy := store.guard.copy_of(card_id)):
                _bring_back(store, card_id, copy, now)
