import json

import jsonschema
import pytest

from kanban_desktop.agents.strict_schema import strict
from kanban_desktop.bundled import resource_text
from kanban_desktop.loop import reports
from kanban_desktop.loop.answers import ReportError
from kanban_desktop.model.activity import new_marker
from kanban_desktop.model.card import Card
from kanban_desktop.model.vocabulary import AGENT_STAGES

CARD = Card("a", "A", criteria="- [ ] One\n- [ ] Two")
DONE = {"decision": "completed", "solution_summary": "ok", "completed_steps": ["a"], "evidence": ["b"]}


BLOCKED = {"decision": "blocked", "blocker_resolve_requests": ["A key"]}
VERDICT = {
    "criteria": [{"criterion": n, "reason": "Seen", "verdict": "pass"} for n in (1, 2)],
    "reason": "Good",
}


def parse(text, stage="implementation", prompt=""):
    return reports.parse(stage, text, CARD, str, prompt)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrap",
    [
        "@",
        "  @\r\n",
        "\ufeff@",
        "```json\n@\n```",
        "All tests pass. Here is my report:\n\n```\n@\n```\nLet me know if you need more!",
        "Info: a notice.@Warning: another.",
        'I changed {"port": 80} to `{port}` in f"{x}", and left {"a": here.\n@',
        '@\nThe config is now {"debug": true}.',
        '{"decision": "blocked", "blocker_resolve_requests": ["A key"]}\nOh, I found it.\n@',
        '@\nIn short: {"decision": "completed"}',
        '{"report": @}',
        'reply: {"id": "m1", "content": "I will now ed...\n@',
        'It printed {"items": [\n@',
        'A key starts with {" here.\n@',
        '@\nThe API now returns {"decision": "approve"}.',
    ],
)
def test_the_last_valid_report_is_found_among_other_words(wrap, indent):
    assert parse(wrap.replace("@", json.dumps(DONE, indent=indent))).solution_summary == "ok"


@pytest.mark.parametrize(
    ("change", "key", "value"),
    [
        ({"extra": 1}, "decision", "completed"),
        ({"decision": " Completed"}, "decision", "completed"),
        (
            {"clarification_questions": None, "links": None, "criteria_tests": None},
            "clarification_questions",
            [],
        ),
        ({"criteria_met": None}, "criteria_met", None),
        ({"criteria_met": ["1", 2]}, "criteria_met", [1, 2]),
        ({"completed_steps": list("abcdef")}, "completed_steps", list("abcdef")),
        ({"completed_steps": ["a", " ", None]}, "completed_steps", ["a"]),
        ({"evidence": "It ran"}, "evidence", ["It ran"]),
        ({"blocker_resolve_requests": [""]}, "asked", []),
        ({"links": [{"title": "x", "url": "file:///etc"}]}, "links", []),
        ({"replies": None}, "replies", []),
        ({"replies": "Done"}, "replies", []),
        ({"replies": [{"comment": 1, "reply": "\x1b[0m"}]}, "replies", []),
        (
            {"replies": [{"comment": "#1", "reply": "a"}, {"comment": "Comment 2", "reply": "b"}]},
            "replies",
            [reports.CommentReply(comment=1, reply="a"), reports.CommentReply(comment=2, reply="b")],
        ),
        (
            {
                "replies": [
                    {"comment": "2", "reply": "Done"},
                    {"comment": "all", "reply": "x"},
                    {"comment": 1},
                ]
            },
            "replies",
            [reports.CommentReply(comment=2, reply="Done")],
        ),
        (BLOCKED, "evidence", ["b"]),
        (BLOCKED | {"clarification_questions": ["Why?"]}, "asked", ["A key", "Why?"]),
        ({"decision": "blocked", "clarification_questions": ["Why?"]}, "asked", ["Why?"]),
    ],
)
def test_what_models_get_harmlessly_wrong_is_taken(change, key, value):
    assert getattr(parse(json.dumps(DONE | change)), key) == value


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"decision": "nearly"}, "decision: Input should be"),
        ({"evidence": []}, "evidence: is required when decision is completed"),
        ({"solution_summary": None}, "solution_summary: is required"),
        ({"criteria_met": [3]}, "the card has 2 criteria"),
        ({"criteria_met": [0]}, "criteria_met.0"),
        ({"decision": "blocked"}, "blocker_resolve_requests: is required"),
        ({"clarification_questions": ["Why?"]}, "must be left out"),
    ],
)
def test_what_is_missing_or_contradictory_is_refused(change, error):
    with pytest.raises(ReportError, match=error):
        parse(json.dumps(DONE | change))


