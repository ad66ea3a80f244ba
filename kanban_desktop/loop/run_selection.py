"""The part of the board that a run works on. Pure."""

from typing import NamedTuple

from kanban_desktop.model.card import Summary
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import Role


def _with_ancestors(board: Snapshot, card: Summary) -> set[str]:
    return {card.id, *(one.id for one in board.ancestors(card))}


class RunSelection(NamedTuple):
    """A card must meet every limit. Each id stands for that card and all that is part of it."""

    # None is every card.
    cards: frozenset[str] | None = None
    parent: str = ""
    # Leave alone what has yet to reach Ready.
    only_ready: bool = False
    skipped: frozenset[str] = frozenset()

    @property
    def is_whole_board(self) -> bool:
        """But for the cards that are skipped."""
        return self.cards is None and not self.parent and not self.only_ready

    def includes(self, board: Snapshot, card: Summary) -> bool:
        column, ids = board.column_of(card), _with_ancestors(board, card)
        if self.only_ready and column.role != Role.READY and not board.columns.past_ready(column):
            return False
        if self.parent and self.parent not in ids:
            return False
        return self.cards is None or not self.cards.isdisjoint(ids)

    def skips(self, board: Snapshot, card: Summary) -> bool:
        return bool(self.skipped) and not self.skipped.isdisjoint(_with_ancestors(board, card))


WHOLE_BOARD = RunSelection()
