"""A PostgreSQL server of the tests' own, in a temporary folder and on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.ports import find_ports

PASSWORD = "not-for-logs"


class DatabaseServer:
    def __init__(self, programs, folder, durable):
        self._programs, self._folder = programs, folder
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to be root
        self._numbers = itertools.count()
        (self.port,) = find_ports(1)
        (folder / "password").write_text(PASSWORD)
        if self._user:
            for path in folder, folder / "password":
                shutil.chown(path, self._user)
        options = "--no-sync --no-locale -E UTF8 -U yarnsm -A scram-sha-256 --pwfile password"
        self._run("initdb", *options.split())
        with (folder / "data" / "postgresql.conf").open("a") as conf:
            conf.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\n")
            conf.write(f"unix_socket_directories = ''\nfsync = {durable}\n")

    def start(self):
        self._run("pg_ctl", "start", "--log", "log")

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--mode", mode)

    def url(self, database):
        return f"postgresql://yarnsm:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    @contextmanager
    def database(self):
        """Yield the URL of a new database."""
        name = f"test{next(self._numbers)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name}")
        yield self.url(name)
        sql(self.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True
        )


@contextmanager
def running(durable=False):
    pytest.importorskip("psycopg", reason="needs psycopg: make .venv/has-postgresql")
    debian = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not (initdb := shutil.which("initdb") or debian):
        pytest.skip("needs PostgreSQL's initdb and pg_ctl: apt install postgresql")
    # Not pytest's folder, which another user may not enter.
    with tempfile.TemporaryDirectory(prefix="yarnsm-postgresql-") as folder:
        server = DatabaseServer(Path(initdb).resolve().parent, Path(folder), durable)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def sql(url, statements):
    """Run these on a connection of their own, and return the rows of the first."""
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statements)
        return cursor.fetchall() if cursor.description else None
