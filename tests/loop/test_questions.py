"""`kanban task ask`: a question about a card's work, which changes nothing."""

import json
import signal
import subprocess

import pytest

from kanban_desktop.model import rework
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.questions import AnsweredQuestion, CodeLine, answered_in
from kanban_desktop.ops import agent_turns, cards, claims, queries
from tests.helpers import (
    KANBAN,
    add_for_ai,
    configure,
    events,
    file_of,
    git,
    kanban,
    kinds,
    read,
    wait_for,
    worktree_of,
)

ANSWERS = "report(answer='Because it is even.')"


@pytest.fixture
def built(shop, agent, board):
    """A card in review, whose agent answers from now on."""
    agent.does("write('price.py', 'PRICE = 2\\n'); report()")
    card_id = add_for_ai(board, "Price")
    kanban(shop, "loop", "run", "--skip-rehearsal")
    assert read(board, card_id).column == "col-verify"
    agent.does(ANSWERS)
    return card_id


def asked(project, card_id, *more):
    return json.loads(kanban(project, "task", "ask", card_id, "Why two?", "--json", *more).stdout)


def refusal(project, *arguments):
    done = kanban(project, "task", "ask", *arguments, check=False)
    assert done.returncode, done.stdout
    return done.stderr


def asking(project, card_id):
    command = [*KANBAN, "task", "ask", card_id, "Why two?"]
    return subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_line_is_a_path_and_a_number():
    assert CodeLine.typed("a:b.py:12") == CodeLine("a:b.py", 12)
    for text in ("a.py", "a.py:0", "a.py:-1", ":3", "a.py:x", ""):
        with pytest.raises(UsageError):
            CodeLine.typed(text)


@pytest.mark.remote_too
def test_an_answer_is_an_event_that_changes_nothing_and_is_no_feedback(board):
    card_id = add_for_ai(board)
    before = read(board, card_id)
    answered = AnsweredQuestion("Why?", "So.", "Codex", CodeLine("a.py", 3, True), True, "", "a.log")
    board.call(agent_turns.questioned, card_id, answered)
    assert answered_in(events(board, card_id)) == [answered]
    assert read(board, card_id) == before
    assert not rework.goes_on(events(board, card_id))


@pytest.mark.long
@pytest.mark.remote_too
def test_it_prints_the_answer_and_nothing_else_changes(shop, agent, board, built):
    agent.does("report(answer=os.getcwd())")
    text, before = file_of(board, built).read_bytes(), kinds(board, built)
    assert kanban(shop, "task", "ask", built, "Why two?").stdout == f"{worktree_of(shop, built)}\n"
    assert file_of(board, built).read_bytes() == text
    assert kinds(board, built) == [*before, "questioned"]
    assert not board.call(queries.held)
    assert agent.launches[-1]["env"]["KANBAN_STAGE"] == "question"
    assert agent.launches[-1]["env"]["KANBAN_CARD_ID"] == built
    assert "asked the agent a question" in kanban(shop, "task", "show", built, "--timeline").stdout


@pytest.mark.long
def test_an_agent_that_cannot_resume_is_given_the_work_the_line_and_earlier_answers(shop, agent, built):
    asked(shop, built)
    assert asked(shop, built, "--line", "./price.py:1") == {
        "card": built,
        "question": "Why two?",
        "path": "price.py",
        "line": 1,
        "answer": "Because it is even.",
        "agent": "script",
        "resumed": False,
        "warning": None,
    }
    prompt = agent.launches[-1]["prompt"]
    for part in ("> Do it.", "It works now.", "M price.py +1 −1", "→ 1 | PRICE = 2", "Because it is even."):
        assert part in prompt


@pytest.mark.long
def test_the_next_implementation_is_not_given_the_question(shop, agent, board, built):
    asked(shop, built)
    board.call(cards.send_back, [built], "Make it three")
    agent.does("write('price.py', 'PRICE = 3\\n'); report()")
    kanban(shop, "loop", "run", "--skip-rehearsal")
    assert "Make it three" in agent.launches[-1]["prompt"]
    assert "Why two?" not in agent.launches[-1]["prompt"]


@pytest.mark.long
def test_what_cannot_be_asked_launches_no_agent(shop, agent, board, built):
    assert "needs some text" in refusal(shop, built, " ")
    assert "at most 10,000" in refusal(shop, built, "x" * 10_001)
    assert "has no line 2" in refusal(shop, built, "Why?", "--line", "price.py:2")
    assert "has no file" in refusal(shop, built, "Why?", "--line", "../gitconfig:1")
    assert "nobody to ask" in refusal(shop, add_for_ai(board, "New"), "Why?")
    board.call(cards.send_back, [built], "Again")
    board.acting_as(board.actor._replace(kind="agent", name="bob", session="s-bob")).call(claims.claim, built)
    assert "bob is at work" in refusal(shop, built, "Why?")
    assert len(agent.launches) == 1


