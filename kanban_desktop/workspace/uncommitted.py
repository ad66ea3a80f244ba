"""What lies uncommitted in the person's own checkout. Only looks."""

import os
from pathlib import Path

from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.git import entries, git
from kanban_desktop.workspace.git_errors import GitError


def paths(folder: Path, *pathspecs: str) -> list[str]:
    """Staged, unstaged and untracked, from the checkout's top."""
    status = git(folder, "status", "--porcelain", "-z", "-uall", "--no-renames", "--", *pathspecs)
    return [entry[3:].rstrip("/") for entry in entries(status)]


def files_changed_since(project: Path, moment_ms: int) -> list[str]:
    """Uncommitted files, outside the board, that were written since then. Empty without git."""
    try:
        top = Path(git(project, "rev-parse", "--show-toplevel"))
        board = (f":(exclude,literal){name}" for name in BoardFolder(project).own_names)
        files = [top / path for path in paths(project, ".", *board)]
    except GitError:
        return []
    return [
        Path(os.path.relpath(path, project)).as_posix() for path in files if _touched_at(path) >= moment_ms
    ]


def _touched_at(path: Path) -> float:
    """For a deleted file, when its folder last changed."""
    try:
        return path.lstat().st_mtime * 1000
    except OSError:
        return _touched_at(path.parent) if path != path.parent else 0


def stashes_since(project: Path, moment_ms: int) -> list[str]:
    try:
        stashes = [line.split() for line in git(project, "stash", "list", "--format=%ct %gd").splitlines()]
    except GitError:
        return []
    return [name for seconds, name in stashes if int(seconds) >= moment_ms // 1000]
