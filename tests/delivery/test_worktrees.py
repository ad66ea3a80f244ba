"""A branch and a worktree for each card."""

import json
import shutil
import subprocess
from itertools import accumulate

import pytest

from kanban_desktop.delivery import worktree_admin
from kanban_desktop.loop import attempt_workspace
from kanban_desktop.ops import cards, columns, notes
from kanban_desktop.settings import user_folders
from tests.helpers import (
    KANBAN,
    add_for_ai,
    commit_all,
    configure,
    events,
    git,
    kanban,
    kinds,
    python,
    read,
    set_checks,
    titles,
    until,
    wait_for,
    worktree_of,
)

# Ends only when `wanted` agents have been running at the same time.
MEET = """
    write(f"{title}.txt", ""); write(agent_folder / f"here-{title}", "")
    while len(list(agent_folder.glob("here-*"))) < wanted: time.sleep(0.02)
    report()
"""


def changed_files(project, card_id):
    return git(project, "diff", "--name-only", f"main...kanban/{card_id}").splitlines()


def most_at_once(board, ids):
    steps = {"started": 1, "implemented": -1}
    moments = sorted(
        (event.at, steps[event.type]) for one in ids for event in events(board, one) if event.type in steps
    )
    return max(accumulate(step for _, step in moments))


def test_the_work_is_committed_on_the_cards_branch_and_the_project_is_not_touched(live, shop, run_loop):
    card_id = add_for_ai(live, "A")
    run_loop()
    assert changed_files(shop, card_id) == ["A.txt"] and not (shop / "A.txt").exists()
    assert worktree_of(shop, card_id).is_relative_to(user_folders.data_folder())
    assert git(worktree_of(shop, card_id), "status", "--porcelain") == ""
    assert (read(live, card_id).lands_on, read(live, card_id).changed) == ("main", "+1 −0")


@pytest.mark.parametrize(
    ("isolation", "limit", "wanted"), [("worktree", None, 3), ("worktree", 2, 2), ("in-place", None, 1)]
)
@pytest.mark.long
def test_agents_run_at_once_within_the_limits(live, shop, agent, run_loop, isolation, limit, wanted):
    configure("loop.parallel", 3)
    configure("loop.isolation", isolation)
    live.call(columns.edit, "in-progress", "In Progress", "in-progress", limit, None)
    agent.does(f"\n    wanted = {wanted}{MEET}")
    ids = [add_for_ai(live, title, "ready") for title in "ABCD"]
    run_loop()
    assert (most_at_once(live, ids), sorted(titles(live, "verify"))) == (wanted, list("ABCD"))
    assert [read(live, one).proof for one in ids] == ["1 check passed"] * 4
    assert (shop / "A.txt").exists() == (isolation == "in-place")


def test_agents_at_once_keep_to_the_budget(live, shop, agent, run_loop):
    configure("loop.parallel", 3)
    configure("loop.max_dispatches", 2)
    for title in "ABC":
        add_for_ai(live, title, "ready")
    assert (run_loop().ended, len(agent.launches), titles(live, "ready")) == ("budget", 2, ["C"])


@pytest.mark.long
def test_stop_ends_every_agent_and_keeps_the_work_of_each(live, shop, agent, run_loop):
    configure("loop.parallel", 2)
    agent.does("\n    wanted = 2" + MEET.replace("report()", "stubborn_child(); pause()"))
    ids = {title: add_for_ai(live, title) for title in "AB"}
    assert run_loop(lambda runner: runner.stop()).ended == "cancelled"
    assert [changed_files(shop, one) for one in ids.values()] == [["A.txt"], ["B.txt"]]


