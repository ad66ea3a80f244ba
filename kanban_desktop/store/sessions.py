"""Sessions, one small file each under local/sessions, and which identity key leads to which."""

import json
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from kanban_desktop import held_files
from kanban_desktop.model.clock import DAY_MS
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.events import id_from
from kanban_desktop.model.session import Process, Session
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.scan import names_in

_ID = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}"
_KEPT_MS = 30 * DAY_MS


def is_id(text: str) -> bool:
    return re.fullmatch(_ID, text) is not None


def read(folder: BoardFolder, session_id: str) -> Session | None:
    if is_id(session_id):
        with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError, KeyError):
            values = json.loads(disk.read_text(folder.sessions / f"{session_id}.json"))
            return Session(**values | {"processes": tuple(Process(*one) for one in values["processes"])})
    return None


def read_all(folder: BoardFolder) -> list[Session]:
    names = (name.removesuffix(".json") for name in names_in(folder.sessions) if name.endswith(".json"))
    return sorted(filter(None, (read(folder, name) for name in names)), key=lambda one: -one.last_seen_at)


def write(folder: BoardFolder, session: Session) -> None:
    disk.replace_text(folder.sessions / f"{session.id}.json", json.dumps(asdict(session)))


def _key_file(folder: BoardFolder, key: str) -> Path:
    return folder.sessions / f"{id_from(key)}.key"


def with_key(folder: BoardFolder, key: str) -> Session | None:
    """The empty key is that of every process which has none."""
    if not folder.sessions.exists():
        return None
    with suppress(FileNotFoundError, UnreadableError):
        return read(folder, disk.read_text(_key_file(folder, key)))
    return None


def give_key(folder: BoardFolder, key: str, session: Session) -> None:
    disk.replace_text(_key_file(folder, key), session.id)


def drop_keys(folder: BoardFolder, ids: set[str]) -> None:
    for path in folder.sessions.glob("*.key") if ids else ():
        with suppress(OSError, UnreadableError):
            if disk.read_text(path) in ids:
                held_files.remove(path)


def prune(folder: BoardFolder, now: int, holders: set[str]) -> None:
    old = {one.id for one in read_all(folder) if one.last_seen_at < now - _KEPT_MS} - holders
    drop_keys(folder, old)
    for session_id in old:
        held_files.remove(folder.sessions / f"{session_id}.json", missing_ok=True)
