"""Durable submissions, many at once, beside raw SQLite commits."""

from __future__ import annotations

import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.errors import check
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import timed
from yarnsm import ResourceManager
from yarnsm.hosting import SQLiteStore

_CLIENTS = 32
_PRAGMAS = "locking_mode", "journal_mode", "synchronous", "fullfsync"


def run(quick: bool) -> Results:
    count, turns = (2 * _CLIENTS, 3) if quick else (16 * _CLIENTS, 5)
    same = store_pragmas()
    # A write-ahead log is as durable, and is SQLite at its fastest.
    peers = {"same pragmas": same, "write-ahead log": {**same, "journal_mode": "wal"}}
    yield (
        f"{count:,} submissions, each on disk before its call returns. SQLite "
        f"{sqlite3.sqlite_version} then commits the same rows one by one, already encoded. The "
        f"store has {', '.join(f'{name}={value}' for name, value in same.items())}. The ratios "
        f"depend on how long a sync takes in {tempfile.gettempdir()}; TMPDIR chooses another disk."
    )
    together, alone = [], []
    raw: dict[str, list[float]] = {name: [] for name in peers}
    for _ in range(turns):
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "together.db")
            together.append(count / submit(store, count, _CLIENTS))
            for name, pragmas in peers.items():
                raw[name].append(count / copy_by_commits(store, Path(folder, name), pragmas, count))
            alone.append(count / submit(Path(folder, "alone.db"), count, 1))
    yield Figure(f"yarnsm, {_CLIENTS} threads", together, "a second")
    yield Figure("yarnsm, one thread", alone, "a second")
    for name, rates in raw.items():
        yield Figure(f"raw commits, {name}", rates, "a second")
    for name, rates in raw.items():
        yield Figure(f"our time / SQLite's, {name}", ratios(rates, together), "x", at_most=2)
    yield Figure(
        "one thread's time / SQLite's, same pragmas", ratios(raw["same pragmas"], alone), "x"
    )


def store_pragmas() -> dict[str, object]:
    """Asked of a live store, so that the peer can't fall out of step with it."""
    with tempfile.TemporaryDirectory() as folder, closing(SQLiteStore(Path(folder, "db"))) as store:
        store.open()
        db = store._file.connection
        assert db is not None
        return {name: db.execute(f"PRAGMA {name}").fetchone()[0] for name in _PRAGMAS}


def submit(path: Path, count: int, clients: int) -> float:
    """The seconds that it takes."""
    with ResourceManager(store=SQLiteStore(path)) as rm, ThreadPoolExecutor(clients) as pool:

        def client(share: int) -> None:
            for _ in range(share):
                rm.submit("benchmark")

        seconds, _ = timed(lambda: list(pool.map(client, [count // clients] * clients)))
    with closing(SQLiteStore(path)) as store:
        check("applications in the store", len(store.open().applications), count)
    return seconds


def copy_by_commits(source: Path, target: Path, pragmas: dict[str, object], count: int) -> float:
    """The seconds that it takes to put a store's rows in a new database, with a commit for each."""
    with closing(sqlite3.connect(source)) as db:
        [(schema,)] = db.execute("SELECT sql FROM sqlite_master WHERE name = 'records'")
        rows = db.execute("SELECT * FROM records").fetchall()
    insert = f"INSERT INTO records VALUES ({', '.join('?' * len(rows[0]))})"
    with closing(sqlite3.connect(target, isolation_level=None)) as db:  # a transaction a row
        for name, value in pragmas.items():
            db.execute(f"PRAGMA {name} = {value}")
            check(name, db.execute(f"PRAGMA {name}").fetchone()[0], value)
        db.execute(schema)
        seconds, _ = timed(db.executemany, insert, rows)
        check("rows committed", db.execute("SELECT count(*) FROM records").fetchone()[0], count)
    return seconds
