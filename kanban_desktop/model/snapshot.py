"""The whole board at one moment. Updating it costs what changed, not what the board holds."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from kanban_desktop.model.by_value import ByValue
from kanban_desktop.model.card import ListedFields, Summary, owner_of_id, short_id, spellings
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.events import Actor
from kanban_desktop.model.lease import LandingPlace, Lease, queue_of
from kanban_desktop.model.reverted_cards import RevertedCards
from kanban_desktop.model.vocabulary import Status

# Past this many changed cards, sorting afresh is quicker than inserting one by one.
_FEW = 50

rank = attrgetter("position", "id", "file")


def status_of(card: Summary, columns: Columns) -> Status:
    if card.cancelled:
        return Status.CANCELLED
    status = columns.showing(card.column).status
    return Status.BLOCKED if card.blocked and status != Status.DONE else status


def is_closed(card: Summary, columns: Columns) -> bool:
    return status_of(card, columns) in (Status.DONE, Status.CANCELLED)


def is_met(card: Summary, columns: Columns) -> bool:
    """As a dependency. A card in Done is not while it bears a doubt, or while its work has not landed."""
    unlanded = card.lands_on and not card.cancelled
    return is_closed(card, columns) and not (card.broken or card.stopped or unlanded)


def has_own_work(card: ListedFields) -> bool:
    return bool(card.changed or card.finished)


class ChildProgress(NamedTuple):
    """Cancelled children count for neither."""

    done: int
    total: int

    @classmethod
    def of(cls, children: Iterable[Summary], columns: Columns) -> "ChildProgress":
        counted = [child for child in children if not child.cancelled]
        return cls(sum(is_met(child, columns) for child in counted), len(counted))

    @property
    def is_complete(self) -> bool:
        return self.done == self.total


def _regrouped(
    families: Mapping[str, tuple[Summary, ...]], old: Iterable[Summary], new: Iterable[Summary]
) -> Mapping[str, tuple[Summary, ...]]:
    """A family that has not changed stays the same object, and so does the whole if none has."""
    gone = {card.file: card.parent for card in old if card.parent}
    come = [card for card in new if card.parent and card.id not in spellings(card.parent)]
    if not gone and not come:
        return families
    changed = {
        name: [card for card in families.get(name, ()) if card.file not in gone]
        for name in {*gone.values(), *(card.parent for card in come)}
    }
    for card in come:
        changed[card.parent].append(card)
    kept = {name: cards for name, cards in families.items() if name not in changed}
    return kept | {name: tuple(sorted(cards, key=rank)) for name, cards in changed.items() if cards}


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot(ByValue):
    """All summaries, columns and leases."""

    columns: Columns
    files: Mapping[str, Summary] = field(default_factory=dict)
    # id -> the readable files that carry it. More than one is a fault that the window offers to repair.
    carriers: Mapping[str, tuple[Summary, ...]] = field(default_factory=dict)
    # column id -> its cards, top first.
    lanes: Mapping[str, tuple[Summary, ...]] = field(default_factory=dict)
    leases: Mapping[str, Lease] = field(default_factory=dict)
    # (read, in all) while a cold scan is under way.
    loading: tuple[int, int] | None = None
    # Why the board as a whole cannot be read just now; the rest is then its last good state.
    problem: str = ""
    # Another process asks the loop to stop.
    stop_wanted: bool = False
    # During a run, the cards that git has put back are shown as they were.
    put_back: RevertedCards = field(default_factory=RevertedCards)
    # These four are for a server's board. The name of this machine there.
    machine: str = ""
    # Why the server cannot be reached; the rest is then what it last said.
    offline: str = ""
    # While it is offline, when the server last answered.
    heard_at: int = 0
    # Leases that were taken before this moment could not be renewed, and will soon be free for others.
    unrenewed_at: int = 0
    # A `parent`, as cards spell it -> those cards.
    families: Mapping[str, tuple[Summary, ...]] = field(default_factory=dict)
    # What `progress_of` has worked out. Each paint asks again, and a parent may have thousands of children.
    _progress: dict[str, ChildProgress] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __iter__(self) -> Iterator[Summary]:
        for column in self.columns:
            yield from self.lane(column)

    def lane(self, column: Column) -> tuple[Summary, ...]:
        return self.lanes.get(column.id, ())

    def drop_row(self, column: Column, before: str) -> int:
        """The place in its lane of the card `before`, or the bottom if that card is not there."""
        lane, below = self.lane(column), self.card(before)
        is_in_lane = below and self.column_of(below) == column
        return bisect_left(lane, rank(below), key=rank) if below and is_in_lane else len(lane)

    def card(self, card_id: str) -> Summary | None:
        files = self.carriers.get(card_id, ())
        return files[0] if len(files) == 1 else owner_of_id(list(files)) if files else None

    def column_of(self, card: Summary) -> Column:
        return self.columns.showing(card.column)

    def twins(self, card: Summary) -> list[Summary]:
        return [other for other in self.carriers.get(card.id, ()) if other.file != card.file]

    @cached_property
    def twinned(self) -> frozenset[str]:
        """The files that share their id with another."""
        if len(self.carriers) == len(self.files):
            return frozenset()
        return frozenset(card.file for files in self.carriers.values() if len(files) > 1 for card in files)

    def is_editable(self, card: Summary) -> bool:
        """Whether the card's id leads to this file."""
        return not card.broken and self.card(card.id) == card

    def needed(self, name: str) -> Summary | None:
        """The card that an entry of `dependsOn` means, even if its file cannot be read just now."""
        found = (self.card(card_id) or self.files.get(f"{card_id}.md") for card_id in spellings(name))
        return next(filter(None, found), None)

    def unmet(self, card: Summary) -> list[Summary]:
        needed = filter(None, map(self.needed, card.depends_on))
        return [other for other in needed if not is_met(other, self.columns)]

    def children(self, card: Summary) -> tuple[Summary, ...]:
        if not self.families:
            return ()
        children, short = self.families.get(card.id, ()), short_id(card.id)
        if short != card.id and short in self.families and short not in self.carriers:
            return children + self.families[short]
        return children

    def progress_of(self, card: Summary) -> ChildProgress | None:
        """None for a card without children."""
        if card.id not in self._progress and (children := self.children(card)):
            self._progress[card.id] = ChildProgress.of(children, self.columns)
        return self._progress.get(card.id)

    def has_open_children(self, card: Summary) -> bool:
        return any(not (child.cancelled or is_met(child, self.columns)) for child in self.children(card))

    def is_built_by_children(self, card: Summary) -> bool:
        """Only a parent that had work of its own before is ever implemented, and only after its children."""
        if not (progress := self.progress_of(card)):
            return False
        return not (progress.is_complete and has_own_work(card))

    def parent_of(self, card: Summary) -> Summary | None:
        return self.needed(card.parent) if card.parent else None

    def ancestors(self, card: Summary) -> Iterator[Summary]:
        """Its parent first. A merge or an edit by hand may have made a cycle."""
        seen = {card.id}
        while (parent := self.parent_of(card)) and parent.id not in seen:
            seen.add((card := parent).id)
            yield card

    def hold_on(self, card: Summary) -> Summary | None:
        """The card that is on hold: this one, or one that it is part of."""
        if card.on_hold:
            return card
        return next((one for one in self.ancestors(card) if one.on_hold), None) if card.parent else None

    def is_on_offer(self, card: Summary) -> bool:
        """Neither on hold in any way, nor held back by its ticket, nor left to its children."""
        if card.ticket_loss or card.ticket_waits_for:
            return False
        return not (self.hold_on(card) or self.column_of(card).on_hold or self.is_built_by_children(card))

    def landing_queue(self) -> list[LandingPlace]:
        return queue_of(self.leases, self.machine)

    def can_start(self, card: Summary) -> bool:
        is_workable = card.defined and not card.blocked and not card.cancelled
        return is_workable and self.is_on_offer(card) and not self.unmet(card)

    def is_claimable(self, card: Summary) -> bool:
        is_free = self.is_editable(card) and card.id not in self.leases and not card.held_elsewhere
        is_waiting = status_of(card, self.columns) == Status.TODO and is_free
        return is_waiting and self.is_on_offer(card) and not self.unmet(card)

    def is_held_by(self, card: Summary, actor: Actor) -> bool:
        return card.id in self.leases and self.leases[card.id].is_of(actor)

    def freed_by(self, card_id: str) -> list[Summary]:
        """The open cards that waited for this one, and now wait for nothing."""
        waiting = (card for card in self if any(card_id in spellings(name) for name in card.depends_on))
        return [card for card in waiting if not is_closed(card, self.columns) and not self.unmet(card)]

    def shortfall(self, column: Column) -> int:
        """How many more startable cards the column needs to reach its minimum."""
        missing = 0 if column.on_hold else column.minimum or 0
        for card in self.lane(column):
            if not missing:
                break
            missing -= self.can_start(card)
        return missing

    def with_columns(self, columns: Columns) -> "Snapshot":
        return self if columns == self.columns else replace(self, columns=columns)._sorted(self.files)

    def with_cards(self, found: Mapping[str, Summary | None]) -> "Snapshot":
        """With these files as given; None is a file that has gone."""
        changed = {file: card for file, card in found.items() if self.files.get(file) != card}
        if not changed:
            return self
        old = [self.files[file] for file in changed if file in self.files]
        new = [card for card in changed.values() if card]
        # A dict from which nothing was ever removed is copied in one piece.
        files = dict(self.files)
        files |= {card.file: card for card in new}
        for card in old:
            if not changed[card.file]:
                del files[card.file]
        return self._sorted(files) if len(changed) > _FEW else self._patched(files, old, new)

    def _sorted(self, files: Mapping[str, Summary]) -> "Snapshot":
        lanes: dict[str, list[Summary]] = {column.id: [] for column in self.columns}
        carriers: dict[str, tuple[Summary, ...]] = {}
        lane_of = {
            name: lanes[self.columns.showing(name).id] for name in {card.column for card in files.values()}
        }
        for card in sorted(files.values(), key=rank):
            lane_of[card.column].append(card)
            if not card.broken:
                carriers[card.id] = (*carriers[card.id], card) if card.id in carriers else (card,)
        frozen = {column: tuple(lane) for column, lane in lanes.items() if lane}
        families = _regrouped({}, (), files.values())
        return replace(self, files=files, carriers=carriers, lanes=frozen, families=families)

    def _patched(self, files: Mapping[str, Summary], old: list[Summary], new: list[Summary]) -> "Snapshot":
        lanes = {column.id: list(self.lane(column)) for column in set(map(self.column_of, old + new))}
        carried = {card.id: self.carriers.get(card.id, ()) for card in old + new}
        for card in old:
            lane = lanes[self.column_of(card).id]
            del lane[bisect_left(lane, rank(card), key=rank)]
            carried[card.id] = tuple(other for other in carried[card.id] if other.file != card.file)
        for card in new:
            insort(lanes[self.column_of(card).id], card, key=rank)
            if not card.broken:
                carried[card.id] += (card,)
        carriers = dict(self.carriers)
        for card_id, cards in carried.items():
            if cards:
                carriers[card_id] = cards
            else:
                carriers.pop(card_id, None)
        frozen = {column: tuple(lane) for column, lane in {**self.lanes, **lanes}.items() if lane}
        families = _regrouped(self.families, old, new)
        return replace(self, files=files, carriers=carriers, lanes=frozen, families=families)
