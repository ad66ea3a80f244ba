"""A card with a long past: its writes do not read that past, and give what reading it would."""

import json
import os
import random
from contextlib import closing

import pytest

from kanban_desktop.insights import board_history
from kanban_desktop.model import fact_gathering, time_spent
from kanban_desktop.model.card import Card
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Actor, Event
from kanban_desktop.model.journal_facts import NO_FACTS, JournalFacts
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import whole
from kanban_desktop.ops import cards, claims, notes, plans, queries, task_json, transitions, undo
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.server.feed import Feed
from kanban_desktop.store import journal, stored_card
from tests.doubles import make_board
from tests.doubles.make_long_card import PERSON, add_long_card
from tests.helpers import add, edit_file, events, file_of


@pytest.fixture
def card(board):
    return add_long_card(board, 105)


@pytest.fixture
def lines_read(monkeypatch):
    read, values_in = [], journal.values_in
    monkeypatch.setattr(journal, "values_in", lambda text: read.append(text) or values_in(text))
    return read


def assert_as_if_read_whole(board, card_id):
    fresh, found = stored_card.load(board.folder, f"{card_id}.md"), board.call(queries.show, card_id)
    assert found.events == fresh.events()
    assert found.facts == fresh.digest.facts
    assert found.card == fresh.card
    assert board.snapshot().card(card_id) == fresh.summary


def any_event(rng, number):
    options = {
        "column": ["col-ready", "col-done"],
        "criteria": ["- [ ] A\n- [ ] B", "- [x] A\n- [ ] B", "- [x] A\n- [x] B"],
        "depends_on": [[], ["a"], ["a", "b"]],
    }
    data = {
        "handoff": {"summary": "So far"},
        "read": str(rng.randrange(number + 1)),
        "plan": str(rng.randrange(number + 1)),
        "unattached": True,
        "stage": rng.choice(["implementation", "triage"]),
        "commit": f"c{number}",
        "landed": f"{number:040}",
        "layers": [f"a@{number}"],
        "paths": [f"src/{number}.py"],
        "actions": [f"Run {number % 3}"],
        "cost_usd": 0.1,
        "last_seen": 1000 * number - 300,
        "from": 1000 * number - 700,
    }
    kinds = """claimed started spent cut_off timed implemented note handoff handoff_read plan plan
        plan_attached branched checkpoint stacked landed reverted discarded refused rewound released edited"""
    return Event(
        "card-a",
        rng.choice(kinds.split()),
        1000 * number,
        rng.choice([PERSON, Actor("agent", "Codex", "s-1"), Actor("agent", "Claude Code", "s-2")]),
        {name: rng.choices(values, k=2) for name, values in options.items() if rng.random() < 0.15},
        data={key: value for key, value in data.items() if rng.random() < 0.4},
        id=str(number),
    )


def test_facts_are_the_same_wherever_the_events_are_cut():
    rng = random.Random(1)
    created = Event("card-a", EventType.CREATED, 0, PERSON, data={"card": whole(Card("card-a", "A"))})
    for _ in range(150):
        past = [created, *(any_event(rng, number) for number in range(1, 40))]
        facts, start = NO_FACTS, 0
        while start < len(past):
            stop = start + rng.randint(1, 4)
            stored = JournalFacts.from_json(json.loads(json.dumps(facts)))
            facts, start = fact_gathering.after(stored, past[start:stop]), stop
        assert facts == fact_gathering.after(NO_FACTS, past)
        assert facts.time.total_ms == sum(one.end - one.start for one in time_spent.stints(past))


@pytest.mark.parametrize(
    "commands",
    [
        ["task note {} Hello", "task edit {} --title Other", "task show {}", "task show {} --tail 3"],
        ["task claim {}", "task progress {} --pct 5", "handoff --task {} --summary Done", "handoff pending"],
        ["plan save --task {} --title Plan --body Steps", "task move {} backlog", "task list"],
    ],
)
def test_a_command_does_not_read_the_past(board, card, run, lines_read, commands):
    for command in commands:
        lines_read.clear()
        run(*command.format(card).split())
        assert len(lines_read) < 10, command
    assert_as_if_read_whole(board, card)


def test_a_process_that_has_the_events_reads_only_the_new_ones(board, card, lines_read):
    before = events(board, card)
    board.call(notes.note, card, "One more")
    lines_read.clear()
    assert events(board, card)[: len(before)] == before
    assert len(lines_read) < 3


def test_a_servers_feed_reads_only_the_new_events_and_misses_none(board, card, lines_read):
    with closing(Feed(board.folder)) as feed:
        start = feed.last
        feed.add_all_new()
        board.call(notes.note, card, "One more")
        lines_read.clear()
        feed.add_new([card])
        assert len(lines_read) < 3
        fed = [json.loads(text) for _, _, text in feed.after(start, 1000)]
    assert [one["id"] for one in fed if one["card"] == card] == [one.id for one in events(board, card)]


def test_a_followed_journal_that_changed_before_its_end_is_read_whole(board, card):
    path, follower = board.folder.journal(card), journal.NewEvents()
    assert follower.read(path) == events(board, card)
    merged = Event(card, EventType.NOTE, 1, PERSON)
    path.write_bytes(journal.line(merged).encode() + path.read_bytes())
    assert merged in follower.read(path)


