"""The faults of the base and of the machine are not the card's."""

import json
import shlex

import pytest

from kanban_desktop.model.status_line import status_line_of
from tests.helpers import (
    UNIT_TESTS,
    a_test,
    add_for_ai,
    commit_all,
    configure,
    git,
    kanban,
    lasting_port,
    python,
    read,
    set_checks,
    titles,
    wait_for,
    worktree_of,
)

NEEDS_A_FILE = python("import os; raise SystemExit(not os.path.exists('mended'))")


def add_test(shop, name, body):
    (shop / f"test_{name}.py").write_text(
        f"import os, socket, time, unittest\nimport price\n\nclass Test(unittest.TestCase):\n"
        f"    def test_{name}(self):\n        {body}\n"
    )
    commit_all(shop)


def receipt(project, card_id):
    return json.loads(kanban(project, "checks", "show", card_id, "--json").stdout)


def test_a_test_that_fails_on_the_base_is_said_once_and_holds_no_card_up(live, shop, agent, run_loop):
    configure("loop.verify_cards", True)
    add_test(shop, "old", "self.assertEqual(price.PRICE, 99)")
    card_id = add_for_ai(live)
    status = run_loop(rehearse=True)
    assert titles(live, "done") == ["A card"]
    assert [stage for _, stage in agent.stages] == ["implementation", "verification"]
    assert len(status.warnings) == 1
    assert receipt(shop, card_id)["checks"][0]["broken_before"] == ["test_old.py::Test.test_old"]
    assert "test_old.py::Test.test_old" in agent.launches[0]["prompt"].partition("failed before this card")[2]


def test_a_test_that_fails_on_the_base_hides_no_new_failure(live, shop, agent, run_loop):
    configure("loop.fix_attempts", 0)
    add_test(shop, "old", "self.assertEqual(price.PRICE, 99)")
    agent.does("write('price.py', 'PRICE = -1'); report()")
    card_id = add_for_ai(live)
    run_loop()
    [ran] = receipt(shop, card_id)["checks"]
    assert [one["name"] for one in ran["failures"]] == ["test_price.py::Test.test_it"]
    assert read(live, card_id).proof == "Check failed: tests"


def test_a_card_waits_for_a_check_with_no_results_and_goes_on_when_the_base_is_mended(
    live, shop, agent, run_loop
):
    set_checks(shop, plain=NEEDS_A_FILE)
    card_id = add_for_ai(live)
    [waiting] = run_loop().upcoming
    card = read(live, card_id)
    assert waiting.waits == "Waits for its base: plain fails on main too."
    assert (card.column, card.blocked, card.proof_kind.state) == ("col-in-progress", "", "unproven")
    assert run_loop().history == ()
    (shop / "mended").touch()
    commit_all(shop)
    run_loop()
    assert (titles(live, "verify"), len(agent.launches)) == (["A card"], 1)


@pytest.mark.long
def test_a_card_whose_check_breaks_on_the_base_during_its_verification_leaves_verify_and_comes_back(
    live, shop, agent, run_loop
):
    configure("loop.verify_cards", True)
    set_checks(shop, plain=UNIT_TESTS)
    agent.does("write('a.txt', ''); launch == 2 and pause(); report()")
    add_for_ai(live)
    run_loop(lambda _runner: (set_checks(shop, plain=NEEDS_A_FILE), agent.go()))
    assert titles(live, "in-progress") == ["A card"]
    (shop / "mended").touch()
    commit_all(shop)
    run_loop()
    assert titles(live, "done") == ["A card"]


def test_a_broken_test_that_ends_a_script_early_proves_nothing(live, shop, run_loop):
    add_test(shop, "old", "self.fail()")
    set_checks(shop, tests=["sh", "-c", f"{shlex.join(UNIT_TESTS)} && sh lint.sh"])
    card_id = add_for_ai(live)
    run_loop()
    assert "its later steps may not have run" in read(live, card_id).proof


def test_a_waiting_card_goes_on_when_the_check_is_replaced(live, shop, agent, run_loop):
    set_checks(shop, tests=["no-such-tool"])
    card_id = add_for_ai(live)
    run_loop()
    set_checks(shop, tests=UNIT_TESTS)
    run_loop()
    assert (read(live, card_id).proof, len(agent.launches)) == ("1 check passed", 1)


def test_a_check_with_no_tests_holds_no_card_while_another_has_some(live, shop, run_loop):
    set_checks(shop, tests=UNIT_TESTS, sample=[*UNIT_TESTS, "discover", "-p", "sample_*.py"])
    add_for_ai(live)
    assert run_loop(rehearse=True).warnings == ("sample runs no tests.",)
    assert titles(live, "verify") == ["A card"]