@pytest.mark.long
def test_secrets_are_not_recorded(shop, agent, board, built, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "open-sesame-1234")
    agent.does("report(answer='It is open-sesame-1234')")
    done = kanban(shop, "task", "ask", built, "Is it open-sesame-1234?")
    assert "sesame" not in done.stdout
    assert "sesame" not in board.folder.journal(built).read_text()


@pytest.mark.long
def test_a_bad_answer_is_repaired_and_a_failure_is_told(shop, agent, board, built):
    agent.does(f"say('Well.') if launch == 2 else {ANSWERS}")
    assert asked(shop, built)["answer"] == "Because it is even."
    agent.does("say('Well.')")
    assert "no valid answer in three tries" in refusal(shop, built, "Why?")
    agent.does("sys.exit('The disk is on fire')")
    assert "on fire" in refusal(shop, built, "Why?")
    assert kinds(board, built).count("questioned") == 1


@pytest.mark.long
@pytest.mark.parametrize("then", ["true", "git add -A; git commit -qm Oops", "git checkout -qb other"])
def test_a_custom_agents_edits_are_put_back_and_kept(shop, agent, board, built, then):
    worktree, tip = worktree_of(shop, built), git(shop, "rev-parse", f"kanban/{built}")
    (worktree / "mine.txt").write_text("the person's\n")
    edits = f"echo 'PRICE = 9' > price.py; rm notes.txt; mkdir new; echo x > new/file; {then}"
    agent.does(f"subprocess.run(['sh', '-c', {edits!r}]); {ANSWERS}")
    warning = asked(shop, built)["warning"]
    assert warning.startswith("new/file, notes.txt, price.py changed")
    assert git(worktree, "status", "--porcelain", "--branch") == f"## kanban/{built}\n?? mine.txt\n"
    assert not (worktree / "new").exists()
    assert git(shop, "rev-parse", f"kanban/{built}") == tip
    assert git(shop, "show", f"{warning.split()[-4]}:price.py") == "PRICE = 9\n"
    assert warning in read(board, built).activity


@pytest.mark.long
def test_a_landed_card_is_asked_about_in_the_projects_folder_whose_files_are_left(shop, agent, built):
    kanban(shop, "task", "accept", built)
    agent.does("write('notes.txt', 'two'); report(answer=os.getcwd())")
    answered = asked(shop, built, "--line", "price.py:1")
    assert answered["answer"] == str(shop)
    assert answered["warning"].startswith("notes.txt changed")
    assert (shop / "notes.txt").read_text() == "two"


@pytest.mark.long
def test_a_signal_stops_it_and_leaves_no_process_or_edit(shop, agent, board, built):
    agent.does("write('price.py', ''); stubborn_child(); pause()")
    with asking(shop, built) as process:
        try:
            wait_for(agent.is_paused)
            assert "working on this card" in refusal(shop, built, "And?")
        finally:
            process.send_signal(signal.SIGTERM)
        assert "was put back" in process.communicate()[1]
    assert not agent.survivors
    assert (worktree_of(shop, built) / "price.py").read_text() == "PRICE = 2\n"
    assert "questioned" not in kinds(board, built)


@pytest.mark.long
def test_it_gives_way_to_a_landing(shop, agent, board, built):
    agent.does("write('price.py', 'PRICE = 9'); pause()")
    with asking(shop, built) as process:
        try:
            wait_for(agent.is_paused)
            kanban(shop, "task", "accept", built)
        finally:
            agent.go()
        assert "so the question was stopped" in process.communicate()[1]
    assert (shop / "price.py").read_text() == "PRICE = 2\n"


@pytest.mark.long
def test_work_in_the_projects_own_folder_can_be_asked_about(shop, agent, board):
    configure("loop.isolation", "in-place")
    card_id = add_for_ai(board, "Price")
    kanban(shop, "loop", "run", "--skip-rehearsal")
    agent.does("report(answer=os.getcwd())")
    assert asked(shop, card_id, "--line", "Price.txt:1")["answer"] == str(shop)


@pytest.mark.long
def test_in_the_sandbox_the_worktree_can_be_read_and_not_written(sandboxed, agent, built):
    probe = "cat price.py; git status --short; git log -1 --format=%s; touch new.txt || echo refused"
    agent.does(f"report(answer=subprocess.run(['sh', '-c', {probe!r}], capture_output=True).stdout.decode())")
    answered = asked(sandboxed, built)
    assert answered["answer"] == "PRICE = 2\nPrice\nrefused"
    assert answered["warning"] is None
