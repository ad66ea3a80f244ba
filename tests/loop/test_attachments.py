"""What the loop's agents get of a card's attachments. tests/e2e has the real CLIs and their pictures."""

import json
from pathlib import Path

import pytest

from kanban_desktop.agents.pictures import Picture, PictureQueue
from kanban_desktop.model.pictures import PictureHeader, PictureKind
from kanban_desktop.ops import attachments, notes
from tests.helpers import KANBAN, add, add_for_ai, configure, kanban, read, stand_in

LISTS_FILES = """
folder = Path(os.environ['KANBAN_ATTACHMENTS'])
with (agent_folder / 'files').open('a') as log:
    print(json.dumps({path.name: path.read_text() for path in folder.iterdir()}), file=log)
"""


def files_seen(agent):
    return [json.loads(line) for line in (agent.folder / "files").read_text().splitlines()]


def attach(board, card_id, name):
    return board.call(attachments.attach, card_id, name, name.encode()).card.attachments[-1]


@pytest.mark.long
def test_work_and_questions_get_just_their_cards_files_and_evidence_stops_no_landing(shop, agent, board):
    card_id = add_for_ai(board)
    attach(board, add(board, assignee="human"), "theirs.txt")
    brief, gone = attach(board, card_id, "brief.txt"), attach(board, card_id, "gone.txt")
    (board.folder.attachments / gone.sha256).unlink()
    agent.does(
        LISTS_FILES
        + f"""
write(folder / 'brief.txt', 'Changed')
write('made.txt', 'Made')
subprocess.run([*{KANBAN}, 'task', 'attach', os.environ['KANBAN_CARD_ID'], 'made.txt'], check=True)
report(answer='Because.') if stage == 'question' else report()
"""
    )
    kanban(shop, "loop", "run")
    [launch] = agent.launches
    assert f"> brief.txt (9 B; {brief.address})\n> gone.txt (missing from the board;" in launch["prompt"]
    assert not Path(launch["env"]["KANBAN_ATTACHMENTS"]).exists()
    assert read(board, card_id).proof_kind == "passed"
    kanban(shop, "task", "ask", card_id, "Why?")
    assert files_seen(agent) == [{"brief.txt": "brief.txt"}, {"brief.txt": "brief.txt", "made.txt": "Made"}]
    attach(board, card_id, "late.txt")
    kanban(shop, "task", "accept", card_id)
    assert read(board, card_id).column == "col-done"


def test_a_notes_file_is_there_for_the_next_turn_and_one_that_was_removed_is_not(agent, live, run_loop):
    agent.does(LISTS_FILES + "pause()\nreport()")
    card_id = add_for_ai(live)
    attach(live, card_id, "wrong.txt")

    def meanwhile(_runner):
        live.call(attachments.detach, card_id, "wrong.txt")
        live.call(notes.note, card_id, f"Use {attach(live, card_id, 'right.txt').reference}")
        agent.go()

    run_loop(meanwhile)
    assert list(map(list, files_seen(agent))) == [["wrong.txt"], ["right.txt"]]
    assert "> right.txt (9 B; attachment:" in agent.launches[1]["prompt"]


@pytest.mark.long
def test_an_agent_on_a_servers_board_gets_them_too(project, agent, server, monkeypatch):
    monkeypatch.setenv("KANBAN_KEY", server.add("shop"))
    monkeypatch.setenv("KANBAN_SERVER", server.url)
    monkeypatch.setenv("KANBAN_PROJECT", "shop")
    adding = ("task", "add", "A", "-d", "Do it", "--check", "One", "--assignee", "ai", "--json")
    card_id = json.loads(kanban(project, *adding).stdout)["id"]
    (project / "brief.txt").write_text("Blue")
    kanban(project, "task", "attach", card_id, "brief.txt")
    agent.does(LISTS_FILES + "report()")
    kanban(project, "loop", "run")
    assert files_seen(agent) == [{"brief.txt": "Blue"}]
    assert not (project / ".mwnn" / "attachments").exists()


def test_an_acp_agent_may_read_them_unasked_and_not_change_them(acp_agent, live, run_loop):
    acp_agent.does(
        """
        path = os.path.join(os.environ['KANBAN_ATTACHMENTS'], 'brief.txt')
        allowed = [may(kind, kind, path) for kind in ('read', 'edit')]
        (agent_folder / 'allowed').write_text(json.dumps(allowed))
        report()
        """
    )
    attach(live, add_for_ai(live), "brief.txt")
    run_loop()
    assert json.loads((acp_agent.folder / "allowed").read_text()) == [True, False]


def test_a_chat_is_told_of_them_and_its_terminal_has_the_variable(agent, live, run_loop, tmp_path):
    paused = agent.folder / "paused"
    stand_in(
        "claude",
        f"""
        import os, shutil
        if 'KANBAN_ATTACHMENTS' in os.environ:
            shutil.copytree(os.environ['KANBAN_ATTACHMENTS'], {str(tmp_path / "seen")!r})
            open({str(paused)!r}, 'w').close()
        """,
    )
    for key, value in {"loop.agent": "chat", "chat.opens": "claude-code", "chat.terminal": ["env"]}.items():
        configure(key, value)
    attach(live, card_id := add_for_ai(live), "brief.txt")
    run_loop(lambda _runner: live.call(notes.note, card_id, "STATUS: DONE"))
    assert (tmp_path / "seen" / "brief.txt").read_text() == "brief.txt"
    [prompt] = live.folder.runs.glob("*.md")
    assert "> brief.txt (9 B; attachment:" in prompt.read_text()


def picture(name, size=1, side=10):
    return Picture(Path(name), name, PictureHeader(PictureKind.PNG, side, side), bytes(size))


def test_a_picture_is_sent_until_it_has_arrived_and_never_past_the_limits():
    queue, first, second = PictureQueue(), picture("first"), picture("second")
    queue.offer([picture("wide", side=8001), first, picture("heavy", size=10_000_000)])
    assert queue.for_prompt() == [first]
    assert queue.for_prompt() == [first]
    queue.offer([first, second])
    assert queue.for_note() == [second]
    queue.note_delivery(of_notes_too=False)
    assert queue.for_prompt() == [second]
    assert queue.withdraw()
    assert queue.for_prompt() == []
    assert not queue.withdraw()
