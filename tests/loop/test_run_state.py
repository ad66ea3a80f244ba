from pathlib import Path

from kanban_desktop.loop import morning_brief
from kanban_desktop.loop.budget import Budget
from kanban_desktop.loop.run_limits import EndOfRun
from kanban_desktop.loop.run_state import RunState
from kanban_desktop.loop.status import RECENT_JOBS, ActiveJob, FinishedJob, LaunchRecord, RunEnding, RunStatus
from kanban_desktop.loop.stop_reason import BY_SIGNAL, ON_REQUEST
from kanban_desktop.model.message import Message
from tests.helpers import add

MANY = RECENT_JOBS * 5


def after_attempt(state, card_id, outcome, reason="", stage="implementation"):
    job = ActiveJob(card_id, "A card", stage, "script", 0, Path("log"))
    launch = LaunchRecord("implementation", "script", "", {"tokens": 1})
    return state.with_launch(launch).with_finished(FinishedJob(job, outcome, reason))


def long_run(first_card, *, watches):
    state = after_attempt(RunState(RunStatus(0), watches), first_card, "done", "Built it.")
    for _ in range(MANY):
        state = after_attempt(state, "another", "blocked")
    return state.with_status(dispatches=MANY + 1)


def test_a_run_that_watches_forgets_old_jobs_but_not_what_they_came_to(board):
    card_id = add(board, "A card", "verify")
    status = long_run(card_id, watches=True).status
    report = morning_brief.report_of(status, board.snapshot())
    assert len(status.history) == RECENT_JOBS
    assert len(status.launches) == RECENT_JOBS
    assert status.tally() == f"{MANY + 1:,} dispatches · 1 implemented · {MANY} blocked"
    assert report["by_stage"] == {"implementation": MANY + 1}
    assert report["brief"]["review"] == [{"card": card_id, "title": "A card", "note": "Built it."}]


def review_note(board, state):
    [item] = morning_brief.items_of(state.status, board.snapshot())
    return item.note


def test_the_brief_says_what_was_done_before_what_the_verifier_found(board):
    card_id = add(board, "A card", "verify")
    state = after_attempt(RunState(RunStatus(0)), card_id, "done", "Built it.")
    state = after_attempt(state, card_id, "failed", "It crashed.", "verification")
    state = after_attempt(state, card_id, "done", "Verdict pass: It holds.", "verification")
    state = after_attempt(state, card_id, "done", "Verdict human: Look at it.", "verification")
    assert review_note(board, state) == "Built it. · Verdict human: Look at it."


def test_a_long_account_leaves_room_for_what_the_checks_showed(board):
    card_id = add(board, "A card", "verify")
    path = board.folder.cards / f"{card_id}.md"
    path.write_text(path.read_text().replace("\ntitle:", "\nproof: Nothing broke\ntitle:"))
    state = after_attempt(RunState(RunStatus(0)), card_id, "done", "Built it. " * 50)
    assert review_note(board, state).endswith("… · Nothing broke")


def test_a_run_that_ends_by_itself_reports_every_attempt():
    attempts = long_run("first", watches=False).status.as_json()["attempts"]
    assert len(attempts) == MANY + 1
    assert (attempts[0]["card"], attempts[0]["reason"]) == ("first", "Built it.")


def test_the_first_stop_gives_the_reason_whatever_else_ends_the_run():
    state = RunState(RunStatus(0)).ending_with(EndOfRun(RunEnding.BUDGET, "Spent."))
    end = state.stopping(BY_SIGNAL).stopping(ON_REQUEST).certain_end
    assert (end.how, end.reason) == (RunEnding.CANCELLED, BY_SIGNAL.text)


def test_a_dispatch_that_is_owed_to_one_card_cannot_go_to_another():
    budget = Budget(1)
    budget.reserve("first")
    assert "budget of 1 dispatch" in budget.spend("second")
    assert budget.spend("first") == ""
    assert budget.spent == 1


def test_a_saved_brief_can_still_be_translated(board):
    ended = RunState(RunStatus(1)).ended(EndOfRun(RunEnding.PAUSED, Message("At {time}.", time="7")), now=2)
    report = morning_brief.report_of(ended.status, board.snapshot())
    morning_brief.save(board.folder, report)
    [saved] = morning_brief.past(board.folder)
    translations = {"Paused: {reason}": "Pause: {reason}", "At {time}.": "Um {time}."}
    assert saved == report
    assert morning_brief.brief_in(saved).headline.rendered(translations.get) == "Pause: Um 7."
