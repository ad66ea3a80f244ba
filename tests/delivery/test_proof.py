"""What lands by itself, through the whole loop and with a verifier that agrees with everything."""

import json
import shutil

import pytest

from kanban_desktop.model.card import HUMAN
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.model.work_state import NOTHING_BROKE
from kanban_desktop.ops import delivery
from kanban_desktop.workspace.check_profile import CriterionMapping
from tests.helpers import (
    ROOT,
    UNIT_TESTS,
    a_test,
    add_for_ai,
    commit_all,
    configure,
    kanban,
    kinds,
    read,
    set_checks,
    titles,
)

RAISE = "write('price.py', 'PRICE = 2\\n')"
SHOW_IT = f"write('test_two.py', {a_test('price.PRICE == 2')!r})"


@pytest.fixture(autouse=True)
def verifying(shop):
    configure("loop.verify_cards", True)
    configure("loop.held_lines_minutes", 0)


def builds(agent, code, **reported):
    agent.does(f"if stage == 'implementation': {code}; GOOD[stage].update({reported!r})\nreport()")


def receipt(project, card_id):
    return json.loads(kanban(project, "checks", "show", card_id, "--json").stdout)


def test_a_change_with_a_test_that_needs_it_lands_and_each_criterion_shows_its_evidence(
    live, shop, agent, run_loop
):
    set_checks(shop, [CriterionMapping(text="It  is mapped.", checks=["tests"])], tests=UNIT_TESTS)
    named = [(1, "test_two.Test.test_it"), (2, "test_price.py::Test::test_it"), (3, "test_made_up")]
    builds(agent, f"{RAISE}; {SHOW_IT}", criteria_tests=[{"criterion": n, "tests": [t]} for n, t in named])
    card_id = add_for_ai(live, waived=False, checks=["New", "Old", "Invented", "It is mapped"])
    run_loop()
    found = receipt(shop, card_id)
    assert titles(live, "done") == ["A card"]
    assert [one["ground"] for one in found["criteria"]] == ["tests", "verifier", "verifier", "check"]
    assert (
        found["criteria"][0]["tests"] == found["findings"]["newly_passing"] == ["test_two.py::Test.test_it"]
    )
    assert "did not need the change" in found["criteria"][1]["note"]
    assert "did not run" in found["criteria"][2]["note"]
    assert (found["new_tests"], found["on_base"][0]["exit_code"]) == (["test_two.py"], 1)


def test_a_green_suite_alone_ticks_nothing_and_docs_are_shown_calmly(live, shop, agent, run_loop):
    builds(agent, "write('NOTES.md', 'Done.')", criteria_met=None)
    card_id = add_for_ai(live, waived=False)
    run_loop()
    card, board = read(live, card_id), live.snapshot()
    assert (card.column, card.assignee, card.criteria) == ("col-verify", HUMAN, "- [ ] One\n- [ ] Two")
    assert status_line_of(board, board.card(card_id))[1:3] == (
        "Nothing broke; no test shows the change",
        "quiet",
    )
    assert receipt(shop, card_id)["proof"] == "unproven"
    assert "test_wanted" not in kinds(live, card_id)


def test_an_agent_is_asked_for_a_test_and_its_card_then_lands(live, agent, run_loop):
    builds(agent, f"{RAISE}; launch > 1 and {SHOW_IT}")
    add_for_ai(live, waived=False)
    run_loop()
    assert "No test shows your change" in agent.launches[1]["prompt"]
    assert titles(live, "done") == ["A card"]


def test_an_agent_that_adds_no_test_is_not_asked_again_about_the_same_code(live, agent, run_loop):
    configure("loop.fix_attempts", 3)
    builds(agent, "write('price.py', 'PRICE = 1\\n# TODO\\n')")
    card_id = add_for_ai(live, waived=False)
    run_loop()
    assert [stage for _, stage in agent.stages] == ["implementation", "implementation", "verification"]
    assert (read(live, card_id).proof, titles(live, "verify")) == (NOTHING_BROKE.text, ["A card"])


