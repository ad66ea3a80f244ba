import asyncio
from contextlib import asynccontextmanager

import pytest

from kanban_desktop.runtime.events import Failed
from kanban_desktop.runtime.front_end import SetupAnswer
from kanban_desktop.runtime.project_runtime import ProjectRuntime


class ScriptedFrontEnd:
    """Gives the answers that a test has set, and collects the runtime's events."""

    def __init__(self):
        self.setup_answer, self.agent_answer, self.approves = SetupAnswer.START, None, True
        self.questions, self.events = [], []

    async def offer_setup(self):
        self.questions.append("setup")
        return self.setup_answer

    async def choose_agent(self, _agents, _current, _purpose):
        self.questions.append("agent")
        return self.agent_answer

    async def accept_billing(self, paid, max_cost):
        return max_cost

    async def approve_commands(self):
        return self.approves

    def heard(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


@pytest.fixture
def front_end():
    return ScriptedFrontEnd()


@pytest.fixture
def open_runtime(live, front_end, monkeypatch):
    """`async with open_runtime() as runtime`, with its services started."""
    monkeypatch.setattr("kanban_desktop.runtime.run_control.FOLLOW_EVERY_S", 0.05)

    @asynccontextmanager
    async def opened():
        runtime = ProjectRuntime(live, front_end)
        runtime.subscribe(front_end.events.append)
        runtime.start_services()
        try:
            yield runtime
        finally:
            await runtime.close()
        assert front_end.heard(Failed) == []
        assert asyncio.all_tasks() == {asyncio.current_task()}

    return opened


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not asyncio.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    asyncio.run(test(**{name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}))
    return True