def test_copied_files_and_what_setup_makes_are_there_and_are_never_committed(live, shop, agent, run_loop):
    (shop / ".env").write_text("KEY=1")
    (shop / "local.cfg").write_text("untracked")
    configure("worktrees.copy", [".env", "*.cfg", "absent"])
    configure("worktrees.setup", python("open('built', 'a').write(open('.env').read())"))
    set_checks(shop, built=python("assert open('built').read() == 'KEY=1'"))
    agent.does("write('A.txt', open('built').read()); write('local.cfg', 'edited'); report()")
    card_id = add_for_ai(live)
    run_loop()
    assert changed_files(shop, card_id) == ["A.txt"] and read(live, card_id).proof == "1 check passed"
    kanban(shop, "task", "accept", card_id)
    assert ((shop / "A.txt").read_text(), (shop / "local.cfg").read_text()) == ("KEY=1", "untracked")


def test_a_setup_that_fails_spends_no_dispatch_and_shows_its_output(live, shop, run_loop):
    configure("worktrees.setup", python("raise SystemExit('no lock' + 'file')"))
    card_id = add_for_ai(live)
    assert run_loop().dispatches == 0 and "no lockfile" in read(live, card_id).stopped


def test_there_is_one_board_and_a_branch_never_carries_changes_to_it(live, shop, agent, run_loop):
    agent.does(f"""
        bare = {{name: value for name, value in os.environ.items() if name != "KANBAN_BOARD"}}
        subprocess.run([*{KANBAN!r}, "task", "note", card_file.stem, "From the worktree"], env=bare)
        write(".mwnn/cards/card-sneaky.md", "---\\ntitle: Sneaked\\n---"); write("A.txt", "")
        subprocess.run("git add -A && git commit -qm Mine", shell=True, check=True)
        write(".mwnn/columns.json", "{{}}")
        report()
    """)
    card_id = add_for_ai(live)
    run_loop()
    assert "From the worktree" in read(live, card_id).activity
    assert git(shop, "log", "--format=", "--name-only", f"main..kanban/{card_id}").split() == ["A.txt"]


def test_a_vanished_worktree_is_repaired_with_its_uncommitted_work(live, shop, agent, run_loop, monkeypatch):
    monkeypatch.setattr(attempt_workspace, "SNAPSHOT_EVERY_S", 0.05)
    agent.does("write('half.txt', 'half'); pause(); report()")
    card_id = add_for_ai(live)

    async def vanish(runner):
        await until(
            lambda: "half" in git(shop, "show", f"refs/kanban/snapshots/{card_id}:half.txt", check=False)
        )
        shutil.rmtree(worktree_of(shop, card_id))
        agent.go()

    run_loop(vanish)
    assert "worktree is gone" in read(live, card_id).stopped
    assert json.loads(kanban(shop, "worktree", "list", "--json").stdout)[0]["state"] == "missing"
    kanban(shop, "worktree", "repair", card_id)
    assert (worktree_of(shop, card_id) / "half.txt").read_text() == "half"


@pytest.mark.long
def test_a_removed_worktree_keeps_a_persons_uncommitted_edits_and_they_land(live, shop, run_loop):
    card_id = add_for_ai(live, "A")
    run_loop()
    folder = worktree_of(shop, card_id)
    (folder / "A.txt").write_text("polished")
    (folder / "new.txt").write_text("new")
    worktree_admin.remove(live, card_id)
    assert not folder.exists()
    kanban(shop, "checks", "run", card_id)
    kanban(shop, "task", "accept", card_id)
    assert [(shop / name).read_text() for name in ("A.txt", "new.txt")] == ["polished", "new"]


@pytest.mark.long
def test_only_landed_worktrees_are_cleaned_up(live, shop, run_loop):
    landed, waiting = add_for_ai(live, "A"), add_for_ai(live, "B")
    run_loop()
    kanban(shop, "task", "accept", landed)
    before = json.loads(kanban(shop, "worktree", "list", "--json").stdout)
    assert {one["title"]: one["state"] for one in before} == {"A": "landed", "B": "open"}
    assert before[0]["size"] > 0
    assert {one["path"] for one in before} == {str(worktree_of(shop, one)) for one in (landed, waiting)}
    kanban(shop, "worktree", "clean")
    assert [one.card for one in worktree_admin.listed(live)] == [waiting]
    assert landed not in git(shop, "branch") + git(shop, "worktree", "list")


