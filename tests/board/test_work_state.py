"""A card's block, stop and proof: their kinds decide, and their words stay translatable."""

import ast
import json
import re
import shutil
from contextlib import closing

import pytest

from kanban_desktop.model import lease as leases
from kanban_desktop.model import work_state
from kanban_desktop.model.card import KIND_OF_MARK
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_text import describe_event
from kanban_desktop.model.event_types import TRAITS, EventType
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.message import Message
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.model.vocabulary import BlockKind, CardState, ProofKind, Stage, StopKind
from kanban_desktop.model.work_state import Proof
from kanban_desktop.ops import cards, claims, delivery, loop_stages, notes, queries, undo
from kanban_desktop.ops import sessions as session_operations
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.ops.delivery import CheckReport, NextStep
from tests.helpers import ROOT, add, add_for_ai, edit_file, events, file_of, python, read, set_checks, titles

QUESTION = "Check failed against staging: which database should I use?"
FAILURE = "Check failed: tests. It exited with 1."
OUTAGE = Message("The lease could not be renewed, since the server does not answer.")


def start(board, card_id):
    agent = board.acting_as(Actor("agent", "script", "s-agent"))
    revision = board.call(queries.show, card_id).summary.revision
    agent.call(loop_stages.claim, card_id, revision, loop_stages.StageStart(Stage.IMPLEMENTATION, "log"))
    return agent


def ask(board, card_id, question=QUESTION):
    start(board, card_id).call(loop_stages.blocked, card_id, [question], [], Handoff("Half done"))


def give_up(board, card_id, text, kind, asked=()):
    agent = start(board, card_id)
    agent.call(
        loop_stages.gave_up, card_id, "implementation", "stopped", text, text, asked=asked, stop_kind=kind
    )


def check(board, card_id, proof, then=NextStep.NOTHING, because=""):
    app = board.acting_as(Actor("loop", APP, "s-app"))
    brief = app.call(delivery.begin_checks, card_id, None, "").card.brief
    app.call(delivery.checked, card_id, CheckReport(proof.text, "", {}, [], brief, then, because, proof.kind))


def fail_checks(board, card_id):
    check(board, card_id, Proof.failed(["tests"]), NextStep.BLOCK, FAILURE)


def as_release_one_wrote_it(board, card_id):
    path = file_of(board, card_id)
    path.write_text(re.sub(r"(?m)^\w+Kind: .*\n", "", path.read_text("utf-8")), "utf-8")
    journal = board.folder.journal(card_id)
    lines = list(map(json.loads, journal.read_text("utf-8").splitlines()))
    for line in lines:
        line.pop("messages", None)
        line["changes"] = {key: pair for key, pair in line.get("changes", {}).items() if "_kind" not in key}
    journal.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")


def as_mwnn_saves_it(board, card_id):
    path = file_of(board, card_id)
    path.write_text(re.sub(r"(?s)kanban: 1\n.*?---\n", "---\n", path.read_text("utf-8"), count=1), "utf-8")


def as_both(board, card_id):
    as_release_one_wrote_it(board, card_id)
    as_mwnn_saves_it(board, card_id)


STORED = pytest.mark.parametrize(
    "stored", [lambda *_: None, as_release_one_wrote_it, as_mwnn_saves_it, as_both]
)


def status_line(board, card_id):
    snapshot = board.snapshot()
    return status_line_of(snapshot, snapshot.card(card_id))


def marked(text):
    """With each template in brackets, as a translation would change it."""
    return text.rendered("[{}]".format) if isinstance(text, Message) else text


def test_passing_checks_leave_a_question_that_sounds_like_a_failed_check(board, project, run):
    set_checks(project, tests=python("pass"))
    ask(board, card_id := add_for_ai(board))
    run("checks", "run", card_id)
    task = run("task", "show", card_id)
    assert task["proof"] != "failed"
    assert task["block_reason"] == QUESTION
    assert task["block_kind"] == "question"
    assert not read(board, card_id).finished


@STORED
def test_only_the_block_of_a_failed_check_is_lifted_by_a_pass(board, stored):
    asking, failing = add_for_ai(board), add_for_ai(board)
    ask(board, asking, FAILURE)
    fail_checks(board, failing)
    for card_id in (asking, failing):
        stored(board, card_id)
        check(board, card_id, Proof.passed(1))
    assert read(board, asking).blocked == FAILURE
    assert status_line(board, asking).text == "Needs your answer"
    assert read(board, failing).block_kind is None
    assert read(board, failing).finished


