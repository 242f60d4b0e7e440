import json
from pathlib import Path

import pytest

from tests.lifecycles.story import exits, running
from yarnsm import MemoryHost, Settings, app
from yarnsm.engine import eventlog
from yarnsm.engine.rerun import Rerun
from yarnsm.machine import ignore

SAMPLES = Path(__file__).parent / "formats"


def rerun(lines, charts=()):
    header, *entries = map(eventlog.read_line, lines)
    run = Rerun(header, charts)
    return run, {
        number: text for number, entry in enumerate(entries, 1) if (text := run.feed(entry))
    }


@pytest.fixture
def lines(tmp_path):
    host = MemoryHost(Settings(max_attempts=3), log=tmp_path / "events.jsonl")
    exits(host, running(host, user="zoë\n")[1], 1)
    return (tmp_path / "events.jsonl").read_text().splitlines()


@pytest.mark.parametrize("version", range(1, eventlog.VERSION + 1))
def test_every_format_version_still_opens(version):
    run, differences = rerun((SAMPLES / f"event-log-{version}.jsonl").read_text().splitlines())
    assert differences == {}
    assert [(job.name, job.state) for job in run.engine.apps.values()] == [
        ("succeeds", "FINISHED"),
        ("fails", "FAILED"),
        ("is killed", "KILLED"),
    ]


def test_a_log_brings_its_settings_and_text_along(lines):
    run, differences = rerun(lines)
    (job,) = run.engine.apps.values()
    assert (differences, run.unrecorded(), run.other_charts) == ({}, [], [])
    assert (job.max_attempts, job.user) == (3, "zoë\n")


def test_any_changed_step_is_a_difference_at_its_own_line(lines):
    steps = [number for number, line in enumerate(lines) if '"outcome"' in line]
    assert len(steps) > 20
    for number in steps:
        changed = json.dumps(json.loads(lines[number]) | {"to": "NEW"})
        assert list(rerun([*lines[:number], changed, *lines[number + 1 :]])[1]) == [number]


def test_a_log_that_ends_early_has_unrecorded_steps(lines):
    run, differences = rerun(lines[:-1])
    assert (differences, len(run.unrecorded())) == ({}, 1)


def test_a_derived_chart_must_be_given_again(tmp_path):
    chart = app.CHART.derive(rows={app.State.FAILED: [ignore(app.Start)]})
    MemoryHost(charts=[chart], log=tmp_path / "log")
    lines = (tmp_path / "log").read_text().splitlines()
    with pytest.raises(eventlog.EventLogError, match="--chart"):
        rerun(lines)
    assert rerun(lines, [chart])[0].other_charts == []
    assert rerun(lines, [app.CHART])[0].other_charts == ["app"]


def test_a_newer_format_is_refused(lines):
    with pytest.raises(eventlog.EventLogError, match="upgrade yarnsm"):
        eventlog.read_line(json.dumps(json.loads(lines[0]) | {"version": 99}))


def test_a_new_writer_starts_on_a_line_of_its_own(tmp_path):
    (tmp_path / "log").write_text('{"cut')
    MemoryHost(log=tmp_path / "log")
    assert eventlog.is_header((tmp_path / "log").read_text().splitlines()[1])


def test_a_log_from_before_the_limit_on_departed_nodes_is_rerun_with_none():
    header = (SAMPLES / "event-log-1.jsonl").read_text().splitlines()[0]
    assert eventlog.read_line(header).settings.max_departed_nodes > 10**9
