import pytest

from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.delivery import project_commands
from kanban_desktop.settings import files
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.check_profile import CheckCommand


@pytest.fixture
def inside(sandboxed):
    """Runs a line of shell as a check in the project's folder, or as a setup command."""

    jobs = iter(range(1000))

    def run(line, *, as_setup=False, folder=sandboxed):
        board, command = BoardFolder.at(sandboxed), CheckCommand.of("probe", "sh", "-c", line)
        transcript = Transcript(board.runs / f"{next(jobs)}.log", sandboxed)
        context = project_commands.JobContext(board, files.load(board.settings), "s-test", transcript)
        if as_setup:
            return project_commands.run(command, folder, context)
        return project_commands.observe(
            command, folder, context, project_commands.CommandOptions()
        ).command_result

    return run
