"""Adapters against output captured from the real CLIs. Cursor's is written from its documentation."""

import json

import pytest

from kanban_desktop.agents.claude import Claude
from kanban_desktop.agents.codex import Codex
from kanban_desktop.agents.copilot import Copilot
from kanban_desktop.agents.cursor import Cursor
from kanban_desktop.process.redaction import Redactor
from tests.helpers import ROOT

CAPTURES = ROOT / "tests" / "data" / "transcripts"
ADAPTERS = {"claude": Claude(), "codex": Codex(), "copilot": Copilot()}


def play(adapter, lines):
    reader = adapter.reader()
    return reader, [tuple(shown) for line in lines for shown in reader.feed(line)]


def captured(path):
    return play(ADAPTERS[path.parent.name], path.read_text(encoding="utf-8").split("\n"))


@pytest.mark.parametrize("cli", ADAPTERS)
def test_a_good_run_reads_the_same_from_each(cli):
    reader, lines = captured(CAPTURES / cli / "success.stdout")
    assert [kind for kind, _ in lines] == ["edit", "run", "output", "says"]
    assert lines[0][1] == "/project/hello.txt"
    assert "cat hello.txt" in lines[1][1]
    assert lines[2][1].strip() == "hello"
    assert (reader.answer, reader.error, reader.ended) == ("Created hello.txt.\nSTATUS: DONE", "", True)
    assert len(reader.conversation) == 36


@pytest.mark.parametrize(
    "path", sorted(CAPTURES.glob("*/*.stdout")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_an_error_is_found_in_exactly_the_runs_that_failed(path):
    fine = any(word in path.stem for word in ("success", "denied", "structured", "sigterm", "unbounded"))
    assert bool(captured(path)[0].error) != fine


@pytest.mark.parametrize("adapter", [*ADAPTERS.values(), Cursor()], ids=lambda adapter: adapter.name)
def test_unknown_and_misshapen_events_are_passed_over(adapter):
    odd = [
        '{"type": "new"}',
        "[]",
        "7",
        '{"type": "assistant", "message": 3, "item": 4, "data": 5}',
        "plain words",
    ]
    assert play(adapter, odd)[1] == [("output", "plain words")]


def test_cursor_as_documented():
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
    reader, lines = play(Cursor(), map(json.dumps, events))
    assert lines == [("says", "Looking."), ("edit", "a.py"), ("run", "make"), ("says", "{}")]
    assert (reader.answer, reader.conversation, reader.ended) == ("{}", "abc", True)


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
