"""The SQLite index: a cache of what the card files say. It can be deleted at any time."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop.model.card import Assignee, Summary
from kanban_desktop.model.trail import Trail

# The number goes up with any change to the tables, to Summary or to how files are read.
FILE_NAME = "index-6.sqlite"
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS cards (
    file TEXT PRIMARY KEY, stamp TEXT, id TEXT, ending TEXT, lane TEXT, position REAL, summary TEXT
);
CREATE INDEX IF NOT EXISTS cards_by_ending ON cards (ending);
CREATE INDEX IF NOT EXISTS cards_by_lane ON cards (lane, position, id);
CREATE TABLE IF NOT EXISTS words (file TEXT PRIMARY KEY, text TEXT);
CREATE TABLE IF NOT EXISTS particulars (file TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS trails (file TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS first_seen (file TEXT PRIMARY KEY, source TEXT);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
PRAGMA user_version = 1;
"""


class Row(NamedTuple):
    summary: Summary
    stamp: str
    words: str = ""
    # The text of a card that has no journal yet, to tell later what was edited outside the app.
    source: str = ""
    particulars: str = "{}"
    trail: str = ""


def _summary(values: list[Any]) -> Summary:
    values[6:9] = values[6] and Assignee(*values[6]), tuple(values[7]), tuple(values[8])
    return Summary._make(values)


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


class Index:
    def __init__(self, path: Path, lock: Callable[[], AbstractContextManager[object]]) -> None:
        self._path, self._board_lock = path, lock
        self._guard = threading.RLock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        try:
            self._open()
        except sqlite3.DatabaseError as error:
            self.recover(error)

    def _open(self) -> None:
        self._db.close()
        self._db = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
        self._db.execute("PRAGMA synchronous = NORMAL")
        if not self._db.execute("PRAGMA user_version").fetchone()[0]:
            # SQLite refuses, rather than waits, when two processes switch to WAL at once.
            with self._board_lock():
                self._db.executescript(_SCHEMA)

    def recover(self, error: sqlite3.DatabaseError) -> None:
        """Start again empty: in a new file if it was damaged, in memory if the disk is full or read-only."""
        with self._guard:
            self._db.close()
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError, sqlite3.DatabaseError):
                    for ending in ("", "-wal", "-shm"):
                        Path(f"{self._path}{ending}").unlink(missing_ok=True)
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
        rows = self._rows(f"SELECT summary FROM cards {condition}", *values)
        return [_summary(json.loads(row[0])) for row in rows]

    def put(self, rows: Iterable[Row], gone: Iterable[str] = ()) -> None:
        with self._guard, self._db as db:
            for card, stamp, words, source, particulars, trail in rows:
                keys = (card.id, card.id[::-1].casefold(), card.column.casefold(), card.position)
                db.execute(
                    "REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (card.file, stamp, *keys, json.dumps(card)),
                )
                db.execute("REPLACE INTO words VALUES (?, ?)", (card.file, words))
                db.execute("REPLACE INTO particulars VALUES (?, ?)", (card.file, particulars))
                db.execute("REPLACE INTO trails VALUES (?, ?)", (card.file, trail))
                if source:
                    db.execute("INSERT OR IGNORE INTO first_seen VALUES (?, ?)", (card.file, source))
            for file in gone:
                for table in ("cards", "words", "particulars", "trails", "first_seen"):
                    db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))

    def stamps(self) -> dict[str, tuple[str, str]]:
        """file -> (id, stamp)"""
        return {
            file: (card_id, stamp) for file, card_id, stamp in self._rows("SELECT file, id, stamp FROM cards")
        }

    def all(self) -> list[Summary]:
        return self._summaries("")

    def ending_in(self, ending: str, limit: int) -> list[Summary]:
        """An exact id comes first."""
        start = ending[::-1].casefold()
        condition = "WHERE ending >= ? AND ending < ? ORDER BY ending LIMIT ?"
        return self._summaries(condition, start, start + "\U0010ffff", limit)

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

    def count(self, names: Sequence[str]) -> int:
        lanes = [name.casefold() for name in names]
        return int(self._rows(f"SELECT count(*) FROM cards WHERE lane IN ({_marks(lanes)})", *lanes)[0][0])

    def search(self, words: Sequence[str]) -> set[str]:
        condition = " AND ".join(["instr(text, ?)"] * len(words)) or "1"
        return {row[0] for row in self._rows(f"SELECT file FROM words WHERE {condition}", *words)}

    def particulars(self, file: str) -> dict[str, Any]:
        return next(
            (json.loads(row[0]) for row in self._rows("SELECT json FROM particulars WHERE file = ?", file)),
            {},
        )

    def trails(self) -> dict[str, Trail]:
        """By file."""
        return {file: Trail(*json.loads(text)) for file, text in self._rows("SELECT * FROM trails") if text}

    def first_seen(self, file: str) -> str:
        return next((row[0] for row in self._rows("SELECT source FROM first_seen WHERE file = ?", file)), "")

    def fact(self, name: str) -> str:
        return next((row[0] for row in self._rows("SELECT value FROM facts WHERE name = ?", name)), "")

    def remember(self, name: str, value: str) -> None:
        if self.fact(name) != value:
            with self._guard, self._db as db:
                db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))
