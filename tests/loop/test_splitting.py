"""Splitting a card: by command, by definition, and the work that an agent notices on the way."""

import json
import os
import tomllib
from contextlib import closing

import pytest

from kanban_desktop.agents.strict_schema import strict
from kanban_desktop.imports import proposal_file, split_operations
from kanban_desktop.loop import reports
from kanban_desktop.loop.answers import ReportError
from kanban_desktop.model import criteria, split_proposal
from kanban_desktop.model.card import BLANK, short_id
from kanban_desktop.model.errors import ConflictError, UsageError
from kanban_desktop.model.split_proposal import ProposedCard
from kanban_desktop.model.vocabulary import BlockKind
from kanban_desktop.ops import cards, split_proposals
from tests.doubles import mwnn
from tests.helpers import add, add_for_ai, commit_all, events, file_of, kanban, read, titles
from tests.remote.servers import ADMIN


def reported(title, *needs):
    return {
        "title": title,
        "description": "Do it.",
        "acceptance_criteria": ["Done"],
        "depends_on": list(needs),
    }


CHAIN = [reported("Schema"), reported("API", 1), reported("Page", 2)]
PROPOSED = [ProposedCard("Schema", "Do it.", ("Done",)), ProposedCard("API", "Do it.", ("Done",), (1,))]
DEFINED = {"description": "All of billing.", "acceptance_criteria": ["It bills"]}


def pending(board, card_id):
    return split_proposal.pending(read(board, card_id), events(board, card_id))


def test_a_proposal_is_shown_edited_as_a_file_added_and_taken_back(board, agent, run, tmp_path):
    agent.does(f"report(cards={CHAIN})")
    parent, file = add_for_ai(board, "Billing", "ready"), tmp_path / "split.toml"
    before = read(board, parent)
    assert [one["title"] for one in run("task", "split", parent)["cards"]] == ["Schema", "API", "Page"]
    assert read(board, parent) == before
    assert titles(board, "ready") == ["Billing"]

    run("task", "split", parent, "--out", str(file))
    assert agent.stages == [("Billing", "split")]
    file.write_text(file.read_text().replace('"API"', '"REST API"'))
    assert (
        "may hold your edits" in run("task", "split", parent, "--out", str(file), code=1)["error"]["message"]
    )
    schema, api, page = run("task", "split", parent, "--file", str(file), "--add")["added"]
    assert titles(board, "ready") == ["Billing", "Schema", "REST API", "Page"]
    assert read(board, page).depends_on == (api,)
    assert "already" in run("task", "split", parent, "--add", code=2)["error"]["message"]

    assert run("task", "split", parent, "--undo")["removed"] == [schema, api, page]
    assert titles(board, "ready") == ["Billing"]
    assert pending(board, parent).cards[1].title == "REST API"
    run("task", "split", parent, "--decline")
    assert pending(board, parent) is None


@pytest.mark.remote_too
def test_children_take_after_their_parent_and_a_changed_one_stops_the_undo(board):
    first = add(board, "First")
    parent = add_for_ai(board, "Billing", "backlog", priority=1, labels=["pay"], blocked_by=[first])
    board.call(split_proposals.propose, parent, PROPOSED)
    assert pending(board, parent).cards == tuple(PROPOSED)
    _, schema, api = board.call(split_operations.add, parent, PROPOSED).cards
    assert (schema.parent, schema.priority, schema.labels) == (parent, 1, ("pay",))
    assert schema.assignee.kind == "ai"
    assert (schema.depends_on, api.depends_on) == ((first,), (schema.id,))
    assert [one.text for one in criteria.listed(api.criteria)] == ["Done"]
    assert mwnn.read(file_of(board, api.id).read_text(encoding="utf-8"))["## Description"] == "Do it."
    with pytest.raises(UsageError, match="is a part of “Billing” already"):
        board.call(split_operations.add, parent, PROPOSED)
    board.call(cards.edit, schema.id, description="Mine now.")
    with pytest.raises(ConflictError, match="not taken back"):
        board.call(split_operations.take_back, parent)
    assert titles(board, "backlog") == ["First", "Billing", "Schema", "API"]


def test_a_proposal_is_outdated_by_rewording_its_card(board):
    parent = add(board)
    board.call(split_proposals.propose, parent, PROPOSED)
    assert not pending(board, parent).is_outdated
    board.call(cards.edit, parent, description="Something else.")
    assert pending(board, parent).is_outdated


def test_dropping_a_card_keeps_the_chain():
    chain = [*PROPOSED, ProposedCard("Page", depends_on=(2,)), ProposedCard("Docs", depends_on=(3,))]
    assert [one.depends_on for one in split_proposal.without(chain, 2)] == [(), (1,), (2,)]


