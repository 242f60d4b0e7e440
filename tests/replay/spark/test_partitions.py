"""However the work is divided, the result is that of one process. Spark is only imitated."""

import gzip
import re
from collections import Counter
from datetime import datetime
from pathlib import Path
from random import Random

import pytest

from tests.replay import logs
from tests.replay.spark.heaps import records_of, write_heap
from tests.replay.spark.imitation import Context
from tests.replay.test_forms import zipped
from yarnsm import MemoryHost, YarnsmError, app
from yarnsm.replay import replay
from yarnsm.replay._options import Options
from yarnsm.replay._run import read_logs
from yarnsm.replay._selection import Selection
from yarnsm.replay._sources.source import SMALL_BLOCK
from yarnsm.replay._sources.text import MAX_LINE
from yarnsm.replay.spark.driver import SparkReplay

pytestmark = pytest.mark.slow


def partitioned(*paths, partitions=3, **options):
    """The result, once it and the transitions have been held against those of one process."""
    options = Options(jobs=1, **options)
    job = SparkReplay(Context(), paths, options, partitions)
    result = job.result()
    with read_logs(paths, options) as alone:
        assert result == alone.result()
        assert Counter(job.transitions().collect()) == Counter(alone.transitions())
    return result


def write(name, *parts, hour=10):
    Path(name).write_text("".join(f"{line}\n" for line in logs.log(*parts, hour=hour)))


def of_each(lines, numbers=range(1, 9)):
    """The same lines for several applications, so that every partition has some."""
    return [line.replace("_0001", f"_{n:04}") for line in lines for n in numbers]


def kinds(result):
    return Counter(finding.kind for finding in result.findings)


def test_real_logs(shared, monkeypatch):
    monkeypatch.setattr("yarnsm.replay._run.stages.CHUNK", 2 * SMALL_BLOCK)
    monkeypatch.setattr("yarnsm.replay.spark.executors.SPLIT", 4 * SMALL_BLOCK)
    result = partitioned(shared / "logs")
    assert all([result.failures, result.delays, result.stuck, result.warnings])


@pytest.mark.parametrize(
    "selection", [Selection(states=["FAILED"]), Selection(since=datetime(2019, 10, 11))]
)
def test_filters(shared, selection):
    folder = shared / "logs/2.8.5-bad-disks"
    everything = replay(folder).applications
    assert 0 < len(partitioned(folder, selection=selection).applications) < len(everything)


@pytest.fixture(scope="module")
def clusters(shared):
    return [records_of(folder) for folder in sorted((shared / "logs").glob("[23]*"))]


@pytest.mark.parametrize("seed", range(25))
def test_awkward_heaps(clusters, monkeypatch, seed):
    random = Random(seed)
    write_heap(random.choice(clusters), random, "heap")
    monkeypatch.setattr("yarnsm.replay._run.stages.CHUNK", random.choice([8 << 10, 2 << 20]))
    partitioned("heap", partitions=random.choice([2, 3, 7]), stuck_after=random.choice([1, 600]))


def test_an_application_across_files_and_splits(long_application):
    assert [(error.file, error.line) for error in partitioned("long").errors] == [long_application]


def test_a_restart_that_only_one_application_shows():
    recovered = logs.moves("app", "NEW ACCEPTED", "RECOVER")
    write("rm.log", of_each(logs.running_app()), recovered)
    assert kinds(partitioned("rm.log")) == {"cut-off": 7}


def test_a_file_that_only_one_application_ties_to_another():
    write("first", logs.banner("2.7.3"), logs.running_app())
    others = of_each(logs.moves("app", "NEW NEW_SAVING"), range(2, 9))
    write("second", logs.moves("app", "RUNNING FINAL_SAVING"), others, hour=11)
    assert partitioned("first", "second").inputs[1].checked_against == ("Hadoop 2.7.3",)


def test_a_log_after_its_own_beginning():
    lines = logs.log(logs.banner(), of_each(logs.running_app()))
    lines = [re.sub(r",\d{3}", ",000", line) for line in lines]  # so no time shows where it ends
    Path("rm.log").write_text("".join(f"{line}\n" for line in lines[:20] + lines))
    assert partitioned("rm.log").transitions["app"] == 32


def test_an_ha_pair():
    standby = [logs.record("ResourceManager", "Transitioning to standby state")]
    write("rm1.log", logs.banner(host="rm1"), of_each(logs.running_app()), standby)
    recovered = of_each(logs.moves("app", "NEW ACCEPTED", "RECOVER"), range(1, 6))
    write("rm2.log", logs.banner(host="rm2"), logs.becomes_active(), recovered, hour=11)
    states = Counter(logs.states(partitioned("rm2.log", "rm1.log")))
    assert states == {"ACCEPTED": 5, "RUNNING": 3}


