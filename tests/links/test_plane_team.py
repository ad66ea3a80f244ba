"""A card follows its ticket while a team works in Plane. plane_team.py runs these on a real one too."""

import asyncio
import json
import os
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from kanban_desktop.agents.discovery import find_agents
from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.sync_state import SyncState
from kanban_desktop.loop.run_options import RunOptions
from kanban_desktop.loop.runner import Runner
from kanban_desktop.model import criteria
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.ops import attachments, cards
from kanban_desktop.settings import files
from tests.doubles.pictures import png
from tests.helpers import KANBAN, add, edit_file, events, file_of, kanban, read, titles, until, wait_for
from tests.links.plane_team import Team, workspace_in

pytestmark = pytest.mark.long
RICH = (Path(__file__).parent.parent / "data/plane/rich-description.html").read_text(encoding="utf-8")
DEFINED = "<p>Do it.</p><h3>Acceptance criteria</h3><ul><li>It stands</li></ul>"
# Read at import, since a test's environment has none of the caller's KANBAN_ variables.
REAL_PLANE = os.environ.get("KANBAN_TEST_PLANE")


@pytest.fixture
def team(plane, monkeypatch):
    if REAL_PLANE:
        made = Team(json.loads(subprocess.check_output([REAL_PLANE])))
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


def test_a_tick_or_bold_type_in_the_description_is_no_new_request(sync, team, board, project, agent):
    agent.does("report() if stage != 'implementation' else ask('Why?')")
    item = team.add("Fence", description_html=RICH)
    kanban(project, "loop", "run")
    ticked = team.html_of(item).replace('data-checked="false"', 'data-checked="true"', 1)
    team.change(item, description_html=ticked.replace("Careful", "<strong>Careful</strong>"))
    assert sync() == [("pulled", "GAR-1")]
    card = read(board, card_of(board, item).id)
    assert "- [x] Add the new table" in card.description
    assert card.criteria == "- [ ] First\n- [ ] Second"


def test_a_defining_agent_replaces_neither_a_persons_title_nor_their_criteria(
    sync, team, board, project, agent
):
    item = team.add("Fence", description_html="<h3>Acceptance criteria</h3><ul><li>It stands</li></ul>")
    agent.does("""
        if stage == "definition":
            card_file.write_text(card_file.read_text().replace("Fence", "Wall").replace("It stands", "Mine"))
        report()
    """)
    kanban(project, "loop", "run")
    assert team.items()[0]["name"] == "Fence"
    assert "It stands" in team.html_of(item)
    assert read(board, card_of(board, item).id).brief[2] == ("It stands", "Mine")


def test_criteria_that_the_two_sides_add_are_both_kept(sync, team, board):
    item = team.add("Fence", description_html=DEFINED)
    sync()
    board.call(cards.edit, card := card_of(board, item).id, checks=["Ours"])
    team.change(item, description_html=DEFINED.replace("</ul>", "<li>Theirs</li></ul>"))
    assert sync() == [("pulled", "GAR-1"), ("pushed", "GAR-1")]
    assert read(board, card).brief[2] == ("It stands", "Ours", "Theirs")
    assert sync() == []


@pytest.mark.parametrize(("new", "labels"), [("Timber", ["Timber", "ours"]), ("", ["ours"])])
def test_a_label_that_the_team_renamed_or_deleted_is_not_made_again(sync, team, board, new, labels):
    item = team.add("Fence", labels=[team.label("Wood")])
    sync()
    team.rename("labels", "Wood", new)
    board.call(cards.edit, card_of(board, item).id, labels=["Wood", "ours"])
    sync()
    assert team.label_names() == labels
    assert team.labels_of(item) == labels
    assert sorted(card_of(board, item).labels) == labels


def test_a_state_that_is_renamed_or_made_anew_keeps_its_meaning(sync, team, board):
    waiting, moved = team.add("A"), team.add("B")
    sync()
    team.rename("states", "Todo", "Next")
    team.rename("states", "In Review", "")
    team.add_state("In Review")
    board.call(cards.move, card_of(board, moved).id, "verify")
    assert sync() == [("pushed", "GAR-2")]
    assert team.state_of(moved) == "In Review"
    assert sync() == []
    assert titles(board, "ready") == [waiting["name"]]


def test_a_card_gets_its_key_back_after_a_save_that_drops_it_or_a_new_project_name(sync, team, board):
    item = team.add("Fence")
    sync()
    edit_file(file_of(board, card_of(board, item).id), 'ticket: "plane:GAR-1"\n', "")
    sync()
    assert card_of(board, item).link == "plane:GAR-1"
    team.rename_project("GRD")
    sync()
    assert [card.link for card in board.snapshot()] == ["plane:GRD-1"]


def test_a_card_that_was_kept_after_its_ticket_left_can_get_a_new_one(sync, run, team, board):
    card = add(board, "Fence")
    run("link", "create", card, "--in", "GAR")
    team.change(team.items()[0], assignees=[team.mate["id"]])
    sync()
    board.call(cards.dismiss, card)
    run("link", "create", card, "--in", "GAR")
    assert read(board, card).link == "plane:GAR-2"
    assert sync() == []


