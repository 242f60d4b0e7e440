import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.lengths import FULL
from yarnsm.replay import replay

pytestmark = pytest.mark.slow

ENDINGS = {"FINISHED", "FAILED", "KILLED"}
POINTS = 200


def lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_kills_lose_no_job_or_exit_code_and_none_ends_twice(durable, kill_seed):
    points = POINTS if FULL else 40
    workload = Path(__file__).parent / "crashing.py"
    command = [sys.executable, workload, durable, str(kill_seed), str(points)]
    subprocess.run(command, check=True, timeout=600)
    diary = lines("diary")
    last = {entry["id"]: entry for entry in diary if entry.get("last")}
    assert len(last) > points
    assert {entry["state"] for entry in last.values()} == ENDINGS
    for told in diary:
        final = last[told["id"]]
        assert len(final["runs"]) >= len(told["runs"])
        for (host, code), (final_host, final_code) in zip(
            told["runs"], final["runs"], strict=False
        ):
            assert (host, code) in [(final_host, final_code), (final_host, None)]
        if told["state"] in ENDINGS:
            assert (told["state"], told["runs"]) == (final["state"], final["runs"])
    steps = [step for step in lines("events.jsonl") if step.get("machine") == "app"]
    endings = Counter(
        step["id"] for step in steps if step.get("to") in ENDINGS - {step.get("from")}
    )
    assert set(endings.values()) == {1}
    result = replay("events.jsonl")
    assert result.findings == ()
    assert all(last[job.id]["state"] == job.state for job in result.applications if job.finish_time)
