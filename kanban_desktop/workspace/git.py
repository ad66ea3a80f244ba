"""What git knows about the project."""

import os
import subprocess
from pathlib import Path


def git(project: Path, *arguments: str) -> str:
    """Raises OSError without git, and SubprocessError when it fails."""
    # Without that flag, a mere look would take the index's lock away from the person or an agent.
    command = ["git", "--no-optional-locks", *arguments]
    done = subprocess.run(
        command, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True
    )
    return done.stdout.decode("utf-8", "replace")


def files_changed_since(project: Path, moment_ms: int) -> list[str]:
    """Uncommitted files, outside the board, that were written since then. Empty without git."""
    try:
        top = Path(git(project, "rev-parse", "--show-toplevel").rstrip("\n"))
        status = git(project, "status", "--porcelain", "-z", "-uall", "--no-renames", "--", ".", ":!.mwnn")
    except (OSError, subprocess.SubprocessError):
        return []
    paths = [top / entry[3:] for entry in status.split("\0") if entry]
    return [
        Path(os.path.relpath(path, project)).as_posix() for path in paths if _touched_at(path) >= moment_ms
    ]


def _touched_at(path: Path) -> float:
    """For a deleted file, when its folder last changed."""
    try:
        return path.lstat().st_mtime * 1000
    except OSError:
        return _touched_at(path.parent) if path != path.parent else 0


def stashes_since(project: Path, moment_ms: int) -> list[str]:
    try:
        entries = [line.split() for line in git(project, "stash", "list", "--format=%ct %gd").splitlines()]
    except (OSError, subprocess.SubprocessError):
        return []
    return [name for seconds, name in entries if int(seconds) >= moment_ms // 1000]
