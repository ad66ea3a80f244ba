"""Where the board of a project that is being set up belongs."""

from contextlib import suppress
from pathlib import Path

from kanban_desktop.model.errors import NoBoardError
from kanban_desktop.projects import check_proposal
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.repository import Repository


def _is_project_of_its_own(repository: Repository) -> bool:
    """Of a folder below the top. One such as tests/, or a workspace's member, only looks like a project."""
    if not check_proposal.propose(repository.project).profile:
        return False
    whole = check_proposal.propose(repository.top)
    return not whole.profile or any(f"{part.folder}/" == repository.prefix for part in whole.parts)


def folder_for(here: Path) -> BoardFolder:
    """The board that belongs to this folder's repository, or else the place for a new one."""
    with suppress(GitError):
        return _folder_in_repository(here)
    # The survey says why git cannot be used.
    with suppress(NoBoardError):
        return BoardFolder.find(here)
    return BoardFolder.at(here)


def _folder_in_repository(here: Path) -> BoardFolder:
    repository = Repository.of(here)
    with suppress(NoBoardError):
        found = BoardFolder.find(here)
        around = Repository.of(found.project)
        if not repository or (around and around.common == repository.common):
            return found
    if repository and repository.prefix and not _is_project_of_its_own(repository):
        return BoardFolder.at(repository.top)
    return BoardFolder.at(here)
