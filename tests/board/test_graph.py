"""The dependency graph, and `kanban graph`."""

import pytest

from kanban_desktop.cli.main import main
from kanban_desktop.model.card import Summary
from kanban_desktop.model.columns import DEFAULT_COLUMNS
from kanban_desktop.model.dependency_graph import GraphScope, graph_of
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.ops import cards, claims, graph
from tests.helpers import add, edit_file, file_of


@pytest.fixture
def ids(board):
    """A diamond under a parent, with a card before it and one apart."""
    found = {"Epic": add(board, "Epic"), "Apart": add(board, "Apart"), "Base": add(board, "Base", "ready")}
    for title, needs in {"Left": ["Base"], "Right": ["Base"], "Top": ["Left", "Right"]}.items():
        found[title] = add(board, title, parent=found["Epic"], blocked_by=[found[one] for one in needs])
    return found


def by_title(found, key):
    return {task["title"]: task[key] for task in found["tasks"]}


@pytest.mark.remote_too
def test_cards_are_layered_and_a_card_behind_two_counts_once(board, ids):
    found = board.call(graph.graph)
    assert by_title(found, "layer") == {"Base": 0, "Left": 1, "Right": 1, "Top": 2}
    assert by_title(found, "blocks") == {"Base": 3, "Left": 1, "Right": 1, "Top": 0}
    assert found["blockers"] == [ids["Base"]]


def test_a_finished_card_blocks_nothing(board, ids):
    board.call(cards.move, ids["Base"], "done")
    found = board.call(graph.graph)
    assert by_title(found, "blocks")["Base"] == 0
    assert set(found["blockers"]) == {ids["Left"], ids["Right"]}


def test_it_narrows_to_a_parent_or_a_chain(ids, run):
    under = run("graph", "--parent", ids["Epic"])
    assert by_title(under, "outside") == {"Base": True, "Left": False, "Right": False, "Top": False}
    assert list(by_title(run("graph", ids["Left"]), "id")) == ["Base", "Left", "Top"]
    assert "not both" in run("graph", ids["Left"], "--parent", ids["Epic"], code=1)["error"]["message"]


def test_the_text_says_what_runs_and_what_blocks(board, ids, project, capsys):
    board.call(claims.claim, ids["Base"])
    assert main(["graph", "--board", str(project)]) == 0
    text, base = capsys.readouterr().out, ids["Base"].removeprefix("card-")
    assert f"## Running\n{base}  Base" in text
    assert f"## Blocks the most\n{base}  Base  blocks 3 cards" in text
    assert f"Left  [Backlog]  after {base}  blocks 1" in text


def test_cycles_in_edited_files_are_named(board, ids):
    for title, key in {
        "Base": f"dependsOn: [{ids['Left']}, gone]",
        "Apart": f"dependsOn: [{ids['Apart']}]",
    }.items():
        edit_file(file_of(board, ids[title]), "title:", f"{key}\ntitle:")
    edit_file(file_of(board, ids["Epic"]), "title:", f"parent: {ids['Top']}\ntitle:")
    found = board.call(graph.graph)
    assert sorted(found["cycles"], key=len) == [[ids["Apart"]], sorted([ids["Base"], ids["Left"]])]
    assert by_title(found, "layer") == {"Apart": 0, "Base": 0, "Left": 0, "Right": 1, "Top": 2}
    assert len(board.call(graph.graph, parent=ids["Epic"])["tasks"]) == 4


def test_a_chain_of_ten_thousand_cards():
    chain = (
        Summary(f"{n}.md", 0, f"c{n}", "A card", depends_on=(f"c{n - 1}", f"c{n - 7}")) for n in range(10_000)
    )
    found = graph_of(Snapshot(DEFAULT_COLUMNS).with_cards({card.file: card for card in chain}), GraphScope())
    assert found.nodes["c0"].blocks == found.nodes["c9999"].layer == 9999