def test_checks_across_machines():
    unregistered = logs.moves("attempt", "NEW SUBMITTED SCHEDULED")
    ends = logs.moves("app", "RUNNING FINAL_SAVING KILLED")
    write("rm.log", logs.banner(), of_each([*unregistered, *logs.running_app(), *ends]))
    running = logs.moves("nm-container", "NEW LOCALIZING SCHEDULED RUNNING")
    write("nm.log.1", logs.banner(daemon="NodeManager"), of_each(running))
    write("nm.log", logs.moves("nm-app", "NEW INITING"), hour=12)
    assert kinds(partitioned(".")) == {"attempt-mismatch": 8, "outlived": 8}


def test_repeated_lines_are_counted_over_all_partitions():
    lines = logs.log(of_each(logs.running_app()))
    Path("rm.log").write_text("".join(f"{line}\n{line}\n" for line in lines))
    assert partitioned("rm.log").findings[-1].message.startswith("12 more")


def test_odds_and_ends(sample):
    Path("a.log").write_text(sample)
    Path("b.log").write_text(sample)
    Path("cut.gz").write_bytes(gzip.compress(sample.encode())[:-2000])
    Path("empty").touch()
    Path("logo.png").write_bytes(bytes(range(256)))
    rows = f"id,machine,from,to\n{logs.APP},app,RUNNING,NEW\n"
    rows += f"{logs.CONTAINER},container,NEW,LOST\n,,x\n"
    Path("all.zip").write_bytes(zipped({"c.log": sample, "rows.csv": rows, "again.csv": rows}))
    write("rm.log", of_each(logs.running_app()))
    with Path("engine.jsonl").open("w") as log:
        host = MemoryHost(log=log)
        host.send(app.Kill(host.submit("job").id))
    assert kinds(partitioned(".")) == {"illegal-transition": 2, "unread-row": 1, "damaged-file": 1}


@pytest.mark.parametrize("packed", [False, True])
def test_engine_logs_are_read_together_and_after_the_other_event_logs(packed):
    host = MemoryHost(log="a.jsonl")
    job = host.submit("job")
    Path("a.jsonl").rename("b.jsonl")
    host.send(app.Kill(job.id))
    Path("c.csv").write_text(f"id,machine,from,to\n{logs.CONTAINER},container,NEW,ALLOCATED\n")
    if packed:
        Path("all.zip").write_bytes(
            zipped({p.name: p.read_text() for p in sorted(Path().iterdir())})
        )
    inputs = partitioned("all.zip" if packed else ".").inputs
    assert [Path(each.file).suffix for each in inputs] == [".csv", ".jsonl", ".jsonl"]
    assert inputs[2].checked_against == ("the engine's charts, guards and actions",)


def test_a_url(sample, monkeypatch):
    monkeypatch.setattr("yarnsm.replay.spark.executors.SPLIT", SMALL_BLOCK)
    store = pytest.importorskip("fsspec", reason="needs the urls extra").filesystem("memory")
    store.pipe(
        {
            "/shares/rm.log": b"\n" * 200_000 + sample.encode(),
            "/shares/b.zip": zipped({"a": "id,state\n"}),
        }
    )
    assert partitioned("memory://shares").transitions["app"] == 22
    store.rm("/shares", recursive=True)


def test_the_driver_hears_no_more_of_a_longer_log():
    heard = []
    for count in (10, 2000):
        life = logs.moves("container", "NEW ALLOCATED ACQUIRED RUNNING COMPLETED")
        lives = [line.replace("_000002", f"_{n:06}") for n in range(count) for line in life]
        write("rm.log", logs.running_app(), lives)
        result = SparkReplay(context := Context(), ["rm.log"], Options()).result()
        assert result.transitions["container"] == 4 * count
        heard.append(context.collected)
    assert heard[1] < 1.1 * heard[0]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (lambda sample: "Dear reader\n", "nothing could be checked"),
        (lambda sample: 'id,state\n"a,NEW\n', "a quote on line 2 is never closed"),
        (lambda sample: sample + "x" * (MAX_LINE + (3 << 20)), "a line longer than 16 MiB"),
    ],
)
def test_refusals_are_those_of_one_process(sample, content, why):
    Path("log").write_text(content(sample))
    with pytest.raises(YarnsmError, match=why) as alone:
        replay("log", jobs=1)
    with pytest.raises(YarnsmError) as together:
        SparkReplay(Context(), ["log"], Options())
    assert str(together.value) == str(alone.value)


def test_a_pipe_is_refused():
    with pytest.raises(YarnsmError, match="can't read standard input"):
        SparkReplay(Context(), ["-"], Options())
