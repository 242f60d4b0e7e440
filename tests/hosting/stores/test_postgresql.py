"""The schema and the URL: what is stored, what is refused, and that no password is shown."""

import logging
import shutil
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import closing
from pathlib import Path

import pytest
from attrs import evolve

from tests.database_server import PASSWORD, sql
from tests.hosting.stores import sample
from tests.ports import find_ports
from yarnsm import Jobs, ResourceManager
from yarnsm.hosting import PostgreSQLStore, SaveValue, SQLiteStore, StoreError, VirtualClock

pytest.importorskip("psycopg", reason="needs psycopg: make .venv/has-postgresql")

FORMATS = Path(__file__).parent / "formats"
LAYOUT = """
    SELECT concat_ws(' ', table_name, ordinal_position, column_name, data_type, collation_name)
    FROM information_schema.columns WHERE table_schema = 'yarnsm_state'
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'yarnsm_state' ORDER BY 1
"""


@pytest.fixture
def version_1(postgresql):
    """It has store-1.db's applications, store-2.db's extension and store-3.db's values."""
    sql(postgresql, (FORMATS / "postgresql-1.sql").read_text())
    return postgresql


def snapshot_of(store):
    with closing(store):
        return store.open()


def refusal(url, reason):
    with pytest.raises(StoreError, match=reason) as raised:
        snapshot_of(PostgreSQLStore(url))
    return "".join(traceback.format_exception(raised.value))


def test_version_1_is_read_whole(version_1, tmp_path):
    one, two, three = (
        snapshot_of(SQLiteStore(shutil.copy(FORMATS / f"store-{number}.db", tmp_path)))
        for number in (1, 2, 3)
    )
    expected = evolve(one, extensions=two.extensions, values=three.values)
    assert all([expected.attempts, expected.extensions, expected.values])
    assert snapshot_of(PostgreSQLStore(version_1)) == expected


def test_a_new_store_has_the_layout_of_version_1(version_1):
    then = sql(version_1, LAYOUT)
    sql(version_1, "DROP SCHEMA yarnsm_state CASCADE")
    snapshot_of(PostgreSQLStore(version_1))
    assert sql(version_1, LAYOUT) == then


def test_it_keeps_what_sqlite_keeps(postgresql, tmp_path):
    ours, theirs = PostgreSQLStore(postgresql), SQLiteStore(tmp_path / "state.db")
    sample.fill(ours)
    sample.fill(theirs)
    assert snapshot_of(ours) == snapshot_of(theirs)
    with ResourceManager(store=ours, clock=VirtualClock(sample.START + 60_000)) as rm:
        states = [rm.report(app_id).state for app_id in sorted(rm.engine.apps)]
    assert states == ["ACCEPTED", "FINISHED", "FAILED"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("UPDATE records SET body = set_byte(body, 30, 0)", "damaged.*checksum"),
        ("UPDATE records SET attempt = 2 WHERE attempt = 1", "damaged.*checksum"),
        ("UPDATE extensions SET entity = 'other'", "damaged.*checksum"),
        ("UPDATE named_values SET name = name || '%ff'", "damaged.*checksum"),
        ("UPDATE epoch SET checksum = 7", "damaged.*epoch"),
        ("DELETE FROM epoch", "damaged.*epoch"),
        ("DROP TABLE records", "damaged.*tables have been changed"),
        ("ALTER TABLE records DROP COLUMN checksum", "damaged"),
        ("UPDATE format SET version = 2", "format version 2.*upgrade"),
        ("UPDATE format SET name = 'ysmj'", "not a yarnsm state store"),
        ("DROP TABLE format", "not a yarnsm state store"),
    ],
)
def test_a_changed_store_is_refused_and_left_as_it_is(version_1, change, reason):
    sql(version_1, f"SET search_path = yarnsm_state; {change}")
    before = sql(version_1, LAYOUT), sql(version_1, "TABLE yarnsm_state.epoch")
    for _ in range(2):  # the first left no lock
        assert version_1.partition("@")[2] in refusal(version_1, reason)
    assert (sql(version_1, LAYOUT), sql(version_1, "TABLE yarnsm_state.epoch")) == before


