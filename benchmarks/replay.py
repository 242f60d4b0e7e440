"""`yarnsm replay` of one 400 MB log, beside grep."""

from __future__ import annotations

import json
import re
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks.big_log import BigLog
from benchmarks.errors import MissingError, check
from benchmarks.figures import Figure, Results, ratios
from benchmarks.measuring import Command, in_turns, output_of, timed

REPLAY = sys.executable, "-m", "yarnsm", "replay"

_GREP = "grep", "-acF", "-e", "State change from", "-e", "ransitioned from"
_LOOP = """
import sys
with open(sys.argv[1], "rb") as log:
    print(sum(b"State change from" in line or b"ransitioned from" in line for line in log))
"""


def run(quick: bool) -> Results:
    if not shutil.which("grep"):
        raise MissingError("install grep")
    log = BigLog(20 if quick else 400)
    path = log.cached()
    yield (
        f"{log.size / 1e6:,.0f} MB with {log.transitions.total():,} transitions, in the page "
        f"cache: real logs end to end, restarts and all. Whole processes. The log stays in {path}."
    )
    check_replay(log, path)
    samplers = {
        "yarnsm replay": partial(time_replay, log, path),
        "grep, in the C locale": partial(_time_count, log, [*_GREP, path], LC_ALL="C"),
        "a Python loop that only counts": partial(
            _time_count, log, [sys.executable, "-c", _LOOP, path]
        ),
    }
    times = in_turns(samplers, 3 if quick else 7)
    for name, samples in times.items():
        yield Figure(name, samples, "s")
    ours, grep, loop = times.values()
    yield Figure("our time / grep's", ratios(ours, grep), "x", at_most=3)
    yield Figure("the loop's time / grep's", ratios(loop, grep), "x")


def check_replay(log: BigLog, path: Path) -> None:
    """It must find no error, and the transitions and outcomes that the real logs are known for."""
    result = json.loads(output_of([*REPLAY, "--json", path]))
    counted = {machine: n for machine, n in result["transitions"].items() if n}
    check("transitions by machine", counted, dict(log.transitions))
    outcomes = sum(app["final_status"] is not None for app in result["applications"])
    check("applications with a final status", outcomes, log.outcomes)


def time_replay(log: BigLog, path: Path) -> float:
    seconds, output = timed(output_of, [*REPLAY, path])
    said = re.search(r"Checked ([\d,]+) transitions", output.decode())
    check("transitions checked", said and int(said[1].replace(",", "")), log.transitions.total())
    return seconds


def _time_count(log: BigLog, command: Command, **environment: str) -> float:
    seconds, output = timed(output_of, command, **environment)
    check(f"lines counted by {command[0]}", int(output), log.transitions.total())
    return seconds
