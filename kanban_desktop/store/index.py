"""The SQLite index: a cache of what the card files say. It can be deleted at any time."""

import json
import sqlite3
import sys
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop import held_files
from kanban_desktop.model import message
from kanban_desktop.model.card import FIELDS, SUMMARY_FIELDS, Assignee, Summary
from kanban_desktop.model.journal_facts import JournalFacts
from kanban_desktop.model.vocabulary import AssigneeKind
from kanban_desktop.store.kept_texts import KeptTexts

# About 60 MB of text. A larger board is searched on the disk.
_MOST_CARDS_KEPT = 20_000
# An older SQLite takes 999 values in a statement.
_ROWS_AT_ONCE = 110
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS cards (
    file TEXT PRIMARY KEY, stamp TEXT, id TEXT, ending TEXT, lane TEXT, position REAL, parent TEXT,
    moved_at INTEGER, summary TEXT
);
CREATE INDEX IF NOT EXISTS cards_by_ending ON cards (ending);
CREATE INDEX IF NOT EXISTS cards_by_lane ON cards (lane, position, id);
CREATE INDEX IF NOT EXISTS cards_by_move ON cards (lane, moved_at);
CREATE INDEX IF NOT EXISTS cards_by_parent ON cards (parent) WHERE parent IS NOT NULL;
CREATE TABLE IF NOT EXISTS words (file TEXT PRIMARY KEY, text BLOB);
CREATE INDEX IF NOT EXISTS words_to_come ON words (file) WHERE text IS NULL;
CREATE TABLE IF NOT EXISTS histories (file TEXT PRIMARY KEY, metrics TEXT, history TEXT);
CREATE TABLE IF NOT EXISTS first_seen (file TEXT PRIMARY KEY, source TEXT);
CREATE TABLE IF NOT EXISTS digests (card TEXT PRIMARY KEY, stamp TEXT, digest TEXT);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
PRAGMA user_version = 1;
"""
# Raise it when the same card files would give other rows. A change to the tables, the declared fields or
# the fields of a journal's facts needs no raise, since it changes the checksum.
_READER_VERSION = 14
_SHAPE = [
    _SCHEMA,
    JournalFacts._fields,
    [
        (spec.name, str(spec.type), spec.header_key, spec.task_key)
        for spec in (*SUMMARY_FIELDS.values(), *FIELDS.values())
    ],
]
FILE_NAME = f"index-{_READER_VERSION}-{zlib.crc32(repr(_SHAPE).encode()):08x}.sqlite"


class IndexRow(NamedTuple):
    summary: Summary
    stamp: str
    # In folded case. None until `add_texts`.
    words: bytes | None = None
    # The text of a card that has no journal yet, to tell later what was edited outside the app.
    source: str = ""
    # Both are JSON. A large scan leaves the metrics until a list asks for them.
    metrics: str = ""
    # Empty with no journal. None for a long journal that was not read, until Insights asks for it.
    history: str | None = ""


@lru_cache(maxsize=1000)
def _assignee(kind: str, name: str) -> Assignee:
    return Assignee(AssigneeKind(kind), name)


_SPECS = list(SUMMARY_FIELDS.values())
_COLUMN, _ASSIGNEE = (list(SUMMARY_FIELDS).index(name) for name in ("column", "assignee"))
_TUPLES = [place for place, spec in enumerate(_SPECS) if spec.default == ()]
_ENUMS = [place for place, spec in enumerate(_SPECS) if spec.enum]
_tuples_of = itemgetter(*_TUPLES)
_PLAIN_TYPES = {str, int, float, bool, tuple, Assignee, type(None)}
_encode = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def _encoded(card: Any) -> str:
    """A Summary's values in order, and then the templates of the messages among them."""
    has_messages = not _PLAIN_TYPES.issuperset(map(type, card)) or any(_tuples_of(card))
    return _encode([card, message.located_templates(card) if has_messages else []])


def _summary(stored: list[Any]) -> Summary:
    values, templates = stored
    values[_COLUMN] = sys.intern(values[_COLUMN])
    if values[_ASSIGNEE]:
        values[_ASSIGNEE] = _assignee(*values[_ASSIGNEE])
    for place in _TUPLES:
        values[place] = tuple(values[place])
    for place in _ENUMS:
        if values[place]:
            values[place] = _SPECS[place].member(values[place])
    if templates:
        message.with_located_templates(values, templates)
    return Summary._make(values)


def _keys(card: Summary) -> tuple[str, str, str, float, str | None, int]:
    # A card's file can give any number, and SQLite has 64 bits.
    moved_at = min(max(card.moved_at, 0), 2**62)
    return (
        card.id,
        card.id[::-1].casefold(),
        card.column.casefold(),
        card.position,
        card.parent or None,
        moved_at,
    )


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


