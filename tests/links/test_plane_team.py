"""A card follows its ticket while a team works in Plane. plane_team.py runs these on a real one too."""

import json
import os
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from kanban_desktop.model import criteria
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.ops import attachments, cards
from tests.doubles.pictures import png
from tests.helpers import KANBAN, add, events, kanban, read, titles, wait_for
from tests.links.plane_team import Team, workspace_in

RICH = (Path(__file__).parent.parent / "data/plane/rich-description.html").read_text(encoding="utf-8")
DEFINED = "<p>Do it.</p><h3>Acceptance criteria</h3><ul><li>It stands</li></ul>"


@pytest.fixture
def team(plane, monkeypatch):
    if command := os.environ.get("KANBAN_TEST_PLANE"):
        made = Team(json.loads(subprocess.check_output([command])))
    else:
        made = Team(workspace_in(plane), plane)
    monkeypatch.setenv("PLANE_API_KEY", made.me["token"])
    with closing(made):
        yield made


@pytest.fixture
def link(run, team):
    return lambda *more: run("link", "add", "plane", "--url", team.url, "--workspace", team.slug, *more)


@pytest.fixture
def sync(run, link):
    link("--create-states", "--no-queue-comments")
    return lambda: [(one["what"], one["ticket"]) for one in run("link", "sync")]


def card_of(board, item):
    return next(card for card in board.snapshot() if card.title == item["name"])


def line_of(board, item):
    return status_line_of(board.snapshot(), card_of(board, item))


def built(agent):
    return [one["title"] for one in agent.launches if one["stage"] == "implementation"]


@contextmanager
def in_mid_run(project, agent):
    """Gives a list, which has the run's report afterwards."""
    agent.does("write('fence.txt', 'Oak'); pause(); report()")
    command, report = [*KANBAN, "loop", "run", "--json"], []
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) as loop:
        try:
            wait_for(agent.is_paused)
            yield report
            report.append(json.loads(loop.communicate(timeout=60)[0]))
        finally:
            loop.terminate()


def test_one_changed_word_leaves_the_rest_of_a_rich_description_as_it_was(sync, team, board):
    item = team.add(
        "Fence", description_html=RICH.replace("affb3cf4-8bc7-4709-9d22-9708bca4a844", team.me["id"])
    )
    before = team.html_of(item)
    sync()
    card = read(board, card_of(board, item).id)
    assert "- [x] Drop the old table" in card.description
    assert "Ask @" in card.description
    for old, new in [("before", "after"), ("Careful", "Beware"), ("return 1", "return 2"), ("out", "result")]:
        board.call(cards.edit, card.id, description=read(board, card.id).description.replace(old, new))
        assert sync() == [("pushed", "GAR-1")]
        assert team.html_of(item) == (
            before := before.replace(f">{old}<", f">{new}<") if old == "out" else before.replace(old, new)
        )
    assert sync() == []


def test_edits_of_two_paragraphs_on_the_two_sides_are_both_kept(sync, team, board):
    item = team.add("Fence", description_html="<p>Oak</p><p>Tall</p>")
    sync()
    board.call(cards.edit, card := card_of(board, item).id, description="Ash\n\nTall")
    team.change(item, description_html="<p>Oak</p><p>Low</p>")
    sync()
    assert (read(board, card).description, team.html_of(item)) == (
        "Ash\n\nLow",
        "<div><p>Ash</p><p>Low</p></div>",
    )


def test_pictures_become_attachments_and_a_picture_alone_is_an_answer(sync, team, board, project, agent):
    item = team.add("Fence")
    team.change(item, description_html=(shown := team.picture(item, png())))
    agent.does("report() if stage != 'implementation' or launch > 2 else ask('Which gate?')")
    kanban(project, "loop", "run")
    card = read(board, card_of(board, item).id)
    assert card.description == card.attachments[0].reference
    assert board.call(attachments.download, card.id, "shot.png") == png()
    assert shown in team.html_of(item)
    team.comment(item, team.picture(item, png(7)) + "<p></p>")
    kanban(project, "loop", "run")
    assert team.state_of(item) == "In Review"
    assert read(board, card.id).attachments[1].address in agent.launches[-1]["prompt"]


def test_the_defining_agent_sees_the_key_and_comments_and_its_criteria_reach_the_ticket(
    sync, team, project, agent
):
    team.comment(item := team.add("Fence"), "<p>Mind the roses</p>")
    kanban(project, "loop", "run")
    definition = agent.launches[0]
    assert definition["stage"] == "definition"
    assert "> GAR-1" in definition["prompt"]
    assert "Mind the roses" in definition["prompt"]
    html = team.html_of(item)
    assert "<p>Do it.</p>" in html
    assert "Defined by the agent" not in html
    assert html.count('data-checked="true"') == 2


