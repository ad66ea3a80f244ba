import os
import pty
import subprocess

import pytest

from kanban_desktop.api.identity import key_in
from tests.helpers import KANBAN, add, events, kanban


@pytest.mark.parametrize(
    ("variables", "key"),
    [
        ({"CLAUDE_CODE_SESSION_ID": "a", "CODEX_SESSION_ID": "b"}, "claude-a"),
        ({"CODEX_SESSION_ID": "root", "CODEX_THREAD_ID": "thread"}, "codex-root"),
        ({"KANBAN_SESSION_KEY": "mine", "PI_SESSION_ID": "a"}, "mine"),
        ({"KANBAN_SESSION_KEY": " ", "PI_SESSION_ID": "", "PI_SESSION_FILE": "/x/y.jsonl"}, "omp-y.jsonl"),
        ({"ZED_SESSION_ID": "z", "ACME_SESSION_ID": "a"}, "acme-a"),
        ({"XDG_SESSION_ID": "2", "TERM_SESSION_ID": "t", "ITERM_SESSION_ID": "i"}, ""),
    ],
)
def test_the_identity_key(variables, key):
    assert key_in(variables).text == key


def test_two_agents_in_one_folder_stay_apart(run, board):
    first, second = (run("session", "start", "--agent", name, by=name)["id"] for name in "ab")
    cards = [add(board, title, "ready") for title in "AB"]
    assert [
        run("task", "claim", card, by=by)["assignee_session_id"] for card, by in zip(cards, "ab", strict=True)
    ] == [first, second]
    assert [task["id"] for task in run("task", "list", "--mine", by="b")] == cards[1:]
    assert {one["id"]: one["task_ids"] for one in run("session", "list")} == {
        first: cards[:1],
        second: cards[1:],
    }
    assert run("task", "list", "--mine") == []


def test_starting_again_finds_ones_cards(run, board):
    started = run("session", "start", "--agent", "Pi", by="key")
    run("task", "claim", card := add(board, column="ready"), by="key")
    again = run("session", "start", "--agent", "Pi", by="key")
    assert (again["id"], again["task_ids"]) == (started["id"], [card])


def test_an_agent_that_starts_no_session_is_still_no_person(run, board, monkeypatch):
    monkeypatch.setenv("CODEX_SESSION_ID", "1")
    card = add(board, column="verify")
    assert "Only a person" in run("task", "accept", card, code=2)["error"]["message"]
    run("task", "note", card, "Seen")
    assert events(board, card)[-1].actor[:2] == ("agent", "Codex")


def test_a_variable_that_may_be_a_persons_counts_only_once_a_session_is_started(run, board, monkeypatch):
    monkeypatch.setenv("WT_SESSION_ID", "1")
    run("task", "note", card := add(board), "Mine")
    run("session", "start", "--agent", "Bot")
    run("task", "note", card, "Its")
    assert [one.actor.kind for one in events(board, card)[1:]] == ["person", "agent"]


def test_a_session_without_a_key_is_not_borrowed_by_another_terminal(project, board):
    subprocess.run(
        [*KANBAN, "session", "start", "--agent", "Bot"], cwd=project, stdin=subprocess.DEVNULL, check=True
    )
    card, terminal = add(board), pty.openpty()
    for stdin in (subprocess.DEVNULL, terminal[1]):
        subprocess.run([*KANBAN, "task", "note", card, "x"], cwd=project, stdin=stdin, check=True)
    for end in terminal:
        os.close(end)
    assert [one.actor.kind for one in events(board, card)[1:]] == ["agent", "person"]


def test_a_session_can_be_named(run, board, project):
    started = run("session", "start", "--agent", "Bot", "--id", "night-1", "--no-write")
    assert run("session", "heartbeat", code=1)["error"]["details"]["reason"] == "missing_session_id"
    assert run("--session", "night-1", "session", "heartbeat")["id"] == started["id"] == "night-1"
    assert (
        "Bot"
        in kanban(project, "session", "heartbeat", env=os.environ | {"KANBAN_SESSION": "night-1"}).stdout
    )
    assert run("context", "--session", "nobody", code=2)["error"]["details"]["reason"] == "session_not_found"
    assert (
        "letters, digits"
        in run("session", "start", "--agent", "x", "--id", "../x", code=1)["error"]["message"]
    )


def test_ending_a_session_gives_its_cards_back(run, board):
    run("task", "claim", card := add(board, column="ready"), by="a")
    assert run("session", "end", "--summary", "Half done", by="a")["released"] == [card]
    assert run("task", "show", card)["status"] == "todo"
    assert [one["summary"] for one in run("handoff", "pending", by="b")] == ["Half done"]
    assert [one["agent_name"] for one in run("session", "list")] == ["b"]
    assert len(run("session", "list", "--all")) == 2
