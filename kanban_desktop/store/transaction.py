"""The one write path. Operations record events here; the files follow from the reducer."""

import heapq
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from kanban_desktop import held_files
from kanban_desktop.model import activity
from kanban_desktop.model.agent_names import per_cli
from kanban_desktop.model.card import Card, Summary, is_id, new_id
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.errors import BoardError, BusyError, MissingCardError, UnreadableError, UsageError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import BOARD, Actor, Event
from kanban_desktop.model.lease import LEASE_MS, Claim, Lease
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import WHOLE, apply, changes_between, last_state, replay, whole
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.store import (
    attached_files,
    card_file,
    columns_file,
    disk,
    intent_log,
    journal,
    journal_digest,
    leases,
    outside_edits,
    scan,
)
from kanban_desktop.store.intent_log import Intent
from kanban_desktop.store.store import Store
from kanban_desktop.store.stored_card import StoredCard

ARCHIVE_PAST_BYTES = 32 * 1024
_ACTIVITY_KEPT = 8 * 1024


class RacedError(BusyError):
    """An editor, which takes no lock, saved the file between our read and our write."""


@dataclass
class _Draft:
    file: str
    card: Card | None
    found: StoredCard | None = None
    # The text to edit, where there is no file yet.
    template: str = ""
    last_at: int = 0
    touched: bool = False


def _checked(card_id: str) -> str:
    if not is_id(card_id):
        raise UsageError(Message("{card_id} is not a card's id.", card_id=quoted(card_id)))
    return card_id


def _template(card: Card, events: Sequence[Event]) -> str:
    sources = [event.data.get("source") for event in events if event.type in (*WHOLE, EventType.DELETED)]
    return str(next(filter(None, reversed(sources)), "")) or card_file.fresh(card)


