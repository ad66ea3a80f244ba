"""What a transaction is about to write. With this kept, one that was cut off can be finished."""

import json
import os
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop import held_files
from kanban_desktop.model.card import is_id
from kanban_desktop.model.lease import Lease, from_json
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk, leases
from kanban_desktop.store.folder import BoardFolder

# A clone can bring a file in `local/` too, so an intent is no licence to write anywhere.
_ON_THE_BOARD = r"(?:cards|journal|archive)/(?!\.\.?$)[^/\\\0]+|columns\.json|\.\w+\.tmp"
# As `disk.stage` names them. A save of the settings, which takes no lock, has a shorter name.
_STAGED = ".????????????.tmp"
# The largest import gives a smaller one.
_MAX_BYTES = 1024**3


def _fingerprint(path: Path) -> int | None:
    """No file past the limit is ever replaced, so its beginning will do."""
    return zlib.crc32(disk.read_beginning(path)) if path.is_file() else None


class Intent(NamedTuple):
    # Each file, and the staged one that takes its place. None removes it.
    files: Mapping[Path, Path | None]
    appends: Mapping[Path, str]
    leases: Mapping[str, Lease | None]

    def as_json(self, folder: BoardFolder) -> dict[str, Any]:
        """Before any of it has been written."""

        def inside(path: Path) -> str:
            return path.relative_to(folder.root).as_posix()

        return {
            "files": {inside(path): staged and inside(staged) for path, staged in self.files.items()},
            "replaces": {inside(path): _fingerprint(path) for path in self.files},
            "appends": {inside(path): text for path, text in self.appends.items()},
            "sizes": {inside(path): disk.size_of(path) for path in self.appends},
            "leases": {card: lease.as_json() if lease else None for card, lease in self.leases.items()},
        }


def _finish_append(path: Path, text: str, size: int) -> None:
    # Imported here: every command loads this module, and few have a write to finish.
    from kanban_desktop.store import journal

    written = held_files.read_bytes(path, size, journal.MAX_BYTES) if path.is_file() else b""
    if text.encode() not in written:
        # After a torn line, an append begins with a line break.
        if written and any(whole.encode().startswith(written) for whole in (text, f"\n{text}")):
            disk.truncate(path, size)
        disk.append_text(path, text)


def finish(folder: BoardFolder, intent: Mapping[str, Any]) -> None:
    """Whatever part of it has been done already is not done twice. A file that was edited since stays."""

    def placed(name: str) -> Path:
        if not re.fullmatch(_ON_THE_BOARD, name):
            raise ValueError(f"{name} is no file of the board's")
        return folder.root / name

    with disk.saving(Message("the change")):
        if intent["appends"]:
            folder.prepare_journals()
        for name, text in intent["appends"].items():
            _finish_append(placed(name), text, intent["sizes"][name])
        for name, staged in intent["files"].items():
            if _fingerprint(path := placed(name)) == intent["replaces"][name]:
                with suppress(FileNotFoundError):
                    held_files.replace(placed(staged), path) if staged else held_files.remove(path)
            elif staged:
                held_files.remove(placed(staged), missing_ok=True)
        for card in filter(is_id, intent["leases"]):
            lease = intent["leases"][card]
            leases.write(folder, card, from_json(lease) if lease else None)


def _file(folder: BoardFolder) -> Path:
    return folder.local / "intent.json"


@contextmanager
def writing(folder: BoardFolder) -> Iterator[None]:
    """Around all of a transaction's writes, so that the next one knows if they were cut off."""
    held_files.patiently(_file(folder).touch, _file(folder))
    try:
        yield
    finally:
        # If it has to stay, the next writer finds nothing left to do.
        disk.discard(_file(folder))


def save(folder: BoardFolder, intent: Intent) -> None:
    """From here on, a kill cannot stop it. One that is torn was never acted on, so this needs no rename."""
    held_files.write_bytes(_file(folder), json.dumps(intent.as_json(folder)).encode("ascii"))


def withdraw(folder: BoardFolder) -> None:
    """After its appends have been taken back, and before its staged files go."""
    with suppress(OSError):
        held_files.write_bytes(_file(folder), b"")


def is_unfinished(folder: BoardFolder) -> bool:
    """Either a write is going on, or one was cut off."""
    return os.path.lexists(_file(folder))


def finish_cut_off(folder: BoardFolder) -> None:
    """For whoever has just taken the board's lock."""
    if is_unfinished(folder):
        with disk.saving(Message("the change")):
            with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
                if disk.size_of(_file(folder)) <= _MAX_BYTES:
                    finish(folder, json.loads(held_files.read_bytes(_file(folder))))
            for where in (folder.root, folder.cards, folder.leases, folder.attachments, folder.templates):
                for staged in () if where.is_symlink() else where.glob(_STAGED):
                    disk.discard(staged)
            held_files.remove(_file(folder))
