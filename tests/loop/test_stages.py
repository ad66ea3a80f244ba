"""Cards through the loop, with a scripted agent in a real process."""

import pytest

from kanban_desktop.model.card import HUMAN
from kanban_desktop.model.handoff import handoffs
from kanban_desktop.model.status_line import needs_you
from kanban_desktop.ops import cards, columns, notes
from tests.doubles import mwnn
from tests.helpers import KANBAN, add, add_for_ai, configure, edit_file, events, file_of, read, titles


def test_a_bare_title_ends_with_a_person_in_verify(live, agent, run_loop):
    card_id = add(live, "Bare")
    status = run_loop()
    card = read(live, card_id)
    assert [stage for _, stage in agent.stages] == ["definition", "triage", "implementation"]
    assert (status.ended, status.dispatches, card.column, card.assignee) == (
        "finished",
        3,
        "col-verify",
        HUMAN,
    )
    assert card.criteria == "- [x] First\n- [x] Second"
    assert "It works now." in mwnn.read(file_of(live, card_id).read_text())["## Activity"]
    assert live.snapshot().leases == {}
    told = agent.launches[0]["env"]
    assert (told["KANBAN_BOARD"], told["KANBAN_CARD_ID"]) == (str(live.folder.root), card_id)
    assert told["KANBAN_SESSION"].startswith("s-")
    assert "KANBAN_MODEL" not in told


def test_with_no_checks_even_a_verified_pass_goes_to_a_person(live, agent, run_loop):
    configure("loop.verify_cards", True)
    card_id = add_for_ai(live)
    run_loop()
    assert (read(live, card_id).column, read(live, card_id).assignee) == ("col-verify", HUMAN)
    assert events(live, card_id)[-2].data["verdict"] == "pass"


def test_a_card_triaged_to_a_person_rests(live, agent, run_loop):
    agent.does("report(assignee='human', reason='Needs an account')")
    card_id = add_for_ai(live, column="ready", assignee=None)
    assert run_loop().dispatches == 1
    assert "Needs an account" in read(live, card_id).activity
    assert titles(live, "ready") == ["A card"]


def test_a_definition_keeps_what_the_person_typed_meanwhile(live, agent, run_loop):
    agent.does("pause(); report()")
    card_id = add(live)
    run_loop(lambda runner: (live.call(cards.edit, card_id, description="Mine"), agent.go()))
    assert (read(live, card_id).description, read(live, card_id).criteria[6:11]) == ("Mine", "First")


def test_definitions_can_be_held_for_review(live, agent, run_loop):
    configure("loop.review_definitions", True)
    card_id = add(live)
    assert (run_loop().dispatches, titles(live, "ready")) == (1, ["A card"])
    live.call(notes.answer, card_id, "Yes")
    assert (run_loop().dispatches, titles(live, "verify")) == (2, ["A card"])


def test_a_question_blocks_across_runs_and_the_answer_reaches_the_next_agent(live, agent, run_loop):
    agent.does("ask('Red or blue?') if title == 'Asks' and 'Answer from' not in prompt else report()")
    asks = add_for_ai(live, "Asks")
    add_for_ai(live, "Other")
    run_loop()
    assert titles(live, "verify") == ["Other"]
    assert run_loop().dispatches == 0
    live.call(notes.answer, asks, "Blue")
    run_loop()
    prompt = agent.launches[-1]["prompt"]
    assert "Question: Red or blue?\n> Answer from ada: Blue" in prompt
    assert "Done: Read the code" in prompt
    assert titles(live, "verify") == ["Other", "Asks"]


def test_finished_work_waits_for_room_and_is_not_run_again(live, agent, run_loop):
    live.call(columns.edit, "verify", "Verify", "verify", 1, None)
    occupant = add(live, "Occupant", "verify")
    add_for_ai(live, "Built")
    assert run_loop().upcoming[0].waits == "Waits for room in Verify."
    live.call(cards.move, occupant, "done")
    assert (run_loop().dispatches, titles(live, "verify")) == (0, ["Built"])


def test_a_finished_card_that_is_dragged_back_stays(live, agent, run_loop):
    card_id = add_for_ai(live)
    run_loop()
    live.call(cards.move, card_id, "in-progress")
    assert (run_loop().dispatches, titles(live, "in-progress")) == (0, ["A card"])


def test_a_bad_report_is_sent_back_with_every_error(live, agent, run_loop):
    agent.does("report(decision='completed', criteria_met=[9]) if launch < 3 else report()")
    add_for_ai(live)
    assert (run_loop().dispatches, titles(live, "verify")) == (3, ["A card"])
    repair = agent.launches[1]["prompt"]
    assert "1. solution_summary: " in repair
    assert "2. evidence: " in repair
    assert "3. criteria_met: " in repair
    assert '"required": ["decision"]' in repair


@pytest.mark.parametrize("script", ["pass", "say('STATUS: DONE')", "say(prompt)", "append(prompt)"])
def test_no_report_an_old_marker_and_a_quoted_one_are_not_done(live, agent, run_loop, script):
    agent.does(script)
    card_id = add_for_ai(live)
    edit_file(file_of(live, card_id), "## Activity\n", "## Activity\nSTATUS: DONE\n")
    status = run_loop()
    assert (status.ended, status.dispatches, titles(live, "in-progress")) == ("failed", 3, ["A card"])
    assert "no valid report" in read(live, card_id).stopped


