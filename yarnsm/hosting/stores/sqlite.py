"""A state store in one SQLite file."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Sequence

from yarnsm.hosting.errors import StoreError
from yarnsm.hosting.stores import rows
from yarnsm.hosting.stores.base import Change, Snapshot
from yarnsm.hosting.stores.database import Database, Format
from yarnsm.hosting.stores.urls import is_postgresql

_VERSION_1 = (
    "CREATE TABLE epoch (number INTEGER NOT NULL, checksum INTEGER NOT NULL)",
    """CREATE TABLE records (
        application TEXT NOT NULL,
        attempt INTEGER NOT NULL,
        body BLOB NOT NULL,
        checksum INTEGER NOT NULL,
        PRIMARY KEY (application, attempt)
    ) WITHOUT ROWID""",
)
_VERSION_2 = (
    """CREATE TABLE extensions (
        application TEXT NOT NULL,
        entity TEXT NOT NULL,
        body BLOB NOT NULL,
        checksum INTEGER NOT NULL,
        PRIMARY KEY (application, entity)
    ) WITHOUT ROWID""",
)
_VERSION_3 = (
    """CREATE TABLE named_values (
        name TEXT NOT NULL PRIMARY KEY,
        body BLOB NOT NULL,
        checksum INTEGER NOT NULL
    ) WITHOUT ROWID""",
)
_FORMAT = Format("state store", b"ysm1", (_VERSION_1, _VERSION_2, _VERSION_3))


class SQLiteStore:
    """A state store in a SQLite file, which is made if it is missing or empty."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if path == ":memory:":
            raise StoreError('":memory:" would be a file of that name; use MemoryStore')
        if is_postgresql(path):
            raise StoreError("a PostgreSQL URL is not a file's name; use PostgreSQLStore")
        self._file = Database(path, _FORMAT)
        self.path = self._file.path

    def open(self) -> Snapshot:
        """Become the only writer, count one more epoch, and return all that is stored."""
        with self._file.opening() as db:
            snapshot = self._read(db) if self._file.existed else Snapshot(0, (), (), (), {})
            db.execute("DELETE FROM epoch")
            db.execute("INSERT INTO epoch VALUES (?, ?)", rows.epoch(snapshot.epoch))
        return snapshot

    def write(self, changes: Sequence[Change]) -> None:
        """Commit all of these, or none."""
        with self._file.transaction() as db:
            for edit in rows.edits(changes):
                db.execute(*(edit.addition("REPLACE") if edit.contents else edit.deletion()))

    def close(self) -> None:
        """Release the file."""
        self._file.close()

    def _read(self, db: sqlite3.Connection) -> Snapshot:
        self._file.check_integrity(db)
        return rows.snapshot(self._file, lambda table: db.execute(f"SELECT * FROM {table}"))