def test_a_write_that_is_refused_stores_nothing_and_can_be_offered_again(postgresql):
    values = {"large": "1" * 2**19, "more": "2", "refused": "3"}  # so, in several messages
    batch = [SaveValue(*each) for each in values.items()]
    with closing(PostgreSQLStore(postgresql)) as store:
        store.open()
        table = "yarnsm_state.named_values"
        sql(postgresql, f"ALTER TABLE {table} ADD CONSTRAINT no_room CHECK (name != 'refused')")
        with pytest.raises(StoreError, match="no_room"):
            store.write(batch)
        assert (store.is_held, sql(postgresql, f"TABLE {table}")) == (True, [])
        sql(postgresql, f"ALTER TABLE {table} DROP CONSTRAINT no_room")
        store.write(batch)
    assert snapshot_of(store).values == values


def test_a_role_needs_only_an_empty_schema_of_its_own(postgresql):
    sql(postgresql, f"CREATE ROLE plain LOGIN PASSWORD '{PASSWORD}'")
    url = postgresql.replace("postgresql://yarnsm:", "postgres://plain:")
    refusal(url, "permission denied")
    sql(postgresql, "CREATE SCHEMA yarnsm_state AUTHORIZATION plain")
    assert [snapshot_of(PostgreSQLStore(url)).epoch for _ in range(2)] == [0, 1]


def test_jobs_and_a_resource_manager_share_a_database(postgresql):
    store = PostgreSQLStore(postgresql)
    with ResourceManager(store=store) as rm, Jobs(postgresql) as jobs:
        app_id = rm.submit("application")
        jobs.submit("job")
    with ResourceManager(store=store) as rm, Jobs(postgresql) as jobs:
        assert (list(rm.engine.apps), list(jobs)) == ([app_id], ["job"])


def test_a_standby_that_keeps_trying_leaves_no_thread(postgresql):
    before = set(threading.enumerate())
    with closing(PostgreSQLStore(postgresql)) as leader:
        leader.open()
        for _ in range(5):
            refusal(postgresql, "another writer is using the store")
    assert set(threading.enumerate()) <= before


def test_each_failure_to_connect_says_why_and_shows_no_password(postgresql, caplog):
    caplog.set_level(logging.DEBUG, "psycopg")
    address = f"postgresql://yarnsm:{PASSWORD}@127.0.0.1"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        shown = [
            refusal(postgresql.replace(PASSWORD, f"{PASSWORD}2"), "password authentication failed"),
            refusal(f"{postgresql}?password={PASSWORD}2", "password authentication failed"),
            refusal(f"{postgresql}-missing", "does not exist"),
            refusal(f"{address}:{find_ports(1)[0]}/db", "can't connect.*refused"),
            refusal(f"{address}:{silent.getsockname()[1]}/db", "can't connect.*timeout"),
        ]
    assert PASSWORD not in "".join([*shown, repr(PostgreSQLStore(postgresql)), caplog.text])


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://user:{}%zz@127.0.0.1/db",
        "postgresql://user:a@{}@127.0.0.1/db",
        "postgresql://user:a/{}@127.0.0.1/db",
        "postgresql://user:{}\ud800@127.0.0.1/db",
        "postgresql://user:{}\0@127.0.0.1/db",
        "postgresql://user:{}@[::1/db",
        "postgresql://127.0.0.1?password={}@b",
        "postgresql://127.0.0.1/db?password=a&{}",
        "mysql://user:{}@127.0.0.1/db",
        "host=127.0.0.1 password={}",
    ],
    ids=ascii,
)
def test_a_malformed_url_is_refused_without_being_quoted(form):
    with pytest.raises(StoreError, match="not of the form") as raised:
        PostgreSQLStore(form.format(PASSWORD))
    assert PASSWORD not in str(raised.value)
    assert raised.value.__context__ is None


def test_a_url_is_not_taken_for_a_file():
    with pytest.raises(StoreError, match=r"^a PostgreSQL URL.*use PostgreSQLStore$"):
        SQLiteStore("postgres://127.0.0.1/db")


def test_without_psycopg_the_error_names_the_extra():
    code = "import sys; sys.modules['psycopg'] = None; import yarnsm; yarnsm.Jobs('postgres://')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stderr.endswith("pip install 'yarnsm[postgresql]'\n")