class Transaction:
    """Made with the board's lock held. Nothing reaches the disk before `commit`."""

    def __init__(
        self, store: Store, actor: Actor, now: int, machine: str = "", term_ms: int = LEASE_MS
    ) -> None:
        """`machine` is a server's client, whose loop's leases last `term_ms` unless they are renewed."""
        self.store, self.actor, self.now = store, actor, now
        self.machine, self._term_ms = machine, term_ms
        self.columns = self._columns_on_disk = store.columns()
        self.events: list[Event] = []
        self._drafts: dict[str, _Draft] = {}
        self._leases: dict[str, Lease | None] = {}
        self._discarded: list[str] = []
        self._appends: dict[Path, str] = {}
        self._contents: list[bytes] = []

    def card(self, name: str) -> Card:
        draft = self._drafts.get(name) or self._draft(self.store.named(name))
        if not draft.card:
            raise MissingCardError(Message("There is no card {name}.", name=quoted(name)))
        return draft.card

    def maybe(self, card_id: str) -> Card | None:
        """The card with exactly this id, if there is a readable one."""
        if card_id in self._drafts:
            return self._drafts[card_id].card
        with suppress(UnreadableError):
            found = self.store.with_id(card_id)
            return self._draft(found).card if found else None
        return None

    def _draft(self, found: StoredCard) -> _Draft:
        draft = _Draft(found.file, found.card, found, last_at=found.digest.last_at)
        return self._drafts.setdefault(found.card.id, draft)

    def history(self, card_id: str) -> tuple[Event, ...]:
        if card_id != BOARD and not is_id(card_id):
            return ()
        if (draft := self._drafts.get(card_id)) and draft.found:
            return draft.found.events()
        return journal.read(self.store.folder.journal(card_id)).events

    def _drafted_in(self, column: Column) -> tuple[set[str], list[Summary]]:
        """The files that the index is behind on, and those of their cards that are in this column now."""
        drafts = [draft for draft in self._drafts.values() if draft.touched]
        cards = [
            Summary(draft.file, 0, draft.card.id, draft.card.title, column.id, draft.card.position)
            for draft in drafts
            if draft.card and self.columns.find(draft.card.column) == column
        ]
        return {draft.file for draft in drafts}.union(self._discarded), cards

    def lane(self, column: Column, *, start: float | None = None, upward: bool = False) -> Iterator[Summary]:
        """A column's cards as this transaction has left them so far, from the position `start` down or up.

        Of a card that it has changed, only the id, the title and the place are given.
        """
        behind, drafted = self._drafted_in(column)

        def indexed() -> Iterator[Summary]:
            # In growing pages: most callers need a card or two, and a column may hold thousands.
            names, seen, limit = self.columns.names_of(column), 0, 8
            while True:
                page = self.store.index.in_lane(names, start=start, upward=upward, limit=limit)
                yield from (card for card in page[seen:] if card.file not in behind)
                if len(page) < limit:
                    return
                seen, limit = limit, limit * 8

        if start is not None:
            drafted = [one for one in drafted if (one.position <= start if upward else one.position >= start)]
        order = attrgetter("position", "id")
        return heapq.merge(indexed(), sorted(drafted, key=order, reverse=upward), key=order, reverse=upward)

    def count(self, column: Column) -> int:
        """As many as `lane` gives."""
        if self.events:
            return sum(1 for _ in self.lane(column))
        return self.store.index.count(self.columns.names_of(column))

    def lease(self, card_id: str) -> Lease | None:
        return self._leases.get(card_id, leases.read(self.store.folder, card_id))

    def set_lease(self, card_id: str, lease: Lease | None) -> None:
        if lease and (lease := replace(lease, machine=lease.machine or self.machine)).can_expire:
            lease = replace(lease, expires_at=self.now + self._term_ms)
        self._leases[_checked(card_id)] = lease

    def _touch(self, draft: _Draft) -> None:
        if draft.found and not draft.touched:
            self.events += outside_edits.unjournaled(self.store, draft.found, self.now)
        draft.touched = True

    def _emit(self, card_id: str, kind: str, **content: Any) -> None:
        self._touch(draft := self._drafts[card_id])
        # Replay goes by time, so a clock that was set back must not reorder a card's events.
        event = Event(card_id, kind, max(self.now, draft.last_at), self.actor, **content)
        draft.card = apply(draft.card, event)
        self.events.append(event)

    def record(
        self,
        kind: str,
        card: Card,
        *,
        entry: activity.Entry | None = None,
        appended: str = "",
        retracted: str = "",
        data: Mapping[str, Any] | None = None,
    ) -> Card:
        """Make the card with this id equal to `card`, and add `entry` to its Activity."""
        old = self.card(card.id)
        changes = changes_between(old, card)
        if entry:
            appended = f"\n\n{entry.markdown}" if old.activity else entry.markdown
        if changes or appended or retracted or data:
            self._emit(
                card.id,
                kind,
                changes=changes,
                appended=appended,
                retracted=retracted,
                data=data or {},
                heading=entry.heading if entry else "",
            )
        return self.card(card.id)

    def add_content(self, content: bytes) -> None:
        """Of an attachment."""
        self._contents.append(content)

    def unused_id(self) -> str:
        card_id, folder = new_id("card"), self.store.folder
        taken = (folder.cards / f"{card_id}.md").exists() or folder.journal(card_id).exists()
        return self.unused_id() if taken or card_id in self._drafts else card_id

    def create(self, card: Card, *, like: StoredCard | None = None) -> Card:
        """`like` lends its unknown keys and its line endings."""
        source = card_file.render(like.source, like.written, card) if like else card_file.fresh(card)
        self._drafts[card.id] = _Draft(f"{_checked(card.id)}.md", None, template=source)
        data = {"card": whole(card)} | ({"source": card_file.shell(source, card)} if like else {})
        self._emit(card.id, EventType.CREATED, data=data)
        return card

    def delete(self, card: Card, data: Mapping[str, Any]) -> None:
        draft = self._drafts[card.id]
        source = draft.found.source if draft.found else ""
        self._emit(card.id, EventType.DELETED, data={"title": card.title, "source": source, **data})

    def discard(self, file: str) -> None:
        """Remove a file whose content this transaction has given another name."""
        self._discarded.append(file)

    def restore(self, card_id: str, data: Mapping[str, Any]) -> Card:
        """Bring back a card that was deleted, by us or behind our back."""
        events = self.history(card_id)
        card = last_state(events)
        if not card or card.id != card_id:
            raise MissingCardError(Message("The journal has no card {card_id}.", card_id=quoted(card_id)))
        if self.maybe(card_id) or (self.store.folder.cards / f"{card_id}.md").exists():
            raise BoardError(Message("{title} is on the board already.", title=quoted(card.title)))
        self._drafts[card_id] = _Draft(f"{card_id}.md", None, None, _template(card, events), events[-1].at)
        self._emit(card_id, EventType.RESTORED, data={"card": whole(card), **data})
        return card

    def take_in(self, card_id: str, events: Sequence[Event]) -> None:
        """Merge another journal's events into a card's, as git would, and make the file follow."""
        if found := self.store.with_id(card_id):
            self._draft(found)
        elif (self.store.folder.cards / f"{card_id}.md").exists():
            raise BoardError(Message("{card_id}.md is another card's file.", card_id=card_id))
        self._touch(draft := self._drafts.setdefault(card_id, _Draft(f"{card_id}.md", None)))
        own = [*self.history(card_id), *(event for event in self.events[-2:] if event.card == card_id)]
        known = {event.id for event in own}
        self.events += (new := [event for event in events if event.id not in known])
        merged = sorted([*own, *new], key=lambda event: event.at)
        draft.card, draft.last_at = replay(merged), merged[-1].at
        draft.template = _template(draft.card, merged) if draft.card else ""
        if archived := "".join(event.retracted for event in new if event.type == EventType.ARCHIVED):
            self._appends[self.store.folder.archive(card_id)] = archived

    def record_on_board(self, kind: str, data: Mapping[str, Any]) -> None:
        digest, _ = journal_digest.read(self.store.folder, BOARD, self.store.index)
        self.events.append(Event(BOARD, kind, max(self.now, digest.last_at), self.actor, data=data))

    def set_columns(self, columns: Columns, data: Mapping[str, Any] | None = None) -> None:
        if columns != self.columns:
            changes = {"columns": [columns_file.encode(self.columns), columns_file.encode(columns)]}
            self.events.append(
                Event(BOARD, EventType.COLUMNS, self.now, self.actor, changes, data=data or {})
            )
            self.columns = columns

    def _migrate(self, draft: _Draft) -> None:
        """A bare `preferredModel` becomes one key for each CLI. A restored file stays as it was."""
        if draft.card and draft.found:
            self.record(EventType.MIGRATED, replace(draft.card, models=per_cli(draft.card.models)))

    def _archive(self, draft: _Draft, appends: dict[Path, str]) -> None:
        card = draft.card
        # An agent's markers are told from older ones by comparing Activity, so it stays put while the loop
        # has the card. A claim has no markers, and may last for thousands of notes.
        if not card or ((lease := self.lease(card.id)) and not isinstance(lease, Claim)):
            return
        size = len((card.description + card.criteria + card.activity).encode())
        older = activity.older_part(card.activity, _ACTIVITY_KEPT)
        if size > ARCHIVE_PAST_BYTES and older:
            self._emit(card.id, EventType.ARCHIVED, retracted=older)
            path = self.store.folder.archive(card.id)
            appends[path] = appends.get(path, "") + older

    def _text(self, draft: _Draft) -> str | None:
        if not draft.card:
            return None
        source = draft.found.source if draft.found else draft.template
        written = draft.found.written if draft.found else card_file.parse(source, draft.file).card
        text = card_file.render(source, written, draft.card)
        refusal = Message("{title} was not saved", title=quoted(draft.card.title))
        if len(text.encode()) > disk.MAX_FILE_BYTES:
            raise BoardError(
                Message("{refusal}: it would be over the limit of 2 MB for a card.", refusal=refusal)
            )
        try:
            if card_file.parse(text, draft.file).card != draft.card:
                raise UnreadableError(Message("it would not read back the same"))
        except UnreadableError as error:
            raise BoardError(Message("{refusal}: {error}.", refusal=refusal, error=error)) from error
        return text

    def _check_unchanged(self, draft: _Draft) -> None:
        if draft.found:
            with suppress(FileNotFoundError, UnreadableError):
                if disk.read_text(self.store.folder.cards / draft.file) == draft.found.source:
                    return
            raise RacedError(
                Message("{file} keeps changing on disk. Try again in a moment.", file=draft.file)
            )
        cards = self.store.folder.cards
        # Where case does not count, T-1.md would take the place of t-1.md.
        if (cards / draft.file).exists() and draft.file not in scan.names_in(cards):
            raise BoardError(
                Message("{card_id}.md is another card's file.", card_id=draft.file.removesuffix(".md"))
            )

    def _lines(self) -> dict[str, str]:
        """What each journal gains. One that could not be read afterwards is not written."""
        lines: dict[str, list[str]] = {}
        for event in self.events:
            lines.setdefault(event.card, []).append(journal.line(event))
        texts = {card_id: "".join(own) for card_id, own in lines.items()}
        for card_id, text in texts.items():
            # With the line break that follows a torn line.
            if disk.size_of(self.store.folder.journal(card_id)) + len(text.encode()) + 1 > journal.MAX_BYTES:
                raise journal.oversized(card_id, Message("would be over the limit of 256 MB for a journal"))
        return texts

    def _put_in_place(
        self, files: Mapping[Path, Path | None], drafts: list[_Draft], take_back: ExitStack
    ) -> None:
        """Windows may refuse any one of them, and then those before it go back."""
        draft_at = {self.store.folder.cards / draft.file: draft for draft in drafts}
        for count, (path, staged) in enumerate(files.items(), 1):
            restore = disk.restorer(path) if count < len(files) else None
            if not staged:
                held_files.remove(path, missing_ok=True)
            elif path in draft_at:
                held_files.replace(staged, path, partial(self._check_unchanged, draft_at[path]))
            else:
                held_files.replace(staged, path)
            if restore:
                take_back.callback(restore)

    def commit(self, announce: Callable[[Intent], None] | None = None) -> list[str]:
        """Write everything or nothing. Returns the card files that changed."""
        folder = self.store.folder
        drafts = [draft for draft in self._drafts.values() if draft.touched]
        files_of = {card_id: draft.file for card_id, draft in self._drafts.items() if draft.touched}
        released = [card_id for card_id, lease in self._leases.items() if not lease]
        away = self.store.guard.before_write(
            {*files_of, *released}, by_person=self.actor.kind == ActorKind.PERSON
        )
        appends = self._appends
        for draft in drafts:
            self._migrate(draft)
            self._archive(draft, appends)
        texts = {folder.cards / draft.file: self._text(draft) for draft in drafts}
        texts |= {folder.cards / file: None for file in self._discarded}
        if self.columns != self._columns_on_disk:
            texts[folder.columns] = columns_file.render(self.columns)
        stamps = {}
        for card_id, lines in self._lines().items():
            appends[folder.journal(card_id)] = lines
            stamps[card_id] = disk.stamp_of(folder.journal(card_id))
        was_known = scan.folder_is_known(folder, self.store.index)

        # All that needs space comes first, so a full disk leaves every old file whole.
        with disk.saving(Message("the change")), intent_log.writing(folder), ExitStack() as take_back:
            # Before the card that lists them. After a kill, a content that no card lists does no harm.
            for content in self._contents:
                if added := attached_files.save(folder.attachments, content):
                    take_back.callback(disk.discard, added)
            staged = {}
            for path, text in texts.items():
                if text is not None:
                    staged[path] = disk.stage(path, text)
                    take_back.callback(disk.discard, staged[path])
            intended = Intent({path: staged.get(path) for path in texts}, appends, self._leases)
            if announce:
                announce(intended)
            take_back.callback(intent_log.withdraw, folder)
            intent_log.save(folder, intended)
            if appends:
                folder.prepare_journals()
            for path, text in appends.items():
                take_back.callback(disk.truncate, path, disk.size_of(path))
                disk.append_text(path, text)
            for draft in drafts:
                self._check_unchanged(draft)
            for card_id, lease in self._leases.items():
                if lease:
                    take_back.callback(leases.write, folder, card_id, leases.read(folder, card_id))
                    leases.write(folder, card_id, lease)
            self._put_in_place(intended.files, drafts, take_back)
            take_back.pop_all()
            # Released last, since that cannot be taken back.
            for card_id, lease in self._leases.items():
                if not lease:
                    leases.write(folder, card_id, None)

        self.store.guard.after_write(files_of.items(), away)
        files = [draft.file for draft in drafts] + self._discarded
        # The change is made. If the index missed it, the next scan sees the stale stamps.
        with suppress(sqlite3.DatabaseError, UnreadableError):
            for card_id, stamp in stamps.items():
                journal_digest.extend(folder, self.store.index, card_id, stamp)
            scan.reread(folder, self.store.index, files)
            if was_known:
                scan.remember_folder(folder, self.store.index)
        return files

    def changed_cards(self) -> tuple[Card, ...]:
        return tuple(draft.card for draft in self._drafts.values() if draft.touched and draft.card)