def test_a_persons_note_is_not_the_agents_marker(live, agent, run_loop):
    agent.does("pause()")
    card_id = add_for_ai(live)
    run_loop(lambda runner: (live.call(notes.note, card_id, "STATUS: DONE"), agent.go()))
    assert titles(live, "verify") == []


def test_edits_to_the_card_count_as_reports_and_done_ticks_nothing(live, agent, run_loop):
    configure("loop.fix_attempts", 0)
    configure("loop.verify_cards", True)
    agent.does(f"""
        text = card_file.read_text()
        if stage == "definition":
            text = text.replace("tion\\n", "tion\\nText\\n")
            card_file.write_text(text.replace("teria\\n", "teria\\n- [ ] One\\n"))
        elif stage == "triage":
            card_file.write_text(text.replace("createdAt", "assignee: {{ kind: ai }}\\ncreatedAt"))
        elif stage == "implementation":
            subprocess.run([*{KANBAN!r}, "task", "note", card_file.stem, "STATUS: DONE"], check=True)
        else:
            append("`VERIFY: FAIL: One does not hold`")
    """)
    card_id = add(live)
    assert run_loop().dispatches == 4
    assert (read(live, card_id).column, read(live, card_id).criteria) == ("col-verify", "- [ ] One")
    assert events(live, card_id)[-1].data == {"text": "One does not hold", "verdict": "fail"}


def test_an_agent_that_always_fails_ends_the_run_and_the_card_shows_its_stderr(live, agent, run_loop):
    agent.does("sys.exit('Please sign in first')")
    ids = [add_for_ai(live) for _ in range(6)]
    status = run_loop()
    assert (status.ended, status.dispatches) == ("failed", 3)
    assert "3 times in a row" in status.reason
    assert "Please sign in first" in status.reason
    assert [found.state for _, found in needs_you(live.snapshot())] == ["failed"] * 3
    assert "code 1: Please sign in first" in read(live, ids[0]).stopped
    assert not handoffs(events(live, ids[0]))


def test_a_good_report_does_not_excuse_a_failing_exit(live, agent, run_loop):
    agent.does("report(); sys.exit(3)")
    add_for_ai(live)
    assert (run_loop().ended, titles(live, "verify")) == ("failed", [])


def test_a_missing_cli_leaves_the_card_in_place_and_says_how_to_get_it(live, agent, run_loop, tmp_path):
    configure("loop.agent", "codex")
    card_id = add_for_ai(live, column="ready")
    status = run_loop()
    assert (status.ended, status.dispatches, titles(live, "ready")) == ("failed", 0, ["A card"])
    assert "npm install" in read(live, card_id).activity
    assert str(tmp_path / "agents") in status.reason


def test_a_program_that_cannot_start_ends_the_run_at_once(live, agent, run_loop, tmp_path):
    (tmp_path / "broken").write_text("#!/no/such/interpreter\n")
    (tmp_path / "broken").chmod(0o755)
    configure("agents.script.command", [str(tmp_path / "broken")])
    card_id = add_for_ai(live)
    add_for_ai(live)
    status = run_loop()
    assert (status.ended, status.dispatches) == ("failed", 1)
    assert "could not be started" in read(live, card_id).stopped


def test_the_budget_stops_a_run_before_the_next_card_is_touched(live, agent, run_loop):
    configure("loop.max_dispatches", 1)
    add_for_ai(live, "First", "ready")
    second = add_for_ai(live, "Second", "ready")
    assert (run_loop().ended, titles(live, "verify"), titles(live, "ready")) == (
        "budget",
        ["First"],
        ["Second"],
    )
    assert "budget of 1 dispatch" in read(live, second).activity


def test_a_cards_model_wins_and_one_named_like_a_flag_launches_nothing(live, agent, run_loop):
    configure("agents.script.models", ["small"])
    ids = [add_for_ai(live) for _ in range(3)]
    edit_file(file_of(live, ids[1]), "createdAt", "preferredModel.script: --flag\ncreatedAt")
    edit_file(file_of(live, ids[2]), "createdAt", "preferredModel.script: large\ncreatedAt")
    run_loop()
    assert sorted(launch["env"]["KANBAN_MODEL"] for launch in agent.launches) == ["large", "small"]
    assert "“--flag” is not a model's name" in read(live, ids[1]).stopped


@pytest.mark.parametrize("ending", ["ask('Is ' + key + ' right?')", "sys.exit('bad key ' + key)"])
def test_secrets_reach_no_file(live, agent, run_loop, monkeypatch, ending):
    monkeypatch.setenv("SOME_API_KEY", "hunter2hunter2")
    agent.does(f"key = os.environ['SOME_API_KEY']; say('using ' + key); {ending}")
    card_id = add_for_ai(live)
    run_loop()
    assert "[redacted]" in read(live, card_id).activity
    assert not [
        path for path in live.folder.root.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()
    ]
