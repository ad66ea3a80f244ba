import json

import pytest

from kanban_desktop.loop import reports
from kanban_desktop.model.activity import new_marker
from kanban_desktop.model.card import Card

CARD = Card("a", "A", criteria="- [ ] One\n- [ ] Two")
DONE = {"decision": "completed", "solution_summary": "ok", "completed_steps": ["a"], "evidence": ["b"]}


def parse(text, stage="implementation"):
    return reports.parse(stage, text, CARD, str)


@pytest.mark.parametrize("wrap", ["{}", "  {}\r\n", "```json\n{}\n```", "```\n{}\n```"])
def test_a_report_may_be_fenced(wrap):
    assert parse(wrap.format(json.dumps(DONE))).decision == "completed"


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"extra": 1}, "extra: Extra inputs"),
        ({"decision": "done"}, "decision: Input should be"),
        ({"evidence": []}, "evidence: is required when decision is completed"),
        ({"solution_summary": None}, "solution_summary: Input should be a valid string"),
        ({"completed_steps": [" "]}, "completed_steps.0: must not be empty"),
        ({"completed_steps": list("abcdef")}, "at most 5"),
        ({"criteria_met": [3]}, "the card has 2 criteria"),
        ({"criteria_met": [0]}, "criteria_met.0"),
        ({"criteria_met": ["1"]}, "criteria_met.0"),
        ({"decision": "blocked"}, "blocker_resolve_requests: is required"),
        ({"clarification_questions": ["Why?"]}, "must be left out"),
        ({"links": [{"title": "x", "url": "file:///etc"}]}, "links.0.url"),
    ],
)
def test_reports_are_checked_strictly(change, error):
    with pytest.raises(reports.ReportError, match=error):
        parse(json.dumps(DONE | change))


@pytest.mark.parametrize("text", ["", "STATUS: DONE", "Here it is: " + json.dumps(DONE), "[]", "[" * 9999])
def test_anything_but_one_object_is_no_report(text):
    with pytest.raises(reports.ReportError, match="report: "):
        parse(text)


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
