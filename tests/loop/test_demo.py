import subprocess
import sys
from contextlib import closing

import pytest

from kanban_desktop.loop import demo
from kanban_desktop.model.errors import BoardError
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.settings import places
from tests.helpers import git, kanban, titles


def test_the_demo_goes_from_failing_tests_to_passing_ones(monkeypatch):
    monkeypatch.setenv("DEMO_PAUSE", "0")
    places.config_folder().mkdir(parents=True)
    places.user_settings_file().write_text("# Mine\n[loop]\nagent = 'codex'\n")
    project = demo.create()

    def its_tests():
        return subprocess.run(
            [sys.executable, "-B", "-m", "unittest"], cwd=project, capture_output=True, text=True
        )

    assert "failures=4" in its_tests().stderr and git(project, "status", "--porcelain") == ""
    assert places.user_settings_file().read_text().startswith("# Mine\n[loop]\nagent = 'codex'\n")
    kanban(project, "loop", "run")
    with closing(LocalBoard(project)) as board:
        assert titles(board, "verify") == ["Reject negative quantities", "Round totals to whole cents"]
        ids = {card.title.split()[0]: card.id for card in board.snapshot()}
    kanban(project, "task", "answer", ids["Ship"], "From 50 euros")
    kanban(project, "task", "move", ids["Reject"], "done")
    kanban(project, "loop", "run")
    assert its_tests().returncode == 0 and ">= 50" in (project / "shop.py").read_text()


def test_the_demo_never_lands_on_existing_files(project):
    with pytest.raises(BoardError, match="not empty"):
        demo.create(project)
