from dataclasses import replace

import frontmatter
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kanban_desktop.model import criteria
from kanban_desktop.model.card import UNPLACED, Assignee, Card
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.text import block, one_line
from kanban_desktop.ops import cards, notes
from kanban_desktop.store import card_file
from tests.doubles import mwnn
from tests.helpers import add, file_of, read, titles

CLEAN = """---
id: card-a
title: Fix the login
column: col-ready
position: 1000
assignee: { kind: ai, name: Codex }
createdAt: 1798156800000
dependsOn: [card-b, card-c]
---

## Description
It fails.

## Acceptance criteria
- [x] One
- [ ] Two

## Activity
"""


def parse(text):
    return card_file.parse(text, "card-a.md").card


AS_TYPED = {
    "crlf": ("\n", "\r\n"),
    "bom": ("---\nid", "\ufeff---\nid"),
    "blank line first": ("---\nid", "\n---\nid"),
    "spaces after the dashes": ("---\n", "---  \n"),
    "single quotes": ("Fix the login", "'Fix the login'"),
    "double quotes and a comment": ("Fix the login", '"Fix the login"  # urgent'),
    "trailing comment": ("Fix the login", "Fix the login # urgent"),
    "comment line": ("position", "# a note: mine\nposition"),
    "folded": ("Fix the login", ">-\n  Fix the\n  login"),
    "wrapped": ("Fix the login", "Fix the\n  login"),
    "key case": ("title:", "Title:"),
    "no id": ("id: card-a\n", ""),
    "quoted number": ("1000\n", '"1000" # top\n'),
    "block assignee": ("{ kind: ai, name: Codex }", "\n  name: Codex\n  kind: AI"),
    "json assignee": ("{ kind: ai, name: Codex }", '{"name": "Codex", "kind": "ai"}'),
    "block list": ("[card-b, card-c]", "\n  - card-b\n  - 'card-c'"),
    "flush block list": ("[card-b, card-c]", "\n- card-b\n- card-c # why"),
    "bare list": ("[card-b, card-c]", "card-b, card-c"),
    "quoted list": ("[card-b, card-c]", '["card-b", "card-c"] # why'),
    "date": ("1798156800000", "2026-12-25"),
    "time": ("1798156800000", '"2026-12-25T01:00:00+01:00"'),
    "nulls": ("position", "updatedAt: null\nlabels: ~\nblocked: false\nposition"),
    "nested id": ("position", "meta:\n  id: other\nposition"),
    "heading case": ("## Acceptance criteria", "## ACCEPTANCE Criteria: "),
    "no description heading": ("## Description\n", ""),
    "no final newline": ("## Activity\n", "## Activity"),
}


@pytest.mark.parametrize("form", AS_TYPED)
def test_a_card_as_people_type_it_reads_like_a_clean_one_and_takes_any_edit(form):
    typed = CLEAN.replace(*AS_TYPED[form])
    card = parse(typed)
    assert typed != CLEAN
    assert card == parse(CLEAN)
    new = replace(
        card, title="x", assignee=None, depends_on=("z",), priority=0, description="y", activity="z"
    )
    assert parse(card_file.render(typed, card, new)) == new


@pytest.mark.parametrize(
    "title", ["no", "@x", "*", "007", "`a` b", "- x", "'q' x", "Fix #12", "a: b", "[x", "> q"]
)
def test_unquoted_titles_are_text(title):
    assert parse(CLEAN.replace("Fix the login", title)).title == title


def test_position_and_creation_time_may_be_missing():
    card = parse("---\ntitle: Bare\n---\n")
    assert (card.id, card.position, card.created_at) == ("card-a", UNPLACED, 0)


@pytest.mark.parametrize("line", ["* [X] One", "1. [x] One", "+ [x]  One", "[x] One", "  - [x] One"])
def test_every_kind_of_checkbox_counts(line):
    assert criteria.listed(f"{line}\n- Two\n- [a](b)\n## Notes\n- no") == (
        ("One", True),
        ("Two", False),
        ("[a](b)", False),
    )


