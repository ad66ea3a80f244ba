"""What the project asked for when the person's install was first seen.

A landing changes the checkout's lockfile and not what is installed there. So a worktree is compared with
this, and not with the checkout's files of today.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from kanban_desktop.projects import files
from kanban_desktop.store import disk


@dataclass(frozen=True)
class DeclaredDependencies:
    manifests: str = ""
    # Empty if there is no lockfile.
    lockfile: str = ""
    # The direct requirements.
    lines: list[str] = field(default_factory=list)

    def are_met_by(self, installed: "DeclaredDependencies") -> bool:
        """A lockfile that the person has not committed is in no worktree."""
        return self.manifests == installed.manifests and self.lockfile in ("", installed.lockfile)


def of(
    store: Path, name: str, state: str, current: Callable[[], DeclaredDependencies]
) -> DeclaredDependencies:
    path = store / f"{files.digest(name)}.json"
    if (saved := files.json_of(path)).pop("state", None) == state:
        return DeclaredDependencies(**saved)
    disk.replace_text(path, json.dumps({"state": state, **asdict(needs := current())}))
    return needs
