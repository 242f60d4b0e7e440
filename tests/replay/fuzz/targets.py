"""What must hold for any bytes at all, and inputs from which to start looking for exceptions.

The tests try a few seeded mutations. For a longer search, guided by coverage:

    pip install atheris
    python -m tests.replay.fuzz.search TARGET -max_total_time=120
"""

import bz2
import gzip
import io
import json
import lzma
import re
from contextlib import suppress
from pathlib import Path

from tests.replay import logs
from tests.replay.test_forms import json_records, tarred, wrapped, zipped, zstd
from yarnsm import MemoryHost, YarnsmError, app
from yarnsm.replay import explain, replay
from yarnsm.replay._output.explanation_text import explanation_text
from yarnsm.replay._output.text import as_json, as_text
from yarnsm.replay._sources import UnreadableError
from yarnsm.replay._sources.text import read_blocks
from yarnsm.replay._times import is_before, parse_time

_ID = re.compile(rb"application_\d+_\d+|container_[e\d_]+|[\w.-]+:8041")
_STEERS_A_TERMINAL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def replays(data):
    """A result that can be shown, or an error that can."""
    Path("input").write_bytes(data)
    try:
        result = replay("input")
    except YarnsmError as error:
        shown = str(error)
    else:
        assert json.loads(as_json(result))["transitions"] == result.transitions
        assert all(finding.line >= 1 for finding in result.findings)
        shown = "\n".join(line.text for line in as_text(result))
    _is_plain_text(shown)


def explains(data):
    Path("input").write_bytes(data)
    for id in dict.fromkeys(_ID.findall(data)):
        try:
            explanation = explain(id.decode(), "input")
        except YarnsmError as error:
            _is_plain_text(str(error))
        else:
            assert json.loads(as_json(explanation))["id"] == explanation.id
            _is_plain_text("\n".join(line.text for line in explanation_text(explanation)))


def _is_plain_text(shown):
    assert not _STEERS_A_TERMINAL.search(shown)
    shown.encode()


def keeps_every_line(data):
    """However an 8-bit text is cut into blocks, they hold all of it, in whole lines."""
    data = b"A title, which settles the encoding\n" + data.replace(b"\0", b"")
    with suppress(UnreadableError):
        blocks = list(read_blocks(io.BufferedReader(io.BytesIO(data)), 36 + len(data) % 64))
        assert b"".join(blocks) == data
        assert all(block.endswith(b"\n") for block in blocks[:-1])


def reads_a_time(data):
    stamp = data.decode(errors="replace")
    if time := parse_time(stamp):
        assert parse_time(time.isoformat()) == time
    assert not (is_before(stamp, "2024-03-01") and is_before("2024-03-01", stamp))


def _daemon_log():
    lines = logs.log(
        logs.banner(),
        logs.moves("node", "NEW RUNNING UNHEALTHY LOST"),
        logs.moves("app", "NEW NEW_SAVING", "START"),
        logs.moves("attempt", "NEW SUBMITTED"),
        logs.moves("container", "NEW ALLOCATED KILLED"),
        logs.moves("nm-app", "NEW INITING"),
        logs.moves("nm-container", "NEW LOCALIZING"),
        [
            logs.record("RMAppImpl", "Can't handle this event at current state", "ERROR"),
            "InvalidStateTransitionException: Invalid event: KILL at NEW",
            logs.record("Executor", f"Exit code from container {logs.CONTAINER} is : 137"),
            logs.record("RMAppImpl", f"Application {logs.APP} failed 2 times due to exitCode: 1"),
        ],
        logs.becomes_active(),
        logs.moves("app", "NEW FAILED", "RECOVER"),
        logs.summary("FAILED", "FAILED"),
    )
    return "\n".join(lines) + "\n"


def _engine_log():
    host = MemoryHost(log=(log := io.StringIO()))
    host.send(app.Kill(host.submit("etl").id))
    return log.getvalue().encode()


_TEXT = _daemon_log()
_SHORT = _TEXT[:500].encode()
_DAEMON_LOGS = [
    _TEXT.encode(),
    "\n".join(json_records(_TEXT)).encode(),
    "\n".join(wrapped(_TEXT, 80)).encode(),
]
_PACKED = [
    *(pack(_SHORT) for pack in (bz2.compress, lzma.compress, zstd.compress)),
    *(_TEXT[:500].encode(encoding) for encoding in ("utf-16", "utf-16-be", "utf-32")),
    gzip.compress(_SHORT, mtime=0),
    zipped({"a": _SHORT, "b.gz": gzip.compress(_SHORT, mtime=0)}),
    tarred({"é" * 101: _SHORT}).rstrip(b"\0") + bytes(512),
]
_PASTE = (
    f"> Application {logs.APP} failed 2 times due to AM Container for {logs.ATTEMPT} exited with "
    f" exitCode: -104\n> Diagnostics: Container [pid=1,containerID={logs.CONTAINER}] is running "
    "beyond physical memory limits. Current usage: 2.1 GB of 2 GB physical memory used\n"
).encode()
_ROWS = [
    b'id,machine,from,to,event,time\n"a",app,NEW,NEW_SAVING,START,1\na,,,SUBMITTED,,2\n',
    b"Title\n\nApplication ID;State;Time\napplication_1_1;RUNNING;2024-03-01 10:00:00\n",
    b"| id | state |\n|--|--|\n| c | C_RUNNING |\n| c | C_COMPLETE |\n",
    b'{"id": 1, "machine": "node", "state": "NEW"}\n{"id": 1, "event": "STARTED", "ts": 1e12}\n',
    b'[\n {\n  "id": "a",\n  "event": "APP_ACCEPTED"\n }\n]\n',
]
_TIMES = [
    b"2024-03-01 10:00:00,001",
    b"0001-01-01T00:00:00+01:00",
    b"24/03/01 10:00:00",
    b"01 Mar 2024 10:00:00.5",
    b"1700000000000",
]

TARGETS = {
    "daemon": (replays, _DAEMON_LOGS),
    "packing": (replays, _PACKED),
    "rows": (replays, _ROWS),
    "engine": (replays, [_engine_log()]),
    "explain": (explains, [_TEXT.encode(), _PASTE, _engine_log()]),
    "blocks": (keeps_every_line, _DAEMON_LOGS),
    "times": (reads_a_time, _TIMES),
}
