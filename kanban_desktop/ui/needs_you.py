"""The cards that need a person, kept level with the board by looking only at what changed."""

from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import is_not

from kanban_desktop.model.card import Summary
from kanban_desktop.model.snapshot import Snapshot, rank
from kanban_desktop.model.status_line import CardStatusLine, may_need_you, most_pressing, status_line_of

_Found = tuple[Summary, CardStatusLine]
_Lane = Sequence[Summary]


def _differing(old: _Lane, new: _Lane) -> tuple[_Lane, _Lane]:
    """Each without the top and the bottom that they share."""

    def shared(first: Iterable[Summary], second: Iterable[Summary], most: int) -> int:
        return min(most, next(compress(count(), map(is_not, first, second)), most))

    top = shared(old, new, most := min(len(old), len(new)))
    bottom = shared(reversed(old), reversed(new), most - top)
    return old[top : len(old) - bottom], new[top : len(new) - bottom]


def _with_changed_children(before: Snapshot, board: Snapshot) -> list[Summary]:
    old, new = before.families, board.families
    if old is new:
        return []
    names = (name for name in {*old, *new} if old.get(name) is not new.get(name))
    return list(filter(None, map(board.needed, names)))


class NeedsYou:
    def __init__(self) -> None:
        self._board: Snapshot | None = None
        # By column and file: every card that may need a person.
        self._found: dict[str, dict[str, _Found]] = {}
        self._pressing: list[_Found] = []

    def on(self, board: Snapshot) -> list[_Found]:
        """The same list as the last time, if nothing in it has changed."""
        before, earlier, self._board = self._board, self._found, board
        # A card can become a twin, or cease to be one, through a file in another column.
        if not before or before.columns != board.columns or before.twinned != board.twinned:
            before, earlier = Snapshot(board.columns), {}
        leased, self._found = {*board.leases, *before.leases}, {}
        held = list(filter(None, map(board.card, board.leases)))
        parents = _with_changed_children(before, board)
        for column in board.columns:
            found = self._found[column.id] = dict(earlier.get(column.id, {}))
            gone, come = _differing(before.lane(column), board.lane(column))
            for card in gone:
                found.pop(card.file, None)
            # What a card waits for, its children and who holds it do not show in the card itself.
            unsure = [card for card, _ in found.values() if card.depends_on or card.id in leased]
            unsure += [card for card in held if board.column_of(card) == column]
            own_parents = [card for card in parents if board.column_of(card) == column]
            unsure += [card for card in own_parents if card.file in found]
            for card in (*unsure, *may_need_you(board, column, [*come, *own_parents])):
                found[card.file] = card, status_line_of(board, card)
        if self._found != earlier:
            lanes = (sorted(found.values(), key=lambda pair: rank(pair[0])) for found in self._found.values())
            self._pressing = most_pressing(pair for lane in lanes for pair in lane)
        return self._pressing
