"""Each card's way over the board: when it was where, started, finished and waited for a person."""

from dataclasses import dataclass, field
from functools import cache

from kanban_desktop.insights.board_history import BoardHistory, State, states_of
from kanban_desktop.model import state_history
from kanban_desktop.model.columns import Column
from kanban_desktop.model.state_history import StateHistory
from kanban_desktop.model.status_line import OUT_OF_USAGE, STOPPED_BY_PERSON

WAITS = ("question", "review", "failure")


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
    # (one of WAITS, from, to).
    waits: list[tuple[str, int, int]] = field(default_factory=list)


def _waits_for(state: State, role: str) -> str:
    if state["blocked"]:
        return "question"
    if (
        (stopped := state["stopped"])
        and stopped != STOPPED_BY_PERSON
        and not stopped.startswith(OUT_OF_USAGE)
    ):
        return "failure"
    return "review" if role == "verify" and (state["assignee"] or {}).get("kind") != "ai" else ""


def lives_of(past: BoardHistory) -> list[CardLifecycle]:
    columns = past.board.columns

    @cache
    def place(name: str) -> tuple[Column, bool, bool]:
        """The column of today that stands for it, and whether work there is at rest or in progress."""
        then = past.column(name)
        column = columns.find(then.id) or columns.find(then.status) or columns.all[0]
        return column, (at_rest := columns.is_at_rest(column)), columns.past_ready(column) and not at_rest

    def life_of(card: StateHistory) -> CardLifecycle:
        life, waiting, since, was_at_rest = CardLifecycle(card.id), "", 0, False
        for at, how, state in states_of(card):
            at, (column, at_rest, in_progress) = min(at, past.now), place(state["column"])
            counts = how != state_history.GONE and not state["cancelled"]
            life.title, life.is_open, life.is_in_progress = (
                state["title"],
                counts and not at_rest,
                counts and in_progress,
            )
            if not life.places or life.places[-1][1] != column.id * counts:
                life.places.append((at, column.id * counts))
            if life.is_in_progress and life.started is None:
                life.started, life.start_is_known = at, how != state_history.SEEN
            if state["cancelled"] or not at_rest:
                life.finished = None
            elif column.role == "done" and how == state_history.CHANGED and not was_at_rest:
                life.finished = at
            was_at_rest = at_rest
            if (now_waiting := _waits_for(state, column.acts_as) if life.is_open else "") != waiting:
                life.waits += [(waiting, since, at)] * bool(waiting)
                waiting, since = now_waiting, at
        life.waits += [(waiting, since, past.now)] * bool(waiting)
        return life

    return list(map(life_of, past.trails))