@pytest.mark.parametrize("text", ["Not landed: so it says", "Out of usage, it says", "Stopped on request."])
def test_a_failure_is_one_whatever_its_words(board, text):
    give_up(board, card_id := add_for_ai(board), "First", StopKind.FAILED)
    give_up(board, card_id, text, StopKind.FAILED)
    assert status_line(board, card_id).state == CardState.FAILED


@pytest.mark.remote_too
def test_an_outage_is_recorded_as_itself_and_needs_nobody(board):
    give_up(board, card_id := add_for_ai(board), OUTAGE, StopKind.LEASE_LOST)
    assert read(board, card_id).stop_kind is StopKind.LEASE_LOST
    assert status_line(board, card_id).state == CardState.STOPPED
    assert OUTAGE in status_line(board, card_id).detail


def test_a_block_that_a_failed_retry_took_on_comes_back_with_its_kind(board):
    fail_checks(board, card_id := add_for_ai(board))
    give_up(board, card_id, "It crashed.", StopKind.FAILED, asked=[FAILURE])
    assert read(board, card_id).block_kind is BlockKind.CHECK_FAILED


@STORED
def test_undoing_an_answer_brings_back_the_kind(board, stored):
    fail_checks(board, card_id := add_for_ai(board))
    change = board.call(notes.answer, card_id, "Try again.")
    stored(board, card_id)
    board.call(undo.undo, undo.steps_of(change))
    assert read(board, card_id).block_kind is BlockKind.CHECK_FAILED


def test_a_mark_that_is_edited_by_hand_loses_its_old_kind(board):
    fail_checks(board, card_id := add_for_ai(board))
    edit_file(file_of(board, card_id), FAILURE, "Ask Sam first.")
    assert read(board, card_id).block_kind is BlockKind.QUESTION
    edit_file(file_of(board, card_id), 'blocked: "Ask Sam first."', "")
    assert read(board, card_id).block_kind is None


@pytest.mark.parametrize(
    ("lines", "field", "kind"),
    [
        (f'blocked: "{QUESTION}"', "block_kind", BlockKind.QUESTION),
        ("blocked: Why?\nblockKind: of-a-later-version", "block_kind", BlockKind.QUESTION),
        ("blocked: Why?\nblockKind: ticket", "block_kind", BlockKind.TICKET),
        ("stopped: Stopped on request.", "stop_kind", StopKind.REQUESTED),
        ('stopped: "Not landed: It conflicts."', "stop_kind", StopKind.NOT_LANDED),
        ('stopped: "Out of usage until 7:00: Wait."', "stop_kind", StopKind.OUT_OF_USAGE),
        ('proof: "Waits for its base: tests fails on main too."', "proof_kind", ProofKind.WAITS_FOR_BASE),
        ("proof: Nothing broke; no test shows the change", "proof_kind", ProofKind.NOTHING_BROKE),
        ("proofKind: passed", "proof_kind", None),
    ],
)
def test_a_file_without_a_journal_has_kinds(board, lines, field, kind):
    file_of(board, "card-a").write_text(f"---\ntitle: A\n{lines}\n---\n", encoding="utf-8")
    assert getattr(read(board, "card-a"), field) is kind
    assert getattr(board.snapshot().card("card-a"), field) is kind


def test_the_first_release_has_the_right_kinds(tmp_path):
    shutil.copytree(ROOT / "tests/data/released/1/board", tmp_path / "old" / ".mwnn")
    with closing(LocalBoard(tmp_path / "old")) as board:
        snapshot = board.snapshot()
        detail = board.call(queries.show, "card-3wiysj")
    assert {
        card.id: card.block_kind or card.proof_kind for card in snapshot if card.blocked or card.proof
    } == {
        "card-3wiysj": BlockKind.QUESTION,
        "card-ack7n8": ProofKind.PASSED,
        "card-g8yarg": ProofKind.UNPROVEN,
        "card-j7xwwd": ProofKind.PASSED,
        "card-ror8vx": ProofKind.PASSED,
    }
    by_app = {event.type for event in detail.events if describe_event(event, detail.columns).is_old_app_text}
    assert EventType.BRANCHED in by_app
    assert EventType.BLOCKED not in by_app


