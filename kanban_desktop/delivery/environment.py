"""Giving a worktree what git does not have."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from kanban_desktop.delivery import commands
from kanban_desktop.delivery.commands import Shift
from kanban_desktop.delivery.receipts import Ran
from kanban_desktop.model.errors import BoardError
from kanban_desktop.settings import declared
from kanban_desktop.store import disk
from kanban_desktop.store.folder import NAME
from kanban_desktop.workspace import approvals
from kanban_desktop.workspace.checkout import Checkout
from kanban_desktop.workspace.repository import Repository


class SetupError(BoardError):
    def __init__(self, message: str, ran: Ran | None = None) -> None:
        super().__init__(message)
        self.ran = ran


def _to_copy(shift: Shift) -> Iterator[Path]:
    project = shift.folder.project
    for pattern in filter(lambda pattern: Path(pattern).parts, shift.settings.get(declared.COPIED)):
        try:
            found = list(project.glob(pattern))
        except ValueError as error:
            raise BoardError(f"`worktrees.copy` has {pattern}, which is no pattern: {error}.") from error
        if not found:
            shift.write("note", f"There is no {pattern} to copy.")
        for path in (file for one in found for file in (one.rglob("*") if one.is_dir() else [one])):
            # Through a link that came with a clone, a board could have any file handed to an agent.
            is_own = path.parent.resolve().is_relative_to(project) and path.is_file()
            if is_own and not {".git", NAME} & set(path.relative_to(project).parts):
                yield path


def _copy_files(repository: Repository, top: Path, shift: Shift, checkout: Checkout | None) -> None:
    with disk.saving("a copied file"):
        found = {source.relative_to(repository.top): source for source in _to_copy(shift)}
        wanted = [
            one for one in found if not (top / one).exists() and (top / one).resolve().is_relative_to(top)
        ]
        # First, and by rename, so that a kill leaves neither a secret to be committed nor half a file.
        if checkout:
            checkout.never_count(path.as_posix() for path in wanted)
        for path in wanted:
            (top / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(found[path], staged := top.with_name(f"{top.name}.copying"))
            staged.replace(top / path)


def ensure(repository: Repository, top: Path, shift: Shift, checkout: Checkout | None = None) -> None:
    """With `checkout`, what this leaves is kept out of the card's commits."""
    _copy_files(repository, top, shift, checkout)
    if not (setup := approvals.setup_of(shift.settings)):
        return
    if not approvals.allows_setup(shift.folder, shift.settings):
        shift.write("error", f"The setup command was not run, since you have not approved it: {setup.text}")
        return
    shift.doing("Setting up")
    before = checkout.tree() if checkout else ""
    if checkout:
        checkout.expect_litter(shift.session, before, edits_too=True)
    try:
        ran = commands.run(setup, top / repository.prefix, shift)
    finally:
        if checkout:
            checkout.count_as_litter(before, checkout.tree(), edits_too=True)
    if not ran.passed:
        raise SetupError(f"The worktree's setup command failed.\n\n{ran.account()}", ran)
