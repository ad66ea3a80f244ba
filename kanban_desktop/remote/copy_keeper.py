"""Keeping the saved copy level with a live board, in the background."""

import heapq
import logging
import threading
from collections.abc import Callable

from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError, UnreachableError
from kanban_desktop.model.snapshot import Snapshot, is_closed
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.remote.replica import Replica
from kanban_desktop.remote.saved_copy import UNUSABLE, SavedCopy

# This many cards are fetched whole before anyone opens them: open ones first, and the latest changed.
_MOST_FETCHED = 500
_PAUSE_S, _FETCHED_AT_ONCE = 0.5, 25
log = logging.getLogger(__name__)


class CopyKeeper:
    def __init__(
        self, copy: SavedCopy, replica: Replica, fetch: Callable[[str], CardDetail], closed: threading.Event
    ) -> None:
        self._copy, self._replica, self._fetch, self._closed = copy, replica, fetch, closed
        self._is_due = threading.Event()
        self._saving = threading.Lock()
        self._unsaved: dict[str, CardDetail] = {}
        # By file, the revision whose whole has been fetched, or refused.
        self._fetched: dict[str, int] = {}
        self._has_warned = False
        self._thread = threading.Thread(target=self._keep, name="copy", daemon=True)

    def start(self) -> None:
        self._replica.follow(lambda _board: self._is_due.set())
        self._thread.start()

    def close(self) -> None:
        """After `closed` is set."""
        self._is_due.set()
        self._thread.join()
        self._save()

    def add(self, detail: CardDetail) -> None:
        file, revision = detail.summary.file, detail.summary.revision
        if self._fetched.get(file) != revision:
            self._unsaved[file], self._fetched[file] = detail, revision
            self._is_due.set()

    def detail(self, card: Summary) -> CardDetail | None:
        found = self._unsaved.get(card.file)
        if not found or found.summary.revision != card.revision:
            with self._saving:
                found = self._copy.detail(card)
        return found and found._replace(lease=self._replica.snapshot.leases.get(card.id))

    def _keep(self) -> None:
        self._fetched = self._copy.detail_revisions() | self._fetched
        # The pause gathers changes, and leaves a board that has just been opened to its first paint.
        while not self._closed.wait(_PAUSE_S):
            self._is_due.clear()
            self._fetch_some(self._replica.snapshot)
            self._save()
            if not self._closed.is_set():
                self._is_due.wait()

    def _fetch_some(self, board: Snapshot) -> None:
        if board.offline or board.problem:
            return
        latest = heapq.nlargest(
            _MOST_FETCHED,
            filter(board.is_editable, board),
            key=lambda card: (not is_closed(card, board.columns), card.updated_at),
        )
        lacking = [card for card in latest if self._fetched.get(card.file) != card.revision]
        for card in lacking[:_FETCHED_AT_ONCE]:
            try:
                self.add(self._fetch(card.id))
            except UnreachableError:
                return
            except BoardError:
                self._is_due.set()
            self._fetched[card.file] = card.revision

    def _save(self) -> None:
        with self._saving:
            if heard := self._replica.last_heard():
                details = {file: self._unsaved.pop(file) for file in list(self._unsaved)}
                try:
                    self._copy.save(*heard, details)
                except UNUSABLE as error:
                    if not self._has_warned:
                        log.warning("The board's copy could not be saved: %s", error)
                    self._has_warned = True
            # The token may have been rejected while that was written.
            if self._replica.is_rejected:
                self._copy.remove()
                self._unsaved.clear()
                self._fetched.clear()
