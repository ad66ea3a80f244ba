"""Brings the index up to date with the card files, reading only those that changed."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model import particulars, trail
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.events import outside_edit
from kanban_desktop.store import disk, stored
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.index import Index, Row

MAX_CARDS = 100_000
_BATCH = 250
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Batch(NamedTuple):
    # None is a file that has gone.
    found: dict[str, Summary | None]
    done: int
    total: int


def is_card_file(name: str) -> bool:
    """Dot files are editors' lock and swap files."""
    return name.lower().endswith(".md") and not name.startswith(".") and not _NOT_TEXT.search(name)


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _stamp(path: Path | str) -> str:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return ""
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"


def _row(folder: BoardFolder, file: str) -> Row | None:
    # Taken before the read: a change in between then shows as a stale stamp.
    stamp = _stamp(os.path.join(folder.cards, file))
    try:
        found = stored.load(folder, file)
    except FileNotFoundError:
        return None
    except UnreadableError as error:
        return Row(stored.broken(folder, file, error), f"{stamp} broken")
    card = found.card
    words = "\n".join(
        [card.id, card.title, *card.labels, found.preamble, card.description, card.criteria, card.activity]
    )
    events, known = found.history.events, found.known
    if known and (
        edit := outside_edit(known, card, max(events[-1].at, int(stamp.partition(" ")[0] or 0) // 1_000_000))
    ):
        events = (*events, edit)
    past = trail.of(card.id, events) if known else trail.of(card.id, (), card)
    stamp = f"{stamp} {found.history.size}"
    more = json.dumps(particulars.of(card, found.history.events))
    return Row(
        found.summary, stamp, words.casefold(), "" if found.known else found.source, more, json.dumps(past)
    )


def reread(folder: BoardFolder, index: Index, files: Iterable[str]) -> dict[str, Summary | None]:
    rows = {file: _row(folder, file) for file in files}
    index.put(filter(None, rows.values()), [file for file, row in rows.items() if not row])
    return {file: row and row.summary for file, row in rows.items()}


def folder_is_known(folder: BoardFolder, index: Index) -> bool:
    """Whether no card file has come or gone since the last scan."""
    return index.fact("folder") == _stamp(folder.cards)


def remember_folder(folder: BoardFolder, index: Index) -> None:
    index.remember("folder", _stamp(folder.cards))


def _stale(folder: BoardFolder, index: Index) -> list[str]:
    files = list(filter(is_card_file, names_in(folder.cards)))
    if len(files) > MAX_CARDS:
        raise UnreadableError(f"This board has {len(files):,} cards; the limit is {MAX_CARDS:,}.")
    journals, known, cards = set(names_in(folder.journals)), index.stamps(), f"{folder.cards}{os.sep}"
    stale = list(known.keys() - files)
    for file in files:
        card_id, old = known.get(file, ("", ""))
        size = disk.size_of(folder.journal(card_id)) if f"{card_id}.jsonl" in journals else 0
        if old != f"{_stamp(cards + file)} {size}":
            stale.append(file)
    return stale


def refresh(folder: BoardFolder, index: Index) -> Iterator[Batch]:
    """Broken files are always read again: a permission that was mended may leave no other trace."""
    before = _stamp(folder.cards)
    stale = _stale(folder, index)
    for start in range(0, len(stale), _BATCH):
        files = stale[start : start + _BATCH]
        yield Batch(reread(folder, index, files), start + len(files), len(stale))
    index.remember("folder", before)
