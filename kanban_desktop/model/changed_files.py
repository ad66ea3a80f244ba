"""The files that a card's work changed, as its journal keeps them and as search finds them."""

from collections.abc import Iterable, Sequence

from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event

# Every commit of the work lists them again, so a vendored folder must not fill the journal.
_MOST = 300
# No text has this private-use character, so `file:` never matches a mere mention.
_MARK = "\ue000"


def for_journal(paths: Iterable[str]) -> dict[str, list[str]]:
    return {"paths": sorted(paths, key=lambda path: (path.count("/"), path))[:_MOST]}


def changed_in(events: Sequence[Event]) -> set[str]:
    """What has landed, and what the work since then changes."""
    landed: set[str] = set()
    pending: set[str] = set()
    for event in events:
        if event.type == EventType.CHECKPOINT and isinstance(paths := event.data.get("paths"), list):
            pending = set(map(str, paths))
        elif event.type in (EventType.LANDED, EventType.DISCARDED):
            landed |= pending if event.type == EventType.LANDED else set()
            pending = set()
    return landed | pending


def search_word(path: str) -> str:
    """What the index has for a file or folder, named from any folder above it."""
    return _MARK + path.replace("\\", "/").removeprefix("./").lstrip("/")


def search_words(events: Sequence[Event]) -> list[str]:
    names = (path.split("/") for path in changed_in(events))
    return [search_word("/".join(parts[start:])) for parts in names for start in range(len(parts))]
