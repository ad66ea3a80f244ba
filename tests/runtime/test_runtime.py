from kanban_desktop.loop.status import RunEnding
from kanban_desktop.ops import cards
from kanban_desktop.runtime import status_json
from kanban_desktop.runtime.events import CardsAssigned, LandingEnded, RunEnded
from kanban_desktop.runtime.front_end import AgentAnswer, SetupAnswer
from kanban_desktop.settings import declared, files
from tests.helpers import add_for_ai, commit_all, configure, read, titles, until


async def test_the_agent_is_asked_for_once_and_remembered(live, agent, open_runtime, front_end):
    configure("loop.agent", "ask")
    async with open_runtime() as runtime:
        assert not await runtime.run.start()
        front_end.agent_answer = AgentAnswer("script", remember=True)
        for _ in range(2):
            assert await runtime.run.start()
            await runtime.run.wait()
    assert front_end.questions == ["agent", "agent"]
    assert files.load(live.folder.settings).get(declared.AGENT) == "script"
    assert len(front_end.heard(RunEnded)) == 2


async def test_setup_is_offered_until_it_is_declined(project, agent, open_runtime, front_end):
    commit_all(project)
    front_end.setup_answer, front_end.approves = SetupAnswer.START_WITHOUT_CHECKS, False
    async with open_runtime() as runtime:
        assert not await runtime.run.start()
        assert not await runtime.run.start()
    assert front_end.questions == ["setup"]


async def test_closing_stops_a_run_of_one_card(live, agent, open_runtime, front_end):
    agent.does("pause()")
    card_id = add_for_ai(live, assignee="human")
    async with open_runtime() as runtime:
        await runtime.run.run_cards([live.snapshot().card(card_id)])
        await until(agent.is_paused)
        assert runtime.is_busy
    assert len(front_end.heard(CardsAssigned)) == 1
    assert runtime.run.status.ended is RunEnding.CANCELLED
    assert agent.survivors == []


async def test_a_card_is_checked_again_and_landed_with_no_run(shop, live, open_runtime, front_end):
    card_id = add_for_ai(live)
    async with open_runtime() as runtime:
        await runtime.run.start()
        status = await runtime.run.wait()
        tally = await runtime.jobs.check_again([live.snapshot().card(card_id)])
        live.call(cards.accept, card_id)
        [landing] = await until(lambda: front_end.heard(LandingEnded))
    assert tally.outcomes == {"passed": 1}
    assert landing.job.outcome == "landed"
    assert titles(live, "done") == ["A card"]
    assert not read(live, card_id).lands_on
    assert status.rehearsal.checks
    assert status_json.loads(status_json.dumps(status, "me")) == (status, "me")