@pytest.mark.remote_too
def test_the_apps_words_reach_a_reader_as_messages_and_an_agents_do_not(board):
    stopped, asking, doubted = (add_for_ai(board) for _ in range(3))
    give_up(board, stopped, OUTAGE, StopKind.LEASE_LOST)
    ask(board, asking, str.__str__(OUTAGE))
    check(board, doubted, work_state.STALE)
    snapshot = board.snapshot()
    assert marked(snapshot.card(stopped).stopped) == f"[{OUTAGE}]"
    assert marked(read(board, stopped).stopped) == f"[{OUTAGE}]"
    assert marked(events(board, stopped)[-1].data["text"]) == f"[{OUTAGE}]"
    assert marked(snapshot.card(asking).blocked) == OUTAGE
    assert marked(Proof.of(snapshot.card(doubted)).reason).startswith("[The card or its code")
    with pytest.raises(BoardError) as refusal:
        board.call(cards.add, "")
    assert marked(str(refusal.value)) == "[A card needs a title.]"


def test_the_apps_words_are_messages_after_a_restart(board, project):
    give_up(board, card_id := add_for_ai(board), OUTAGE, StopKind.LEASE_LOST)
    with closing(LocalBoard(project)) as again:
        assert marked(again.snapshot().card(card_id).stopped) == f"[{OUTAGE}]"


def test_an_events_line_is_a_message_around_a_persons_words(board):
    board.call(cards.edit, card_id := add(board), title="Done", priority=1)
    line = describe_event(events(board, card_id)[-1], board.snapshot().columns)
    assert marked(line.what) == "[[renamed it to “Done”][ and ][set the priority to P1]]"


def test_an_old_failure_is_one_whatever_its_words(board):
    agent, text = start(board, card_id := add_for_ai(board)), "Out of usage of the disk."
    agent.call(
        loop_stages.gave_up, card_id, "implementation", "failed", text, text, stop_kind=StopKind.FAILED
    )
    as_release_one_wrote_it(board, card_id)
    assert read(board, card_id).stop_kind is StopKind.FAILED


def test_only_the_transitions_set_a_cards_work_state():
    fields = {*KIND_OF_MARK, *KIND_OF_MARK.values(), "questions", "finished"}
    setters = {
        path.name
        for path in (ROOT / "kanban_desktop").rglob("*.py")
        if "model.card import" in (source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("replace", "Card")
        if fields & {keyword.arg for keyword in node.keywords}
    }
    assert setters == {"work_state.py"}


def test_every_event_type_has_its_traits():
    assert set(TRAITS) == set(EventType)


def positions(board, column):
    snapshot = board.snapshot()
    return [card.position for card in snapshot.lane(snapshot.columns.named(column))]


def test_cards_sent_back_together_keep_their_order(board):
    add(board, "Waiting", "ready")
    board.call(cards.send_back, [add(board, title, "verify") for title in "ABCD"], "Not yet.")
    assert len(set(positions(board, "ready"))) == 5
    assert titles(board, "ready") == ["Waiting", *"ABCD"]


def test_cards_released_together_get_a_position_each(board):
    agent = board.acting_as(Actor("agent", "ada", "s-ada"))
    for title in "ABC":
        agent.call(claims.claim, add(board, title, "ready"))
    agent.call(session_operations.let_go, "")
    assert len(set(positions(board, "ready"))) == 3


@pytest.mark.parametrize(
    ("stage", "kind", "kept"),
    [
        ("implementation", leases.AgentLease, "by_chat"),
        ("claim", leases.Claim, "by_person"),
        ("checks", leases.CheckLease, "log"),
        ("accepted", leases.LandingPlace, "forced"),
        ("landing", leases.LandingPlace, "goal"),
        ("of-a-later-version", leases.Lease, "holder"),
    ],
)
@pytest.mark.remote_too
def test_a_lease_file_of_the_first_release_is_read_as_its_kind(board, stage, kind, kept):
    card_id = add(board)
    values = {"card": card_id, "session": "s-1", "holder": "Ada", "stage": stage, "column": "col-backlog"}
    values |= {"started_at": 1, "expires_at": 2**50, "log": "log", "by_chat": True, "goal": "col-done"}
    values |= {
        "forced": True,
        "proven": "",
        "seen_at": 2**45,
        "patience_ms": 1,
        "by_person": True,
        "machine": "",
    }
    board.folder.leases.mkdir(exist_ok=True)
    (board.folder.leases / f"{card_id}.json").write_text(json.dumps(values), encoding="utf-8")
    lease = board.call(queries.held)[card_id]
    assert type(lease) is kind
    assert getattr(lease, kept) == values[kept]
