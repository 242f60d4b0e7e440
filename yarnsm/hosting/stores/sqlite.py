"""A state store in one SQLite file.

A row holds one stored record as JSON, with a checksum, since SQLite itself does not notice a
changed byte. The file's `user_version` is the format's version.

It uses the rollback journal, so the file alone holds every commit. A write-ahead log would save a
sync, but SQLite takes damage there for the log's end, and drops the later commits in silence.
"""

from __future__ import annotations

import json
import os
import sqlite3
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from yarnsm.hosting.errors import StoreError
from yarnsm.hosting.stores.base import Change, Snapshot
from yarnsm.lifecycles.effects import DeleteApplication, DeleteAttempt, SaveApplication
from yarnsm.records import RecordError, StoredApplication, StoredAttempt, plain

FORMAT_VERSION = 1

_HEADER = struct.Struct(">16s44xi4x4s")  # SQLite's own mark, user_version and application_id
_SQLITE, _YARNSM = b"SQLite format 3\0", b"ysm1"
_APPLICATION_ITSELF = -1  # in the column that otherwise numbers its attempts
_MARKS = (
    f"PRAGMA application_id = {int.from_bytes(_YARNSM)}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_TABLES = (  # their very text is part of the format
    "CREATE TABLE epoch (number INTEGER NOT NULL, checksum INTEGER NOT NULL)",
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
    """A missing or empty file is a new store. An empty PATH-lock stays beside it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if path == ":memory:":
            raise StoreError('":memory:" would be a file of that name; use MemoryStore')
        self.path = Path(os.path.realpath(path))
        self._db: sqlite3.Connection | None = None
        self._held = ExitStack()

    def open(self) -> Snapshot:
        # A process loses its locks on a file once it closes any handle to it, as it does in making
        # a backup. Hence a lock on a second file, which nobody has a reason to open.
        lock = self.path.with_name(self.path.name + "-lock")
        with self._explained(), ExitStack() as held:
            if not lock.exists():  # leave nothing beside a file that isn't ours
                self._check_header()
            holder = held.enter_context(_connect(lock))
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            self._check_header()
            db = held.enter_context(_connect(self.path))
            snapshot = self._take_over(db)
            self._file = self.path.stat()
            self._db, self._held = db, held.pop_all()
        return snapshot

    def write(self, changes: Sequence[Change]) -> None:
        if self._db is None:
            raise StoreError(f"{self.path}: the store is not open")
        with self._explained(), self._db as db:
            if not (self.path.exists() and os.path.samestat(self._file, self.path.stat())):
                raise StoreError(f"{self.path}: the store was removed or replaced while in use")
            db.execute("BEGIN")
            for change in changes:
                db.execute(*_statement(change))

    def close(self) -> None:
        self._db = None
        self._held.close()

    def _check_header(self) -> None:
        """Before SQLite sees the file, since it tidies up any database that it opens."""
        with open(self.path, "rb", opener=_open_or_create) as file:
            header = file.read(_HEADER.size)
        if not header:
            return
        mark, version, owner = _HEADER.unpack(header.ljust(_HEADER.size))
        if (mark, owner) != (_SQLITE, _YARNSM):
            raise StoreError(
                f"{self.path}: this is not a yarnsm state store, or its header is damaged"
            )
        if version != FORMAT_VERSION:
            raise StoreError(
                f"{self.path}: the store has format version {version}, and this yarnsm reads "
                f"{FORMAT_VERSION}; upgrade yarnsm"
            )

    def _take_over(self, db: sqlite3.Connection) -> Snapshot:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")
        with db:
            db.execute("BEGIN EXCLUSIVE")  # this undoes a commit that a crash cut short
            if self.path.stat().st_size:
                snapshot = self._read(db)
            else:
                snapshot = Snapshot(0)
                for statement in (*_MARKS, *_TABLES):
                    db.execute(statement)
            db.execute("DELETE FROM epoch")
            db.execute("INSERT INTO epoch VALUES (?, ?)", _epoch_row(snapshot.epoch))
        return snapshot

    def _read(self, db: sqlite3.Connection) -> Snapshot:
        (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise self._damaged(" ".join(verdict.split()))
        if not {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master")} >= set(_TABLES):
            raise self._damaged("its tables have been changed")
        last = db.execute("SELECT number, checksum FROM epoch").fetchone()
        if last is None or last != _epoch_row(last[0]):
            raise self._damaged("its epoch fails its checksum")
        applications, attempts = [], []
        rows = db.execute("SELECT application, attempt, body, checksum FROM records")
        for app_id, attempt, body, checksum in rows:
            if not isinstance(body, bytes) or _checksum(app_id, attempt, body) != checksum:
                raise self._damaged(f"a record of {app_id!r} fails its checksum")
            if attempt == _APPLICATION_ITSELF:
                applications.append(plain.load_fields(StoredApplication, json.loads(body)))
            else:
                attempts.append(plain.load_fields(StoredAttempt, json.loads(body)))
        return Snapshot(last[0] + 1, applications, attempts)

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
        except UnicodeDecodeError as error:
            raise self._damaged(str(error)) from error
        except OSError as error:
            raise StoreError(f"{self.path}: {error.strerror}") from error
        except RecordError as error:
            raise StoreError(f"{self.path}: {error}") from error


def _open_or_create(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)  # launch contexts can hold secrets


def _connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False))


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


def _epoch_row(epoch: int) -> tuple[int, int]:
    return epoch, _checksum("epoch", epoch, b"")
