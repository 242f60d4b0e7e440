"""Who holds a PostgreSQL store when its writer, the network or the database fails."""

import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from tests.database_server import running, sql
from yarnsm import ResourceManager
from yarnsm.hosting import PostgreSQLStore, SaveValue, StoreError

pytestmark = pytest.mark.slow

posix = pytest.mark.skipif(os.name != "posix", reason="needs SIGSTOP")
HOLDER = "SELECT pid FROM pg_stat_activity WHERE application_name = 'yarnsm'"


@pytest.fixture
def store(postgresql):
    with closing(PostgreSQLStore(postgresql)) as store:
        yield store


def take_over(store):
    deadline = time.monotonic() + 60
    while True:
        try:
            return store.open()
        except StoreError as error:
            if "another writer" not in str(error) or time.monotonic() > deadline:
                raise
        time.sleep(0.05)


@contextmanager
def paused_writer(url, place):
    command = [sys.executable, Path(__file__).with_name("pausing.py"), url, place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        try:
            assert os.WIFSTOPPED(os.waitpid(writer.pid, os.WUNTRACED)[1])
            yield writer
        finally:
            writer.kill()


class Link(threading.Thread):
    """Carries one connection to the database. It drops all that goes to a side in `deaf`."""

    def __init__(self, url, port):
        super().__init__(daemon=True)
        self._listener, self._port = socket.create_server(("127.0.0.1", 0)), port
        self.url = url.replace(f":{port}/", f":{self._listener.getsockname()[1]}/")
        self.deaf, self._done = set(), False
        self.start()

    def run(self):
        with (
            self._listener,
            self._listener.accept()[0] as client,
            socket.create_connection(("127.0.0.1", self._port)) as database,
        ):
            routes = {client: (database, "database"), database: (client, "client")}
            while not self._done:
                for source in select.select(list(routes), [], [], 0.05)[0]:
                    target, name = routes[source]
                    with suppress(OSError):
                        if not (data := source.recv(65536)):
                            del routes[source]  # and the other side is not told
                        elif name not in self.deaf:
                            target.sendall(data)

    def close(self):
        self._done = True
        self.join()


def test_it_is_held_from_open_until_close(store):
    assert not store.is_held
    store.open()
    assert store.is_held
    store.close()
    assert not store.is_held


@posix
def test_a_killed_writer_is_replaced_and_its_open_transaction_undone(store, postgresql):
    with paused_writer(postgresql, "in a transaction") as writer:
        writer.kill()
        assert take_over(store).values == {"acknowledged": "1"}


@posix
@pytest.mark.parametrize("place", ["idle", "in a transaction", "sending", "receiving"])
def test_a_paused_writer_is_replaced_knows_it_and_is_fenced(store, postgresql, place):
    with paused_writer(postgresql, place) as writer:
        take_over(store)
        store.write([SaveValue("late", "2")])
        writer.send_signal(signal.SIGCONT)
        belief, error = writer.communicate(timeout=60)[0].splitlines()
    assert belief == "not held"
    assert "lock was lost" in error
    store.close()
    assert store.open().values == {"acknowledged": "1", "late": "2"}


def test_a_writer_that_is_cut_off_gives_up_before_another_takes_over(
    store, postgresql, postgresql_server
):
    link = Link(postgresql, postgresql_server.port)
    with closing(link), closing(PostgreSQLStore(link.url)) as first:
        first.open()
        link.deaf = {"client", "database"}
        take_over(store)
        assert not first.is_held
        link.deaf = set()
        with pytest.raises(StoreError, match="nothing was heard"):
            first.write([SaveValue("late", "1")])
        assert not first.is_held


def test_the_database_fences_a_writer_that_still_believes_in_its_lock(
    store, postgresql, postgresql_server
):
    link = Link(postgresql, postgresql_server.port)
    with closing(link), closing(PostgreSQLStore(link.url)) as first:
        first.open()
        link.deaf = {"client"}
        sql(postgresql, f"SELECT pg_terminate_backend(pid) FROM ({HOLDER}) AS holder")
        take_over(store)
        with pytest.raises(StoreError, match="lock was lost"):
            first.write([SaveValue("late", "1")])
    store.close()
    assert store.open().values == {}


@posix
def test_a_database_that_stops_answering_fails_the_write(store, postgresql):
    with ResourceManager(store=store) as rm:
        app_id = rm.submit("acknowledged")
        [(backend,)] = sql(postgresql, f"{HOLDER} AND datname = current_database()")
        os.kill(backend, signal.SIGSTOP)
        try:
            with pytest.raises(StoreError, match="nothing was heard"):
                rm.submit("unanswered")
        finally:
            os.kill(backend, signal.SIGCONT)
        assert not store.is_held
    assert take_over(store).applications[0].id == app_id


def test_after_a_database_restarts_nothing_is_written_until_the_store_is_opened_again():
    with running() as server, closing(PostgreSQLStore(server.url("postgres"))) as store:
        for mode in "fast", "immediate":
            store.open()
            store.write([SaveValue(mode, "1")])
            server.stop(mode)
            server.start()
            for _ in range(2):
                with pytest.raises(StoreError, match="lock was lost"):
                    store.write([SaveValue("late", "1")])
                assert not store.is_held
        snapshot = store.open()
        assert (snapshot.epoch, snapshot.values) == (2, {"fast": "1", "immediate": "1"})


def test_a_busy_writer_keeps_the_store_even_within_a_transaction(store, postgresql):
    def spin():
        while time.monotonic() < until:
            pass

    def slow_changes():
        yield from (SaveValue("large", "1" * 2**19), SaveValue("small", "1"))
        spin()

    store.open()
    until = time.monotonic() + 4
    (other := threading.Thread(target=spin)).start()
    store.write(slow_changes())
    other.join()
    assert store.is_held
    with pytest.raises(StoreError, match="another writer"):
        PostgreSQLStore(postgresql).open()


def test_slow_calls_that_together_outlast_the_lease_do_not_lose_it(store):
    store.open()
    for _ in range(2):
        store._schema.query("SELECT pg_sleep(1.3)")
    assert store.is_held
