"""What a transaction is about to write. With this kept, one that was cut off can be finished."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop.model.lease import Lease
from kanban_desktop.store import disk, leases
from kanban_desktop.store.folder import BoardFolder


class Intent(NamedTuple):
    # Each file, and the staged one that takes its place. None removes it.
    files: Mapping[Path, Path | None]
    appends: Mapping[Path, str]
    leases: Mapping[str, Lease | None]

    def as_json(self, folder: BoardFolder) -> dict[str, Any]:
        def inside(path: Path) -> str:
            return path.relative_to(folder.root).as_posix()

        return {
            "files": {inside(path): staged and inside(staged) for path, staged in self.files.items()},
            "appends": {inside(path): text for path, text in self.appends.items()},
            "leases": {card: lease and asdict(lease) for card, lease in self.leases.items()},
        }


def finish(folder: BoardFolder, intent: Mapping[str, Any]) -> None:
    """Whatever part of it has been done already is not done twice."""
    with disk.saving("the change"):
        for name, text in intent["appends"].items():
            path = folder.root / name
            if not (path.exists() and text.encode() in path.read_bytes()):
                disk.append_text(path, text)
        for name, staged in intent["files"].items():
            with suppress(FileNotFoundError):
                (folder.root / staged).replace(folder.root / name) if staged else (
                    folder.root / name
                ).unlink()
        for card, lease in intent["leases"].items():
            leases.write(folder, card, lease and Lease(**lease))
