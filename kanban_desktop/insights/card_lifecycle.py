"""Each card's way over the board: when it was where, started, finished and waited for a person."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache

from kanban_desktop.insights.board_history import BoardHistory, State, states_of
from kanban_desktop.model.columns import Column
from kanban_desktop.model.state_history import StateHistory, StepKind
from kanban_desktop.model.vocabulary import AssigneeKind, Role, StopKind
from kanban_desktop.model.work_state import HARMLESS_STOPS

_NO_FAILURE = (*HARMLESS_STOPS, StopKind.OUT_OF_USAGE)


class WaitKind(StrEnum):
    """What a card needs of a person."""

    QUESTION = "question"
    REVIEW = "review"
    FAILURE = "failure"


@dataclass(slots=True)
class CardLifecycle:
    id: str
    title: str = ""
    # (moment, the id of the column that it counts in). No id is a card that is deleted or cancelled.
    places: list[tuple[int, str]] = field(default_factory=list)
    started: int | None = None
    # False if it was in progress already when the journal first saw it.
    start_is_known: bool = True
    finished: int | None = None
    is_open: bool = False
    is_in_progress: bool = False
    # (kind, from, to).
    waits: list[tuple[WaitKind, int, int]] = field(default_factory=list)


def _waits_for(state: State, role: str) -> WaitKind | None:
    if state["blocked"]:
        return WaitKind.QUESTION
    if state["stopped"] and state["stop_kind"] not in _NO_FAILURE:
        return WaitKind.FAILURE
    is_for_ai = (state["assignee"] or {}).get("kind") == AssigneeKind.AI
    return WaitKind.REVIEW if role == Role.VERIFY and not is_for_ai else None


def lifecycles_of(history: BoardHistory) -> list[CardLifecycle]:
    columns = history.board.columns

    @cache
    def place(name: str) -> tuple[Column, bool, bool]:
        """The column of today that stands for it, and whether work there is at rest or in progress."""
        then = history.column(name)
        column = columns.find(then.id) or columns.find(then.status) or columns.all[0]
        return column, (at_rest := columns.is_at_rest(column)), columns.past_ready(column) and not at_rest

    def lifecycle_of(card: StateHistory) -> CardLifecycle:
        lifecycle, since, was_at_rest = CardLifecycle(card.id), 0, False
        waiting: WaitKind | None = None
        for at, how, state in states_of(card):
            at, (column, at_rest, in_progress) = min(at, history.now), place(state["column"])
            counts = how != StepKind.GONE and not state["cancelled"]
            lifecycle.title = state["title"]
            lifecycle.is_open = counts and not at_rest
            lifecycle.is_in_progress = counts and in_progress
            counts_in = column.id if counts else ""
            if not lifecycle.places or lifecycle.places[-1][1] != counts_in:
                lifecycle.places.append((at, counts_in))
            if lifecycle.is_in_progress and lifecycle.started is None:
                lifecycle.started, lifecycle.start_is_known = at, how != StepKind.SEEN
            if state["cancelled"] or not at_rest:
                lifecycle.finished = None
            elif column.role == Role.DONE and how == StepKind.CHANGED and not was_at_rest:
                lifecycle.finished = at
            was_at_rest = at_rest
            now_waiting = _waits_for(state, column.acts_as) if lifecycle.is_open else None
            if now_waiting != waiting:
                if waiting:
                    lifecycle.waits.append((waiting, since, at))
                waiting, since = now_waiting, at
        if waiting:
            lifecycle.waits.append((waiting, since, history.now))
        return lifecycle

    return list(map(lifecycle_of, history.trails))