def test_older_activity_is_archived_while_a_card_is_claimed(board):
    board.call(claims.claim, card_id := add(board, column="ready"))
    for _ in range(3):
        board.call(notes.note, card_id, "word " * 3000)
    assert file_of(board, card_id).stat().st_size < 32 * 1024


@pytest.mark.parametrize("count", [0, 1, 20, 100, 101, 5000])
def test_the_last_events_are_those_of_the_whole_journal(board, card, count):
    everything = events(board, card)
    assert board.call(queries.show, card, last_events=count).events == everything[::-1][:count][::-1]


def test_an_edit_by_hand_is_the_last_event_and_counts_in_the_facts(board, card):
    edit_file(file_of(board, card), "] Criterion D holds", "] Criterion D holds\n- [x] By hand")
    found = board.call(queries.show, card, last_events=2)
    assert [one.id for one in found.events] == [one.id for one in events(board, card)[-2:]]
    assert found.events[-1].type == EventType.OUTSIDE
    assert found.facts.ticks["By hand"].at == found.events[-1].at


def test_an_undo_takes_back_what_its_event_added(board):
    card_id = add(board)
    with board.folder.journal(card_id).open("a") as file:
        file.write("\n" * 40_000)
    change = board.call(notes.hand_off, card_id, "So far")
    assert board.snapshot().card(card_id).has_unread_handoff
    board.call(undo.undo, undo.steps_of(change))
    assert not board.snapshot().card(card_id).has_unread_handoff
    assert_as_if_read_whole(board, card_id)


def test_an_earlier_event_from_a_merge_takes_its_place(board, card):
    first = events(board, card)[0]
    spent = Event(card, EventType.SPENT, first.at, PERSON, data={"output_tokens": 7})
    tokens = board.call(queries.show, card).facts.spent.output_tokens
    with board.folder.journal(card).open("a", encoding="utf-8") as file:
        file.write(journal.line(spent) * 2 + '{"torn')
    board.call(notes.note, card, "After the merge")
    found = board.call(queries.show, card, last_events=0)
    assert found.facts.spent.output_tokens == tokens + 7
    assert found.skipped_events == 1
    assert_as_if_read_whole(board, card)


def test_a_journal_that_was_edited_to_the_same_size_is_read_again(board, card):
    path = board.folder.journal(card)
    assert board.call(queries.show, card).facts.created_by == "ada"
    saved_at = path.stat().st_mtime_ns
    path.write_bytes(path.read_bytes().replace(b'"ada"', b'"eve"', 1))
    os.utime(path, ns=(saved_at + 10**9, saved_at + 10**9))
    assert board.call(queries.show, card).facts.created_by == "eve"
    assert events(board, card)[0].actor.name == "eve"


def test_the_apps_words_in_a_mark_stay_translatable(board, card):
    with closing(LocalBoard(board.folder, PERSON)) as other:
        other.call(transitions.cancel, card, Message("Stopped on request."))
    assert isinstance(stored_card.load(board.folder, f"{card}.md").card.cancelled, Message)
    assert isinstance(board.call(queries.show, card, last_events=0).card.cancelled, Message)


def test_insights_have_the_steps_that_came_after_the_digest(board, card):
    board.call(cards.move, card, "backlog")
    [trail] = board.call(board_history.read).trails
    assert trail.steps[-1][2]["column"] == "col-backlog"
    assert len(trail.stints) == sum(one.type == EventType.CLAIMED for one in events(board, card))


@pytest.mark.remote_too
def test_the_printed_list_is_the_json_of_the_records(board):
    first = add(board, '数据 }, {"id": "x"}, {', description="One\ntwo", checks=["A"], labels=["bug"])
    board.call(plans.save, "Plan", "Steps", first)
    board.call(transitions.cancel, add(board, blocked_by=[first]), "Not wanted")
    found = board.call(queries.list_cards, closed=True)
    records = task_json.listing(found, "shop")
    assert b"".join(task_json.listing_bytes(found, "shop")).decode() == json.dumps(
        records, ensure_ascii=False
    )
    assert [bool(one["finished_at"]) for one in records] == [one["status"] == "cancelled" for one in records]
    assert b"".join(task_json.listing_bytes(found._replace(cards=[]), "shop")) == b"[]"
    for record in records:
        assert record.items() <= task_json.detail(board.call(queries.show, record["id"]), "shop").items()


def test_half_an_emoji_in_a_journal_leaves_the_board_readable(board, run):
    card = add(board)
    edit_file(board.folder.journal(card), '"ada"', r'"ada \ud83d"')
    assert [one["created_by"] for one in run("task", "list", "--all")] == ["ada ?"]


def test_a_list_after_a_first_scan_has_every_cards_texts(tmp_path):
    make_board.write_board(tmp_path, 300)
    with closing(LocalBoard(tmp_path, PERSON)) as board:
        found = board.call(queries.list_cards, closed=True, limit=0)
        (board.folder.cards / found.cards[0].file).unlink()
        gone, *others = task_json.listing(found, "shop")
    assert (gone["id"], gone["created_at"], gone["body"]) == (
        found.cards[0].id,
        found.cards[0].created_at,
        "",
    )
    assert all(one["body"] and one["checklist"] for one in others)
