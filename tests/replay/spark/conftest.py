from pathlib import Path

import pytest

from tests.replay import logs
from yarnsm.replay._sources.source import SMALL_BLOCK


@pytest.fixture
def long_application(monkeypatch):
    """One application whose lines span rotated files and splits, with one wrong line near the end.

    Gives that line's file and number.
    """
    monkeypatch.setattr("yarnsm.replay._run.stages.CHUNK", SMALL_BLOCK)
    monkeypatch.setattr("yarnsm.replay.spark.executors.SPLIT", SMALL_BLOCK)
    noise = [logs.record("Scheduler", "nothing to see " * 100)] * 100
    states = "NEW NEW_SAVING SUBMITTED ACCEPTED RUNNING FINAL_SAVING FAILED RUNNING"
    steps = [[*noise, step] for step in logs.moves("app", states)]
    files = {
        "z.log": logs.log(logs.banner(), *steps[:2], hour=10),
        "m.log": logs.log(*steps[2:4], logs.moves("container", "NEW ALLOCATED"), hour=11),
        "a.log": logs.log(*steps[4:], logs.summary("FAILED", "FAILED"), hour=12),
    }
    Path("long").mkdir()
    for name, lines in files.items():
        Path("long", name).write_text("".join(f"{line}\n" for line in lines))
    return "long/a.log", 303
