"""The figures, against values worked out by hand for one small journal."""

import csv
import io
import time
from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from kanban_desktop.insights import board_history, csv_export, figures, timekeeping
from kanban_desktop.insights.portfolio import glance_at
from kanban_desktop.model.events import Actor
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.ops import (
    cards,
    claims,
    columns,
    delivery,
    loop_stages,
    notes,
    queries,
    transitions,
    undo,
)
from kanban_desktop.ops.board import LocalBoard
from tests.helpers import add, add_for_ai, edit_file, file_of, kanban

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
MARCH = round(datetime(2026, 3, 1, tzinfo=UTC).timestamp() * 1000)


@pytest.fixture(autouse=True)
def utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


def march(day, hour=12, minute=0):
    return MARCH + (day - 1) * DAY + hour * HOUR + minute * MINUTE


@pytest.fixture
def on(project):
    """The board, with its clock at a moment of March."""
    with closing(LocalBoard(project, Actor("person", "ada"))) as board:

        def on(*when):
            board.clock = lambda: march(*when)
            return board

        yield on


@pytest.fixture
def ids(on):
    made = {title: add(on(1), title, "ready") for title in "ABCDEFGHI"}
    for title, started, finished in [("A", 1, 2), ("B", 2, 4), ("C", 2, 5), ("D", 4, 8), ("E", 1, 10)]:
        on(started).call(cards.move, made[title], "in-progress")
        if title == "E":
            on(3).call(cards.move, made["E"], "done")
            on(3, 13).call(cards.move, made["E"], "verify")
        on(finished).call(cards.move, made[title], "done")
    on(6).call(cards.move, made["F"], "in-progress")
    on(7, 6).call(transitions.block_card, made["G"], "Which?")
    on(7, 9).call(notes.answer, made["G"], "This")
    on(9).call(transitions.cancel, made["H"], "No")
    on(9).call(cards.move, made["I"], "done")
    on(10).call(cards.delete, [made["I"]])
    return made


def test_the_figures_of_a_small_journal(on, ids):
    found = on(11).call(figures.insights)
    flow = {one["title"]: one["counts"] for one in found["flow"]["columns"]}
    assert found["flow"]["days"][::10] == ["2026-03-01", "2026-03-11"]
    assert flow == {
        "Backlog": [0] * 11,
        "Ready": [7, 5, 5, 4, 4, 3, 3, 3, 1, 1, 1],
        "In Progress": [2, 3, 2, 2, 1, 2, 2, 1, 1, 1, 1],
        "Verify": [0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0],
        "Done": [0, 1, 1, 2, 3, 3, 3, 4, 5, 5, 5],
    }
    assert found["throughput"]["counts"] == [0, 1, 0, 1, 1, 0, 0, 1, 1, 1, 0]
    cycle = found["cycle_time"]
    assert [(one["title"], one["ms"] / DAY) for one in cycle["cards"]] == list(
        zip("ABCDE", (1, 2, 3, 4, 9), strict=True)
    )
    assert [cycle[f"p{share}_ms"] / DAY for share in (50, 85, 95)] == [3, 9, 9]
    assert [(one["title"], one["age_ms"]) for one in found["ageing"]] == [("F", 5 * DAY)]
    assert [(one["count"], one["total_ms"]) for one in found["waiting"]] == [
        (1, 3 * HOUR),
        (1, 7 * DAY - HOUR),
        (0, 0),
    ]
    # Six of ten days finished a card, so two take up to 2, 3, 4 and 5 days in these shares of cases.
    forecast = found["forecast"]
    assert (forecast["open"], forecast["p50"], forecast["p85"]) == (2, "2026-03-14", "2026-03-16")
    assert [one["percent"] for one in forecast["chances"][:4]] == pytest.approx([36, 64.8, 82.1, 91.3], abs=3)


def test_a_shorter_period_cuts_the_waits_and_says_when_it_has_too_little(on, ids):
    found = on(11).call(figures.insights, 3)
    assert found["flow"]["columns"][-1]["counts"] == [5, 5, 5]
    assert found["waiting"][1]["total_ms"] == 36 * HOUR
    assert (found["cycle_time"]["p50_ms"], found["forecast"]["p50"], found["forecast"]["enough"]) == (
        None,
        None,
        False,
    )


def test_the_board_at_a_past_moment(on, ids):
    on(10, 13).call(cards.edit, ids["F"], title="Renamed")
    on(10, 14).call(columns.add, "Later")
    found = on(11).call(board_history.read)

    def lanes(*when):
        board = found.board_at(march(*when))
        return ["".join(card.title for card in board.lane(column)) for column in board.columns]

    assert lanes(1, 11) == [""] * 5
    assert [sorted(lane) for lane in lanes(7, 7)] == [[], list("GHI"), list("DF"), ["E"], list("ABC")]
    assert found.board_at(march(7, 7)).card(ids["G"]).blocked == "Which?"
    assert lanes(11)[2] == "Renamed"
    assert len(lanes(11)) == 6
    assert "I" not in lanes(11)[4]


