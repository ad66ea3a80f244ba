"""What setup, a check or a verifier has left when the app is killed is no part of the card's work."""

import subprocess

import pytest

from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.loop import recovery
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.diffs import Span
from tests.helpers import KANBAN, add_for_ai, commit_all, configure, read, set_checks, wait_for


@pytest.mark.parametrize("killed_in", ["setup", "checks", "verification"])
def test_litter_is_still_litter_after_a_kill(project, board, agent, killed_in):
    litters = ["sh", "-c", f"touch litter '{agent.folder}/paused'; sleep 60"]
    agent.does("""
        write("litter" if stage == "verification" else "work", "")
        pause() if stage == "verification" else report()
    """)
    configure("loop.verify_cards", True)
    if killed_in == "setup":
        configure("worktrees.setup", litters)
    if killed_in == "checks":
        # Elsewhere the checks have a worktree of their own.
        configure("loop.isolation", "in-place")
        set_checks(project, tests=["sh", "-c", f"[ -e work ] || exit 0; {litters[2]}"])
    (project / "code").touch()
    commit_all(project)
    card_id = add_for_ai(board)
    with subprocess.Popen([*KANBAN, "loop", "run", "--json", "--skip-rehearsal"], cwd=project) as loop:
        wait_for(agent.is_paused)
        loop.kill()
    recovery.recover(board)
    workspace = CardWorkspace(board.folder, read(board, card_id))
    assert (workspace.folder / "litter").exists()
    now = Span(workspace.span().base, workspace.tree())
    assert diffs.paths_changed(workspace.repository, now) == ([] if killed_in == "setup" else ["work"])
