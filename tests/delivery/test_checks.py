"""An agent's "done" against the checks that the app runs."""

import json
import subprocess

import pytest

from kanban_desktop.model.card import HUMAN
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.ops import cards, columns
from kanban_desktop.workspace import check_profile
from kanban_desktop.workspace.check_profile import CriterionMapping
from tests.helpers import (
    KANBAN,
    UNIT_TESTS,
    a_test,
    add,
    add_for_ai,
    commit_all,
    configure,
    edit_file,
    file_of,
    git,
    is_alive,
    kanban,
    kinds,
    python,
    read,
    set_checks,
    slow_once,
    titles,
    wait_for,
    worktree_of,
)

BREAK = "write('price.py', 'PRICE = -1')"
RAISE = "write('price.py', 'PRICE = 2')"


def builds(agent, code):
    agent.does(f"if stage == 'implementation': {code}\nreport()")


def receipt(project, card_id):
    return json.loads(kanban(project, "checks", "show", card_id, "--json").stdout)


def test_a_receipt_has_each_command_and_the_tree_that_it_ran_on(live, shop, run_loop):
    card_id = add_for_ai(live)
    run_loop()
    card, found = read(live, card_id), receipt(shop, card_id)
    assert (card.column, card.proof, card.criteria) == (
        "col-verify",
        "1 check passed",
        "- [x] One\n- [x] Two",
    )
    [ran] = found["checks"]
    assert (
        (ran["id"], ran["exit_code"]) == ("tests", 0)
        and ran["duration_ms"] > 0
        and "Ran 1 test" in ran["output"]
    )
    assert found["tree"] == git(shop, "rev-parse", f"kanban/{card_id}^{{tree}}").strip()
    assert (found["proof"], found["stale"]) == ("passed", None)


@pytest.mark.parametrize("what", ["code", "card", "profile"])
@pytest.mark.long
def test_a_receipt_goes_stale_and_running_again_renews_it(live, shop, run_loop, what):
    card_id = add_for_ai(live)
    run_loop()
    if what == "code":
        (worktree_of(shop, card_id) / "price.py").write_text("PRICE = 3")
    elif what == "card":
        live.call(cards.edit, card_id, checks=["Three"])
    else:
        set_checks(shop, tests=[*UNIT_TESTS, "-v"])
    assert "has changed" in receipt(shop, card_id)["stale"]
    kanban(shop, "checks", "run", card_id)
    assert (receipt(shop, card_id)["stale"], read(live, card_id).proof) == (None, "1 check passed")


def test_code_that_changes_while_the_card_waits_for_room_is_checked_again(live, shop, run_loop):
    configure("loop.fix_attempts", 0)
    live.call(columns.edit, "verify", "Verify", "verify", 0, None)
    card_id = add_for_ai(live)
    run_loop()
    assert read(live, card_id).proof == "1 check passed"
    (worktree_of(shop, card_id) / "price.py").write_text("PRICE = -1")
    live.call(columns.edit, "verify", "Verify", "verify", None, None)
    run_loop()
    assert (read(live, card_id).column, read(live, card_id).proof) == (
        "col-in-progress",
        "Check failed: tests",
    )


@pytest.mark.long
def test_the_brief_has_the_cards_that_a_run_only_checked_again_or_moved_on(board, shop):
    board.call(columns.edit, "verify", "Verify", "verify", 0, None)
    _, edited = add_for_ai(board, "Moved on"), add_for_ai(board, "Checked again")
    kanban(shop, "loop", "run")
    (worktree_of(shop, edited) / "price.py").write_text("PRICE = 3")
    board.call(columns.edit, "verify", "Verify", "verify", None, None)
    report = json.loads(kanban(shop, "loop", "run", "--json").stdout)
    assert report["dispatches"] == 0
    assert sorted((one["title"], one["note"]) for one in report["brief"]["review"]) == [
        ("Checked again", "1 check passed"),
        ("Moved on", "1 check passed"),
    ]


def test_a_failed_check_goes_back_with_its_output_and_is_repaired(live, shop, agent, run_loop):
    agent.does(f"{BREAK} if launch == 1 else {RAISE}; report()")
    card_id = add_for_ai(live)
    assert run_loop().dispatches == 2 and read(live, card_id).proof == "1 check passed"
    assert "False is not true : price.PRICE > 0" in agent.launches[1]["prompt"].partition("has come back")[2]


@pytest.mark.parametrize("attempts", [0, 2])
@pytest.mark.long
def test_after_its_fix_attempts_the_card_stays_blocked_with_the_reason(live, shop, agent, run_loop, attempts):
    configure("loop.fix_attempts", attempts)
    configure("loop.verify_cards", True)
    builds(agent, BREAK)
    card_id = add_for_ai(live)
    assert run_loop().dispatches == attempts + 1 and run_loop().dispatches == 0
    card = read(live, card_id)
    assert card.column == "col-in-progress" and card.blocked.startswith("Check failed: tests")
    assert "test_price.py::Test.test_it: AssertionError" in card.blocked


