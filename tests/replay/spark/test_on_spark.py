"""A real Spark with two executor processes, on loopback, against one process."""

import gc
import json
import os
import shutil
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import pytest
from attrs import asdict
from click.testing import CliRunner

from yarnsm import YarnsmError, app
from yarnsm.cli import main
from yarnsm.cli._spark import session
from yarnsm.replay import replay
from yarnsm.replay.spark import replay as replay_on

MASTER = "local-cluster[2,1,1024]"

# PySpark leaves its sockets to the garbage collector.
pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings(
        "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
    ),
]


@pytest.fixture(scope="module")
def spark():
    pytest.importorskip("pyspark", reason="needs PySpark: make .venv/has-spark")
    if not shutil.which("java"):
        pytest.skip("needs Java: apt install default-jre-headless")
    here = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with patch.dict(os.environ, here), session(MASTER) as spark:
        yield spark
    gc.collect()


def yarnsm(*arguments):
    return CliRunner().invoke(main, ["replay", *map(str, arguments)], catch_exceptions=False)


def bag(rows):
    def text(time):
        return datetime.isoformat(time, timespec="milliseconds")

    return Counter(json.dumps(row, default=text) for row in rows)


def rows_of(frame):
    return bag(row.asDict(recursive=True) for row in frame.collect())


def test_the_command_on_real_logs(spark, shared):
    logs = shared / "logs"
    together = yarnsm("--spark", MASTER, "--parquet", "out", "--json", logs)
    alone = yarnsm("--jsonl", "steps.jsonl", "--json", logs)
    assert (together.exit_code, together.stdout) == (alone.exit_code, alone.stdout)
    expected = json.loads(alone.stdout)
    expected["transitions"] = map(json.loads, Path("steps.jsonl").read_text().splitlines())
    for name in ("transitions", "findings", "applications"):
        assert rows_of(spark.read.parquet(str(Path("out", name).absolute()))) == bag(expected[name])
    assert spark.sparkContext.statusTracker().getExecutorInfos()[2:]  # the driver, and two more


def test_an_application_across_files_and_partitions(spark, long_application):
    Path("long/notes.log").write_text("x State change from A\n")
    charts = [app.CHART.derive()]
    tables, alone = (
        replay_on(spark, "long", charts=charts, partitions=3),
        replay("long", charts=charts),
    )
    assert tables.result() == alone
    assert [(error.file, error.line) for error in alone.errors] == [long_application]
    assert rows_of(tables.findings) == bag(map(asdict, alone.findings))
    assert rows_of(tables.applications) == bag(map(asdict, alone.applications))
    Path("out/transitions").mkdir(parents=True)
    with pytest.raises(YarnsmError, match="exists already"):
        tables.write_parquet(Path("out").absolute())


def test_a_missing_pyspark_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    result = yarnsm("--spark", "local", ".")
    assert result.exit_code == 2
    assert "pip install pyspark" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["--parquet", "new"], "--parquet needs --spark"),
        (["--spark", "logs/"], "takes a master"),
        (["--spark", "local", "--csv", "steps.csv"], "use --parquet"),
        (["--spark", "local", "--parquet", "out"], "exists already"),
    ],
)
def test_bad_usage_is_refused_before_spark_starts(arguments, why):
    Path("out/findings").mkdir(parents=True)
    result = yarnsm(*arguments, ".")
    assert result.exit_code == 2
    assert why in result.stderr
