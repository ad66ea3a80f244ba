"""Brings the index up to date with the card files, reading only those that changed."""

import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.index import Index, IndexRow

MAX_CARDS = 100_000
_FIRST_BATCH, _LARGEST_BATCH, _BATCH_BYTES = 240, 1920, 16 * 1024 * 1024
_NOT_TEXT = "[\0\ud800-\udfff]"


class Wanted(Enum):
    """What a read puts in the index. The rest is left until somebody asks for it."""

    USUAL = auto()
    # Without the metrics, which the window never needs.
    QUICKLY = auto()
    # Nor with the texts of a card that has no journal. `add_texts` follows once the cards are on show.
    TO_SHOW = auto()
    # With the card's state history, and without trusting the journal's digest.
    WHOLE_JOURNAL = auto()


class ScanBatch(NamedTuple):
    # None is a file that has gone.
    found: dict[str, Summary | None]
    done: int
    total: int


def is_card_file(name: str) -> bool:
    """Dot files are editors' lock and swap files."""
    is_text = name.isprintable() or not re.search(_NOT_TEXT, name)
    return is_text and name.lower().endswith(".md") and not name.startswith(".")


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _put(index: Index, rows: dict[str, IndexRow | None]) -> dict[str, Summary | None]:
    index.put(list(filter(None, rows.values())), [file for file, row in rows.items() if not row])
    return {file: row and row.summary for file, row in rows.items()}


def _read_in_batches(
    folder: BoardFolder, index: Index, files: Iterable[str], wanted: Wanted
) -> Iterator[dict[str, Summary | None]]:
    """A small one first, to have cards to show. Larger ones halve the time that the index takes to write."""
    # Imported here: a command that the index can answer should not pay for reading cards.
    from kanban_desktop.store.index_rows import row_of

    rows: dict[str, IndexRow | None] = {}
    size, limit = 0, _FIRST_BATCH
    for file in files:
        rows[file] = row = row_of(folder, index, file, wanted)
        size += len(row.words or b"") if row else 0
        if len(rows) == limit or size > _BATCH_BYTES:
            yield _put(index, rows)
            rows, size, limit = {}, 0, min(2 * limit, _LARGEST_BATCH)
    if rows:
        yield _put(index, rows)


def reread(
    folder: BoardFolder, index: Index, files: Iterable[str], wanted: Wanted = Wanted.USUAL
) -> dict[str, Summary | None]:
    batches = _read_in_batches(folder, index, files, wanted)
    return {file: card for batch in batches for file, card in batch.items()}


def as_indexed(folder: BoardFolder, index: Index, files: Iterable[str]) -> dict[str, Summary | None]:
    """As `reread`, but a file whose stamp is the index's is not read."""
    found: dict[str, Summary | None] = {}
    for file in files:
        card, stamp = index.stamped(file)
        own = disk.stamp_of(folder.card_path(file))
        is_current = card and stamp == f"{own} {disk.size_of(folder.journal_path(card.id))}"
        found |= {file: card} if is_current else reread(folder, index, [file])
    return found


def folder_is_known(folder: BoardFolder, index: Index) -> bool:
    """Whether no card file has come or gone since the last scan."""
    return index.fact("folder") == disk.stamp_of(folder.cards)


def remember_folder(folder: BoardFolder, index: Index) -> None:
    index.remember("folder", disk.stamp_of(folder.cards))


def _stale(folder: BoardFolder, index: Index) -> list[str]:
    known, journals = index.stamps(), set(names_in(folder.journals))
    names = set(names_in(folder.cards))
    # Where case does not count, a file that was renamed would still answer to its old name.
    present = [file for file, _, _ in known if file in names]
    new = sorted(filter(is_card_file, names.difference(present)))
    if (count := len(new) + len(present)) > MAX_CARDS:
        raise UnreadableError(
            Message(
                "This board has {count} cards; the limit is {max_cards}.",
                count=f"{count:,}",
                max_cards=f"{MAX_CARDS:,}",
            )
        )
    stamps, changed = disk.stamps_in(folder.cards, present), []
    for file, card_id, stamp in known:
        size = disk.size_of(folder.journal_path(card_id)) if f"{card_id}.jsonl" in journals else 0
        if stamp != f"{stamps.get(file)} {size}":
            changed.append(file)
    return new + changed


def refresh(folder: BoardFolder, index: Index, of_many: Wanted = Wanted.QUICKLY) -> Iterator[ScanBatch]:
    """Broken files are always read again: a permission that was mended may leave no other trace."""
    before, done = disk.stamp_of(folder.cards), 0
    if stale := _stale(folder, index):
        wanted = of_many if len(stale) > _FIRST_BATCH else Wanted.USUAL
        for found in _read_in_batches(folder, index, stale, wanted):
            yield ScanBatch(found, done := done + len(found), len(stale))
    index.remember("folder", before)


def add_texts(folder: BoardFolder, index: Index) -> Iterator[None]:
    """Those that `Wanted.TO_SHOW` left out, in steps. Several threads or processes may share the work."""
    last = ""
    while files := index.without_texts(last, _FIRST_BATCH):
        from kanban_desktop.store.index_rows import row_of

        rows = (row_of(folder, index, file, Wanted.QUICKLY) for file in files)
        # One that cannot be read just now is tried again at the next search.
        index.add_texts([row for row in rows if row and not row.summary.broken])
        last = files[-1]
        yield
