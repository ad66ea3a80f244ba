"""Drivers against output captured from the real CLIs. Cursor's is written from its documentation."""

import json

import pytest

from kanban_desktop.agents.cursor import Cursor
from kanban_desktop.agents.events import PermissionWithheld
from kanban_desktop.agents.request import Access, AgentRequest
from kanban_desktop.process.redaction import Redactor
from tests.agents.replay import CAPTURES, DRIVERS, played, replayed


@pytest.mark.parametrize("cli", DRIVERS)
def test_a_good_run_reads_the_same_from_each(cli, tmp_path):
    ended, _, lines = replayed(CAPTURES / cli / "success.exit", tmp_path)
    assert [kind for kind, _ in lines] == ["edit", "changed", "run", "output", "says", "says"]
    assert lines[0][1] == "/project/hello.txt"
    assert lines[1][1].endswith(" -0 /project/hello.txt")
    assert lines[2][1] == "cat hello.txt"
    assert lines[3][1] == "hello"
    assert (ended.state.answer, ended.error) == ("Created hello.txt.\nSTATUS: DONE", "")
    assert len(ended.state.conversation) == 36


def test_what_copilot_denies_is_told(tmp_path):
    events = replayed(CAPTURES / "copilot" / "denied.exit", tmp_path).events
    assert PermissionWithheld(("edit", "/project/hello.txt")) in events


@pytest.mark.parametrize("driver", [*DRIVERS.values(), Cursor()], ids=lambda driver: driver.name)
def test_unknown_and_misshapen_events_are_passed_over(driver, tmp_path):
    odd = [
        '{"type": "new"}',
        "[]",
        "7",
        '{"type": "assistant", "message": 3, "item": 4, "data": 5}',
        "plain words",
    ]
    assert played(driver, odd, tmp_path).lines == [("output", "plain words")]


def test_cursor_is_put_in_its_read_only_mode_for_a_stage_that_only_reads(tmp_path):
    reading, editing = (Cursor().arguments(AgentRequest(one, tmp_path)) for one in (Access.READ, Access.EDIT))
    assert set(reading) - set(editing) == {"--mode=ask"}
    assert set(editing) - set(reading) == {"--force"}


def test_cursor_as_documented(tmp_path):
    def assistant_says(text):
        return {
            "type": "assistant",
            "message": {"role": "assistant", "content": [{"type": "text", "text": text}]},
        }

    events = [
        {"type": "system", "subtype": "init", "session_id": "abc"},
        {"type": "user", "message": {"content": [{"type": "text", "text": "the prompt"}]}},
        assistant_says("Looking."),
        {
            "type": "tool_call",
            "subtype": "started",
            "tool_call": {"writeToolCall": {"args": {"path": "a.py"}}},
        },
        {
            "type": "tool_call",
            "subtype": "completed",
            "tool_call": {"writeToolCall": {"args": {"path": "a.py"}}},
        },
        {
            "type": "tool_call",
            "subtype": "started",
            "tool_call": {"shellToolCall": {"args": {"command": "make"}}},
        },
        assistant_says("{}"),
        {
            "type": "result",
            "subtype": "success",
            "is_error": False,
            "result": "Looking.{}",
            "session_id": "abc",
        },
    ]
    ended, _, lines = played(Cursor(), map(json.dumps, events), tmp_path)
    assert lines == [("says", "Looking."), ("edit", "a.py"), ("run", "make"), ("says", "{}")]
    assert (ended.state.answer, ended.state.conversation, ended.state.is_complete) == ("{}", "abc", True)


FILLER = "Ab1" * 12


@pytest.mark.parametrize(
    "line",
    [
        "sk-ant-{}",
        "ghp_{}",
        "github_pat_{}",
        "Authorization: Bearer {}",
        "postgres://me:{}@db/x",
        "DB_PASSWORD={}",
        '{{"apiKey": "{}"}}',
        "eyJhbGciOiJIUzI1.{}.sig",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_are_redacted(line):
    redacted = Redactor({})(f"before {line.format(FILLER)} after")
    assert FILLER not in redacted
    assert redacted.startswith("before ")
    assert redacted.endswith(" after")


def test_a_private_key_printed_line_by_line_is_redacted():
    redact = Redactor({})
    lines = ["-----BEGIN PRIVATE KEY-----", FILLER, FILLER, "-----END PRIVATE KEY-----", FILLER]
    assert [FILLER in redact(line) for line in lines] == [False, False, False, False, True]


@pytest.mark.parametrize(
    "text",
    [
        "token = read_token(path)",
        "the task-list-for-everyone-here",
        "https://a.example:80/x",
        "Bearer authentication",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor({"KEYBOARD": "authentication", "API_KEY": "the"})(text) == text
