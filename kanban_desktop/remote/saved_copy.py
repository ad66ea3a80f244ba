"""The last that a server said of a board, on this machine's disk. It is for looking at, and can be lost."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from kanban_desktop.model.address import Address
from kanban_desktop.model.card import Summary
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.ops import queries
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.remote import copy_files, wire
from kanban_desktop.remote.wire import BoardState

# No server has this life, so the first one that answers sends its whole board.
LIFE = "copy"
_TABLES = """
CREATE TABLE IF NOT EXISTS board (wire INTEGER, heard_at INTEGER, state TEXT);
CREATE TABLE IF NOT EXISTS summaries (file TEXT PRIMARY KEY, state TEXT);
CREATE TABLE IF NOT EXISTS details (file TEXT PRIMARY KEY, revision TEXT, detail TEXT);
"""
# What a file that is damaged, or of another release, raises.
UNUSABLE = (sqlite3.Error, OSError, ValueError, TypeError, LookupError, AttributeError)


class CopiedBoard(NamedTuple):
    state: BoardState
    heard_at: int


class SavedCopy:
    """Reading may be done from any thread, and writing from one at a time."""

    def __init__(self, address: Address, machine: str, token: str) -> None:
        self._address, self._machine = address, machine
        self._path = copy_files.path_of(address, machine, token)
        # What the file has, if this process wrote it.
        self._written: Mapping[str, Summary] | None = None

    def exists(self) -> bool:
        return self._path.is_file()

    def remove(self) -> None:
        """Also those that earlier tokens fetched."""
        self._written = None
        copy_files.remove(self._address.server, project=self._address.project, machine=self._machine)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        # Without the mode SQLite would make a missing file, and let everyone read it.
        with closing(sqlite3.connect(f"{self._path.absolute().as_uri()}?mode=rw", uri=True)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN")
            yield db

    @staticmethod
    def _is_of_this_release(db: sqlite3.Connection) -> bool:
        return db.execute("SELECT wire FROM board").fetchall() == [(wire.VERSION,)]

    def board(self) -> CopiedBoard | None:
        with suppress(*UNUSABLE), self._opened() as db:
            if self._is_of_this_release(db):
                heard_at, state = db.execute("SELECT heard_at, state FROM board").fetchone()
                rows = db.execute("SELECT state FROM summaries")
                cards = (wire.summary_of(json.loads(text)) for (text,) in rows)
                files: dict[str, Summary | None] = {card.file: card for card in cards}
                return CopiedBoard(replace(wire.state_of(json.loads(state)), files=files), int(heard_at))
        return None

    def detail(self, card: Summary) -> CardDetail | None:
        """Only if it is of the same state of the card."""
        with suppress(*UNUSABLE), self._opened() as db:
            query = "SELECT detail FROM details WHERE file = ? AND revision = ?"
            if row := db.execute(query, [card.file, str(card.revision)]).fetchone():
                found: CardDetail = wire.result_of(queries.show, json.loads(row[0]))
                return found
        return None

    def detail_revisions(self) -> dict[str, int]:
        with suppress(*UNUSABLE), self._opened() as db:
            return {file: int(number) for file, number in db.execute("SELECT file, revision FROM details")}
        return {}

    def save(self, board: Snapshot, heard_at: int, details: Mapping[str, CardDetail]) -> None:
        """Raises one of UNUSABLE if not even a new file can be written."""
        try:
            self._update(board, heard_at, details)
        except UNUSABLE:
            self.remove()
            self._create()
            self._update(board, heard_at, details)

    def _create(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        with self._opened() as db:
            db.executescript(_TABLES)
            db.execute("INSERT INTO board (wire) VALUES (?)", [wire.VERSION])

    def _update(self, board: Snapshot, heard_at: int, details: Mapping[str, CardDetail]) -> None:
        with self._opened() as db:
            if not self._is_of_this_release(db):
                raise ValueError("another release wrote it")
            if (old := self._written) is None:
                old = {}
                db.execute("DELETE FROM summaries")
            changed = (card for file, card in board.files.items() if old.get(file) is not card)
            db.executemany(
                "REPLACE INTO summaries VALUES (?, ?)",
                ((card.file, wire.dumps(wire.to_send(card))) for card in changed),
            )
            gone = [(file,) for file in old.keys() - board.files.keys()]
            db.executemany("DELETE FROM summaries WHERE file = ?", gone)
            for file, detail in details.items():
                row = [file, str(detail.summary.revision), wire.dumps(wire.to_send(detail))]
                db.execute("REPLACE INTO details VALUES (?, ?, ?)", row)
            db.execute("DELETE FROM details WHERE file NOT IN (SELECT file FROM summaries)")
            state = BoardState(LIFE, 0, True, {}, board.columns, dict(board.leases), "")
            db.execute("UPDATE board SET heard_at = ?, state = ?", [heard_at, wire.dumps(state)])
        self._written = board.files
