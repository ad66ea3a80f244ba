"""The cards that need a person, kept level with the board by looking only at what changed."""

from kanban_desktop.model.card import Summary
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.standing import Standing, may_need_you, most_pressing, standing

_Found = tuple[Summary, Standing]


class NeedsYou:
    def __init__(self) -> None:
        self._board: Snapshot | None = None
        # By column and file: every card that may need a person.
        self._found: dict[str, dict[str, _Found]] = {}
        self._pressing: list[_Found] = []

    def on(self, board: Snapshot) -> list[_Found]:
        """The same list as the last time, if nothing in it has changed."""
        before, self._board = self._board, board
        # A card can become a twin, or cease to be one, through a file in another column.
        if not before or before.columns != board.columns or before.twinned != board.twinned:
            before, self._found = None, {}
        leased, earlier = {*board.leases, *(before.leases if before else ())}, self._found
        self._found = {}
        for column in board.columns:
            known = earlier.get(column.id, {})
            if before and before.lane(column) is board.lane(column):
                found = dict(known)
            else:
                found = {
                    card.file: old
                    if (old := known.get(card.file)) and old[0] is card
                    else (card, standing(board, card))
                    for card in may_need_you(board, column)
                }
            # These two do not show in the card itself.
            for card in [card for card, _ in found.values() if card.depends_on or card.id in leased]:
                found[card.file] = card, standing(board, card)
            self._found[column.id] = found
        if not before or self._found != earlier:
            pressing = most_pressing(pair for found in self._found.values() for pair in found.values())
            self._pressing = self._pressing if pressing == self._pressing else pressing
        return self._pressing