def test_a_defining_agent_that_edits_the_card_only_adds_to_what_a_person_wrote(
    sync, team, board, project, agent
):
    item = team.add("Fence")
    agent.does("""
        if stage == "definition":
            card_file.write_text(card_file.read_text().replace("Do it.", "My own words."))
        report()
    """)
    kanban(project, "loop", "run")
    assert read(board, card_of(board, item).id).description == "Do it.\n\nMy own words."
    assert "<p>Do it.</p>" in team.html_of(item)


def test_an_agents_criteria_go_when_the_ticket_is_rewritten_and_a_persons_stay(
    sync, team, board, project, agent
):
    agent.does("report() if stage != 'implementation' else ask('Why?')")
    items = [team.add(name) for name in "AB"]
    kanban(project, "loop", "run")
    board.call(cards.edit, card_of(board, items[1]).id, checks=["Mine"])
    sync()
    for item in items:
        team.change(item, description_html=team.html_of(item).replace("Do it.", "Do the opposite."))
    sync()
    kept = [criteria.listed(read(board, card_of(board, item).id).criteria) for item in items]
    assert [[one.text for one in listed] for listed in kept] == [[], ["Mine"]]
    assert not any("First" in team.html_of(item) for item in items)
    assert all("Do the opposite." in team.html_of(item) for item in items)
    assert sync() == []


def test_criteria_that_a_person_typed_in_the_ticket_define_the_card(sync, team, project, agent):
    team.add("Fence", description_html=DEFINED)
    kanban(project, "loop", "run")
    assert [one["stage"] for one in agent.launches] == ["implementation"]
    assert "1. [ ] It stands" in agent.launches[0]["prompt"]


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda team, item: team.change(item, assignees=[team.mate["id"]]), "no longer assigned to you"),
        (Team.archive, "deleted or archived"),
        (Team.delete, "deleted or archived"),
        (lambda team, item: team.move(item, "Cancelled"), "Cancelled in Plane"),
    ],
    ids=["reassigned", "archived", "deleted", "cancelled"],
)
def test_losing_the_ticket_in_mid_run_stops_the_agent(sync, team, board, project, agent, act, reason):
    item = team.add("Fence", description_html=DEFINED)
    with in_mid_run(project, agent) as report:
        act(team, item)
        sync()
    assert report[0]["brief"]["review"] == []
    assert reason in line_of(board, item).detail
    card = read(board, card_of(board, item).id)
    assert reason in next(one.data["text"] for one in events(board, card.id) if one.type == "stopped")
    assert "was edited" not in card.stopped + card.activity
    kanban(project, "loop", "run")
    assert len(agent.launches) == 1


def test_work_that_ends_before_a_round_sees_the_loss_is_not_offered_for_review(
    sync, team, board, project, agent
):
    item = team.add("Fence", description_html=DEFINED)
    with in_mid_run(project, agent) as report:
        team.change(item, assignees=[team.mate["id"]])
        agent.go()
    assert report[0]["brief"]["review"] == []
    assert "no longer assigned to you" in report[0]["brief"]["unfinished"][0]["note"]
    assert team.said_on(item) == []


def test_a_lost_ticket_can_come_back_or_its_card_be_kept(sync, team, board):
    back, kept = team.add("A"), team.add("B")
    sync()
    for item in (back, kept):
        team.change(item, assignees=[])
    sync()
    assert not any(map(board.snapshot().is_claimable, board.snapshot()))
    team.change(back, assignees=[team.me["id"]])
    board.call(cards.dismiss, card_of(board, kept).id)
    sync()
    assert [(card.link, card.ticket_loss) for card in board.snapshot()] == [("plane:GAR-1", None), ("", None)]


def test_done_in_plane_before_the_work_has_landed_is_said(sync, run, team, board, shop):
    item = team.add("Fence", description_html=DEFINED)
    kanban(shop, "loop", "run")
    team.move(item, "Done")
    assert "GAR-1 is done in Plane, but its work has not landed" in kanban(shop, "loop", "run").stderr
    card = card_of(board, item).id
    assert run("link", "list")[0]["unlanded"] == [card]
    assert "has not landed" in kanban(shop, "link", "list").stdout
    kanban(shop, "task", "accept", card)
    assert (shop / "Fence.txt").exists()
    assert run("link", "list")[0]["unlanded"] == []


def test_a_blocked_ticket_waits_for_its_blocker_whoever_has_that(sync, team, board, project, agent):
    first, second, third = (team.add(name, description_html=DEFINED) for name in "ABC")
    theirs = team.add("Theirs", project="SHD", assignees=[team.mate["id"]])
    team.relate(first, "blocked_by", third)
    sync()
    assert card_of(board, first).depends_on == (card_of(board, third).id,)
    # Made on the blocker, it leaves no trace on the ticket that it blocks.
    team.relate(theirs, "blocking", second)
    kanban(project, "loop", "run")
    assert built(agent) == ["C"]
    assert line_of(board, second).text == "Waits for SHD-1"
    for blocker in (theirs, third):
        team.move(blocker, "Done")
    kanban(project, "loop", "run")
    assert built(agent) == ["C", "A", "B"]


