import json
import subprocess
from contextlib import closing

import pytest

from kanban_desktop.loop import demo
from kanban_desktop.model.errors import BoardError
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.settings import user_folders
from tests.helpers import UNIT_TESTS, events, git, kanban, kinds, titles
from tests.sandbox import stand_ins


@pytest.mark.long
@pytest.mark.parametrize("is_sandboxed", [False, True])
def test_the_demo_builds_three_cards_at_once_repairs_one_and_starts_a_dependant_from_landed_code(
    monkeypatch, is_sandboxed
):
    monkeypatch.setenv("DEMO_PAUSE", "0.1")
    user_folders.config_folder().mkdir(parents=True)
    user_folders.user_settings_file().write_text("# Mine\n[loop]\nagent = 'codex'\n")
    project = demo.create()
    assert git(project, "status", "--porcelain") == ""
    assert user_folders.user_settings_file().read_text().startswith("# Mine\n[loop]\nagent = 'codex'\n")
    if is_sandboxed:
        stand_ins.turn_on()
    said = kanban(project, "loop", "run").stderr.splitlines()
    progress = [line for line in said if not line.startswith(("Rehearsal", "New cards start"))]
    with closing(LocalBoard(project)) as board:
        ids = {card.title.split()[0]: card.id for card in board.snapshot()}
        assert sum("implementation by" in line for line in progress[:3]) == 3
        assert sorted(title.split()[0] for title in titles(board, "done")) == ["Reject", "Round", "Take"]
        assert kinds(board, ids["Round"]).count("check_failed") == 1
        [landing] = [event for event in events(board, ids["Reject"]) if event.type == "landed"]
        [start] = [event for event in events(board, ids["Take"]) if event.type == "branched"]
        assert landing.data["landed"] in git(project, "rev-list", start.data["commit"])
        assert titles(board, "verify") == ["Thank the customer on the receipt"]
    receipt = json.loads(kanban(project, "checks", "show", ids["Thank"], "--json").stdout)
    assert receipt["checks"][0]["sandbox"] == ("bubblewrap" if is_sandboxed else "none")
    assert [one["ground"] for one in receipt["criteria"]] == ["tests", "person"]
    assert receipt["findings"]["held"]["files"] == {"receipt.py": {"held": [5, 7], "not_held": [6]}}
    kanban(project, "task", "answer", ids["Ship"], "From 50 euros")
    kanban(project, "task", "accept", ids["Thank"])
    kanban(project, "loop", "run")
    assert (
        "Ran 8 tests"
        in subprocess.run(UNIT_TESTS, cwd=project, capture_output=True, text=True, check=True).stderr
    )
    assert ">= 50" in (project / "shipping.py").read_text()


def test_the_demo_never_lands_on_existing_files(project):
    with pytest.raises(BoardError, match="not empty"):
        demo.create(project)
