import asyncio

import pytest

from kanban_desktop.agents.finding import find_agents
from kanban_desktop.loop.runner import Orders, Runner
from kanban_desktop.settings import declared, files
from tests.helpers import until


@pytest.fixture
def run_loop(live, agent):
    """Runs the loop to its end. `meanwhile(runner)` is called once the agent has paused."""

    async def run(meanwhile):
        settings = files.load(live.folder.settings)
        runner = Runner(
            live, Orders(settings.get(declared.AGENT)), find_agents(settings), settings, lambda status: None
        )
        runner.take_board()
        running = asyncio.create_task(runner.run())
        if meanwhile:
            await until(agent.is_paused)
            meanwhile(runner)
        status = await running
        assert asyncio.all_tasks() == {asyncio.current_task()}
        return status

    return lambda meanwhile=None: asyncio.run(run(meanwhile))
