"""Keeps what git says of the drawer's card level with the card, off the UI thread."""

import asyncio

from PySide6.QtCore import QObject, Signal

from kanban_desktop.delivery import review
from kanban_desktop.delivery.review import Review
from kanban_desktop.model.card import Summary
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.review import diff_margin
from kanban_desktop.ui.review.diff_margin import Margins
from kanban_desktop.ui.session import BoardSession


def _look(board: Board, detail: CardDetail) -> tuple[Review, Margins]:
    found = review.look(board, detail)
    return found, diff_margin.of(found, detail)


def _work_of(card: Summary) -> tuple[str, ...]:
    return card.id, card.commit, card.changed


class ReviewLoader(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, session: BoardSession) -> None:
        super().__init__(parent)
        self._session = session
        self._detail: CardDetail | None = None
        self._review: Review | None = None
        # Of that review.
        self.margins: Margins = {}
        # The card's work as it was when that review was read.
        self._read_for: tuple[str, ...] = ()
        self._loading = self._outdated = False

    def has_read(self, card: Summary) -> bool:
        """Whether the review is of the work that the card has."""
        return _work_of(card) == self._read_for

    def of(self, detail: CardDetail | None, *, wanted: bool) -> Review | None:
        """What is known so far. `changed` says when there is more."""
        old, self._detail = self._detail, detail if wanted else None
        if detail and wanted and not (old and (old.summary, old.lease) == (detail.summary, detail.lease)):
            self.refresh()
        return (
            self._review
            if wanted and detail and self._review and self._review.card == detail.card.id
            else None
        )

    def refresh(self) -> None:
        self._outdated = True
        if not self._loading:
            self._loading = True
            self._session.spawn_for(self, self._load())

    async def _load(self) -> None:
        try:
            while self._outdated and self._detail:
                self._outdated, detail = False, self._detail
                found = (
                    *await asyncio.to_thread(_look, self._session.board, detail),
                    _work_of(detail.summary),
                )
                if found != (self._review, self.margins, self._read_for) and self._detail:
                    self._review, self.margins, self._read_for = found
                    self.changed.emit()
        finally:
            self._loading = False
