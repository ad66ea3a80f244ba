"""The files that a card's work changed, as its journal keeps them and as search finds them."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.text import printable

# Every commit of the work lists them again, so a vendored folder must not fill the journal.
_MOST = 300
# No text has this private-use character, so `file:` never matches a mere mention.
_MARK = "\ue000"
# What the index has for a card with a landing whose files git has yet to name.
LACKS_FILES = "\ue001"
_COMMIT = r"[0-9a-f]{40}|[0-9a-f]{64}"


class ChangedFiles(NamedTuple):
    landed: list[str]
    # What the work since the last landing changes.
    pending: list[str]
    # The commits of landings whose work is older than the journal's lists of files.
    unlisted: list[str]


def for_journal(paths: Iterable[str]) -> dict[str, list[str]]:
    """A file's name need not be UTF-8, and a journal must be."""
    return {"paths": sorted(map(printable, paths), key=lambda path: (path.count("/"), path))[:_MOST]}


NONE_CHANGED = ChangedFiles([], [], [])


def changed_in(events: Sequence[Event], before: ChangedFiles = NONE_CHANGED) -> ChangedFiles:
    landed, pending, unlisted = before
    for event in events:
        if event.type == EventType.CHECKPOINT and isinstance(paths := event.data.get("paths"), list):
            pending = list(map(str, paths))
        elif event.type == EventType.LANDED:
            if not pending and re.fullmatch(_COMMIT, commit := str(event.data.get("landed"))):
                unlisted = [*unlisted, commit]
            landed, pending = sorted({*landed, *pending}), []
        elif event.type == EventType.DISCARDED:
            pending = []
    return ChangedFiles(landed, pending, unlisted)


def search_word(path: str) -> str:
    """What the index has for a file or folder, named from any folder above it."""
    return _MARK + path.replace("\\", "/").removeprefix("./").lstrip("/")


def is_search_word(word: str) -> bool:
    return word.startswith(_MARK)


def search_words(changed: ChangedFiles, looked_up: Callable[[str], str]) -> list[str]:
    """`looked_up` gives a commit's paths as JSON, or nothing if they are not known."""
    if not any(changed):
        return []
    paths, lists = {*changed.landed, *changed.pending}, list(map(looked_up, changed.unlisted))
    paths.update(path for listed in lists if listed for path in json.loads(listed))
    names = (path.split("/") for path in paths)
    words = [search_word("/".join(parts[start:])) for parts in names for start in range(len(parts))]
    return words if all(lists) else [*words, LACKS_FILES]
