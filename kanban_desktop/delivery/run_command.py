"""The command that Try it starts: the one that is set or would be proposed, and saving a person's choice."""

from pathlib import Path
from typing import NamedTuple

from kanban_desktop.projects import run_proposal
from kanban_desktop.settings import declared, editing, files
from kanban_desktop.settings.files import Settings, key_of
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals
from kanban_desktop.workspace.check_profile import CheckCommand


class RunOffer(NamedTuple):
    command: CheckCommand | None = None
    # It is not in the settings yet.
    is_proposed: bool = False
    is_approved: bool = False

    @property
    def needs_approval(self) -> bool:
        return self.command is not None and not self.is_approved


def offer(folder: BoardFolder, settings: Settings, worktree: Path | None = None) -> RunOffer:
    """`worktree` is looked at too, since a card may be the one that gives the project something to run."""
    if command := approvals.run_of(settings):
        return RunOffer(command, is_approved=approvals.allows_run(folder, settings))
    proposals = (run_proposal.propose(place) for place in (folder.project, worktree) if place)
    command = next(filter(None, proposals), None)
    return RunOffer(command, is_proposed=command is not None)


def approve(folder: BoardFolder, command: CheckCommand) -> RunOffer:
    """It becomes the board's command. What is approved is what was shown, whatever the files say by now."""
    if command != approvals.run_of(files.load(folder.settings)):
        variables = [f"{name}={value}" for name, value in command.env.items()]
        editing.put(folder.settings, key_of(declared.RUN), [*variables, *command.words])
    approvals.grant(folder, approvals.ApprovalRequest([command], None))
    return RunOffer(command, is_approved=True)
