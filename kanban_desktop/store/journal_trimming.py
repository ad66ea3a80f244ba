"""The way on for a card whose journal has reached its limit."""

from collections import OrderedDict
from functools import partial
from pathlib import Path

from kanban_desktop import held_files
from kanban_desktop.model.card import new_id
from kanban_desktop.store import disk, journal
from kanban_desktop.store.store import Store

# From here on the doctor offers it, so a write that the limit refuses always has a way on.
NEARLY_FULL_BYTES = journal.MAX_BYTES * 3 // 4
KEPT_BYTES = 16 * 1024 * 1024
SET_ASIDE = "oversized"


def _latest_events(path: Path, card_id: str) -> bytes:
    """Each once. Neither a long line nor many lines take more memory than what is kept."""
    kept, size = OrderedDict[str, bytes](), 0
    with held_files.patiently(lambda: path.open("rb"), path) as file:
        for text in iter(partial(file.readline, KEPT_BYTES), b""):
            if b'"ts"' in text and (event := journal.event_in(journal.values_in(text), card_id)):
                text = text.rstrip() + b"\n"
                size += len(text) - len(kept.get(event.id, b""))
                kept[event.id] = text
                while size > KEPT_BYTES:
                    size -= len(kept.popitem(last=False)[1])
    return b"".join(kept.values())


def set_aside(store: Store, card_id: str) -> None:
    """Move the whole journal to `local/`, and put its latest events in its place.

    With the board's lock held. If its beginning goes, the card enters it whole again at its next change.
    """
    path = store.folder.journal(card_id)
    staged = disk.stage(path, _latest_events(path, card_id).decode("utf-8", "replace"))
    try:
        (home := store.folder.local / SET_ASIDE).mkdir(exist_ok=True)
        whole = home / f"{new_id(card_id)}.jsonl"
        try:
            # So that a kill never leaves the card without a journal.
            whole.hardlink_to(path)
        except OSError:
            # FAT and some shared folders have no links.
            held_files.replace(path, whole)
        held_files.replace(staged, path)
    finally:
        disk.discard(staged)
    store.guard.forget(card_id)
