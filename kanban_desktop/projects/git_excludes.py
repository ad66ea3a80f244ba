"""Keeping what the app put in a worktree out of an agent's `git add -A`."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from kanban_desktop.projects import files
from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.git import attempt


def seal(folder: Path) -> None:
    """Makes every git ignore the folder, whatever its environment."""
    if folder.is_dir() and not folder.is_symlink() and not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_text("*\n")


def _escaped(path: str) -> str:
    return re.sub(r"([\\*?\[ ])", r"\\\1", path)


def write(top: Path, paths: Iterable[str]) -> None:
    """Git reads one excludes file, so this one begins with the person's."""
    own = git_files.own_folder(top)
    named = os.fsdecode(attempt(top, "config", "--path", "core.excludesFile").stdout).strip()
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    lines = [files.text(top / named if named else usual), *(f"/{_escaped(path)}" for path in paths), ""]
    (own / "kanban-exclude").write_bytes(os.fsencode("\n".join(lines)))
    value = re.sub(r'(["\\])', r"\\\1", (own / "kanban-exclude").as_posix())
    (own / "kanban-config").write_bytes(os.fsencode(f'[core]\n\texcludesFile = "{value}"\n'))


def variables(top: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    """The setting holds for this worktree alone, and not for repositories that the project's tests make."""
    own = git_files.own_folder(top)
    if not (own / "kanban-config").exists():
        return {}
    setting = f"includeIf.gitdir:{_escaped(own.as_posix())}.path", str(own / "kanban-config")
    quoted = "=".join("'" + part.replace("'", "'\\''") + "'" for part in setting)
    # Not GIT_CONFIG_KEY_0: Codex can be set to drop variables with KEY in their names, and git then fails.
    return {"GIT_CONFIG_PARAMETERS": f"{inherited.get('GIT_CONFIG_PARAMETERS', '')} {quoted}".strip()}
