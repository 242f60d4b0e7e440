"""A state store in one SQLite file.

A row holds one stored record as JSON, with a checksum, since SQLite itself does not notice a
changed byte. The file's `user_version` is the format's version.
"""

from __future__ import annotations

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from yarnsm.hosting.errors import StoreError
from yarnsm.hosting.stores.base import Change, Snapshot
from yarnsm.lifecycles.effects import DeleteApplication, DeleteAttempt, SaveApplication
from yarnsm.records import RecordError, StoredApplication, StoredAttempt, plain

FORMAT_VERSION = 1

_APPLICATION_ID = int.from_bytes(b"ysm1")
_APPLICATION_ITSELF = -1  # in the column that otherwise numbers its attempts
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    "CREATE TABLE epochs (opened INTEGER NOT NULL)",
    "INSERT INTO epochs VALUES (0)",
    """CREATE TABLE records (
        application TEXT NOT NULL,
        attempt INTEGER NOT NULL,
        body BLOB NOT NULL,
        checksum INTEGER NOT NULL,
        PRIMARY KEY (application, attempt)
    ) WITHOUT ROWID""",
)
_encode = json.JSONEncoder(separators=(",", ":")).encode


class SQLiteStore:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._db: sqlite3.Connection | None = None

    def open(self) -> Snapshot:
        with self._explained():
            if self.path.with_name(self.path.name + "-wal").exists():
                # A writer folds this log into the file even when it only reads, so look first.
                with closing(self._connect("ro")) as reader:
                    self._read(reader)
            elif not self.path.exists():  # launch contexts can hold secrets
                self.path.touch(mode=0o600)
            db = self._connect("rw")
            try:
                snapshot = self._take_over(db)
            except BaseException:
                db.close()
                raise
        self._db = db
        return snapshot

    def write(self, changes: Sequence[Change]) -> None:
        if self._db is None:
            raise StoreError(f"{self.path}: the store is not open")
        with self._explained(), self._db as db:
            db.execute("BEGIN")
            for change in changes:
                db.execute(*_statement(change))

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _connect(self, mode: str) -> sqlite3.Connection:
        uri = f"{self.path.as_uri()}?mode={mode}"
        return sqlite3.connect(
            uri, uri=True, timeout=0, isolation_level=None, check_same_thread=False
        )

    def _take_over(self, db: sqlite3.Connection) -> Snapshot:
        db.execute(
            "PRAGMA locking_mode = EXCLUSIVE"
        )  # held until the process ends, however it does
        snapshot = self._read(db)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")
        with db:
            db.execute("BEGIN EXCLUSIVE")
            for statement in _SCHEMA if snapshot is None else ():
                db.execute(statement)
            db.execute("UPDATE epochs SET opened = opened + 1")
        return snapshot or Snapshot(0)

    def _read(self, db: sqlite3.Connection) -> Snapshot | None:
        """All that is stored, or None for a new file."""

        def value(query: str) -> object:
            return (db.execute(query).fetchone() or [None])[0]

        if value("PRAGMA application_id") != _APPLICATION_ID:
            if value("SELECT count(*) FROM sqlite_master"):
                raise StoreError(f"{self.path}: this is a database, but not a yarnsm state store")
            return None
        if (version := value("PRAGMA user_version")) != FORMAT_VERSION:
            raise StoreError(
                f"{self.path}: the store has format version {version}, and this yarnsm reads "
                f"{FORMAT_VERSION}; upgrade yarnsm"
            )
        if (verdict := value("PRAGMA integrity_check(1)")) != "ok":
            raise self._damaged(str(verdict))
        if not isinstance(epoch := value("SELECT opened FROM epochs"), int):
            raise self._damaged("its epoch is missing")
        applications, attempts = [], []
        for app_id, attempt, body, checksum in db.execute("SELECT * FROM records"):
            if not isinstance(body, bytes) or _checksum(app_id, attempt, body) != checksum:
                raise self._damaged(f"a record of {app_id} fails its checksum")
            if attempt == _APPLICATION_ITSELF:
                applications.append(plain.load_fields(StoredApplication, json.loads(body)))
            else:
                attempts.append(plain.load_fields(StoredAttempt, json.loads(body)))
        return Snapshot(epoch, applications, attempts)

    def _damaged(self, how: str) -> StoreError:
        return StoreError(f"{self.path}: the store is damaged, and was left as it is: {how}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise StoreError(f"{self.path}: another writer is using the store") from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged(str(error)) from error
            raise StoreError(f"{self.path}: {error}") from error
        except (OSError, RecordError, UnicodeDecodeError) as error:
            raise StoreError(f"{self.path}: {error}") from error


def _statement(change: Change) -> tuple[str, tuple[object, ...]]:
    if isinstance(change, DeleteApplication):
        return "DELETE FROM records WHERE application = ?", (str(change.id),)
    if isinstance(change, SaveApplication):
        key = str(change.id), _APPLICATION_ITSELF
    else:
        key = str(change.id.application_id), change.id.attempt_id
    if isinstance(change, DeleteAttempt):
        return "DELETE FROM records WHERE application = ? AND attempt = ?", key
    body = _encode(plain.dump_fields(change.stored)).encode()
    return "REPLACE INTO records VALUES (?, ?, ?, ?)", (*key, body, _checksum(*key, body))


def _checksum(app_id: str, attempt: int, body: bytes) -> int:
    return zlib.crc32(f"{app_id} {attempt} ".encode() + body)
