import gzip
import io
import json
from pathlib import Path

import pytest

from tests.diagrams.samples import HELD
from yarnsm import MemoryHost, Settings, YarnsmError, app, attempt, reports
from yarnsm.replay.reporting import report

START = 1_700_000_000_000


class Cluster:
    """An application whose master runs for a minute, and the event log of that."""

    def __init__(self, settings=None, now=START):
        self.log = io.StringIO()
        self.host = host = MemoryHost(settings, log=self.log, now=now)
        self.node = host.add_node()
        self.job = host.submit("job", "ann")
        self.master = host.allocate(self.job, self.node)
        self.process = host.launch(self.master)
        host.send(attempt.Registered(self.job.current_attempt.id))
        host.advance(60_000)

    def kill(self):
        self.host.send(app.Kill(self.job.id))
        return self

    def saved(self, name="events.jsonl"):
        Path(name).write_text(self.log.getvalue())
        return name


def test_every_kind_is_what_the_engine_itself_says():
    cluster = Cluster().kill()
    log, job, master = cluster.saved(), cluster.job, cluster.master
    assert report(job.id, log) == reports.application_report(job, cluster.host.engine)
    assert report(job.current_attempt.id, log) == reports.attempt_report(job.current_attempt)
    assert report(master.id, log) == reports.container_report(master)
    assert report(master.id, log, status=True) == reports.container_status(cluster.process)
    assert report("localhost:8041", log) == reports.node_report(cluster.node)


@pytest.mark.parametrize(
    "at",
    [START + 30_000, str(START + 30_000), "2023-11-14T22:13:50Z", "2023-11-14 23:13:50,000"],
)
def test_at_a_moment_resource_seconds_have_added_up_that_far(at):
    cluster = Cluster(Settings(utc_offset_minutes=60)).kill()
    then = report(cluster.job.id, cluster.saved(), at=at)
    assert (then.state, then.usage.memory_seconds) == ("RUNNING", 30 * 1024)


def test_a_moment_includes_its_own_inputs():
    cluster = Cluster().kill()
    assert report(cluster.job.id, cluster.saved(), at=START + 60_000).state == "KILLED"


def test_before_it_existed():
    cluster = Cluster()
    with pytest.raises(YarnsmError, match="did not exist yet"):
        report(cluster.job.id, cluster.saved(), at=START - 1)


def test_what_the_engine_has_forgotten_is_still_reported():
    cluster = Cluster(Settings(max_completed_applications=0)).kill()
    assert cluster.job.id not in cluster.host.engine.apps
    assert report(cluster.job.id, cluster.saved()).state == "KILLED"


def test_the_latest_engine_that_knew_it_is_believed():
    early, late = Cluster(), Cluster().kill()
    assert report(early.job.id, late.saved("a"), early.saved("b")).state == "KILLED"
    Path("joined").write_text(late.log.getvalue() + Cluster(now=2 * START).log.getvalue())
    assert report(early.job.id, "joined").state == "KILLED"


def test_a_compressed_log_saved_on_windows():
    cluster = Cluster().kill()
    text = cluster.log.getvalue().replace("\n", "\r\n")
    Path("packed").write_bytes(gzip.compress(text.encode("utf-16")))
    assert report(cluster.job.id, "packed") == report(cluster.job.id, cluster.saved())


def test_a_line_that_the_engine_would_not_write_casts_doubt():
    cluster = Cluster().kill()
    *lines, last = cluster.log.getvalue().splitlines()
    for damaged in (last[:20], json.dumps(json.loads(last) | {"to": "NEW"})):
        Path("log").write_text("\n".join([*lines, damaged]))
        with pytest.warns(UserWarning, match=f"log:{len(lines) + 1}: the report may not be exact"):
            report(cluster.job.id, "log")


def test_a_derived_chart_must_be_named():
    host = MemoryHost(log=(stream := io.StringIO()), charts=[HELD])
    job = host.submit("job")
    Path("log").write_text(stream.getvalue())
    with pytest.raises(YarnsmError, match="--chart"):
        report(job.id, "log")
    assert report(job.id, "log", charts=[HELD]) == reports.application_report(job, host.engine)
