"""The cards that need a person, kept level with the board by looking only at the columns that changed."""

from kanban_desktop.model.card import Summary
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.standing import Standing, may_need_you, most_pressing, standing


class NeedsYou:
    def __init__(self) -> None:
        self._board: Snapshot | None = None
        self._found: dict[str, list[tuple[Summary, Standing]]] = {}

    def on(self, board: Snapshot) -> list[tuple[Summary, Standing]]:
        before, self._board = self._board, board
        # A card can become a twin, or cease to be one, through a file in another column.
        if before and (before.columns != board.columns or before.twinned != board.twinned):
            before = None
        leased = {*board.leases, *(before.leases if before else ())}
        for column in board.columns:
            if before and before.lane(column) is board.lane(column):
                self._found[column.id] = [
                    (card, standing(board, card) if card.depends_on or card.id in leased else known)
                    for card, known in self._found[column.id]
                ]
            else:
                self._found[column.id] = [
                    (card, standing(board, card)) for card in may_need_you(board, column)
                ]
        return most_pressing(pair for column in board.columns for pair in self._found[column.id])
