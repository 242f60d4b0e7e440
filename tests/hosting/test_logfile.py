"""The event log through rotation, full disks and missing folders."""

import os
import signal
from pathlib import Path

import pytest

from tests.hosting.streams import FlakyStream
from yarnsm import MemoryHost, ResourceManager, app
from yarnsm.replay import replay
from yarnsm.replay.reporting import report


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outcome(*paths):
    result = replay(*paths)
    return [each.kind for each in result.findings], [each.name for each in result.applications]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_its_owner_can_read_it():
    MemoryHost(log="log")
    assert Path("log").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("how", ["rename", "copy and truncate", "rename and create"])
def test_rotated_files_are_run_again_as_one_in_any_order(how):
    host = MemoryHost(log="log")
    first = host.submit("first")
    for number in 2, 1:
        Path(f"log.{number}").write_bytes(Path("log").read_bytes())
        if how != "copy and truncate":
            Path("log").rename(f"log.{number}")
        if how != "rename":
            Path("log").write_text("")
        host.submit(f"job {number}")
    host.send(app.Kill(first.id, "enough"))
    result = replay(".")
    assert {entry.checked_against for entry in result.inputs} == {
        ("the engine's charts, guards and actions",)
    }
    assert outcome(".") == ([], ["first", "job 2", "job 1"])
    assert report(first.id, "log", "log.2", "log.1").diagnostics == "enough"
    assert replay("log").findings == ()
    assert "the start of its log is missing" in replay("log").inputs[0].checked_against[0]


@pytest.mark.parametrize("room", [0, 1, 150, 900])
def test_a_full_disk_loses_and_repeats_nothing(room, caplog):
    resource = pytest.importorskip("resource")
    rm = ResourceManager(log="log")
    rm.submit("one")
    limits, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (Path("log").stat().st_size + room, limits[1]))
    try:
        rm.report(rm.submit("two"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    rm.close()
    assert outcome("log") == ([], ["one", "two"])
    assert caplog.text.count("The event log can't be written") == 1


def test_lines_past_the_limit_are_dropped_and_replay_says_so(monkeypatch, caplog):
    monkeypatch.setattr("yarnsm.hosting.logfile._MOST_UNWRITTEN", 3)
    Path("logs").mkdir()
    host = MemoryHost(log="logs/log")
    host.submit("one")
    Path("logs").rename("away")
    host.submit("two")
    Path("away").rename("logs")
    host.submit("three")
    assert outcome("logs/log")[0] == ["gap"]
    assert "being lost" in caplog.text


def test_a_stream_that_fails_does_not_fail_the_call():
    host = MemoryHost(log=(stream := FlakyStream()))
    for name in "one", "two", "three":
        stream.broken = name == "two"
        host.submit(name)
    Path("log").write_text(stream.getvalue())
    assert outcome("log")[0] == ["gap"]