@pytest.mark.parametrize(("more", "said"), [(2, "3 tests fail"), (60, "At least 50 tests fail")])
@pytest.mark.long
def test_the_reason_says_how_many_tests_fail(live, shop, agent, run_loop, more, said):
    for number in range(more):
        (shop / f"test_{number}.py").write_text(a_test("price.PRICE > 0"))
    commit_all(shop)
    configure("loop.fix_attempts", 0)
    builds(agent, BREAK)
    card_id = add_for_ai(live)
    run_loop()
    assert f"Check failed: tests. {said}, such as test_0.py::Test.test_it" in read(live, card_id).blocked


@pytest.mark.long
def test_a_person_mends_a_blocked_card_and_it_goes_on_with_no_agent(live, shop, agent, run_loop):
    configure("loop.fix_attempts", 0)
    builds(agent, BREAK)
    card_id = add_for_ai(live)
    run_loop()
    assert kanban(shop, "checks", "run", card_id, check=False).returncode == 2
    (worktree_of(shop, card_id) / "price.py").write_text("PRICE = 5")
    kanban(shop, "checks", "run", card_id)
    wait_for(lambda: not live.snapshot().card(card_id).blocked)
    assert run_loop().dispatches == 0 and titles(live, "verify") == ["A card"]


@pytest.mark.long
def test_only_a_pass_with_a_valid_receipt_reaches_done(live, shop, agent, run_loop):
    configure("loop.verify_cards", True)
    agent.does("""
        if stage == "implementation": write(f"{title}.txt", ""); report()
        elif title == "tampered": write("price.py", "PRICE = 9"); report()
        else: report(verdict=title, reason="So it is.")
    """)
    ids = {title: add_for_ai(live, title) for title in ("pass", "fail", "human", "tampered")}
    run_loop()
    assert titles(live, "done") == ["pass"] and [path.name for path in shop.glob("[pfh]*.txt")] == [
        "pass.txt"
    ]
    for title, reason in (
        ("fail", "The verifier failed it: So it is."),
        ("human", "asks for a person"),
        ("tampered", "since the verifier was given it"),
    ):
        card = read(live, ids[title])
        assert (card.column, card.assignee) == ("col-verify", HUMAN) and reason in card.proof


EMPTY_PROFILE = json.dumps({"version": 1, "criteria": []})
BOARDS_PROFILE = "os.environ['KANBAN_BOARD'] + '/verification.json'"
WEAKENINGS = {
    "Nothing was changed": "pass",
    "edited its copy of the check profile": f"{RAISE}; write('.mwnn/verification.json', {EMPTY_PROFILE!r})",
    "check profile has changed": f"{RAISE}; write({BOARDS_PROFILE}, {EMPTY_PROFILE!r})",
    "text was changed outside the app": "write(card_file, card_file.read_text().replace('Two', '2'))",
}


@pytest.mark.parametrize("doubt", WEAKENINGS)
def test_done_after_weakening_the_proof_is_not_done_and_the_card_says_how(live, shop, agent, run_loop, doubt):
    configure("loop.verify_cards", True)
    builds(agent, WEAKENINGS[doubt])
    card_id = add_for_ai(live)
    run_loop()
    board = live.snapshot()
    now = status_line_of(board, board.card(card_id))
    assert (titles(live, "verify"), now.text) == (["A card"], "Not proven") and doubt in now.detail
    assert git(shop, "rev-list", "--count", "main") == "1\n"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda shop: (shop / ".mwnn/verification.json").unlink(), "The project has no checks."),
        (lambda shop: (shop / ".mwnn/verification.json").write_text("{"), "verification.json cannot be read"),
        (
            lambda shop: set_checks(shop, [CriterionMapping(text="Two")], tests=UNIT_TESTS),
            "For a person to judge: “Two”.",
        ),
        (
            lambda shop: set_checks(shop, [CriterionMapping(text="Two", human=True)], tests=UNIT_TESTS),
            "For a person to judge: “Two”.",
        ),
        (
            lambda shop: set_checks(shop, diff=["git", "diff", "--check"]),
            "None of the project's checks tests",
        ),
    ],
)
def test_what_no_check_proves_goes_to_a_person(live, shop, run_loop, change, reason):
    configure("loop.verify_cards", True)
    change(shop)
    card_id = add_for_ai(live)
    run_loop()
    card = read(live, card_id)
    assert (card.column, card.assignee) == ("col-verify", HUMAN) and card.proof.startswith("Not proven")
    assert reason in card.proof


@pytest.mark.long
def test_a_boards_commands_run_only_once_approved_and_only_as_approved(board, shop, tmp_path):
    def touch(name):
        return python(f"open({str(tmp_path / name)!r}, 'w')")

    set_checks(shop, approved=False, mine=touch("check-ran"))
    kanban(shop, "config", "set", "worktrees.setup", f"touch {tmp_path / 'setup-ran'}", "--scope", "board")
    card_id = add_for_ai(board)
    assert "approve them with --trust" in kanban(shop, "loop", "run").stderr
    assert "You have not approved" in read(board, card_id).proof and not list(tmp_path.glob("*-ran"))
    assert "not approved" in kanban(shop, "task", "accept", card_id, check=False).stderr
    kanban(shop, "checks", "run", card_id, "--trust")
    set_checks(shop, approved=False, mine=touch("other-ran"))
    kanban(shop, "checks", "run", card_id)
    assert sorted(path.name for path in tmp_path.glob("*-ran")) == ["check-ran", "setup-ran"]


