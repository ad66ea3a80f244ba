"""A run that `kanban loop run` started, as the runtime of another process sees it."""

import subprocess
from contextlib import contextmanager

import pytest

from kanban_desktop.loop import morning_brief
from kanban_desktop.loop.status import RunEnding, RunPhase
from kanban_desktop.model.errors import BusyError
from kanban_desktop.model.message import Message
from kanban_desktop.runtime.events import Recovered, RunEnded
from tests.helpers import KANBAN, add_for_ai, kanban, titles, until, wait_for


@contextmanager
def paused_run(project, agent):
    command = [*KANBAN, "loop", "run", "--json", "--skip-rehearsal"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(agent.is_paused)
            yield process
        finally:
            process.terminate()


def working_titles(runtime):
    return [job.title for job in runtime.run.status.working] if runtime.run.status else []


async def test_it_shows_live_and_can_be_stopped(live, project, agent, open_runtime, front_end):
    agent.does("say('Hammering'); pause()")
    add_for_ai(live, "First")
    add_for_ai(live, "Second", "ready")
    with paused_run(project, agent) as process:
        async with open_runtime() as runtime:
            await until(lambda: working_titles(runtime) == ["First"])
            await until(lambda: [step.title for step in runtime.run.status.upcoming] == ["Second"])
            await until(lambda: "Hammering" in runtime.run.status.working[0].log.read_text())
            assert runtime.run.is_elsewhere
            assert not runtime.is_busy
            assert isinstance(runtime.run.status.upcoming[0].step, Message)
            with pytest.raises(BusyError):
                await runtime.run.start()

            runtime.run.stop()
            [ended] = await until(lambda: front_end.heard(RunEnded))
        assert process.wait() == 0
    assert ended.status.ended is RunEnding.CANCELLED
    assert [job.outcome for job in ended.status.history] == ["stopped"]
    assert morning_brief.past(live.folder)[0]["started_at"] == ended.status.started_at
    assert agent.survivors == []


async def test_one_card_can_be_stopped_and_the_next_stage_made_the_last(live, project, agent, open_runtime):
    agent.does("pause(); report()")
    first = add_for_ai(live, "First")
    add_for_ai(live, "Second")
    add_for_ai(live, "Third", "ready")
    with paused_run(project, agent):
        async with open_runtime() as runtime:
            await until(lambda: working_titles(runtime) == ["First"])
            runtime.run.stop_card(first)
            await until(lambda: working_titles(runtime) == ["Second"])
            runtime.run.finish_stage()
            await until(lambda: runtime.run.phase is RunPhase.FINISHING)
            agent.go()
            assert await until(lambda: runtime.run.status.ended) is RunEnding.PAUSED
    assert titles(live, "ready") == ["Third"]


async def test_a_killed_run_ends_and_is_cleared_up(live, project, agent, open_runtime, front_end):
    agent.does("pause()")
    card_id = add_for_ai(live)
    with paused_run(project, agent) as process:
        async with open_runtime() as runtime:
            await until(lambda: working_titles(runtime))
            process.kill()
            assert await until(lambda: front_end.heard(Recovered)) == [Recovered([card_id])]
            assert not runtime.run.is_running
            assert runtime.run.status.ended is RunEnding.FAILED
            assert runtime.run.status.working == ()
    assert agent.survivors == []


async def test_a_run_that_was_killed_earlier_does_not_show(live, project, agent, open_runtime, front_end):
    agent.does("pause()")
    add_for_ai(live)
    with paused_run(project, agent) as process:
        process.kill()
    async with open_runtime() as runtime:
        await until(lambda: front_end.heard(Recovered))
    assert runtime.run.status is None


async def test_it_outlasts_the_runtime_and_a_second_run(live, project, agent, open_runtime):
    agent.does("pause(); report()")
    add_for_ai(live)
    with paused_run(project, agent) as process:
        assert kanban(project, "loop", "run", check=False).returncode == BusyError.code
        async with open_runtime() as runtime:
            await until(lambda: working_titles(runtime))
        agent.go()
        process.wait()
    await until(lambda: titles(live, "verify") == ["A card"])
