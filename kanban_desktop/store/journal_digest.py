"""What a card's journal comes to. For a long one the index keeps that, and each write adds its events."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from kanban_desktop.model import fact_gathering, message
from kanban_desktop.model.card import BLANK, Card
from kanban_desktop.model.events import Event
from kanban_desktop.model.field_values import decode
from kanban_desktop.model.journal_facts import NO_FACTS, JournalFacts
from kanban_desktop.model.reducer import replay, whole
from kanban_desktop.store import disk, journal
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.index import Index

# A shorter journal is read in about the time that keeping its digest would take.
_KEPT_FROM_BYTES = 32 * 1024
_IDS_KEPT = 100
# The events of this many long journals stay in memory, if each is at most this large.
_HISTORIES_HELD, _HELD_UP_TO_BYTES = 4, 16 * 1024 * 1024


class Digest(NamedTuple):
    # The card after the last event.
    known: Card | None = None
    facts: JournalFacts = NO_FACTS
    # Of the last few events, in their order.
    last_ids: Sequence[str] = ()
    last_at: int = 0
    events: int = 0
    skipped: int = 0
    size: int = 0
    # The journal's stamp when it was last read whole. Since then it has only had events added.
    origin: str = ""

    def after(self, later: journal.History) -> "Digest":
        events = later.events
        return Digest(
            replay(events, self.known),
            fact_gathering.after(self.facts, events),
            [*self.last_ids, *(event.id for event in events[-_IDS_KEPT:])][-_IDS_KEPT:],
            events[-1].at if events else self.last_at,
            self.events + len(events),
            self.skipped + later.skipped,
            later.size,
            self.origin,
        )

    def is_followed_by(self, events: Sequence[Event]) -> bool:
        """Whether they only add to it. An undo, or an event that belongs earlier, changes the past."""
        return all(
            one.at >= self.last_at and "undoes" not in one.data and one.id not in self.last_ids
            for one in events
        )


EMPTY, _NO_HISTORY = Digest(), journal.History()


def _encoded(digest: Digest) -> str:
    values = [digest.known and whole(digest.known), *digest[1:]]
    return json.dumps([values, message.located_templates(values[0])])


def _decoded(text: str) -> Digest:
    (card, facts, *others), templates = json.loads(text)
    known = None
    if card is not None:
        fields = message.with_located_templates(card, templates)
        known = replace(BLANK, **{name: decode(name, one) for name, one in fields.items()})
    return Digest(known, JournalFacts.from_json(facts), *others)


def _keep(index: Index, card_id: str, path: str, stamp: str, digest: Digest) -> None:
    """`stamp` is from before the read. A journal that was written meanwhile may have been seen halfway."""
    if digest.size >= _KEPT_FROM_BYTES and disk.stamp_of(path) == stamp:
        index.keep_digest(card_id, stamp, _encoded(digest))


def read(folder: BoardFolder, card_id: str, index: Index | None) -> tuple[Digest, journal.History | None]:
    """With the events, if they had to be read. Raises UnreadableJournalError."""
    if not os.access(path := folder.journal_path(card_id), os.F_OK):
        return EMPTY, _NO_HISTORY
    stamp = disk.stamp_of(path)
    if index and disk.size_of(path) >= _KEPT_FROM_BYTES and (kept := index.digest(card_id, stamp)):
        return _decoded(kept), None
    digest = Digest(origin=stamp).after(history := journal.read(path))
    if index:
        _keep(index, card_id, path, stamp, digest)
    return digest, history


def extend(folder: BoardFolder, index: Index, card_id: str, stamp_before: str) -> None:
    """After an append, with the board's lock held. Any other change to a journal has it read again."""
    if kept := index.digest(card_id, stamp_before):
        digest, stamp = _decoded(kept), disk.stamp_of(path := folder.journal_path(card_id))
        if (added := journal.read(path, digest.size)).events and digest.is_followed_by(added.events):
            _keep(index, card_id, path, stamp, digest.after(added))


@lru_cache(_HISTORIES_HELD)
def _held(_path: str, _origin: str) -> list[journal.History]:
    """A place for as much of the journal as this process has read."""
    return [_NO_HISTORY]


def all_events(path: str, digest: Digest) -> tuple[Event, ...]:
    """The window and the loop ask again after each write, and then only that write's are read."""
    if digest.size > _HELD_UP_TO_BYTES:
        return journal.read(path).events
    [held] = place = _held(path, digest.origin)
    if held.size == digest.size:
        return held.events
    added = journal.read(path, held.size)
    events = held.events + added.events
    if added.size == digest.size and len(events) == digest.events:
        place[0] = journal.History(events, size=added.size)
        return events
    # It has been written since the digest was read.
    return journal.read(path).events
