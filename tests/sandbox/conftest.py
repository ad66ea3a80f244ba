import pytest

from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.delivery import project_commands
from kanban_desktop.settings import files
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.check_profile import CheckCommand
from tests.sandbox import stand_ins


@pytest.fixture
def home(tmp_path, monkeypatch):
    stand_ins.furnish(folder := tmp_path / "home")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("DEPLOY_TOKEN", stand_ins.TOKEN)
    for name in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.delenv(f"XDG_{name}_HOME", raising=False)
    for name in ("CARGO_HOME", "PYENV_ROOT", "NVM_DIR", "GOPATH", "GOMODCACHE"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def boxed(shop, agent, home):
    stand_ins.turn_on(agent)
    return shop


@pytest.fixture
def inside(boxed):
    """Runs a line of shell as a check in the project's folder, or as a setup command."""

    jobs = iter(range(1000))

    def run(line, *, as_setup=False, folder=boxed):
        board, command = BoardFolder.at(boxed), CheckCommand.of("probe", "sh", "-c", line)
        transcript = Transcript(board.runs / f"{next(jobs)}.log", boxed)
        context = project_commands.JobContext(board, files.load(board.settings), "s-test", transcript)
        if as_setup:
            return project_commands.run(command, folder, context)
        return project_commands.observe(
            command, folder, context, project_commands.CommandOptions()
        ).command_result

    return run
