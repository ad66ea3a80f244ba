"""Which cards a run takes, and how long Preview says that it will be."""

import pytest

from kanban_desktop.loop.run_estimate import estimate
from kanban_desktop.loop.run_selection import RunSelection
from kanban_desktop.ops import holds
from tests.helpers import KANBAN, add, add_for_ai, kanban, titles
from tests.loop.test_planner import card, steps

MINUTE = 60_000
FAMILY = (
    card("top", "ready"),
    card("part", "ready", parent="top"),
    card("leaf", "backlog", parent="part"),
    card("other", "ready"),
)


def taken(*cards, **scope):
    return sorted(name for name, words in steps(*cards, **scope) if words.startswith(("move", "implem")))


def test_only_cards_without_children_are_built():
    assert taken(*FAMILY) == ["leaf", "other"]
    assert steps(card("top", "ready"), card("part", "done", parent="top")) == []


def test_a_parent_with_changes_of_its_own_is_finished_after_its_children():
    top = card("top", "in-progress", changed="+1 −0")
    assert taken(top, card("part", "ready", parent="top")) == ["part"]
    assert taken(top, card("part", "done", parent="top")) == ["top"]


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (RunSelection(parent="top"), ["leaf"]),
        (RunSelection(only_ready=True), ["other"]),
        (RunSelection(frozenset({"part", "other"}), skipped=frozenset({"top"})), ["other"]),
        (RunSelection(frozenset()), []),
    ],
)
def test_a_selection_limits_the_run(selection, expected):
    assert taken(*FAMILY, whole_board=False, selections=(selection,)) == expected


def test_the_estimate_follows_the_history_and_the_cards_at_once():
    history = {"implementation": [10 * MINUTE, 20 * MINUTE, 50 * MINUTE], "checks": [5 * MINUTE]}
    night = [(name, "implementation") for name in "abcd"]
    assert estimate(night, history, 1).headline == "About 1 h 40 min."
    assert estimate(night, history, 2).lengths_ms == (40 * MINUTE, 50 * MINUTE, 80 * MINUTE)
    assert estimate(night, history, 99).headline == "About 25 min."
    assert estimate(night, {"implementation": [MINUTE] * 2}, 1).lengths_ms is None


def test_the_flags_choose_what_a_dry_run_plans(board, agent, run):
    parent = add_for_ai(board, "Parent", "ready")
    child = add_for_ai(board, "Child", "ready", parent=parent)
    idea = add_for_ai(board, "Idea", "backlog", labels=["api"])

    def planned(*flags):
        return sorted(
            one["title"] for one in run("loop", "run", "--dry-run", "--skip-rehearsal", *flags)["planned"]
        )

    assert planned() == ["Child", "Idea"]
    assert planned("--only-ready") == ["Child"]
    assert planned("--card", parent) == ["Child"]
    assert planned("--filter", "label:api") == ["Idea"]
    assert planned("--parent", parent, "--skip", child) == []
    board.call(holds.hold_column, "backlog")
    assert planned() == ["Child"]
    assert planned("--card", idea, "--card", child) == ["Child", "Idea"]
    board.call(holds.hold, parent)
    assert "which is on hold" in str(run("loop", "run", "--card", child, code=2))
    assert "has no children" in str(run("loop", "run", "--parent", idea, code=1))
    assert "is not a day" in str(run("loop", "run", "--filter", "since:never", code=1))


def test_a_run_of_a_parent_builds_its_children_with_its_description(board, project, agent):
    parent = add_for_ai(board, "Export", "ready", description="Accountants want one file a month.")
    for title in "ABC":
        add_for_ai(board, title, "ready", parent=parent)
    add_for_ai(board, "Held", "ready", parent=parent, on_hold=True)
    add(board, "Some day: rewrite the parser")
    dry_run = ("loop", "run", "--dry-run", "--skip-rehearsal")
    assert "Too little history" in kanban(project, *dry_run).stdout

    kanban(project, "loop", "run", "--parent", parent, "--skip-rehearsal")
    assert agent.stages == [(title, "implementation") for title in "ABC"]
    assert "> Accountants want one file a month." in agent.launches[0]["prompt"]
    assert titles(board, "ready") == ["Export", "Held"]
    assert "the last 3 cards built here" in kanban(project, *dry_run).stdout


@pytest.mark.long
def test_an_agent_that_the_loop_started_gets_no_card_out_of_a_hold(board, agent, run_loop):
    parent = add(board, "Parent", "ready", on_hold=True)
    child, idea = add_for_ai(board, "Child", "ready", parent=parent), add_for_ai(board, "Idea", "backlog")
    board.call(holds.hold_column, "backlog")
    add_for_ai(board, "Free", "ready")
    tries = [["unhold", parent], ["parent", child, "none"], ["move", idea, "ready"]]
    agent.does(f"""
        import subprocess
        for words in {tries!r} if title == 'Free' else ():
            subprocess.run([*{KANBAN!r}, 'task', *words], capture_output=True)
        report()
    """)
    run_loop()
    assert agent.stages == [("Free", "implementation")]
