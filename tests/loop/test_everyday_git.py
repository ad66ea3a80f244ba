"""The person uses git while an agent works."""

import asyncio

from kanban_desktop.loop import board_in_git
from tests.helpers import add_for_ai, commit_all, configure, git, kinds, titles, until


def test_a_stash_stops_no_agent_and_its_report_is_written_after_the_pop(live, shop, agent, run_loop):
    configure("loop.commit_board", True)
    agent.does("pause(); write('work.txt', 'done'); report()")
    card_id = add_for_ai(live, column="ready")
    commit_all(shop)

    async def stash_and_pop(runner):
        (shop / "notes.txt").write_text("The person's work\n")
        git(shop, "stash", "-u")
        await until(lambda: "git stash pop" in runner.status.reason)
        agent.go()
        await until(
            lambda: (
                "done"
                in git(
                    shop,
                    "grep",
                    "done",
                    *git(shop, "branch", "--format=%(refname)").split(),
                    "--",
                    "work.txt",
                    check=False,
                )
            )
        )
        await asyncio.sleep(0.3)
        assert git(shop, "status", "--porcelain") == ""
        git(shop, "stash", "pop")

    assert run_loop(stash_and_pop).reason == "Nothing is left for the agent to do."
    assert (len(agent.launches), titles(live, "verify")) == (1, ["A card"])
    assert "stopped" not in kinds(live, card_id)
    assert git(shop, "status", "--porcelain") == " M notes.txt\n"
    # The board's commit has not made the checks' result stale.
    run_loop()
    assert git(shop, "status", "--porcelain") == " M notes.txt\n"


def test_a_run_that_has_waited_enough_keeps_the_report_for_the_next(live, project, agent, run_loop):
    configure("worktrees.environment", False)
    agent.does("pause(); write('work.txt', 'done'); report()")
    (project / "notes.txt").write_text("one\n")
    git(project, "init", "-q", "-b", "main")
    git(project, "add", "notes.txt")
    git(project, "commit", "-qm", "No board")
    add_for_ai(live, column="ready")

    async def take_the_board_away(runner):
        runner.context.options = runner.options._replace(git_wait_s=0)
        git(project, "stash", "-u")
        await until(lambda: runner.status.reason)
        agent.go()

    status = run_loop(take_the_board_away)
    assert status.ended == "paused"
    assert "git stash pop" in status.reason
    assert git(project, "status", "--porcelain") == ""
    git(project, "stash", "pop")
    asyncio.run(until(lambda: live.snapshot().files and not live.snapshot().put_back.cards))
    run_loop()
    assert (len(agent.launches), titles(live, "verify")) == (1, ["A card"])


def test_what_git_has_discarded_is_brought_back(live, shop, agent, run_loop, monkeypatch):
    monkeypatch.setattr(board_in_git, "DISCARDED_WAIT_S", 0)
    agent.does("pause(); write('work.txt', 'done'); report()")
    add_for_ai(live, column="ready")
    commit_all(shop)

    def discard(_runner):
        git(shop, "checkout", ".")
        agent.go()

    assert run_loop(discard).ended == "finished"
    assert (len(agent.launches), titles(live, "verify")) == (1, ["A card"])
