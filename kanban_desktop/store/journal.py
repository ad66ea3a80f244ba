"""Events to and from a journal's lines."""

import io
import json
import os
import stat
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop import held_files
from kanban_desktop.model import activity, message
from kanban_desktop.model.card import is_id
from kanban_desktop.model.errors import OversizedJournalError, UnreadableJournalError
from kanban_desktop.model.event_types import TRAITS
from kanban_desktop.model.events import BOARD, Actor, Event
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import check
from kanban_desktop.store.folder import BoardFolder

VERSION = 1
MAX_BYTES = 256 * 1024 * 1024
# No event is shorter than 100 bytes, so more lines than this are not events, and would take minutes to read.
_MAX_LINES = MAX_BYTES // 100
# How much of its end is looked at for a journal's last events.
_END_BYTES = 512 * 1024
_FOLLOWED_FROM_BYTES = 32 * 1024
_LAST_MOMENT = 32_000_000_000_000


class History(NamedTuple):
    events: tuple[Event, ...] = ()
    # Lines that were torn, or written by a later version. They stay in the file.
    skipped: int = 0
    size: int = 0
    # Only from `read_all`: why none of it was read.
    refusal: str = ""
    is_oversized: bool = False

    @property
    def unknown_types(self) -> set[str]:
        return {event.type for event in self.events} - TRAITS.keys()


def as_json(event: Event) -> dict[str, Any]:
    optional = {
        "changes": event.changes,
        "appended": event.appended,
        "retracted": event.retracted,
        "data": event.data,
    }
    return {
        "v": VERSION,
        "id": event.id,
        "ts": event.at,
        "card": event.card,
        "type": event.type,
        "actor": {key: value for key, value in event.actor._asdict().items() if value},
        **{key: value for key, value in optional.items() if value},
    }


def as_stored(event: Event) -> dict[str, Any]:
    """With the templates of the app's words in it. An empty list tells it from an event of before those."""
    templates = message.templates_of((event.changes, event.data, event.heading))
    is_marked = templates or ((event.data.get("text") or event.heading) and not event.predates_messages)
    return as_json(event) | ({"messages": templates} if is_marked else {})


def line(event: Event) -> str:
    return json.dumps(as_stored(event), ensure_ascii=False, separators=(",", ":")) + "\n"


def values_in(text: bytes) -> Any:
    """Nothing for a line that is torn."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def event_in(values: Any, card_id: str) -> Event | None:
    try:
        if values["v"] != VERSION or not 0 <= values["ts"] < _LAST_MOMENT:
            return None
        templates, actor = values.get("messages"), values["actor"]
        changes, data = values.get("changes", {}), values.get("data", {})
        appended = str(values.get("appended", ""))
        heading = activity.first_heading(appended) if appended else ""
        if templates:
            changes, data, heading = message.with_templates([changes, data, heading], templates)
        event = Event(
            card=card_id,
            type=str(values["type"]),
            at=int(values["ts"]),
            actor=Actor(
                str(actor.get("kind", "")), str(actor.get("name", "")), str(actor.get("session", ""))
            ),
            changes=dict(changes),
            appended=appended,
            retracted=str(values.get("retracted", "")),
            data=dict(data),
            id=str(values["id"]),
            heading=heading,
            predates_messages=templates is None,
        )
        # A line that the reducer cannot apply must not get as far as a replay.
        check(event)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return event


def oversized(card_id: str, cause: str = "") -> OversizedJournalError:
    words = Message(
        "{file} {cause}. `kanban doctor --fix` sets it aside, and keeps its latest events.",
        file=f"journal/{card_id}.jsonl",
        cause=cause or Message("is over the limit of 256 MB for a journal"),
    )
    return OversizedJournalError(words, reason="journal_too_large")


def read_all(folder: BoardFolder) -> dict[str, History]:
    """By card id, with the board's own."""

    def history_of(card_id: str) -> History:
        try:
            return read(folder.journal(card_id))
        except UnreadableJournalError as error:
            return History(refusal=str(error), is_oversized=isinstance(error, OversizedJournalError))

    ids = (path.stem for path in sorted(folder.journals.glob("*.jsonl")))
    return {card_id: history_of(card_id) for card_id in ids if card_id == BOARD or is_id(card_id)}


def refusals_in(histories: Mapping[str, History]) -> list[str]:
    return [history.refusal for history in histories.values() if history.refusal]


def _card_of(path: Path | str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def content_of(path: Path | str, start: int = 0) -> bytes:
    """Nothing, unless it is a plain file. Raises UnreadableJournalError."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            return b""
        if status.st_size > MAX_BYTES:
            raise oversized(_card_of(path))
        content = held_files.read_bytes(path, start)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        file = f"journal/{os.path.basename(path)}"
        raise UnreadableJournalError(
            Message("{path} cannot be read: {error}.", path=file, error=error.strerror)
        ) from error
    if len(content) > _MAX_LINES and content.count(b"\n") > _MAX_LINES:
        cause = Message("is over the limit of {count} lines for a journal", count=f"{_MAX_LINES:,}")
        raise oversized(_card_of(path), cause)
    return content


def _history_in(lines: Iterable[bytes], card_id: str, size: int) -> History:
    events, skipped = {}, 0
    for text in lines:
        if event := event_in(values_in(text), card_id):
            events[event.id] = event
        elif text.strip():
            skipped += 1
    return History(tuple(sorted(events.values(), key=attrgetter("at"))), skipped, size)


def read(path: Path | str, start: int = 0, *, having: bytes = b"") -> History:
    """In order of time, each event once: a merge leaves one clone's lines after the other's.

    `start` is a place in the file. With `having`, only the lines that contain it are read.
    Raises UnreadableJournalError.
    """
    try:
        content = content_of(path, start)
        lines = (text for text in io.BytesIO(content) if having in text) if having else io.BytesIO(content)
        return _history_in(lines, _card_of(path), start + len(content))
    except MemoryError:
        # The refusal is made outside this block, where what was read has been freed.
        pass
    raise oversized(_card_of(path), Message("is too large for this machine's memory"))


def events_or_none(path: Path | str) -> tuple[Event, ...]:
    """For work on many cards, which one unreadable journal must not stop."""
    try:
        return read(path).events
    except UnreadableJournalError:
        return ()


class NewEvents:
    """Gives all of a journal's events, and from then on those from its last line on."""

    def __init__(self) -> None:
        self._ends: dict[Path, tuple[int, bytes]] = {}

    def read(self, path: Path) -> tuple[Event, ...]:
        """All of them again if the file has changed in another way, and none if it cannot be read."""
        start, line = self._ends.pop(path, (0, b""))
        try:
            if not (content := content_of(path, start)).startswith(line):
                start, content = 0, content_of(path)
            events = _history_in(io.BytesIO(content), _card_of(path), 0).events
        except (UnreadableJournalError, MemoryError):
            return ()
        if len(content) + start > _FOLLOWED_FROM_BYTES:
            # Its last line has a random id, so a file with that line in the same place has only grown.
            last = content.rfind(b"\n", 0, -1) + 1
            self._ends[path] = start + last, content[last:]
        return events


def last_events(path: Path | str, size: int, ids: Sequence[str]) -> tuple[Event, ...]:
    """`ids` are known to be those of the last events of a journal of this size."""
    found: dict[str, Event] = {}
    for text in reversed(content_of(path, max(0, size - _END_BYTES)).split(b"\n")):
        if (event := event_in(values_in(text), _card_of(path))) and event.id in ids:
            found.setdefault(event.id, event)
        if len(found) == len(ids):
            return tuple(found[one] for one in ids)
    return read(path).events[-len(ids) :]