# RICH and DEFINED, as the first release read them.
OLD_RICH = (
    "## Goal\n\nAsk  before **deleting** `a_b*c` underlined ~~old~~ red 2 \\* 3 <div> List<String> "
    "__init__.py 😄 mail us\n\n- Drop the old table (ALREADY DONE)\n- Add the new table\n\n"
    "```\ndef f():\n    return 1\n```\n\n|  |  |\n| --- | --- |\n| in | out |\n| a|b | 2 |\n\n"
    "Careful: production\n\nEnd"
)
OLD_DEFINED = "Do it.\n\n### Acceptance criteria\n\n- It stands"


def as_first_release_left_it(board, item, description, checks=""):
    card = read(board, card_of(board, item).id)
    file = file_of(board, card.id)
    text = file.read_text(encoding="utf-8")
    above, below = text.partition("## Description")[0], text[text.index("## Activity") :]
    file.write_text(f"{above}## Description\n\n## Acceptance criteria\n{checks}\n\n{below}", encoding="utf-8")
    board.call(cards.edit, card.id, description=description)
    state = SyncState(links.home_of(board.folder, "plane"))
    record = state.records[card.id]
    for side, text in ((record.local, read(board, card.id).description), (record.remote, description)):
        side["description"] = text
        del side["criteria"], side["labels"]
    state.save(record)
    return card.id


def test_an_edit_that_the_first_release_had_not_sent_changes_only_its_word(sync, team, board):
    item = team.add("Fence", description_html=RICH)
    before = team.html_of(item)
    sync()
    card = as_first_release_left_it(board, item, OLD_RICH)
    board.call(cards.edit, card, description=OLD_RICH.replace("before", "after"))
    assert sync() == [("pushed", "GAR-1")]
    assert team.html_of(item) == before.replace("before", "after")
    assert "- [x] Drop the old table" in read(board, card).description


def test_work_that_the_first_release_left_in_review_keeps_its_words_until_one_changes(sync, team, board):
    item = team.add("Fence", "In Review", description_html=DEFINED)
    sync()
    card = as_first_release_left_it(board, item, OLD_DEFINED, "- [x] First")
    before = read(board, card), team.html_of(item)
    assert sync() == []
    assert (read(board, card), team.html_of(item)) == before
    board.call(cards.edit, card, description=OLD_DEFINED.replace("Do it", "Do more"))
    assert sync() == [("pushed", "GAR-1")]
    assert read(board, card).brief[1:] == ("Do more.", ("It stands", "First"))
    assert team.html_of(item).count("It stands") == 1


def test_a_ticket_that_changed_before_the_upgrade_is_pulled(sync, team, board):
    item = team.add("Fence", "In Review", description_html=DEFINED)
    sync()
    card = as_first_release_left_it(board, item, OLD_DEFINED)
    team.change(item, description_html=DEFINED.replace("Do it", "Leave it"))
    assert sync() == [("pulled", "GAR-1")]
    assert read(board, card).description == "Leave it."


def test_a_watching_run_stops_for_a_lost_ticket_and_goes_on_when_it_is_back(
    sync, team, board, agent, live, monkeypatch
):
    monkeypatch.setattr("kanban_desktop.loop.run_links.EVERY_S", 0.3)
    item = team.add("Fence", description_html=DEFINED)
    agent.does("launch > 1 or pause(); report()")

    async def watch():
        settings = files.load(live.folder.settings)
        options = RunOptions(agent.name, skip_rehearsal=True, watch=True)
        runner = Runner(live, options, find_agents(settings), settings, lambda status: None)
        runner.take_board()
        running = asyncio.create_task(runner.run())
        try:
            await until(agent.is_paused)
            team.change(item, assignees=[])
            await until(lambda: card_of(board, item).stopped)
            team.change(item, assignees=[team.me["id"]])
            await until(lambda: titles(board, "verify"))
        finally:
            runner.stop()
            await running

    asyncio.run(watch())
    assert built(agent) == ["Fence", "Fence"]


@pytest.mark.remote_too
def test_each_of_a_links_operations_reaches_a_servers_board(team, board):
    link = links.Link("plane", "plane", team.url, "PLANE_API_KEY", workspace=team.slug, queue_comments=False)
    syncing.add(board.folder, link, team.me["token"], prepare=True)
    rich, lost = team.add("Fence", description_html=RICH), team.add("Gate", "Blocked")
    team.relate(lost, "blocked_by", rich)
    team.comment(lost, team.picture(lost, png()))
    assert not syncing.sync(board, link).problem
    card = as_first_release_left_it(board, rich, OLD_RICH)
    team.delete(lost)
    assert not syncing.sync(board, link).problem
    assert "- [x] Drop the old table" in read(board, card).description
    assert card_of(board, lost).depends_on == (card,)
    assert len(read(board, card_of(board, lost).id).attachments) == 1
    assert line_of(board, lost).text == "Its ticket is gone"
