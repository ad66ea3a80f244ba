"""The board as it will be after a drop, to show while a disk or a server is still saving that."""

from collections.abc import Iterator, Sequence
from itertools import chain, tee
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from kanban_desktop.model import ordering
from kanban_desktop.model.card import Summary
from kanban_desktop.model.clock import now_ms
from kanban_desktop.model.columns import Column
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.ui.board.card_commands import CardCommands
from kanban_desktop.ui.session import BoardSession


class DropPreview(NamedTuple):
    # It holds only until the board changes.
    made_from: Snapshot
    shown: Snapshot


def _placed(
    board: Snapshot, cards: Sequence[Summary], column: Column, before: str
) -> Iterator[tuple[Summary, float]]:
    """The cards, and any below them that have to make room, each with its new position."""
    lane, at, moving = board.lane(column), board.drop_row(column, before), {card.file for card in cards}
    above = next((card.position for card in reversed(lane[:at]) if card.file not in moving), None)
    asked, below = tee(card for card in lane[at:] if card.file not in moving)
    positions = ordering.place(len(cards), above, (card.position for card in asked))
    return zip(chain(cards, below), positions, strict=False)


def preview_of(
    board: Snapshot, cards: Sequence[Summary], column: Column, before: str, now: int
) -> DropPreview | None:
    """None where the cards may well end elsewhere: work enters Done only once it has landed."""
    if not all(map(board.is_editable, cards)):
        return None
    if column.role == Role.DONE and any(card.lands_on for card in cards):
        return None
    moved: dict[str, Summary | None] = {}
    for card, position in _placed(board, cards, column, before):
        moved_at = card.moved_at if board.column_of(card) == column else now
        moved[card.file] = card._replace(column=column.id, position=position, moved_at=moved_at)
    return DropPreview(board, board.with_cards(moved))


class Drops(QObject):
    """Saves each drop, and holds its preview meanwhile."""

    changed = Signal()

    def __init__(self, parent: QObject, session: BoardSession, commands: CardCommands) -> None:
        super().__init__(parent)
        self._session, self._commands = session, commands
        self.preview: DropPreview | None = None

    def board_to_show(self) -> Snapshot:
        board = self._session.snapshot
        return self.preview.shown if self.preview and self.preview.made_from is board else board

    def drop(self, files: list[str], column_id: str, before: str) -> None:
        board = self._session.snapshot
        if cards := [board.files[file] for file in files if file in board.files]:
            target = board.columns.named(column_id)
            self.preview = preview_of(board, cards, target, before, now_ms())
            self.changed.emit()
            self._session.spawn(self._save(cards, target, before, self.preview))

    async def _save(
        self, cards: list[Summary], target: Column, before: str, preview: DropPreview | None
    ) -> None:
        try:
            await self._commands.move(cards, target, before)
        finally:
            if preview and preview is self.preview:
                self.preview = None
                # It was refused, or changed nothing.
                if preview.made_from is self._session.snapshot:
                    self.changed.emit()
