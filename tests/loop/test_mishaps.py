"""Agents that misbehave, and boards that change under a run."""

import shutil
import subprocess

import pytest

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.status_line import needs_you
from kanban_desktop.ops import cards, columns, queries
from tests.helpers import (
    KANBAN,
    add,
    add_for_ai,
    commit_all,
    configure,
    edit_file,
    file_of,
    kanban,
    read,
    titles,
    until,
    wait_for,
)


def test_a_report_for_an_unreadable_card_is_kept_and_written_once_the_card_is_mended(live, agent, run_loop):
    agent.does(
        "card_file.write_text(card_file.read_text().replace('createdAt', 'oops\\ncreatedAt')); report()"
    )
    card_id = add_for_ai(live)
    status = run_loop()
    assert status.ended == "failed"
    assert "report is kept" in status.reason
    edit_file(file_of(live, card_id), "oops\n", "")
    assert (run_loop().dispatches, titles(live, "verify")) == (0, ["A card"])
    assert read(live, card_id).criteria.startswith("- [x] One")


def test_work_that_a_survivor_finished_after_a_kill_is_not_run_again(board, project, agent):
    agent.does("pause(); append('STATUS: DONE')")
    add_for_ai(board)
    with subprocess.Popen([*KANBAN, "loop", "run"], cwd=project) as loop:
        wait_for(agent.is_paused)
        loop.kill()
    agent.go()
    wait_for(lambda: not agent.survivors)
    kanban(project, "loop", "run")
    assert (len(agent.launches), titles(board, "verify")) == (1, ["A card"])


@pytest.mark.parametrize("column", ["done", "verify"])
def test_an_agent_that_edits_its_card_forward_does_not_vouch_for_it(live, agent, run_loop, column):
    agent.does(f"""
        if title == "First":
            card_file.write_text(card_file.read_text().replace("col-in-progress", "col-{column}")); pause()
        report()
    """)
    first = add_for_ai(live, "First")
    add_for_ai(live, "Dependant", "ready", blocked_by=[first])
    assert run_loop().dispatches == 1
    [(card, now)] = needs_you(live.snapshot())
    assert (card.id, now.state) == (first, "failed")
    assert "Check the work" in now.detail
    live.call(cards.dismiss, first)
    assert run_loop().dispatches == (column == "done")


def test_an_agent_cannot_move_its_own_card_by_command(live, agent, run_loop):
    agent.does(f"assert subprocess.call([*{KANBAN!r}, 'task', 'move', card_file.stem, 'verify']); report()")
    add_for_ai(live)
    assert run_loop().attempts[0].outcome == "done"


def test_an_agent_that_stashes_in_place_is_left_to_pop(live, project, agent, run_loop):
    configure("loop.isolation", "in-place")
    agent.does("""
        Path('a.py').write_text('new'); subprocess.run(['git', 'stash', '-q'], check=True)
        pause(); subprocess.run(['git', 'stash', 'pop', '-q'], check=True); report()
    """)
    (project / "a.py").write_text("old")
    add_for_ai(live, column="ready")
    commit_all(project)

    async def once_noticed(runner):
        await until(lambda: runner.status.reason)
        agent.go()

    run_loop(once_noticed)
    assert ((project / "a.py").read_text(), titles(live, "verify")) == ("new", ["A card"])


def test_cleaning_local_away_in_mid_run_loses_no_result_and_lets_no_second_loop_in(
    live, project, agent, run_loop
):
    agent.does("pause(); report()")
    add_for_ai(live)

    def clean(runner):
        shutil.rmtree(live.folder.local)
        assert kanban(project, "loop", "run", check=False).returncode == 4
        agent.go()

    run_loop(clean)
    assert titles(live, "verify") == ["A card"]


@pytest.mark.parametrize("way", ["unreadable", "short id"])
def test_a_dependency_that_is_unreadable_or_named_by_its_short_id_still_holds(board, project, agent, way):
    first = add(board, "First", assignee="human")
    second = add_for_ai(board, "Second", "ready", blocked_by=[first])
    if way == "unreadable":
        edit_file(file_of(board, first), "createdAt", "oops\ncreatedAt")
    else:
        edit_file(file_of(board, second), f"[{first}]", f"[{first[5:]}]")
    kanban(project, "loop", "run")
    assert agent.launches == []
    with pytest.raises(BoardError, match="waits for “First”"):
        board.call(cards.move, second, "verify")


@pytest.mark.parametrize(
    "change", [("- [x] Two", "- [x] Two\n- [ ] Three"), ("col-in-progress", "col-backlog")]
)
def test_finished_work_that_is_changed_or_moved_back_on_disk_is_no_longer_finished(
    live, agent, run_loop, change
):
    live.call(columns.edit, "verify", "Verify", "verify", 0, None)
    card_id = add_for_ai(live)
    run_loop()
    assert read(live, card_id).finished
    edit_file(file_of(live, card_id), *change)
    assert not read(live, card_id).finished


def test_a_column_after_done_is_left_alone(live, agent, run_loop):
    live.call(columns.add, "Shipped")
    add_for_ai(live, column="Shipped")
    assert (run_loop().dispatches, titles(live, "Shipped")) == (0, ["A card"])


def test_an_empty_box_is_no_definition_and_text_above_the_headings_reaches_the_agent(live, agent, run_loop):
    body = "Keep off prod.\n## Description\nText\n## Acceptance criteria\n- [ ]\n\n## Notes\nMine\n"
    file_of(live, "a").write_text(f"---\ntitle: Typed\n---\n{body}")
    wait_for(lambda: live.call(queries.search, "prod").cards)
    run_loop()
    assert agent.launches[0]["stage"] == "definition"
    assert "Keep off prod." in agent.launches[0]["prompt"]
    assert read(live, "a").criteria.endswith("- [x] Second\n\n## Notes\nMine")


def test_a_definition_that_speaks_of_tokens_is_not_redacted(live, agent, run_loop):
    agent.does(
        "report(description='max_token = 10000000', acceptance_criteria=['a']) if launch == 1 else report()"
    )
    card_id = add(live)
    run_loop()
    assert read(live, card_id).description == "max_token = 10000000"


@pytest.mark.parametrize(
    "script",
    ["sys.exit('Error: disk quota\\n' + '  at frame\\n' * 400)", "say('Error: disk quota'); sys.exit(1)"],
)
def test_the_card_shows_the_error_from_before_a_stack_trace_or_from_stdout(live, agent, run_loop, script):
    agent.does(script)
    card_id = add_for_ai(live)
    run_loop()
    assert "Error: disk quota" in read(live, card_id).stopped


def test_a_missing_cli_takes_no_card_from_its_assignee(board, project, agent):
    configure("loop.verify_cards", True)
    built, mine = add_for_ai(board, column="verify"), add(board, assignee="human:Sam")
    for arguments in ((), ("--card", mine)):
        assert kanban(project, "loop", "run", "--agent", "codex", *arguments, check=False).returncode == 2
    assert (read(board, built).assignee.kind, read(board, mine).assignee.name) == ("ai", "Sam")


def test_a_file_name_with_a_wide_space_is_a_card(board):
    (board.folder.cards / "我的\u3000卡.md").write_text("---\nid: mine\ntitle: Found\n---\n")
    assert titles(board, "backlog") == ["Found"]
