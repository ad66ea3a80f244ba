import itertools

from kanban_desktop.loop.planner import RunScope, plan
from kanban_desktop.model.card import AI, HUMAN, Summary
from kanban_desktop.model.columns import DEFAULT_COLUMNS, Column, Columns
from kanban_desktop.model.snapshot import Snapshot

_positions = itertools.count()


def card(name, role, assignee=AI, *, defined=True, **fields):
    return Summary(
        f"{name}.md", 0, name, name, f"col-{role}", next(_positions), assignee, defined=defined, **fields
    )


def steps(*cards, minimum=None, wip=None, columns=DEFAULT_COLUMNS, **scope):
    limited = (
        one._replace(minimum=minimum if one.role == "ready" else None, wip_limit=(wip or {}).get(one.role))
        for one in columns
    )
    board = Snapshot(Columns(tuple(limited))).with_cards({one.file: one for one in cards})
    return [(step.card.id, step.waits or step.words) for step in plan(board, RunScope(**scope))]


EVERY_KIND = (
    card("bare", "backlog", None, defined=False),
    card("unassigned", "backlog", None),
    card("next", "ready"),
    card("started", "in-progress"),
    card("built", "verify"),
)


def test_finishing_comes_before_starting():
    assert steps(*EVERY_KIND, verify=True) == [
        ("built", "verification"),
        ("started", "implementation"),
        ("next", "move to In Progress"),
        ("unassigned", "triage"),
        ("bare", "definition"),
    ]


def test_ready_is_refilled_first_only_while_it_is_under_its_minimum():
    assert [name for name, _ in steps(*EVERY_KIND, minimum=2)] == [
        "built",
        "unassigned",
        "bare",
        "started",
        "next",
    ]
    assert steps(*EVERY_KIND, minimum=1)[1] == ("started", "implementation")


def test_a_minimum_that_backlog_cannot_meet_holds_nothing_up():
    assert steps(card("a", "ready"), card("mine", "backlog", HUMAN), minimum=3) == [
        ("a", "move to In Progress")
    ]
    assert steps(card("a", "ready"), card("b", "backlog"), minimum=3, wip={"ready": 1})[0][0] == "a"


def test_priority_then_position_within_a_column():
    cards = card("top", "ready"), card("second", "ready"), card("urgent", "ready", priority=0)
    assert [name for name, _ in steps(*cards)] == ["urgent", "top", "second"]


def test_a_persons_cards_are_left_alone_but_take_up_room():
    cards = card("mine", "in-progress", HUMAN, defined=False), card("next", "ready")
    assert steps(*cards, wip={"in-progress": 1}) == [("next", "Waits for room in In Progress.")]


def test_a_limit_of_zero_is_a_limit():
    assert steps(card("a", "in-progress", finished=True, proof="1 check passed"), wip={"verify": 0}) == [
        ("a", "Waits for room in Verify.")
    ]


def test_an_undefined_ai_card_is_defined_first():
    assert steps(card("a", "in-progress", defined=False)) == [("a", "definition")]


def test_the_loop_works_around_blocks_and_dependencies():
    cards = (
        card("asks", "in-progress", blocked="Why?"),
        card("waits", "ready", depends_on=("asks",)),
        card("free", "ready", depends_on=("done", "deleted")),
        card("done", "done"),
    )
    assert steps(*cards) == [
        ("free", "move to In Progress"),
        ("asks", "Waits for an answer."),
        ("waits", "Waits for “asks”."),
    ]


def test_a_card_that_a_person_asked_for_goes_first_and_alone():
    assert steps(*EVERY_KIND, minimum=5, run=frozenset({"next"}))[1][0] == "next"
    assert steps(*EVERY_KIND, whole_board=False, run=frozenset({"next"})) == [("next", "move to In Progress")]


def test_a_custom_column_called_verify_is_verify():
    columns = Columns((*DEFAULT_COLUMNS.all[:3], Column("col-x", "To verify"), DEFAULT_COLUMNS.all[4]))
    assert steps(card("a", "in-progress", finished=True, proof="1 check passed"), columns=columns) == [
        ("a", "move to To verify")
    ]


def test_with_no_verify_column_finished_work_goes_to_a_person_and_not_to_done():
    columns = Columns((*DEFAULT_COLUMNS.all[:3], DEFAULT_COLUMNS.all[4]))
    assert steps(card("a", "in-progress", finished=True, proof="1 check passed"), columns=columns) == [
        ("a", "hand over in In Progress")
    ]


def test_finished_work_is_checked_before_it_moves_on():
    assert steps(card("a", "in-progress", finished=True)) == [("a", "checks")]


def test_a_full_verify_column_holds_back_new_work_but_not_work_in_hand():
    cards = card("reviewed", "verify", HUMAN), card("begun", "in-progress"), card("next", "ready")
    assert steps(*cards, wip={"verify": 1}) == [
        ("begun", "implementation"),
        ("next", "Verify is full, so no new work starts."),
    ]
