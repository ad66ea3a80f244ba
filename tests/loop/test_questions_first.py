"""`kanban loop questions`: the agent's questions come before the night."""

import json
import signal
import subprocess
from dataclasses import replace

import pytest

from kanban_desktop.loop import question_pass
from kanban_desktop.model.errors import ConflictError
from kanban_desktop.ops import cards, early_questions
from kanban_desktop.ops.early_questions import EarlyAnswer
from tests.helpers import KANBAN, add, add_for_ai, configure, edit_file, file_of, read, wait_for

ASKS = """
    if stage == "questions": report(questions=["Commas or tabs?", "A header?"] if title == "Export" else [])
    else: report()
"""


def test_questions_hold_a_card_until_all_are_answered(board, agent, run, run_loop):
    agent.does(ASKS)
    export, plain = add_for_ai(board, "Export"), add_for_ai(board, "Plain", "ready")
    untouched = file_of(board, plain).read_bytes()
    found = run("loop", "questions")
    assert found["read"] == [export, plain]
    assert found["waiting"] == [
        {"card": export, "title": "Export", "questions": ["Commas or tabs?", "A header?"]}
    ]
    assert file_of(board, plain).read_bytes() == untouched

    board.call(early_questions.answer, [EarlyAnswer(export, "A header?", "Yes, one line")])
    assert read(board, export).blocked == "Commas or tabs?"
    board.call(early_questions.answer, [EarlyAnswer(export, "Commas or tabs?", "Tabs")])
    assert run("loop", "questions")["read"] == []
    assert len(agent.launches) == 2

    board.call(cards.edit, plain, description="Something else.")
    assert [one.id for one in question_pass.to_read(board)] == [plain]
    board.call(cards.delete, [plain])
    run_loop()
    assert "Question: Commas or tabs?\n> Answer from ada: Tabs" in agent.launches[2]["prompt"]


@pytest.mark.long
def test_answers_are_typed_one_by_one_and_a_blank_skips(board, project):
    export = add_for_ai(board, "Export")
    board.call(early_questions.raised, export, early_questions.digest_of(read(board, export)), ["A?", "B?"])
    command = [*KANBAN, "loop", "questions", "--answer", "--json"]
    done = subprocess.run(command, cwd=project, input="\nYes\n", capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["waiting"][0]["questions"] == ["A?"]


def test_only_cards_that_the_night_would_build_are_read(board):
    first = add_for_ai(board, "First", "ready")
    add_for_ai(board, "Next", "ready", blocked_by=[first])
    add(board, "Child", parent=add_for_ai(board, "Parent", "ready"))
    add(board, "Mine", assignee="human")
    add_for_ai(board, "In review", "verify")
    edit_file(file_of(board, add(board, "Some day")), "title:", "onHold: true\ntitle:")
    assert {one.title for one in question_pass.to_read(board)} == {"First", "Next", "Child"}


@pytest.mark.remote_too
def test_what_comes_too_late_is_refused(board):
    card = read(board, add_for_ai(board))
    with pytest.raises(ConflictError, match="while the agent read it"):
        board.call(
            early_questions.raised, card.id, early_questions.digest_of(replace(card, title="Old")), ["A?"]
        )
    assert board.call(early_questions.unread, [card.id]) == [card.id]
    board.call(early_questions.raised, card.id, early_questions.digest_of(card), ["A?"])
    with pytest.raises(ConflictError, match="no longer asks"):
        board.call(
            early_questions.answer, [EarlyAnswer(card.id, "A?", "Yes"), EarlyAnswer(card.id, "B?", "No")]
        )
    assert board.call(early_questions.waiting) == [(card.id, "A card", ("A?",))]


def test_a_failing_agent_ends_the_pass_and_its_cards_stay_unread(board, agent, run):
    agent.does("sys.exit(1)")
    for number in range(4):
        add_for_ai(board, f"Card {number}", "ready")
    found = run("loop", "questions", code=2)
    assert (len(found["failed"]), len(found["left"])) == (3, 1)
    assert len(question_pass.to_read(board)) == 4
    agent.does(ASKS)
    configure("loop.max_dispatches", 1)
    assert len(run("loop", "questions")["left"]) == 3


@pytest.mark.long
def test_a_stop_ends_the_agent_and_keeps_what_was_read(board, project, agent):
    agent.does("if launch == 2: pause()\nreport(questions=['Why?'])")
    first, second = add_for_ai(board, "First", "ready"), add_for_ai(board, "Second", "ready")
    command = [*KANBAN, "loop", "questions", "--json"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as running:
        wait_for(agent.is_paused)
        running.send_signal(signal.SIGINT)
        found = json.loads(running.communicate()[0])
    assert running.returncode == 130
    assert (found["read"], found["left"]) == ([first], [second])
    assert not agent.survivors
