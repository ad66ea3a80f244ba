import json
import os
import subprocess
from pathlib import Path

import pytest

from kanban_desktop.model.status_line import needs_you
from kanban_desktop.ops import cards, columns
from tests.helpers import KANBAN, add, add_for_ai, events, git, kanban, read, titles


@pytest.fixture
def card(board):
    return add(board, "Export", "ready", checks=["Header, then rows", "Totals"])


def reason(refusal):
    return refusal["error"]["details"]["reason"]


def test_of_twenty_processes_that_claim_one_card_one_wins(project, card):
    claims = [
        subprocess.Popen(
            [*KANBAN, "task", "claim", card, "--json"],
            cwd=project,
            env=os.environ | {"CLAUDE_CODE_SESSION_ID": str(number)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        for number in range(20)
    ]
    replies = sorted(
        ((json.loads(one.communicate()[0]), one.returncode) for one in claims), key=lambda pair: pair[1]
    )
    assert [code for _, code in replies] == [0] + [3] * 19
    winner = replies[0][0]["assignee_session_id"]
    assert {one["error"]["details"]["holder"]["session_id"] for one, _ in replies[1:]} == {winner}


def test_the_loser_is_told_the_holder_its_progress_and_its_last_action(run, card):
    run("task", "start", card, by="a")
    run("task", "progress", card, "--pct", "60", "--note", "Rows stream", by="a")
    error = run("task", "claim", card, by="b", code=3)["error"]
    holder, last = error["details"]["holder"], error["details"]["last_event"]
    assert (holder["agent_name"], holder["progress"], holder["lease_left_min"]) == ("a", 60, 15)
    assert (last["type"], last["data"]) == ("progress", {"text": "Rows stream"})
    assert "held by a, at 60%" in error["message"]
    assert "Rows stream" in error["message"]


@pytest.mark.parametrize(
    "verb",
    [
        "progress --pct 5",
        "review",
        "release",
        "block --reason x",
        "cancel --reason x",
        "done --force",
        "rm --force",
        "check --item 1",
    ],
)
def test_only_the_holder_changes_the_work_and_a_persons_override_is_recorded(run, board, card, verb):
    run("task", "claim", card, by="a")
    words = ("task", *verb.split(), card)
    assert reason(run(*words, by="b", code=3)) == "not_lease_holder"
    run(*words)
    assert json.loads(board.folder.journal(card).read_text().splitlines()[-1])["data"]["overrode"] == "a"


STARTS = {
    "backlog": [],
    "todo": ["unblock"],
    "doing": ["unblock", "claim"],
    "blocked": ["unblock", "claim", "block --reason x"],
    "review": ["unblock", "claim", "review"],
    "done": ["unblock", "done --force"],
    "cancelled": ["cancel --reason x"],
}
LEADS = {
    "claim": {"todo": "doing", "doing": "doing"},
    "block --reason x": {"todo": "blocked", "doing": "blocked"},
    "unblock": {"blocked": "todo", "backlog": "todo"},
    "release": {"doing": "todo"},
    "review": {"doing": "review"},
    "complete --force": dict.fromkeys(("todo", "doing", "review"), "done"),
    "cancel --reason x": dict.fromkeys(("backlog", "todo", "doing", "blocked", "review"), "cancelled"),
    "reopen --reason x": dict.fromkeys(("done", "cancelled", "review", "backlog"), "todo"),
}


@pytest.mark.parametrize("status", STARTS)
def test_every_verb_from_every_status(run, board, status):
    for verb, leads in LEADS.items():
        card = add(board)
        for step in STARTS[status]:
            run("task", *step.split(), card, by="a")
        found = run("task", *verb.split(), card, by="a", code=0 if status in leads else 2)
        if status in leads:
            assert (found["status"], bool(found["assignee_session_id"])) == (leads[status], verb == "claim")
        else:
            assert reason(found) == "illegal_transition"
            assert found["error"]["details"]["status"] == status
    assert run("rebuild")["drift"] == []


@pytest.mark.parametrize("verb", ["block", "cancel"])
def test_a_reason_is_required_and_the_claim_outlasts_the_refusal(run, card, verb):
    run("task", "claim", card, by="a")
    assert reason(run("task", verb, card, "--reason", " ", by="a", code=2)) == "reason_required"
    assert run("task", "show", card)["holder_name"] == "a"


def test_a_claim_respects_dependencies_even_by_force(run, board, card):
    later = add(board, "Later", "ready")
    run("task", "dep", "add", later, card)
    assert reason(run("task", "claim", later, "--force", by="a", code=2)) == "unfinished_dependencies"
    assert [task["id"] for task in run("task", "ready")] == [card]
    assert run("task", "dep", "list", later)["unfinished_dependencies"] == [card]
    assert reason(run("task", "dep", "add", card, later, code=2)) == "dependency_cycle"
    assert reason(run("task", "dep", "add", card, card, code=2)) == "self_dependency"
    assert run("task", "cancel", card, "--reason", "Not needed")["unblocked"] == [later]
    assert run("task", "dep", "remove", later, card[-4:])["depends_on"] == []
    assert reason(run("task", "dep", "remove", later, card, code=2)) == "dependency_not_found"


def test_a_claim_respects_the_wip_limit(run, board, card):
    board.call(columns.edit, "in-progress", "In Progress", "in-progress", 1, None)
    run("task", "claim", card, by="a")
    assert reason(run("task", "claim", add(board, column="ready"), by="b", code=2)) == "wip_limit"


def test_progress_and_ticks(run, card):
    assert reason(run("task", "progress", card, "--pct", "5", by="a", code=2)) == "not_lease_holder"
    session = run("task", "claim", card, by="a")["assignee_session_id"]
    task = run("task", "check", card, "--item", "Header, then rows", by="a")
    assert (task["progress"], task["checklist"][0]["by"], task["checklist"][1]["by"]) == (50, session, None)
    assert "ticked already" in run("task", "check", card, "--item", "1", by="a", code=2)["error"]["message"]
    assert reason(run("task", "check", card, "--item", "Nope", by="a", code=2)) == "checklist_item_not_found"
    assert run("task", "progress", card, "--pct", "101", by="a", code=1)
    task = run(
        "task",
        "progress",
        card,
        "--pct",
        "100",
        "--add-check",
        "Fast",
        "--check",
        "totals,Fast",
        "--uncheck",
        "1",
        by="a",
    )
    assert ([one["done"] for one in task["checklist"]], task["progress"], task["status"]) == (
        [False, True, True],
        100,
        "doing",
    )
    assert (
        run("task", "release", card, by="a")["checklist"]
        == run("task", "list")[0]["checklist"]
        == task["checklist"]
    )


def test_an_agent_reaches_done_only_by_force_which_shows(run, board, card):
    later = add(board, "Later", "ready", blocked_by=[card])
    run("task", "claim", card, by="a")
    assert run("task", "review", card, by="a")["proof"] == "unproven"
    assert reason(run("task", "done", card, by="a", code=2)) == "force_required"
    assert run("task", "move", card, "done", by="a", code=2)
    task = run("task", "done", card, "--force", by="a")
    assert (task["status"], task["forced_by"], task["unblocked"]) == ("done", "a", [later])
    assert [now.text for _, now in needs_you(board.snapshot())] == ["Forced to Done"]
    board.call(cards.dismiss, card)
    assert not needs_you(board.snapshot())
    assert "forced" in [one.type for one in events(board, card)]


def test_a_person_needs_no_session(run, card):
    assert run("task", "claim", card)["status"] == "doing"
    assert run("task", "claim", card, by="a", code=3)
    run("task", "progress", card, "--pct", "10")
    assert reason(run("task", "done", card, code=2)) == "force_required"
    run("task", "review", card)
    assert run("task", "done", card)["forced_by"] is None


def test_a_forced_claim_leaves_a_handoff_and_a_record(run, board, card):
    run("task", "claim", card, by="a")
    taken = run("resume", card, "--force", by="b")
    assert (taken["task"]["holder_name"], taken["handoff"]["kind"]) == ("b", "reclaim")
    assert "overriding a" in taken["timeline"][-1]["text"]
    assert run("task", "progress", card, "--pct", "9", by="a", code=3)


def test_moving_a_claimed_card_ends_the_claim(run, board, card):
    run("task", "claim", card, by="a")
    board.call(cards.move, card, "backlog")
    assert not board.snapshot().leases


def test_only_a_cancelled_card_is_removed_without_force(run, board, card):
    assert reason(run("task", "rm", card, code=2)) == "task_not_cancelled"
    run("task", "cancel", card, "--reason", "Twice")
    assert run("task", "rm", card, by="a")["removed"]
    assert run("task", "list", "--all") == []
    assert board.call(cards.restore, card).card.cancelled == "Twice"


def test_an_agents_secrets_reach_no_file(run, board, card, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter2-hunter2-hunter2")
    run("task", "note", card, "It is hunter2-hunter2-hunter2", by="a")
    assert "hunter2" not in read(board, card).activity + board.folder.journal(card).read_text()


def test_the_loop_leaves_a_claimed_card_and_goes_on_from_its_handoff(run, board, project, agent):
    run("task", "claim", card := add_for_ai(board, column="ready"), by="a")
    kanban(project, "loop", "run")
    assert not agent.launches
    run("plan", "save", "--title", "Whole", "--body", "Ship in May")
    run("plan", "save", "--task", card, "--title", "Mine", "--body", "Parse first", by="a")
    run("handoff", "--task", card, "--summary", "Parser done", by="a")
    kanban(project, "loop", "run")
    assert all(
        words in agent.launches[0]["prompt"] for words in ("Ship in May", "Parse first", "Parser done")
    )


def test_an_agent_of_the_loop_records_its_work_and_moves_nothing(board, project, agent):
    card, other = add_for_ai(board), add(board, "Other", "ready", assignee="human")
    agent.does(f"""
        own = os.environ["KANBAN_CARD_ID"]
        for words, code in [
            (f"session start --agent x", 0), (f"task claim {{own}}", 0), (f"task check {{own}} --item 2", 0),
            (f"handoff --task {{own}} --summary Half", 0), (f"task review {{own}}", 2),
            (f"task done {{own}} --force", 2), ("task claim {other}", 2), ("session end", 0),
        ]:
            assert subprocess.run([*{KANBAN!r}, *words.split()], stdout=sys.stderr).returncode == code, words
        report()
    """)
    kanban(project, "loop", "run")
    assert titles(board, "verify") == ["A card"]
    assert read(board, card).criteria == "- [x] One\n- [x] Two"


@pytest.mark.long
def test_work_that_is_forced_to_done_still_lands_through_the_checks(run, board, shop):
    card = add_for_ai(board, "A")
    kanban(shop, "loop", "run")
    run("task", "reopen", card, "--reason", "More")
    worktree = run("resume", card, by="a")["worktree"]
    with open(os.path.join(worktree, "price.py"), "w") as file:
        file.write("PRICE = 0\n")
    assert "Check failed" in run("task", "done", card, "--force", by="a", code=2)["error"]["message"]
    git(worktree, "checkout", "main", "--", "price.py")
    assert run("task", "done", card, "--force", by="a")["forced_by"] == "a"
    assert (shop / "A.txt").exists()


@pytest.mark.long
def test_what_a_claimant_gives_for_review_lands_and_later_edits_do_not(run, board, shop):
    card = add_for_ai(board, "A")
    kanban(shop, "loop", "run", "--skip-rehearsal")
    run("task", "reopen", card, "--reason", "More")
    notes = Path(run("resume", card, by="a")["worktree"], "notes.txt")
    notes.write_text("handed in")
    run("task", "review", card, by="a")
    notes.write_text("later")
    run("task", "accept", card, "--force")
    assert (shop / "notes.txt").read_text() == "handed in"


def test_an_identity_key_is_no_secret(run, card):
    assert (
        "src/billing-worker"
        in run("task", "note", card, "src/billing-worker", by="billing-worker")["activity"]
    )


def test_another_agent_cannot_edit_a_held_card(run, board, card):
    run("task", "claim", card, by="a")
    assert run("task", "edit", card, "-d", "Other", by="b", code=3)
    assert run("task", "dep", "add", card, add(board), by="b", code=3)


def test_a_column_after_done_is_not_for_agents(run, board, card):
    board.call(columns.add, "Shipped")
    assert run("task", "move", card, "Shipped", by="a", code=2)
    run("task", "move", card, "Shipped")
    assert run("task", "claim", card, by="a", code=2)
    assert run("context", by="a")["in_progress"] == []