@pytest.mark.parametrize(
    "text", ["", "STATUS: DONE", "[]", "[" * 9999, '{"a":' * 30_000, '{"a": 1' + "0" * 9999]
)
def test_text_without_one_is_no_report(text):
    with pytest.raises(ReportError, match="report: "):
        parse(text)


@pytest.mark.parametrize(
    "later", ['{"decision": "blocked"}', '{"decision": "blocked", "blocker_resolve_requests": ["A']
)
def test_a_report_that_was_taken_back_does_not_stand(later):
    with pytest.raises(ReportError):
        parse(f"{json.dumps(DONE)}\nNo, wait.\n{later}")


@pytest.mark.parametrize(
    ("stage", "later"),
    [
        ("implementation", '{"status": "blocked", "blocker_resolve_requests": ["A key"]}'),
        ("implementation", json.dumps(DONE | {"blocker_resolve_requests": ["A key"]})),
        ("implementation", str(BLOCKED)),
        (
            "verification",
            '{"criteria": [{"criterion": 2, "reason": "No", "verdict": "fail"}], "reason": "Bad"}',
        ),
        ("verification", '{"shortcuts": {"reason": "A stub", "found": true}}'),
    ],
)
def test_a_good_report_does_not_outweigh_a_later_bad_one(stage, later):
    good = DONE if stage == "implementation" else VERDICT | {"verdict": "pass"}
    with pytest.raises(ReportError):
        parse(f"{json.dumps(good)}\n{later}", stage)


def test_an_entry_of_a_broken_verdict_is_no_verdict():
    broken = json.dumps(VERDICT | {"verdict": "fail"}).replace('"Seen"', '"Seen "it""', 1)
    with pytest.raises(ReportError, match="not valid JSON"):
        parse(broken, "verification")


@pytest.mark.parametrize("stage", AGENT_STAGES)
def test_text_that_quotes_the_prompt_is_no_report(stage):
    in_card = "\n".join(f"> {line}" for line in json.dumps(DONE, indent=2).split("\n"))
    prompt = f"{in_card}\n{resource_text(f'prompts/report/{stage}.md')}"
    for echo in (prompt, json.dumps(DONE)):
        with pytest.raises(ReportError):
            parse(echo, stage, prompt)


def test_a_report_before_an_echo_of_the_prompt_stands():
    prompt = resource_text("prompts/report/implementation.md")
    assert parse(f"{json.dumps(DONE)}\n{prompt}", prompt=prompt).solution_summary == "ok"


def test_a_report_in_the_strict_schemas_form_is_taken():
    schema = strict(reports.schema("implementation"))
    given = (
        dict.fromkeys(schema["required"]) | DONE | {"links": [{"title": "PR", "url": "https://a.example"}]}
    )
    jsonschema.validate(given, schema)
    assert parse(json.dumps(given)).links[0].title == "PR"


@pytest.mark.parametrize(
    ("added", "marker"),
    [
        ("status: done - all good", ("done", "all good")),
        ("STATUS: DONE\nSTATUS: BLOCKED: no key", ("blocked", "no key")),
        ("STATUS: DONE", ("done", "")),
        ("I will write STATUS: DONE later", None),
        ("> STATUS: DONE", None),
        ("STATUS: DONE?", None),
        ("VERIFY: PASS", None),
        ("", None),
    ],
)
def test_only_a_new_marker_alone_on_its_line_counts(added, marker):
    assert new_marker("STATUS: DONE", f"Reworded\nSTATUS: DONE\n{added}", "STATUS") == marker
