"""A NodeManager gets SIGKILL at seeded points, with real processes running."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.hosting.nm.bench import needs_proc
from tests.hosting.nm.crashing import KINDS
from tests.lengths import FULL
from yarnsm.records import ExitStatus

pytestmark = [pytest.mark.slow, needs_proc]

POINTS = 50
RUNS = {"is retried": ["first", "first"], "is upgraded": ["first", "second"]}


def processes_of(folder):
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if str(folder) in " ".join([*process.cmdline(), process.cwd()]):
                yield process


def test_no_container_is_lost_run_twice_or_orphaned(tmp_path, kill_seed):
    seed, count = kill_seed + 1, POINTS if FULL else 15
    command = [sys.executable, "-m", "tests.hosting.nm.crashing", tmp_path, str(seed), str(count)]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    tasks = json.loads(done.stdout)
    assert {task["kind"] for task in tasks} == set(KINDS)
    for task in tasks:
        code = ExitStatus.KILLED_BY_APPMASTER if task["kind"] == "is stopped" else task["code"]
        assert task == {**task, "reported": code, "runs": RUNS.get(task["kind"], ["first"])}
    assert list(processes_of(tmp_path)) == []
    assert list(tmp_path.glob("node/work/*")) == []
    points = (tmp_path / "points").read_text().split()
    assert len(points) >= count  # one may be reached just as its life is cut short
    assert len(set(points)) > count // 2
