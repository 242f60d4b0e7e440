"""Logs that were joined, or saved again by another program."""

import json
from importlib import resources
from pathlib import Path

import pytest

from tests.replay.logs import APP, banner, essence, found, log, running_app
from yarnsm import MemoryHost, app
from yarnsm.replay import explain, replay
from yarnsm.replay.reporting import report

RM, NM = (
    (resources.files("yarnsm") / "sample" / name).read_text()
    for name in ("resourcemanager.log", "nodemanager.log")
)
HALF = RM[: RM.index("\n", len(RM) // 2) + 1]


@pytest.mark.parametrize(
    "parts",
    [(RM, RM, NM), (RM, NM, RM, NM), (HALF, RM, NM), (RM, HALF, NM)],
    ids=["twice", "both twice", "grown", "shorter"],
)
def test_joined_copies_count_once(check, clean, parts):
    result = check("".join(parts))
    assert essence(result)[:2] == essence(clean)[:2]
    assert [finding.kind for finding in result.findings] == ["repeated-line"]


def test_hosts_that_start_together_are_no_copies(check):
    other = [line.replace("_0001", "_0002") for line in running_app()]
    result = check(log(banner(), running_app()) + log(banner(host="other"), other))
    assert len(result.applications) == 2


def test_daemon_records_as_one_array(check, clean, sample):
    text = json.dumps([{"message": line} for line in sample.splitlines()])
    assert essence(check(text)) == essence(clean)


@pytest.mark.parametrize("more", [{}, {"logger": "a.RMAppImpl"}])
def test_a_json_record_with_no_level_keeps_its_time(check, more):
    message = f"{APP} State change from NEW to NEW_SAVING"
    check([json.dumps({"time": "2024-03-01T10:00:00Z", "message": message, **more})])
    assert str(explain(APP, "log").timeline[0].time) == "2024-03-01 10:00:00"


@pytest.mark.parametrize("indent", [None, 2])
def test_an_engines_log_as_an_array(indent):
    with Path("lines").open("w") as stream:
        host = MemoryHost(log=stream)
        job = host.submit("etl")
        host.send(app.Kill(job.id))
    entries = [json.loads(line) for line in Path("lines").read_text().splitlines()]
    Path("array").write_text(json.dumps(entries, indent=indent))
    result = replay("array")
    assert essence(result) == essence(replay("lines"))
    assert "guards" in result.inputs[0].checked_against[0]
    assert report("0001", "array") == report(job.id, "lines")


def times_read(check, *times):
    states = ["NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED"]
    rows = [f'etl,{states[n]},{states[n + 1]},"{time}"' for n, time in enumerate(times)]
    result = check(["id,from,to,time", *rows], machine="app")
    steps = sorted(explain("etl", "log", machine="app").timeline, key=lambda step: step.line)
    return [step.time and str(step.time) for step in steps], found(result)


@pytest.mark.parametrize(
    "time",
    [
        "3/13/2024 22:00",
        "13/03/2024 22:00:00",
        "3/13/24 10:00 PM",
        "13.03.2024 22:00:00",
        "2024/3/13 22:00",
        "Mar 13, 2024 10:00:00 PM",
        "13-Mar-2024 22:00",
    ],
)
def test_a_spreadsheets_time(check, time):
    assert times_read(check, time) == (["2024-03-13 22:00:00"], [])


@pytest.mark.parametrize("time", ["3/4/2024 10:00", "03/12/24 10:00:00", "45352.41", "noon"])
def test_a_doubtful_time_is_noted_once(check, time):
    assert times_read(check, time, time) == ([None, None], [(2, "unread-time")])


def test_one_date_settles_the_order_of_the_next(check):
    times, findings = times_read(check, "31/3/2024 12:05 AM", "1/4/2024")
    assert (times, findings) == (["2024-03-31 00:05:00", "2024-04-01 00:00:00"], [])