def test_a_file_keeps_any_text_and_its_numbers_are_only_names():
    awkward = [ProposedCard('A "b" \\ 中', 'x\n"""\n[[cards]]\n\\n "', ("'''",)), *PROPOSED[1:]]
    assert proposal_file.parse("f", proposal_file.render(awkward)) == awkward
    entries = tomllib.loads(proposal_file.render(PROPOSED))["cards"][::-1]
    assert [one.depends_on for one in proposal_file.parse("f", json.dumps({"cards": entries}))] == [(2,), ()]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("[[cards]\n", "not valid TOML"),
        ("[[cards]]\ntitle = 'A'\ndescripton = 'x'", "cards 1 descripton"),
        ("[[cards]]\ntitle = ' '", "Card 1 needs a title"),
        ("[[cards]]\ntitle = 'A'\ndepends_on = [2]", "waits for 2"),
        ("[[cards]]\ntitle = 'A'\ndepends_on = [2]\n[[cards]]\ntitle = 'B'\ndepends_on = [1]", "each other"),
        ("[[cards]]\ntitle = 'A'\nnumber = 1\n" * 2, "two cards have the number 1"),
    ],
)
def test_a_bad_file_is_refused(text, error):
    with pytest.raises(UsageError, match=error):
        proposal_file.parse("f", text)


def definition(**more):
    return reports.parse("definition", json.dumps(DEFINED | more), BLANK, str)


def test_a_definition_may_leave_the_split_out_and_a_circle_is_repaired():
    for nothing in (None, False, {"reason": "", "cards": []}):
        assert definition(too_big=nothing).too_big is None
    with pytest.raises(ReportError, match="wait for each other"):
        definition(too_big={"cards": [reported("A", 2), reported("B", 1)]})
    report = definition(too_big={"cards": CHAIN})
    assert reports.restored("definition", report.model_dump()).too_big.proposed == report.too_big.proposed


def test_the_strict_schema_closes_the_nested_cards():
    card = strict(reports.schema("definition"))["$defs"]["ReportedCard"]
    assert card["required"] == ["title", "description", "acceptance_criteria", "depends_on"]
    assert card["additionalProperties"] is False


def test_a_card_that_is_too_big_waits_with_its_proposal(board, agent, run_loop):
    agent.does(f"report(**{DEFINED}, too_big={{'reason': 'Three layers.', 'cards': {CHAIN}}})")
    parent = add(board, "Billing")
    run_loop()
    assert agent.stages == [("Billing", "definition")]
    assert read(board, parent).block_kind is BlockKind.TOO_BIG
    proposal = pending(board, parent)
    assert (proposal.reason, len(proposal.cards), proposal.is_outdated) == ("Three layers.", 3, False)
    assert not board.call(split_operations.add, parent, proposal.cards).card.blocked
    assert board.call(split_operations.take_back, parent).card.block_kind is BlockKind.TOO_BIG
    assert not board.call(split_proposals.decline, parent).card.blocked


def test_noticed_work_is_held_in_backlog_once_and_within_the_limit(board, agent, project):
    agent.does("""
        found = [{"title": "Fix the typo", "description": "In a.py."}, {"description": "No title"}, "known"]
        found += [f"More {number}" for number in range(9)] if launch > 1 else []
        report(decision="uncertain", clarification_questions=["Which?"], noticed_work=found)
    """)
    add(board, "Known", assignee="human")
    origin = add_for_ai(board, "Export")
    kanban(project, "loop", "run", "--card", origin, check=False)
    [typo] = [read(board, one.id) for one in board.snapshot() if one.on_hold]
    assert (typo.title, typo.column) == ("Fix the typo", "col-backlog")
    assert (
        typo.description == f"In a.py.\n\nNoticed by script during the work on “Export” ({short_id(origin)})."
    )
    assert mwnn.read(file_of(board, typo.id).read_text(encoding="utf-8"))["title"] == "Fix the typo"
    board.call(cards.delete, [typo.id])
    board.call(cards.edit, origin, description="Do it again.")
    kanban(project, "loop", "run", "--card", origin, check=False)
    assert titles(board, "backlog") == ["Known", "More 0", "More 1", "More 2", "More 3"]


@pytest.mark.long
def test_all_of_it_works_on_a_servers_board(project, server, agent, tmp_path):
    agent.does(f"""
        if stage == "split": report(cards={CHAIN[:1]})
        elif stage == "questions": report(questions=["Why?"] if title == "Schema" else [])
        elif stage == "definition": report(**{DEFINED}, too_big={{"cards": {CHAIN}}})
        else: report(**GOOD[stage], noticed_work=["Fix the typo"])
    """)
    server.also_serve(project)
    with closing(server.board(project)) as board:
        (machine := tmp_path / "machine").mkdir()
        env = os.environ | {"KANBAN_KEY": ADMIN, "KANBAN_SERVER": server.url, "KANBAN_PROJECT": "shop"}
        big, parent, small = add(board, "Big"), add_for_ai(board, "Billing", "ready"), add_for_ai(board)
        assert "Connect a clone" in kanban(machine, "task", "split", parent, env=env, check=False).stderr
        (machine / "notes.txt").write_text("one\n")
        commit_all(machine)
        [child] = json.loads(kanban(machine, "task", "split", parent, "--add", "--json", env=env).stdout)[
            "added"
        ]
        kanban(machine, "loop", "questions", env=env)
        assert read(board, child).blocked == "Why?"
        kanban(machine, "loop", "run", "--card", big, env=env, check=False)
        assert len(pending(board, big).cards) == 3
        kanban(machine, "loop", "run", "--card", small, env=env, check=False)
        assert titles(board, "backlog") == ["Fix the typo"]