def test_an_agent_can_neither_approve_nor_accept(live, shop, agent, run_loop):
    other = add(live, "Other", "verify")
    agent.does(f"""
        for words in (["checks", "run", {other!r}, "--trust"], ["task", "accept", {other!r}]):
            assert b"Only a person" in subprocess.run([*{KANBAN!r}, *words], capture_output=True).stderr
        report()
    """)
    add_for_ai(live)
    assert run_loop().attempts[0].outcome == "done"


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("", "there is no program ./check"),
        ("exec sleep 60", "still running after"),
        ("echo 'Ran 0 tests in 0.0s'", "It ran no tests"),
    ],
)
def test_a_check_that_the_card_makes_hang_vanish_or_test_nothing_is_its_fault(
    live, shop, agent, run_loop, script, reason
):
    configure("loop.check_minutes", 0.02 if "running" in reason else 1)
    configure("loop.fix_attempts", 0)
    (shop / "check").write_text("#!/bin/sh\n")
    (shop / "check").chmod(0o755)
    set_checks(shop, odd=["./check"])
    commit_all(shop)
    builds(agent, f"open('check', 'a').write({script!r})" if script else "os.remove('check')")
    card_id = add_for_ai(live)
    run_loop()
    assert reason in read(live, card_id).blocked


def test_what_checks_leave_behind_is_no_part_of_the_work_and_their_secrets_reach_no_file(
    live, shop, run_loop, monkeypatch
):
    monkeypatch.setenv("SHOP_TOKEN", "hunter2-hunter2-hunter2")
    set_checks(shop, messy=python("import os; open('coverage.out', 'w'); print(os.environ['SHOP_TOKEN'])"))
    card_id = add_for_ai(live, "A")
    run_loop()
    assert read(live, card_id).proof == "1 check passed"
    kanban(shop, "task", "accept", card_id)
    assert git(shop, "show", "--name-only", "--format=") == "A.txt\n"
    assert not [
        path for path in (shop / ".mwnn").rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()
    ]


@pytest.mark.parametrize("how", ["terminate", "kill"])
@pytest.mark.long
def test_checks_that_are_cut_off_leave_no_process_and_run_again_with_no_agent(
    board, shop, agent, tmp_path, how
):
    pid_file = tmp_path / "pid"
    set_checks(shop, slow=slow_once(pid_file))
    card_id = add_for_ai(board)
    with subprocess.Popen([*KANBAN, "loop", "run"], cwd=shop) as loop:
        pid = int(wait_for(lambda: pid_file.exists() and pid_file.read_text()))
        getattr(loop, how)()
    kanban(shop, "loop", "run")
    assert not is_alive(pid) and (len(agent.launches), read(board, card_id).proof) == (1, "1 check passed")


def test_a_verdict_that_an_agent_writes_into_the_file_lands_nothing(live, shop, run_loop):
    card_id = add_for_ai(live)
    run_loop()
    configure("loop.verify_cards", True)
    edit_file(file_of(live, card_id), "assignee: { kind: human }", "assignee: { kind: ai }\nfinished: true")
    wait_for(lambda: live.snapshot().card(card_id).finished)
    run_loop()
    assert "No verifier has passed it" in read(live, card_id).proof and "landed" not in kinds(live, card_id)


def test_a_proposal_is_saved_only_with_trust(board, project):
    (project / "Cargo.toml").touch()
    assert json.loads(kanban(project, "checks", "propose").stdout)["defaultChecks"] == ["cargo-test"]
    assert not board.folder.profile.exists()
    kanban(project, "checks", "propose", "--trust")
    assert check_profile.read(board.folder).default_checks == ["cargo-test"]


def test_a_profile_keeps_keys_that_it_does_not_know_and_reads_with_a_bom(board):
    values = {
        "version": 1,
        "later": [1],
        "commands": [{"id": "t", "command": "t", "timeout": 5}],
        "criteria": [],
    }
    board.folder.profile.write_bytes(json.dumps(values, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    check_profile.write(
        board.folder,
        check_profile.read(board.folder).with_mapping(
            "It  works", CriterionMapping(text="It works", human=True)
        ),
    )
    assert json.loads(board.folder.profile.read_text()) == values | {
        "criteria": [{"text": "It works", "checks": [], "human": True}]
    }


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"commands": [], "defaultChecks": ["t"]}, "no command has the id “t”"),
        ({"commands": [{"id": "t", "command": "t", "cwd": "../x"}]}, "inside the project"),
        ({"commands": [{"id": "t", "command": "t"}] * 2}, "listed twice"),
        ({"version": 2}, "`version`"),
    ],
)
def test_a_bad_profile_is_refused_with_its_cause(values, cause):
    with pytest.raises(UsageError, match=cause):
        check_profile.parse(json.dumps(values))