def test_a_circle_of_blockers_waits_until_one_is_closed(sync, team, board):
    first, second = team.add("A"), team.add("B")
    team.relate(first, "blocked_by", second)
    team.relate(second, "blocked_by", first)
    sync()
    assert not any(map(board.snapshot().is_claimable, board.snapshot()))
    team.move(first, "Cancelled")
    sync()
    assert board.snapshot().is_claimable(card_of(board, second))


def test_parents_and_labels_are_mirrored(sync, team, board):
    parent, epic = team.add("Garden"), team.add("Estate", assignees=[])
    child = team.add("Fence", parent=parent["id"], labels=[team.label("Wood")])
    team.change(parent, parent=epic["id"])
    sync()
    card = card_of(board, child)
    assert (card.parent, card.labels) == (card_of(board, parent).id, ("Wood",))
    assert "GAR-2: Estate" in read(board, card.parent).activity
    board.call(cards.edit, card.id, labels=["Wood", "ours"])
    team.change(child, parent=None, labels=[team.label("theirs")])
    sync()
    assert (card_of(board, child).parent, card_of(board, child).labels) == ("", ("ours", "theirs"))
    assert team.labels_of(child) == ["ours", "theirs"]
    assert sync() == []


def test_a_new_ticket_has_its_cards_criteria_labels_parent_and_blockers(sync, run, team, board):
    parent, blocker = team.add("Garden"), team.add("Posts")
    team.label("Wood")
    sync()
    relations = {"parent": card_of(board, parent).id, "blocked_by": [card_of(board, blocker).id]}
    card = add(board, "Fence", description="Oak", checks=["It stands"], labels=["wood", "new"], **relations)
    before = read(board, card)
    run("link", "create", card, "--in", "GAR")
    item = next(one for one in team.items() if one["name"] == "Fence")
    assert (team.labels_of(item), item["parent"]) == (["Wood", "new"], parent["id"])
    assert team.blockers_of(item) == [blocker["id"]]
    assert 'data-type="taskItem"' in item["description_html"]
    assert sync() == []
    after = read(board, card)
    assert (after.brief, after.labels, after.depends_on) == (before.brief, before.labels, before.depends_on)


@pytest.mark.parametrize(
    ("stage", "column", "state"),
    [
        ("todo", "ready", "Todo"),
        ("backlog", "backlog", "Backlog"),
        ("stage:in-progress", "in-progress", "In Progress"),
    ],
)
def test_a_reply_to_kanban_workflows_question_requeues_the_ticket(
    sync, link, team, board, stage, column, state
):
    link("--requeue-to", stage)
    item = team.add("Fence", "Blocked")
    team.comment(item, "<p>Worker decision: uncertain</p><p>Which wood?</p><!--kwf-op:1-->", by=team.me)
    team.comment(
        item, "<p>There are 2 tickets with higher priority that I need to complete (1h)</p>", by=team.me
    )
    sync()
    assert card_of(board, item).blocked
    team.comment(item, "<blockquote>Worker decision: uncertain</blockquote><p>Oak</p>", by=team.me)
    sync()
    card = read(board, card_of(board, item).id)
    assert (titles(board, column), card.blocked, team.state_of(item)) == (["Fence"], "", state)
    assert "Which wood?" in card.activity
    assert not card_of(board, item).held_elsewhere
    assert sync() == []


def test_ones_own_ticket_in_progress_is_taken_up_by_running_it_or_by_moving_it(
    sync, team, board, project, agent
):
    first, second = (team.add(name, "In Progress", description_html=DEFINED) for name in "AB")
    waiting = json.loads(kanban(project, "loop", "run", "--json").stdout)["waiting"]
    assert "run the card to take it up" in json.dumps(waiting)
    kanban(project, "loop", "run", "--card", card_of(board, first).id)
    assert (built(agent), team.state_of(first)) == (["A"], "In Review")
    board.call(cards.move, card_of(board, second).id, "ready")
    kanban(project, "loop", "run")
    assert (built(agent), team.state_of(second)) == (["A", "B"], "In Review")


def test_a_run_says_which_states_are_missing_and_fails(link, run, team, project, agent):
    link()
    item = team.add("Fence", description_html=DEFINED)
    ran = kanban(project, "loop", "run", check=False)
    assert ran.returncode == 2
    assert "Missing states: GAR: Blocked, GAR: In Review" in ran.stderr
    assert "Missing states" in kanban(project, "loop", "brief").stdout
    link("--create-states")
    kanban(project, "loop", "run")
    assert (built(agent), team.state_of(item)) == (["Fence"], "In Review")
    assert run("link", "list")[0]["problem"] is None