def test_a_criterion_that_the_agent_leaves_out_goes_to_a_person(live, agent, run_loop):
    builds(agent, f"{RAISE}; {SHOW_IT}", criteria_met=[1])
    card_id = add_for_ai(live, waived=False)
    run_loop()
    assert read(live, card_id).proof == "Not proven: The agent did not report these as met: “Two”."


@pytest.mark.long
def test_only_a_person_can_say_that_old_tests_may_change(live, shop, agent, run_loop):
    builds(agent, f"write('price.py', 'PRICE = -2'); write('test_price.py', {a_test('price.PRICE < 0')!r})")
    card_id = add_for_ai(live, waived=False)
    with pytest.raises(BoardError, match="Only a person"):
        live.acting_as(Actor("agent", "Script")).call(delivery.waive, card_id, tests_may_change=True)
    run_loop()
    assert "It changes what old tests expect: test_price.py::Test.test_it." in read(live, card_id).proof
    kanban(shop, "task", "waive", card_id, "--tests-may-change")
    kanban(shop, "checks", "run", card_id)
    assert read(live, card_id).proof == "1 check passed"
    kanban(shop, "task", "waive", card_id)
    assert read(live, card_id).proof_kind.state == "unproven"


@pytest.mark.long
def test_the_verifier_is_given_the_work_and_its_fail_goes_back(live, shop, agent, run_loop):
    configure("agents.second.command", [*UNIT_TESTS[:1], str(agent.folder / "agent.py"), "second"])
    configure("loop.verifier", "second")
    agent.does(f"""
        assert (stage == "verification") == ("second" in sys.argv)
        if stage == "implementation": {RAISE}; {SHOW_IT}; report()
        else:
            each = [dict(criterion=1, reason="It holds.", verdict="pass")]
            each.append(dict(criterion=2, reason="It is a stub.", verdict="fail" if launch == 2 else "pass"))
            report(criteria=each, shortcuts=dict(reason="None.", found=False), reason="So.", verdict="pass")
    """)
    card_id = add_for_ai(live, waived=False)
    run_loop()
    given, again = agent.launches[1]["prompt"], agent.launches[2]["prompt"]
    for part in ("Its base is main, at commit", "M price.py", "+PRICE = 2", "Newly passing: test_two.py"):
        assert part in given
    assert "Criterion 2: It is a stub." in again.partition("A verifier has failed your work")[2]
    assert titles(live, "done") == ["A card"]
    assert receipt(shop, card_id)["criteria"][0]["note"] == "It holds."


@pytest.mark.long
def test_an_untouched_test_runs_three_times_to_a_landing_and_once_for_each_further_card(
    live, shop, agent, run_loop, tmp_path
):
    configure("loop.held_lines_minutes", 1)
    counting = a_test(f"open({str(tmp_path / 'count')!r}, 'a').write('.')").replace("import price\n", "")
    (shop / "test_counted.py").write_text(counting)
    commit_all(shop)
    add_a_name = "open('price.py', 'a').write(f'{title} = 2\\n')"
    add_its_test = f"write(f'test_{{title}}.py', {a_test('price.NAME == 2')!r}.replace('NAME', title))"
    builds(agent, f"{add_a_name}; {add_its_test}")
    add_for_ai(live, "B", "ready", waived=False, blocked_by=[add_for_ai(live, "A", waived=False)])
    run_loop(rehearse=True)
    assert titles(live, "done") == ["A", "B"]
    assert len((tmp_path / "count").read_text()) <= 3 + 1


def test_a_receipt_of_format_1_opens_and_its_card_can_be_accepted(live, shop, run_loop):
    configure("loop.verify_cards", False)
    card_id = add_for_ai(live)
    run_loop()
    shutil.copy(ROOT / "tests/delivery/receipt-1.json", live.folder.local / f"receipts/{card_id}.checks.json")
    found = receipt(shop, card_id)
    assert (found["proof"], found["new_tests"], found["findings"]) == ("passed", ["test_new.py"], None)
    kanban(shop, "task", "accept", card_id)
    assert (shop / "A card.txt").exists()
