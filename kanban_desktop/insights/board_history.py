"""A board's whole past, and the board as it stood at one moment of it."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from kanban_desktop.model import state_history
from kanban_desktop.model.card import KIND_OF_MARK, Summary, is_id
from kanban_desktop.model.columns import Column, Columns
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.events import BOARD
from kanban_desktop.model.field_values import decode
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.state_history import StateHistory, StepKind
from kanban_desktop.ops.declarations import Reading, reads
from kanban_desktop.store import columns_file, journal, scan

State = Mapping[str, Any]


def states_of(card: StateHistory) -> Iterator[tuple[int, str, State]]:
    """After each step. The one mapping is changed in place."""
    state: dict[str, Any] = {}
    for at, how, fields in card.steps:
        if how in (StepKind.MADE, StepKind.SEEN):
            state = state_history.blank()
        state.update(fields)
        yield at, how, state


def title_of(card: StateHistory) -> str:
    return next((str(fields["title"]) for _, _, fields in reversed(card.steps) if "title" in fields), card.id)


def _summary(card_id: str, state: State) -> Summary:
    values = {name: state[name] for name in Summary._fields if name in state}
    typed = ("assignee", "labels", "depends_on", *KIND_OF_MARK.values())
    values |= {name: decode(name, state[name]) for name in typed}
    return Summary(
        f"{card_id}.md", 0, card_id, **values, defined=bool(state["described"] and state["criteria"])
    )


@dataclass(frozen=True)
class BoardHistory:
    board: Snapshot
    trails: list[StateHistory]
    # Each change to the columns: when, and what they were before it.
    layouts: list[tuple[int, Columns]]
    now: int

    @cached_property
    def begins_at(self) -> int | None:
        """When the journal first saw something happen."""
        steps = (at for card in self.trails for at, how, _ in card.steps[:2] if how != StepKind.SEEN)
        return min((at for at in steps if at <= self.now), default=None)

    def column(self, name: str) -> Column:
        """Even one that has been deleted."""
        layouts = (self.board.columns, *(columns for _, columns in reversed(self.layouts)))
        return next(filter(None, (columns.find(name) for columns in layouts)), self.board.columns.all[0])

    def moments(self) -> list[int]:
        """Each at which a card changed, and then now."""
        # Each card's come in order, which makes a list far quicker to sort than a set.
        moments = sorted(step[0] for card in self.trails for step in card.steps if 0 < step[0] < self.now)
        return [*(moment for moment, _ in groupby(moments)), self.now]

    def board_at(self, moment: int) -> Snapshot:
        columns = next((before for at, before in self.layouts if at > moment), self.board.columns)
        cards: dict[str, Summary | None] = {}
        for card in self.trails:
            if count := bisect_right(card.steps, moment, key=lambda step: step[0]):
                *_, (_, how, state) = states_of(card._replace(steps=card.steps[:count]))
                cards[f"{card.id}.md"] = None if how == StepKind.GONE else _summary(card.id, state)
        return Snapshot(columns).with_cards(cards)


@reads("insights.past")
def read(reading: Reading) -> BoardHistory:
    """The index has the history of each card on the board, so only deleted ones' journals are read."""
    board, folder = reading.snapshot(), reading.store.folder
    indexed = reading.store.trails()
    histories = [
        indexed.get(card.file) or state_history.without_journal(card)
        for card in board
        if board.is_editable(card)
    ]
    known = {BOARD, *(card.id for card in histories)}
    for card_id in {name.removesuffix(".jsonl") for name in scan.names_in(folder.journals)} - known:
        events = journal.events_or_none(folder.journal(card_id)) if is_id(card_id) else ()
        if (history := state_history.of(card_id, events)).steps:
            # A file deleted outside the app leaves no event. One that cannot be read just now is still there.
            vanished = history.steps[-1][1] != StepKind.GONE and f"{card_id}.md" not in board.files
            if vanished:
                history = history._replace(steps=[*history.steps, (events[-1].at + 1, StepKind.GONE, {})])
            histories.append(history)
    layouts = []
    for event in journal.events_or_none(folder.journal(BOARD)):
        with suppress(KeyError, UnreadableError):
            layouts.append((event.at, columns_file.decode(event.changes["columns"][0])))
    return BoardHistory(board, histories, layouts, reading.now)
