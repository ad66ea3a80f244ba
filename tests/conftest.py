import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from kanban_desktop.model.events import Actor
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.store.folder import BoardFolder
from tests.helpers import ScriptedAgent, in_ci

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and in_ci():
        report.outcome = "failed"
        report.longrepr = f"In CI a skipped test is a failure: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    """No test sees the user's settings, git configuration or agent CLIs."""
    for name in [name for name in os.environ if name.startswith(("KANBAN_", "GIT_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "agents").mkdir()
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    monkeypatch.setenv("KANBAN_AGENT_PATH", str(tmp_path / "agents"))
    monkeypatch.setenv("KANBAN_HOME", str(tmp_path / "kanban-home"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def project(tmp_path):
    folder = BoardFolder.at(tmp_path / "my project")
    folder.create()
    return folder.project


@pytest.fixture
def board(project):
    with closing(LocalBoard(project, Actor("person", "ada"))) as opened:
        yield opened


@pytest.fixture
def live(project):
    with closing(LocalBoard(project, Actor("person", "ada"), live=True)) as opened:
        opened.wait_until_loaded()
        yield opened


@pytest.fixture
def agent(tmp_path):
    scripted = ScriptedAgent(tmp_path / "desk")
    yield scripted
    left = scripted.survivors
    for pid in left:
        os.kill(pid, 9)
    assert not left, "the agent's processes outlived the test"