class Index:
    def __init__(self, path: Path, lock: Callable[[], AbstractContextManager[object]]) -> None:
        self._path, self._board_lock = path, lock
        self._guard = threading.RLock()
        self._kept: KeptTexts | None = None
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            self.recover(error)

    def _open(self) -> None:
        self._db.close()
        self._db = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
        self._db.execute("PRAGMA synchronous = NORMAL")
        # Each checkpoint waits for the disk twice, which would add up in a first scan.
        self._db.execute("PRAGMA wal_autocheckpoint = 6000")
        if not self._db.execute("PRAGMA user_version").fetchone()[0]:
            # SQLite refuses, rather than waits, when two processes switch to WAL at once.
            with self._board_lock():
                self._db.executescript(_SCHEMA)

    def recover(self, error: sqlite3.DatabaseError) -> None:
        """Start again empty: in a new file if it was damaged, in memory if the disk is full or read-only."""
        with self._guard:
            self._kept = None
            self._db.close()
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError, sqlite3.DatabaseError):
                    for ending in ("", "-wal", "-shm"):
                        held_files.remove(Path(f"{self._path}{ending}"), missing_ok=True)
                    self._open()
                    return
                self._db.close()
            self._db = sqlite3.connect(":memory:", check_same_thread=False)
            self._db.executescript(_SCHEMA)

    def close(self) -> None:
        with self._guard:
            self._db.close()

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._guard:
            return self._db.execute(query, values).fetchall()

    def _summaries(self, condition: str, *values: object) -> list[Summary]:
        texts = [row[0] for row in self._rows(f"SELECT summary FROM cards {condition}", *values)]
        # Many at a time is quicker. All at once would keep the window's thread waiting.
        batches = (",".join(texts[start : start + 1000]) for start in range(0, len(texts), 1000))
        return [_summary(one) for batch in batches for one in json.loads(f"[{batch}]")]

    def put(self, rows: Sequence[IndexRow], gone: Sequence[str] = ()) -> None:
        files = {row.summary.file: row for row in rows}.items()
        words = [(file, row.words) for file, row in files]
        statements: dict[str, list[Any]] = {
            "REPLACE INTO cards": [
                (file, row.stamp, *_keys(row.summary), _encoded(row.summary)) for file, row in files
            ],
            "REPLACE INTO words": words,
            "REPLACE INTO histories": [(file, row.metrics, row.history) for file, row in files],
            "INSERT OR IGNORE INTO first_seen": [(file, row.source) for file, row in files if row.source],
        }
        with self._guard, self._db as db:
            for statement, values in statements.items():
                # A third quicker than `executemany`, and other threads run meanwhile.
                for start in range(0, len(values), _ROWS_AT_ONCE):
                    some = values[start : start + _ROWS_AT_ONCE]
                    marks = ", ".join([f"({_marks(some[0])})"] * len(some))
                    db.execute(f"{statement} VALUES {marks}", list(chain.from_iterable(some)))
            for table in ("cards", "words", "histories", "first_seen") if gone else ():
                db.executemany(f"DELETE FROM {table} WHERE file = ?", [(file,) for file in gone])
            if self._kept and (rows or gone):
                self._kept.update(((file, text or b"") for file, text in words), gone)

    def stamps(self) -> list[tuple[str, str, str]]:
        """Each card's file, id and stamp."""
        return self._rows("SELECT file, id, stamp FROM cards")

    def version(self) -> int:
        """Changes when another connection writes."""
        return int(self._rows("PRAGMA data_version")[0][0])

    def stamped(self, file: str) -> tuple[Summary | None, str]:
        rows = self._rows("SELECT summary, stamp FROM cards WHERE file = ?", file)
        return next(((_summary(json.loads(summary)), stamp) for summary, stamp in rows), (None, ""))

    def all(self) -> list[Summary]:
        return self._summaries("")

    def ending_in(self, ending: str, limit: int) -> list[Summary]:
        """An exact id comes first."""
        start = ending[::-1].casefold()
        condition = "WHERE ending >= ? AND ending < ? ORDER BY ending LIMIT ?"
        return self._summaries(condition, start, start + "\U0010ffff", limit)

    def with_parent(self, names: Sequence[str]) -> list[Summary]:
        return self._summaries(f"WHERE parent IN ({_marks(names)}) ORDER BY position, id", *names)

    def in_lane(
        self, names: Sequence[str], *, start: float | None = None, upward: bool = False, limit: int = -1
    ) -> list[Summary]:
        """The cards whose `column` is one of `names`, from the position `start` down or up."""
        order, compare = ("DESC", "<=") if upward else ("ASC", ">=")
        start = start if start is not None else float("inf" if upward else "-inf")
        condition = f"WHERE lane = ? AND position {compare} ? ORDER BY position {order}, id {order} LIMIT ?"
        # One query for each name lets SQLite stop after `limit` rows of its index.
        lanes = {name.casefold() for name in names}
        found = [card for lane in lanes for card in self._summaries(condition, lane, start, limit)]
        found.sort(key=lambda card: (card.position, card.id), reverse=upward)
        return found if limit < 0 else found[:limit]

    def last_moved(self, names: Sequence[str], limit: int) -> list[Summary]:
        """The newest cards under each of these names."""
        condition = "WHERE lane = ? ORDER BY moved_at DESC, position, id LIMIT ?"
        lanes = {name.casefold() for name in names}
        return [card for lane in lanes for card in self._summaries(condition, lane, limit)]

    def count(self, names: Sequence[str]) -> int:
        lanes = [name.casefold() for name in names]
        return int(self._rows(f"SELECT count(*) FROM cards WHERE lane IN ({_marks(lanes)})", *lanes)[0][0])

    def _kept_texts(self) -> KeptTexts | None:
        version = self.version()
        if not self._kept or self._kept.version != version:
            self._kept = None
            if self._rows("SELECT count(*) FROM words")[0][0] <= _MOST_CARDS_KEPT:
                texts = self._rows("SELECT file, text FROM words WHERE text IS NOT NULL")
                self._kept = KeptTexts(texts, version)
        return self._kept

    def search(self, words: Sequence[str], *, again: bool = False) -> set[str]:
        """`again` says that the next keystroke will search too, so the texts are worth keeping in memory."""
        with self._guard:
            if again and (kept := self._kept_texts()):
                return kept.search([word.encode() for word in words])
        condition = " AND ".join(["instr(text, ?)"] * len(words)) or "1"
        # One row is quicker than thousands, and no file's name has a slash.
        query = f"SELECT group_concat(file, '/') FROM words WHERE {condition}"
        [(files,)] = self._rows(query, *map(str.encode, words))
        return set(files.split("/")) if files else set()

    def metrics(self, files: Sequence[str]) -> dict[str, bytes]:
        """As JSON in UTF-8, for those of the files that have them."""
        wanted = "file IN (SELECT value FROM json_each(?)) AND metrics != ''"
        query = f"SELECT file, CAST(metrics AS BLOB) FROM histories WHERE {wanted}"
        return dict(self._rows(query, json.dumps(files)))

    def histories(self) -> dict[str, str | None]:
        """By file, as in `IndexRow`."""
        return dict(self._rows("SELECT file, history FROM histories WHERE history IS NOT ''"))

    def digest(self, card_id: str, stamp: str) -> str:
        rows = self._rows("SELECT digest FROM digests WHERE card = ? AND stamp = ?", card_id, stamp)
        return rows[0][0] if rows else ""

    def keep_digest(self, card_id: str, stamp: str, digest: str) -> None:
        with self._guard, self._db as db:
            db.execute("REPLACE INTO digests VALUES (?, ?, ?)", (card_id, stamp, digest))

    def forget_digests(self) -> None:
        with self._guard, self._db as db:
            db.execute("DELETE FROM digests")

    def first_seen(self, file: str) -> str:
        return next((row[0] for row in self._rows("SELECT source FROM first_seen WHERE file = ?", file)), "")

    def without_texts(self, after: str, limit: int) -> list[str]:
        query = "SELECT file FROM words WHERE text IS NULL AND file > ? ORDER BY file LIMIT ?"
        return [file for (file,) in self._rows(query, after, limit)]

    def add_texts(self, rows: Sequence[IndexRow]) -> None:
        """It replaces none that is there, and keeps no source of a file that has changed since its row."""
        words = "UPDATE words SET text = ? WHERE file = ? AND text IS NULL"
        sources = "INSERT OR IGNORE INTO first_seen SELECT file, ? FROM cards WHERE file = ? AND stamp = ?"
        with self._guard, self._db as db:
            db.executemany(words, [(row.words, row.summary.file) for row in rows])
            db.executemany(sources, [(row.source, row.summary.file, row.stamp) for row in rows if row.source])
            self._kept = None

    def fact(self, name: str) -> str:
        return next((row[0] for row in self._rows("SELECT value FROM facts WHERE name = ?", name)), "")

    def remember(self, name: str, value: str) -> None:
        if self.fact(name) != value:
            with self._guard, self._db as db:
                db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))
