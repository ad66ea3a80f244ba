"""A tracker's export that comes in several files, and rows in one that are no cards."""

from itertools import permutations

import pytest

from kanban_desktop.imports import csv_reader, import_operations
from kanban_desktop.imports.source_files import SourceContent
from kanban_desktop.ops import cards, undo
from tests.helpers import add
from tests.imports.exports import JIRA_HEADINGS, issue, table

INWARD, OUTWARD = "Inward issue link (Blocks)", "Outward issue link (Blocks)"
LINEAR_HEADINGS = "ID,Team,Title,Cycle Number,Parent issue,Blocked by"
# Each link is written at one end only, and a parent only as its numeric id.
ROWS = (
    issue(1, "Epic"),
    issue(2, "Pay", Parent=10001) | {OUTWARD: "SHOP-3"},
    issue(3, "Refund", Parent="10,001") | {INWARD: "SHOP-4"},
    issue(4, "Ledger"),
)
LINKS = {"Epic": ("", []), "Pay": ("Epic", []), "Refund": ("Epic", ["Ledger", "Pay"]), "Ledger": ("", [])}


def batch_of(text):
    return csv_reader.read(SourceContent("issues.csv", text.encode()), {})


def bring(board, *rows, headings=JIRA_HEADINGS):
    return board.call(import_operations.add, batch_of(table(headings, *rows)))


def links(board):
    title = {card.id: card.title for card in board.snapshot()} | {"": ""}
    return {
        card.title: (title[card.parent], sorted(title[one] for one in card.depends_on))
        for card in board.snapshot()
    }


def take_back(board):
    board.call(import_operations.take_back, board.call(import_operations.last))


@pytest.mark.parametrize("order", list(permutations(range(4)))[::4])
def test_the_parts_give_the_same_links_in_any_order(board, order):
    for number in order:
        bring(board, ROWS[number])
    assert links(board) == LINKS


@pytest.mark.remote_too
def test_taking_a_part_back_takes_its_links_and_leaves_the_one_before_untouched(board):
    bring(board, *ROWS[1:3])
    before = links(board)
    board.call(undo.undo, undo.steps_of(bring(board, ROWS[0], ROWS[3])))
    assert links(board) == before
    bring(board, ROWS[0], ROWS[3])
    assert links(board) == LINKS
    take_back(board)
    assert links(board) == before
    take_back(board)
    assert not links(board)


def test_the_command_says_what_waits_for_a_later_part_and_what_that_links(run, saved):
    first = run("import", saved(table(JIRA_HEADINGS, ROWS[1])))
    assert "until another part of the export brings it: “Pay” → “10001”" in first["warnings"][0]
    second = run("import", saved(table(JIRA_HEADINGS, ROWS[0])))
    assert (second["imported"], second["linked"], second["warnings"]) == (1, first["tasks"], [])


def test_a_done_card_keeps_its_date_when_it_gains_a_link(board):
    [pay] = bring(board, issue(2, "Pay", "Done", "Done", Parent=10001, Updated="14/Mar/25 9:05 AM")).cards
    bring(board, ROWS[0])
    linked = board.snapshot().card(pay.id)
    assert linked.parent
    assert linked.moved_at == pay.updated_at < linked.updated_at


def test_what_a_person_has_linked_or_unlinked_stays(board):
    [pay, refund] = bring(board, *ROWS[1:3]).cards
    board.call(cards.set_parent, pay.id, add(board, "Mine"))
    bring(board, ROWS[0])
    board.call(cards.set_parent, refund.id, "none")
    bring(board, *ROWS)
    assert links(board)["Pay"] == ("Mine", [])
    assert links(board)["Refund"] == ("", ["Ledger", "Pay"])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([issue(1, "A") | {INWARD: "SHOP-2"}], issue(2, "B") | {INWARD: "SHOP-1"}),
        ([issue(1, "A", Parent=10002)], issue(2, "B", Parent=10001)),
        ([issue(1, "A", Parent=10002) | {INWARD: "SHOP-2"}], issue(2, "B")),
        ([issue(1, "A"), issue(3, "C", Parent=10002) | {INWARD: "SHOP-1"}], issue(2, "B", Parent=10001)),
    ],
)
def test_a_later_part_closes_no_cycle(board, first, second):
    bring(board, *first)
    seen = board.call(import_operations.preview, batch_of(table(JIRA_HEADINGS, second)))
    assert "would close a cycle" in seen.warnings[0]
    bring(board, second)
    assert sum(bool(parent) + len(needs) for parent, needs in links(board).values()) == len(first)


def test_another_sites_numeric_id_is_no_parent(board):
    bring(board, ROWS[0])
    bring(board, ROWS[1] | {"Issue key": "WIKI-2"})
    assert links(board)["Pay"] == ("", [])


def test_the_exports_of_two_of_linears_views_are_linked(board):
    child = {"ID": "WEB-2", "Title": "Button", "Parent issue": "WEB-1", "Blocked by": "API-1"}
    bring(board, child, headings=LINEAR_HEADINGS)
    bring(
        board, {"ID": "WEB-1", "Title": "Page"}, {"ID": "API-1", "Title": "Route"}, headings=LINEAR_HEADINGS
    )
    assert links(board)["Button"] == ("Page", ["Route"])


JIRA = "Summary,Issue key,Description,Status,Created\n"
PAY = "Pay,SHOP-1,,To Do,03/Mar/25 9:05 AM\n"


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{JIRA}text,string,text,enum,dd/MMM/yy\n{PAY}{PAY.replace('-1', '-2')}", "2"),
        (f"{JIRA}text,string,text,enum,dd/MMM/yy\n{PAY}", "2"),
        (f"{JIRA}{PAY},,,1 open,\n", "3"),
        (f"{JIRA}Pay,SHOP-1,One\nand two\nand three,To Do,03/Mar/25 9:05 AM\n", "3, 4"),
        ("Title,Estimate,Due\n,hours,yyyy-mm-dd\nPay,3,\n", "2"),
        ("Title,Estimate\n(text),[hours]\nPay,3\n,3\n", "2, 4"),
    ],
)
def test_a_row_that_is_no_card_is_left_out_and_named(text, lines):
    batch = batch_of(text)
    assert {draft.title for draft in batch.drafts} == {"Pay"}
    assert f"on line {lines} is left out" in batch.warnings[0]


@pytest.mark.parametrize(
    "row", ["Mine", "Mine,,,,", "Mine,SHOP-1b,,,", "Mine,NEW,,To Do,", "Mine,7,,,04/Mar/25 9:05 AM"]
)
def test_a_row_that_a_person_added_to_an_export_stays(row):
    batch = batch_of(f"{JIRA}{PAY}{row}\n")
    assert ([draft.title for draft in batch.drafts], batch.warnings) == (["Pay", "Mine"], [])
