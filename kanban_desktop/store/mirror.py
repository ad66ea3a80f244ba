"""The board in memory, kept level with the disk."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import monotonic

from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.reverted_cards import RevertCause
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.store import leases, scan, stored_card
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.index import Index
from kanban_desktop.store.store import Store
from kanban_desktop.store.watcher import Watcher

# The system drops events in a flood, such as a branch switch. Past this many, look at everything.
_FLOOD = 200
_PROGRESS_EVERY_S, _CARDS_EVERY_S = 0.25, 1.0
_ASK_GIT_EVERY_S = 1.0
Read = Callable[[BoardFolder, Index, Iterable[str]], dict[str, Summary | None]]
log = logging.getLogger(__name__)


class Mirror:
    """Followers are called on whichever thread saw the change, and must return at once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._guard = threading.RLock()
        self._followers: list[Callable[[Snapshot], None]] = []
        self._watcher = Watcher(store.folder, self._disk_changed)
        self._closing = False
        # Of the index, when `start` showed what it had.
        self._version_at_start: int | None = None
        self.loaded = threading.Event()
        self.snapshot = Snapshot(store.columns(), loading=(0, 0))

    def start(self) -> None:
        try:
            self._watcher.start()
        except OSError as error:
            self._watcher.stop()
            raise BoardError(
                Message(
                    "The board's folder cannot be watched for changes: {strerror}.", strerror=error.strerror
                )
            ) from error
        self._store.watched = True
        # So that a window is built once, with its cards. If this fails, `_load` tries again and says why.
        with suppress(Exception):
            version = self._store.index.version()
            self.snapshot = replace(self.snapshot, leases=leases.read_all(self._store.folder))
            self._show_index()
            self._version_at_start = version
        self._watcher.wake({self._store.folder.root})

    def close(self) -> None:
        self._closing = True
        self._watcher.stop()
        self.loaded.set()

    def follow(self, follower: Callable[[Snapshot], None]) -> Callable[[], None]:
        with self._guard:
            self._followers.append(follower)

        def unfollow() -> None:
            self._followers = [other for other in self._followers if other is not follower]

        return unfollow

    def update(self, files: Iterable[str], read: Read = scan.reread) -> None:
        """Read these card files again, and the columns and leases."""
        with self._guard:
            folder = self._store.folder
            found = self._store.despite_index(lambda: read(folder, self._store.index, files))
            board = replace(
                self.snapshot.with_cards(found),
                leases=leases.read_all(folder),
                stop_wanted=folder.stop_request.exists(),
            )
            try:
                board = replace(board.with_columns(self._store.columns()), problem="")
            except BoardError as error:
                board = replace(board, problem=str(error))
            self._publish(board)

    def written(self, files: Iterable[str]) -> None:
        """After a write of ours, which has told the index."""
        self.update(files, scan.as_indexed)

    def _as_before(self, card_id: str, file: str) -> Summary | None:
        if (card := self.snapshot.files.get(file)) and not card.broken:
            return card
        # It was seen halfway through git's work.
        with suppress(UnreadableError):
            if copy := self._store.guard.copy_of(card_id):
                return stored_card.interpret(self._store.folder, file, copy.text).summary
        return card

    def _despite_git(self, board: Snapshot) -> Snapshot:
        """What git puts back during a run stays as it was, so that nobody takes it for a person's move."""
        away, store = self._store.guard.look(), self._store
        held = {
            card.file: card_id
            for card_id, card in away.cards.items()
            if card.is_in_run and card.cause != RevertCause.CONFLICTED
        }
        if back := {card.file for card in self.snapshot.put_back.cards.values()} - held.keys():
            board = board.with_cards(
                store.despite_index(lambda: scan.reread(store.folder, store.index, back))
            )
        if away.cause:
            board = board.with_cards({file: self._as_before(card_id, file) for file, card_id in held.items()})
            board = replace(board.with_columns(self.snapshot.columns), problem="")
            # A rebase ends, and a stash is dropped, with no change to the board's files.
            self._watcher.wake_later(_ASK_GIT_EVERY_S)
        return board if away == board.put_back else replace(board, put_back=away)

    def _publish(self, board: Snapshot) -> None:
        board = self._despite_git(board)
        if board.files is not self.snapshot.files or board != self.snapshot:
            self.snapshot = board
            for follower in self._followers:
                follower(board)

    def _show_index(self) -> None:
        with self._guard:
            indexed: dict[str, Summary | None] = dict.fromkeys(self.snapshot.files)
            indexed |= {card.file: card for card in self._store.index.all()}
            self._publish(self.snapshot.with_cards(indexed))

    def _load(self) -> None:
        """What the index has, at once, and then what the files say."""
        version, shown, self._version_at_start = self._store.index.version(), self._version_at_start, None
        if version != shown:
            self._show_index()
        found: dict[str, Summary | None] = {}
        ours, shown_at, sorted_at = self.snapshot.files, 0.0, 0.0

        def show(cards: dict[str, Summary | None], loading: tuple[int, int] | None) -> None:
            with self._guard:
                # A card that was edited during the scan is newer in the snapshot than in the batch.
                now = self.snapshot.files
                fresh = {file: card for file, card in cards.items() if now.get(file) == ours.get(file)}
                self._publish(replace(self.snapshot.with_cards(fresh), loading=loading))
            cards.clear()

        for batch in scan.refresh(self._store.folder, self._store.index, scan.Wanted.TO_SHOW):
            if self._closing:
                return
            found |= batch.found
            if batch.done < batch.total and monotonic() > shown_at + _PROGRESS_EVERY_S:
                # Showing cards sorts them all, so that waits until there are four times as many.
                is_due = 4 * len(found) >= 3 * batch.done and monotonic() > sorted_at + _CARDS_EVERY_S
                show(found if is_due else {}, (batch.done, batch.total))
                shown_at = monotonic()
                sorted_at = shown_at if is_due else sorted_at
        # The scan skips what another process has indexed meanwhile.
        if self._store.index.version() != version:
            found.clear()
            self._show_index()
        show(found, None)
        for _ in scan.add_texts(self._store.folder, self._store.index):
            if self._closing:
                return

    def _reload(self) -> None:
        for _ in scan.refresh(self._store.folder, self._store.index):
            if self._closing:
                return
        # All of it, since another process may have brought the index up to date first.
        self._show_index()

    def _files_behind(self, paths: set[Path]) -> set[str]:
        folder = self._store.folder
        files = {path.name for path in paths if path.parent == folder.cards and scan.is_card_file(path.name)}
        for path in paths:
            if path.parent == folder.journals:
                files |= {card.file for card in self.snapshot.carriers.get(path.stem, ())}
                # A card that its journal has broken carries no id.
                files |= self.snapshot.files.keys() & {f"{path.stem}.md"}
        return files

    def _disk_changed(self, paths: set[Path]) -> None:
        folder = self._store.folder
        try:
            if len(paths) > _FLOOD or paths & {folder.root, folder.cards, folder.journals}:
                self._store.despite_index(self._load if self.snapshot.loading else self._reload)
                paths = set()
            self.update(self._files_behind(paths))
        except Exception as error:
            # This is the watcher's thread: an error that escaped would freeze the board without a word.
            if not isinstance(error, BoardError):
                log.exception("Could not reload the board")
            with self._guard:
                self._publish(replace(self.snapshot, problem=str(error), loading=None))
        self.loaded.set()