UNREADABLE = {
    "does not start with": b"just text",
    "it is empty": b"",
    "no closing": b"---\ntitle: x\n",
    "no `title`": b"---\nid: x\n---\n",
    "is not `key: value`": b"---\ntitle: x\noops\n---\n",
    "`position` is “1,5”": b"---\ntitle: x\nposition: 1,5\n---\n",
    "`createdAt` is “01/02/2024”": b"---\ntitle: x\ncreatedAt: 01/02/2024\n---\n",
    "`assignee` is “sam”": b"---\ntitle: x\nassignee: sam\n---\n",
    "aliases": b"---\ntitle: x\nlabels:\n  - &a [x, x]\n  - [*a, *a]\n---\n",
    "a bracket": b"---\ntitle: x\nlabels: " + b"[" * 5000 + b"\n---\n",
    "its id “../x”": b"---\nid: ../x\ntitle: x\n---\n",
    "not UTF-8": "---\ntitle: café\n---\n".encode("cp1252"),
    "merge conflict": b"---\ntitle: x\n---\n<<<<<<< HEAD\na\n=======\n>>>>>>> other\n",
    "64 KB": b"---\ntitle: " + b"x" * 70_000 + b"\n---\n",
    "2 MB": b"---\ntitle: x\n---\n" + b"x" * 2_100_000,
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_shows_its_cause_hides_nothing_and_is_never_written(board, cause):
    add(board, "Good")
    path = file_of(board, "card-bad")
    path.write_bytes(UNREADABLE[cause])
    assert cause in board.snapshot().files[path.name].broken
    assert "Good" in titles(board, "backlog")
    with pytest.raises(UnreadableError, match=r"card-bad\.md"):
        board.call(notes.note, "card-bad", "hello")
    assert path.read_bytes() == UNREADABLE[cause]


def test_an_edit_changes_only_its_own_lines(board):
    mine = CLEAN.replace("position", "# mine\nsprint: [1,\n  2]\nposition").replace(
        "\n## Desc", "# Intro\n## Desc"
    )
    before = (
        ("\ufeff" + mine + "old\n\n## Notes\nkept").replace("\n", "\r\n").replace("[x] One\r\n", "[x] One\n")
    )
    file_of(board, "card-a").write_bytes(before.encode())
    stamp = board.call(cards.change_criterion, "card-a", 2, "Two", done=True).card.updated_at
    expected = before.replace("[ ] Two", "[x] Two").replace("dependsOn", f"updatedAt: {stamp}\r\ndependsOn")
    assert file_of(board, "card-a").read_bytes().decode() == expected + "\r\n"


@pytest.mark.parametrize(
    "title",
    ["no", "007", "@sam", "a: b", "#12", "$1", "\\1", "'q'", '"q"', "x # y", "修复 🎉", "two\r\nlines"],
)
def test_titles_read_back_as_typed_here_and_in_mwnn(board, title):
    card_id = add(board)
    board.call(cards.edit, card_id, title=title)
    expected = title.replace("\r\n", " ")
    assert read(board, card_id).title == expected
    assert mwnn.read(file_of(board, card_id).read_text(encoding="utf-8"))["title"] == expected


def test_headings_and_rules_in_a_description_stay_in_it(board):
    text = (
        "## Activity\n---\n```\n## acceptance criteria\n```\n ## Description\n<<<<<<< a\n=======\n>>>>>>> b"
    )
    card_id = add(board, description=text, checks=["Real"])
    assert (read(board, card_id).description, read(board, card_id).activity) == (text, "")
    theirs = mwnn.read(file_of(board, card_id).read_text())
    assert [line.strip() for line in theirs["## Description"].split("\n")] == [
        line.strip() for line in text.split("\n")
    ]
    assert (theirs["## Acceptance criteria"], theirs["## Activity"]) == ("- [ ] Real", "")


@pytest.mark.parametrize(("field", "limit"), [("description", "2 MB"), ("title", "64 KB")])
def test_text_past_a_limit_is_refused_and_the_card_stays(board, field, limit):
    card_id = add(board)
    before = file_of(board, card_id).read_bytes()
    with pytest.raises(BoardError, match=limit):
        board.call(cards.edit, card_id, **{field: "x" * (3_000_000 if field == "description" else 70_000)})
    assert file_of(board, card_id).read_bytes() == before


TRICKY = [
    "## Activity",
    "## Description",
    "---",
    "\n",
    "\r",
    " ",
    "- [ ] ",
    '"',
    "'",
    "#",
    ":",
    ",",
    "\\",
    "]",
    "?",
]
TEXT = st.lists(st.sampled_from(TRICKY) | st.text(st.characters(), max_size=5), max_size=8).map("".join)
LINES = TEXT.map(one_line).filter(bool)
CARDS = st.builds(
    Card,
    id=st.just("card-a"),
    title=LINES,
    column=LINES,
    position=st.integers(-(10**9), 10**9).map(lambda number: number / 8),
    assignee=st.none() | st.builds(Assignee, st.sampled_from(["ai", "human"]), TEXT.map(one_line)),
    models=st.just(()) | LINES.map(lambda model: (("codex", model),)),
    created_at=st.integers(0, 2**41),
    priority=st.integers(0, 4),
    labels=st.lists(LINES, max_size=3).map(tuple),
    blocked=TEXT.map(one_line),
    questions=st.lists(LINES, max_size=2).map(tuple),
    finished=st.booleans(),
    description=TEXT.map(block),
    criteria=TEXT.map(block),
    activity=TEXT.map(block),
)


@settings(max_examples=150)
@given(CARDS, CARDS, st.sampled_from(["\n", "\r\n"]))
def test_any_card_round_trips_and_any_edit_of_it_does(first, second, newline):
    text = card_file.fresh(first)
    assert parse(text) == first
    assert mwnn.read(text)["title"] == frontmatter.loads(text)["title"] == first.title
    assert frontmatter.loads(text).get("labels", []) == list(first.labels)
    text = text.replace("\n", newline)
    assert card_file.render(text, first, first) == text
    assert parse(card_file.render(text, first, second)) == second
