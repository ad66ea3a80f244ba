"""One board on disk: its lock, and finding and reading its cards.

The index alone answers a list, so what reads cards and journals is imported where it is used.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from kanban_desktop.model.card import Summary, is_id, owner_of_id, spellings
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.errors import (
    BoardError,
    BusyError,
    MissingCardError,
    OversizedJournalError,
    UnreadableError,
    UnreadableJournalError,
    UsageError,
)
from kanban_desktop.model.events import BOARD, Event
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import quoted
from kanban_desktop.store import (
    columns_file,
    disk,
    intent_log,
    leases,
    scan,
)
from kanban_desktop.store.board_lock import BoardLock
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.index import FILE_NAME, Index

if TYPE_CHECKING:
    from kanban_desktop.model.state_history import StateHistory
    from kanban_desktop.store.revert_guard import RevertGuard
    from kanban_desktop.store.stored_card import StoredCard

LOCK_WAIT_S = 120
T = TypeVar("T")


class Store:
    def __init__(self, folder: BoardFolder) -> None:
        self.folder, self._lock = folder, BoardLock(folder.local / "board.lock")
        # The stamp of the board's journal, and the columns that it has on hold.
        self._held: tuple[str, set[str]] = ("", set())
        self.columns()
        folder.refuse_links()
        # A board in a read-only folder can still be looked at.
        with suppress(OSError):
            folder.prepare_local()
        self.index = Index(folder.local / FILE_NAME, self.locked)
        # While a watcher keeps the index fresh, nobody else needs to.
        self.watched = False
        # A server runs no command, and tells its clients nothing from beyond the board.
        self.is_served = False
        self._finish_cut_off()
        folder.keep_in_place(self)

    @cached_property
    def guard(self) -> "RevertGuard":
        from kanban_desktop.store.revert_guard import RevertGuard

        return RevertGuard(self.folder)

    def close(self) -> None:
        self.folder.let_go(self)
        self.index.close()

    @contextmanager
    def locked(self) -> Iterator[None]:
        with ExitStack() as held:
            with disk.saving(Message("to the board")):
                self.folder.refuse_links()
                self.folder.prepare_local()
                try:
                    is_new = held.enter_context(self._lock.held(LOCK_WAIT_S))
                except TimeoutError:
                    raise BusyError(
                        Message("Another program has held the board's lock for two minutes.")
                    ) from None
            if is_new:
                intent_log.finish_cut_off(self.folder)
            yield

    def _finish_cut_off(self) -> None:
        """So that not even a look finds half a change. If the lock is held, its holder sees to that."""
        if intent_log.is_unfinished(self.folder):
            with suppress(OSError, BoardError):
                self.folder.refuse_links()
                with self._lock.held(0):
                    intent_log.finish_cut_off(self.folder)

    def despite_index(self, work: Callable[[], T]) -> T:
        """A failure of the index, which is only a cache, must not fail the work."""
        try:
            return work()
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            self.index.recover(error)
            self.refresh()
            return work()

    def columns(self) -> Columns:
        return columns_file.read(self.folder.columns, self._held_before)

    def _held_before(self) -> set[str]:
        if (stamp := disk.stamp_of(path := self.folder.journal(BOARD))) != self._held[0]:
            from kanban_desktop.store import journal

            held = set()
            events: Sequence[Event] = ()
            with suppress(OversizedJournalError):
                events = journal.read(path, having=b'"columns"').events
            changes = [one.changes for one in events if "columns" in one.changes]
            with suppress(UnreadableError, IndexError):
                held = {one.id for one in columns_file.decode(changes[-1]["columns"][1]) if one.on_hold}
            self._held = stamp, held
        return self._held[1]

    def refresh(self) -> None:
        for _ in scan.refresh(self.folder, self.index):
            pass

    def catch_up(self) -> None:
        """Enough for work on single cards, and free unless files have come or gone."""
        self._finish_cut_off()
        if not self.watched and not scan.folder_is_known(self.folder, self.index):
            self.refresh()

    def snapshot(self) -> Snapshot:
        self.refresh()
        return self.indexed()

    def indexed(self) -> Snapshot:
        board = Snapshot(self.columns(), leases=leases.read_all(self.folder))
        return board.with_cards({card.file: card for card in self.index.all()})

    def metrics(self, cards: Sequence[Summary]) -> dict[str, bytes]:
        """By file, as `task_metrics.as_text` gives them, in UTF-8."""
        found = self.index.metrics([card.file for card in cards])
        if missing := {card.file: card for card in cards if card.file not in found}:
            from kanban_desktop.store.index_rows import metrics_without_file

            scan.reread(self.folder, self.index, missing)
            found |= self.index.metrics(list(missing))
            # One may have gone or broken since it was listed.
            for file in missing.keys() - found.keys():
                found[file] = metrics_without_file(missing[file]).encode()
        return found

    def trails(self) -> "dict[str, StateHistory]":
        """By file, for the cards with a journal."""
        from kanban_desktop.model.state_history import StateHistory

        found = self.index.histories()
        if unread := [file for file, text in found.items() if text is None]:
            scan.reread(self.folder, self.index, unread, scan.Wanted.WHOLE_JOURNAL)
            found = self.index.histories()
        return {file: StateHistory(*json.loads(text)) for file, text in found.items() if text}

    def carriers(self, card_id: str) -> list[Summary]:
        return [card for card in self.index.ending_in(card_id, 20) if card.id == card_id]

    def read(self, file: str) -> "StoredCard":
        from kanban_desktop.store import stored_card

        if not scan.is_card_file(file) or "/" in file or "\\" in file:
            raise UsageError(Message("{file} is not the name of a card file.", file=quoted(file)))
        try:
            return stored_card.load(self.folder, file, self.index)
        except FileNotFoundError:
            raise MissingCardError(Message("The card file {file} is gone.", file=file)) from None
        except UnreadableJournalError:
            raise
        except UnreadableError as error:
            raise UnreadableError(
                Message("{file} cannot be read: {error}. It is left as it is.", file=file, error=error)
            ) from error

    def with_id(self, card_id: str) -> "StoredCard | None":
        if not is_id(card_id):
            return None
        others = [card for card in self.carriers(card_id) if not card.broken]
        for file in (f"{card_id}.md", *([owner_of_id(others).file] if others else [])):
            with suppress(MissingCardError):
                if (found := self.read(file)).card.id == card_id:
                    return found
        return None

    def needed(self, name: str) -> Summary | None:
        """As `Snapshot.needed`, from the files."""
        from kanban_desktop.store import stored_card

        for card_id in spellings(name):
            try:
                if found := self.with_id(card_id):
                    return found.summary
            except UnreadableError as error:
                return stored_card.broken(self.folder, f"{card_id}.md", error)
        return None

    def named(self, name: str) -> "StoredCard":
        """The card with this id, or with the only id that ends so."""
        name = name.strip().removeprefix("#")
        if found := self.with_id(name):
            return found
        # An id from agent-kanban may be typed without its zeros.
        if number := re.fullmatch(r"[tT]-(\d{1,9})", name):
            name = f"T-{int(number[1]):04}"
        ids = (
            sorted({card.id for card in self.index.ending_in(name, 6)}) if name and name.isprintable() else []
        )
        if len(ids) > 1:
            raise UsageError(
                Message(
                    "Several ids end in {name}: {ids}. Give more of it.",
                    name=quoted(name),
                    ids=", ".join(ids),
                )
            )
        if ids and (found := self.with_id(ids[0])):
            return found
        raise MissingCardError(
            Message("There is no card {name}.", name=quoted(name)), reason="task_not_found"
        )