def test_a_card_that_makes_such_a_check_pass_has_done_its_job(live, shop, agent, run_loop):
    configure("loop.verify_cards", True)
    set_checks(shop, plain=NEEDS_A_FILE)
    add_for_ai(live, "mended", waived=False)
    agent.does("write('mended', ''); report()")
    run_loop()
    assert titles(live, "done") == ["mended"]


def test_a_flaky_test_is_named_and_nobody_is_blamed(live, shop, agent, run_loop, tmp_path):
    once = str(tmp_path / "failed-once")
    add_test(
        shop,
        "moody",
        f"assert not os.path.exists('A card.txt') or os.path.exists({once!r}), open({once!r}, 'w').close()",
    )
    card_id = add_for_ai(live)
    assert run_loop().dispatches == 1
    assert read(live, card_id).proof == "1 check passed"
    assert receipt(shop, card_id)["checks"][0]["flaky"] == ["test_moody.py::Test.test_moody"]
    (tmp_path / "failed-once").unlink()
    (shop / "notes.txt").write_text("The base has moved.\n")
    commit_all(shop)
    kanban(shop, "task", "accept", card_id)
    assert (tmp_path / "failed-once").exists()


@pytest.mark.long
def test_three_cards_whose_tests_take_one_port_take_three_launches(live, shop, run_loop):
    configure("loop.parallel", 3)
    add_test(shop, "port", f"with socket.create_server(('127.0.0.1', {lasting_port()})): time.sleep(0.6)")
    ids = [add_for_ai(live, title) for title in "ABC"]
    assert run_loop().dispatches == 3
    assert {read(live, card_id).proof for card_id in ids} == {"1 check passed"}


@pytest.mark.long
def test_what_has_broken_on_the_machine_since_the_rehearsal_is_not_the_cards(
    live, shop, agent, run_loop, tmp_path
):
    (database := tmp_path / "database").touch()
    add_test(shop, "database", f"assert os.path.exists({str(database)!r})")
    agent.does(f"os.remove({str(database)!r}); write('a.txt', ''); report()")
    card_id = add_for_ai(live)
    assert run_loop(rehearse=True).dispatches == 1
    assert receipt(shop, card_id)["checks"][0]["broken_before"] == ["test_database.py::Test.test_database"]


def test_a_check_that_is_replaced_while_the_agent_works_is_the_one_that_runs(live, shop, agent, run_loop):
    set_checks(shop, old=["no-such-tool"])
    agent.does("pause(); write('a.txt', ''); report()")
    card_id = add_for_ai(live)
    run_loop(lambda _runner: (set_checks(shop, new=UNIT_TESTS), agent.go()))
    assert read(live, card_id).proof == "1 check passed"
    assert [one["id"] for one in receipt(shop, card_id)["checks"]] == ["new"]


def test_a_file_that_git_ignores_cannot_make_the_checks_pass(live, shop, agent, run_loop):
    configure("loop.fix_attempts", 0)
    agent.does("write('.env', '1'); write('price.py', 'PRICE = int(open(\".env\").read())'); report()")
    card_id = add_for_ai(live)
    run_loop()
    assert read(live, card_id).proof == "Check failed: tests"


@pytest.mark.long
def test_running_the_checks_brings_the_base_in_for_several_cards(live, shop, run_loop):
    ids = [add_for_ai(live, title) for title in "AB"]
    run_loop()
    (shop / "test_later.py").write_text(a_test("price.PRICE == 1"))
    commit_all(shop)
    found = json.loads(kanban(shop, "checks", "run", *ids, "--json").stdout)
    assert [one["checks"][0]["tests"]["passed"] for one in found] == [2, 2]


@pytest.mark.long
def test_a_card_is_not_green_while_it_conflicts_with_the_base(live, shop, agent, run_loop):
    agent.does("write('notes.txt', title); report()")
    first, second = (add_for_ai(live, title) for title in "AB")
    run_loop()
    kanban(shop, "task", "accept", first)
    wait_for(lambda: "conflicts with main in notes.txt" in live.snapshot().card(second).proof)
    assert status_line_of(live.snapshot(), live.snapshot().card(second)).tone == "warning"
    tip = git(shop, "rev-parse", f"kanban/{second}")
    kanban(shop, "checks", "run", second)
    assert "conflicts with main" in read(live, second).proof
    assert git(shop, "rev-parse", f"kanban/{second}") == tip


def test_a_run_takes_the_green_mark_off_a_card_whose_code_has_changed(live, shop, run_loop):
    card_id = add_for_ai(live)
    run_loop()
    (worktree_of(shop, card_id) / "price.py").write_text("PRICE = -1")
    run_loop()
    assert read(live, card_id).proof == "Not proven: The code has changed since the checks began."