def test_cards_from_before_the_journal_invent_no_history(on, project):
    folder = on(1).folder
    for name, column in [("old", "done"), ("busy", "in-progress")]:
        text = f"---\ntitle: {name}\ncolumn: {column}\ncreatedAt: {march(1)}\nupdatedAt: {march(5)}\n---\n"
        (folder.cards / f"{name}.md").write_text(text)
    found = on(9).call(figures.insights)
    assert (found["days"], found["cards_from_before"], found["throughput"]["total"]) == (0, 2, 0)
    assert [(one["age_ms"], one["at_least"]) for one in found["ageing"]] == [(4 * DAY, True)]
    on(9).call(cards.move, "busy", "done")
    found = on(9).call(figures.insights)
    assert (found["throughput"]["total"], found["cycle_time"]["count"], found["flow"]["enough"]) == (
        1,
        0,
        False,
    )


def test_an_undone_finish_does_not_count_and_one_made_in_the_file_does(board):
    undone, edited = add(board, column="verify"), add(board, column="verify")
    board.call(undo.undo, undo.steps_of(board.call(cards.move, undone, "done")))
    edit_file(file_of(board, edited), "col-verify", "col-done")
    assert board.call(figures.insights)["throughput"]["total"] == 1


def test_the_scorecard_and_the_timesheet(on, project):
    def attempt(card, model, start, minutes, mark):
        agent = on(2, start).acting_as(Actor("agent", "Codex", f"s-{start}"))
        revision = agent.call(queries.show, card).summary.revision
        agent.call(
            loop_stages.claim, card, revision, loop_stages.StageStart("implementation", "a.log", model=model)
        )
        if not mark:
            on(3).call(loop_stages.cut_off, card, march(2, start, minutes))
            on(3).acting_as(agent.actor).call(
                loop_stages.gave_up, card, "implementation", "stopped", "x", "x", Handoff("x")
            )
            return
        found = (
            on(2, start, minutes).acting_as(agent.actor).call(loop_stages.implemented, card, "Done", []).card
        )
        app = on(2, start, minutes + 1).acting_as(Actor("loop", "The app", "s-app"))
        app.call(delivery.begin_checks, card, None, "")
        then = "fix" if mark.startswith("Check failed") else ""
        app.call(
            delivery.checked,
            card,
            delivery.CheckReport(mark, "x", {"checks": [{"id": "t"}]}, [], found.brief, then),
        )

    first, second, third, fourth = (add_for_ai(on(1), title) for title in ("=1+1", "B", "C", "D"))
    attempt(first, "small", 1, 10, "1 check passed")
    attempt(second, "small", 2, 20, "Check failed: t")
    attempt(second, "large", 3, 5, "1 check passed")
    attempt(third, "small", 4, 30, "Not proven: Nothing changed.")
    attempt(fourth, "large", 5, 7, "")
    on(4).call(cards.send_back, [second], "No")
    pi = Actor("agent", "Pi", "s-pi")
    on(5).acting_as(pi).call(claims.claim, fourth)
    on(5, 12, 45).acting_as(pi).call(transitions.release, fourth)
    on(6).call(timekeeping.record, first, march(6, 10, 30))

    keys = (
        "model",
        "dispatches",
        "first_tries",
        "first_try_passed",
        "first_try_unproven",
        "rework",
        "total_ms",
    )
    assert [[one[key] for key in keys] for one in on(7).call(figures.insights)["agents"]] == [
        ["small", 3, 3, 1, 1, 1, 60 * MINUTE],
        ["large", 2, 0, 0, 0, 1, 12 * MINUTE],
    ]
    entries = timekeeping.since(glance_at(project).time, 0)
    rows = list(csv.DictReader(io.StringIO(csv_export.as_csv(timekeeping.timesheet(entries)))))
    assert [float(row["minutes"]) for row in rows] == [10, 20, 5, 30, 7, 45, 90]
    assert [rows[-1][key] for key in ("date", "title", "who", "work")] == [
        str(date(2026, 3, 6)),
        "'=1+1",
        "ada",
        "timer",
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "＝1"])
def test_text_never_becomes_a_formula(text):
    assert csv_export.as_csv([[text, -1, "a;=1"]]) == f'"\'{text}",-1,"a;=1"\r\n'


def test_the_command_gives_the_same_figures(run, board, project, agent):
    assert "too little history" in kanban(project, "insights").stdout
    add_for_ai(board, "=cmd")
    kanban(project, "loop", "run")
    [scored] = run("insights", "--days", "0")["agents"]
    assert scored == board.call(figures.insights)["agents"][0]
    assert (
        scored["agent"],
        scored["dispatches"],
    ) == ("script", 1)
    rows = list(csv.reader(io.StringIO(kanban(project, "insights", "--csv").stdout)))
    assert ["agents", "script", "", "dispatches", "1"] in rows
    assert any(row[2] == "'=cmd" for row in rows)
