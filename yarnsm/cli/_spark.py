"""A replay on Spark from the command line, in a session of its own."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yarnsm.errors import YarnsmError
from yarnsm.replay._options import Options
from yarnsm.replay._printable import printable
from yarnsm.replay.result import Result
from yarnsm.replay.spark.driver import SparkReplay
from yarnsm.replay.spark.tables import NAMES, Tables

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_LOCAL = re.compile(r"local(?:-cluster)?(?:\[.*\])?")
_LAST_PYTHON_ERROR = re.compile(r".*^(\w[\w.]*Error: [^\n]*)", re.MULTILINE | re.DOTALL)


def replay_on(master: str, paths: Sequence[str], options: Options, parquet: str | None) -> Result:
    if not (_LOCAL.fullmatch(master) or master == "yarn" or "://" in master):
        known = "yarn, spark://HOST:PORT, k8s://URL or local[N]"
        raise YarnsmError(f"--spark takes a master such as {known}, not {master!r}")
    for name in NAMES if parquet else ():  # Spark would refuse too, but after all the work
        if (path := Path(parquet or "", name)).exists():
            raise YarnsmError(f"{path} exists already; write to another folder")
    with session(master) as spark:
        tables = Tables(spark, SparkReplay(spark.sparkContext, paths, options))
        if parquet:
            tables.write_parquet(parquet)
        return tables.result()


@contextmanager
def session(master: str) -> Iterator[SparkSession]:
    """Spark's failures become YarnsmErrors. Its own log has the stack traces."""
    try:
        import pyspark
        from py4j.protocol import Py4JError  # type: ignore
        from pyspark.errors import PySparkException
    except ImportError as error:
        raise YarnsmError("--spark needs PySpark: pip install pyspark") from error
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise YarnsmError("--spark needs Java 17 or later: install it, or set JAVA_HOME")
    settings: dict[str, Any] = {
        "spark.log.level": "ERROR",
        "spark.ui.showConsoleProgress": str(sys.stderr.isatty()),
    }
    if _LOCAL.fullmatch(master):
        settings |= _on_this_machine(Path(pyspark.__file__).parent)
    builder = pyspark.sql.SparkSession.Builder().master(master).appName("yarnsm replay")
    try:
        running = pyspark.sql.SparkSession.getActiveSession()
        with (
            nullcontext(running) if running else builder.config(map=settings).getOrCreate() as spark
        ):
            yield spark
    except (Py4JError, PySparkException) as error:
        raise YarnsmError(printable(f"Spark failed: {_gist(error)}")) from error


def _on_this_machine(home: Path) -> dict[str, str]:
    """Executors then run this very Python, and nothing listens beyond loopback."""
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    if (home / "jars").is_dir():  # a local-cluster's workers look for them
        os.environ.setdefault("SPARK_HOME", str(home))
    return {"spark.driver.host": os.environ["SPARK_LOCAL_IP"], "spark.ui.enabled": "false"}


def _gist(error: Exception) -> str:
    java = getattr(error, "java_exception", None)
    text = str(java.getMessage() if java else error)
    if "No module named 'yarnsm'" in text:
        return "its executors can't import yarnsm; set PYSPARK_PYTHON to a Python that can"
    found = _LAST_PYTHON_ERROR.match(text)
    return found[1] if found else text.strip().partition("\n")[0]