@pytest.mark.long
def test_a_killed_loop_leaves_its_agents_work_committed(board, shop, agent):
    agent.does("write('half.txt', ''); pause()")
    card_id = add_for_ai(board)
    with subprocess.Popen([*KANBAN, "loop", "run"], cwd=shop) as loop:
        wait_for(agent.is_paused)
        loop.kill()
    agent.does("assert Path('half.txt').exists(); report()")
    kanban(shop, "loop", "run")
    assert "Files: half.txt" in agent.launches[1]["prompt"] and titles(board, "verify") == ["A card"]
    assert changed_files(shop, card_id) == ["half.txt"]


@pytest.mark.long
def test_a_person_rewinds_to_a_dispatch_retries_from_there_and_can_go_forward_again(
    live, shop, agent, run_loop
):
    agent.does("write(f'{launch}.txt', ''); report()")
    card_id = add_for_ai(live)
    run_loop()
    live.call(cards.send_back, [card_id], "More")
    run_loop()
    first, second = (event.data["commit"] for event in events(live, card_id) if event.type == "checkpoint")
    kanban(shop, "task", "rewind", card_id, first[:7], "--retry")
    wait_for(lambda: titles(live, "ready"))
    run_loop()
    assert (
        changed_files(shop, card_id) == ["1.txt", "3.txt"]
        and not (worktree_of(shop, card_id) / "2.txt").exists()
    )
    kanban(shop, "task", "rewind", card_id, second)
    assert changed_files(shop, card_id) == ["1.txt", "2.txt"] and read(live, card_id).proof == ""
    assert kanban(shop, "task", "rewind", card_id, "main", check=False).returncode == 2


def test_two_open_cards_that_change_one_file_are_warned_of(live, shop, agent, run_loop):
    agent.does("write('notes.txt', title); report()")
    add_for_ai(live, "First")
    second = add_for_ai(live, "Second")
    run_loop()
    assert [event.data["text"] for event in events(live, second) if event.type == "overlap"] == [
        "“First”: notes.txt"
    ]


def test_a_note_to_a_running_card_is_its_next_turn(live, shop, agent, run_loop):
    agent.does("pause(); write(f'{launch}.txt', ''); report()")
    card_id = add_for_ai(live)

    def write_note(runner):
        live.call(notes.note, card_id, "Use tabs")
        agent.go()

    assert run_loop(write_note).dispatches == 2 and kinds(live, card_id).count("implemented") == 1
    assert "> Use tabs" in agent.launches[1]["prompt"] and changed_files(shop, card_id) == ["1.txt", "2.txt"]


def test_a_project_in_a_subfolder_with_odd_names_and_no_git_identity_lands(tmp_path, agent, monkeypatch):
    project = tmp_path / "仓库 [1]" / "apps" / "my shop"
    project.mkdir(parents=True)
    kanban(project, "init")
    set_checks(project, here=python("open('-价格 *.txt')"))
    commit_all(top := project.parent.parent)
    (tmp_path / "gitconfig").write_text("[user]\nuseConfigOnly = true\n[core]\nautocrlf = true\n")
    (top / ".git/hooks/post-checkout").write_text("#!/bin/sh\nexit 1\n")
    (top / ".git/hooks/post-checkout").chmod(0o755)
    (project / ".mwnn/cards/v1.2 fix.md").write_text(
        "---\ntitle: --force $(x)\ncolumn: ready\nassignee: ai\n---\n"
        "## Description\nA\n## Acceptance criteria\n- B\n"
    )
    agent.does("write('-价格 *.txt', 'x'); report()")
    configure("loop.verify_cards", True)
    kanban(project, "loop", "run")
    assert (project / "-价格 *.txt").exists() and git(top, "log", "-1", "--format=%s") == "--force $(x)\n"
